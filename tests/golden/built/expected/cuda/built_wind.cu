/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

/* For any link: packs a message. A row of its table has 1 field point to read. */
HALOGEN_PIECE(pack_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *buffer = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *field = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_1 = HALOGEN_READ(points[i]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(field[point_1 + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) buffer[item->first[0] + i + to_points * turn] = term_0[turn];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack, HALOGEN_HAS_LAYERS | HALOGEN_READS_FIELDS)

static const halogen_case pack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* pack_float64_nlev_layers */
};

/* For any link: copies between fields on one rank. A row of its table has 1 field point to
 * write, then 1 field point to read. */
HALOGEN_PIECE(copy_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *target = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *source = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[2 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[2 * i + 1]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(source[point_1 + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) target[point_0 + to_points * turn] = term_0[turn];
}

/* For any link: copies between fields on one rank, and negates. A row of its table has 1 field
 * point to write, then 1 field point to read. */
HALOGEN_PIECE(copy_negated_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *target = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *source = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[2 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[2 * i + 1]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(source[point_1 + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) {
        target[point_0 + to_points * turn] = halogen_negate_float64(term_0[turn]);
    }
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_float64_nlev_layers(to, from, item, at); break;
    case 1: copy_negated_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case local_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* copy_float64_nlev_layers */
    {4, HALOGEN_BY_LAYERS, false}, /* copy_negated_float64_nlev_layers */
};

/* For any link: unpacks a message. A row of its table has 1 field point to write. */
HALOGEN_PIECE(unpack_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *field = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *buffer = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[i]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(buffer[item->first[0] + i + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) field[point_0 + to_points * turn] = term_0[turn];
}

/* For any link: unpacks a message, and negates. A row of its table has 1 field point to write. */
HALOGEN_PIECE(unpack_negated_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *field = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *buffer = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[i]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(buffer[item->first[0] + i + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) {
        field[point_0 + to_points * turn] = halogen_negate_float64(term_0[turn]);
    }
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_float64_nlev_layers(to, from, item, at); break;
    case 1: unpack_negated_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS)

static const halogen_case unpack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* unpack_float64_nlev_layers */
    {4, HALOGEN_BY_LAYERS, false}, /* unpack_negated_float64_nlev_layers */
};

/* `__extension__` allows designated initialisers in C++17. */

static const halogen_device_shape *const shapes[] = {
    NULL,
};

/* For links that the runtime plans: the case of each `halogen_kind` in its phase, or -1. */
static const int cases[][HALOGEN_KIND_COUNT] = {
    /* u */
    {0, 0, 1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
};

HALOGEN_EXPORT const halogen_device_plan *built_wind_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x12026dd33f440cd5),
        .device = halogen_cuda_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .kernel_cases = {pack_cases, local_cases, unpack_cases},
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = cases,
    };
    return &plan;
}
