/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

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

/* For any link: folds terms into a message. A row of its table is a list of terms, of any
 * length. */
HALOGEN_PIECE(pack_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *buffer = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const double *field = HALOGEN_FROM(const double, from, from_points * (ptrdiff_t)at.layer);
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value =
        list[0] & HALOGEN_NEGATED ? -HALOGEN_READ(field[list[0] - HALOGEN_NEGATED]) : HALOGEN_READ(field[list[0]]);
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            list[k] & HALOGEN_NEGATED ? -HALOGEN_READ(field[list[k] - HALOGEN_NEGATED]) : HALOGEN_READ(field[list[k]]);
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    buffer[item->first[0] + i] = value;
}

/* For any link: folds a domain's own terms into the scratch array. A row of its table is a list
 * of terms, of any length. */
HALOGEN_PIECE(gather_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *scratch = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const double *field = HALOGEN_FROM(const double, from, from_points * (ptrdiff_t)at.layer);
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value =
        list[0] & HALOGEN_NEGATED ? -HALOGEN_READ(field[list[0] - HALOGEN_NEGATED]) : HALOGEN_READ(field[list[0]]);
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            list[k] & HALOGEN_NEGATED ? -HALOGEN_READ(field[list[k] - HALOGEN_NEGATED]) : HALOGEN_READ(field[list[k]]);
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    scratch[item->first[0] + i] = value;
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_float64_nlev_layers(to, from, item, at); break;
    case 1: pack_lists_float64_nlev_layers(to, from, item, at); break;
    case 2: gather_lists_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack, HALOGEN_HAS_LAYERS | HALOGEN_READS_FIELDS)

static const halogen_case pack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* pack_float64_nlev_layers */
    {1, HALOGEN_BY_ROWS, false}, /* pack_lists_float64_nlev_layers */
    {1, HALOGEN_BY_ROWS, false}, /* gather_lists_float64_nlev_layers */
};

/* For any link: folds a domain's own terms in place. A row of its table has 2 field points to
 * update. */
HALOGEN_PIECE(join_two_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[2 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[2 * i + 1]);
    double term_0[4] = {0};
    double term_1[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = field[point_0 + to_points * turn];
        term_1[turn] = field[point_1 + to_points * turn];
    }
    HALOGEN_TURNS (turn, 4, 1, left) {
        field[point_0 + to_points * turn] = field[point_1 + to_points * turn] =
            halogen_canonical_lane_float64(term_0[turn] + term_1[turn]);
    }
}

/* For any link: folds a domain's own terms in place. A row of its table has 4 field points to
 * update. */
HALOGEN_PIECE(join_four_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    double value;
    const ptrdiff_t point_0 = HALOGEN_READ(points[4 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[4 * i + 1]);
    const ptrdiff_t point_2 = HALOGEN_READ(points[4 * i + 2]);
    const ptrdiff_t point_3 = HALOGEN_READ(points[4 * i + 3]);
    double term_0[2] = {0};
    double term_1[2] = {0};
    double term_2[2] = {0};
    double term_3[2] = {0};
    HALOGEN_TURNS (turn, 2, 1, left) {
        term_0[turn] = field[point_0 + to_points * turn];
        term_1[turn] = field[point_1 + to_points * turn];
        term_2[turn] = field[point_2 + to_points * turn];
        term_3[turn] = field[point_3 + to_points * turn];
    }
    HALOGEN_TURNS (turn, 2, 1, left) {
        value = term_0[turn];
        value = value + term_1[turn];
        value = value + term_2[turn];
        value = value + term_3[turn];
        value = halogen_canonical_lane_float64(value);
        field[point_0 + to_points * turn] = value;
        field[point_1 + to_points * turn] = value;
        field[point_2 + to_points * turn] = value;
        field[point_3 + to_points * turn] = value;
    }
}

/* For any link: folds a domain's own terms in place. A row of its table is a list of terms, of
 * any length. */
HALOGEN_PIECE(join_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next = field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    for (ptrdiff_t k = 0; k < item->first[1]; ++k) field[list[k]] = value;
}

/* For any link: puts a domain's own results into the field. A row of its table has 1 field point
 * to write, then 1 scratch point to read. */
HALOGEN_PIECE(scatter_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *field = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const uint64_t *scratch = HALOGEN_FROM(const uint64_t, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[2 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[2 * i + 1]);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(scratch[point_1 + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) field[point_0 + to_points * turn] = term_0[turn];
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: join_two_float64_nlev_layers(to, from, item, at); break;
    case 1: join_four_float64_nlev_layers(to, from, item, at); break;
    case 2: join_lists_float64_nlev_layers(to, from, item, at); break;
    case 3: scatter_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case local_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* join_two_float64_nlev_layers */
    {2, HALOGEN_BY_LAYERS, false}, /* join_four_float64_nlev_layers */
    {1, HALOGEN_BY_ROWS, false}, /* join_lists_float64_nlev_layers */
    {4, HALOGEN_BY_LAYERS, false}, /* scatter_float64_nlev_layers */
};

/* For any link: sets an adjoint's sources to zero. A row of its table has 1 field point to
 * write. */
HALOGEN_PIECE(clear_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    uint64_t *field = HALOGEN_FROM(uint64_t, to, to_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[i]);
    HALOGEN_TURNS (turn, 4, 1, left) field[point_0 + to_points * turn] = 0;
}

/* For any link: combines a message with the field. A row of its table has 1 field point to
 * update, then 1 buffer point to read. */
HALOGEN_PIECE(combine_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const double *buffer = HALOGEN_FROM(const double, from, from_points * (ptrdiff_t)at.layer);
    const ptrdiff_t point_0 = HALOGEN_READ(points[2 * i]);
    const ptrdiff_t point_1 = HALOGEN_READ(points[2 * i + 1]);
    double term_0[4] = {0};
    double term_1[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = field[point_0 + to_points * turn];
        term_1[turn] = HALOGEN_READ(buffer[point_1 + from_points * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) {
        field[point_0 + to_points * turn] =
            halogen_canonical_lane_float64(term_0[turn] + term_1[turn]);
    }
}

/* For any link: folds the terms from several domains. A row of its table is a list of terms, of
 * any length. */
HALOGEN_PIECE(fold_lists_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const uint32_t first_value = at.unit;
    const ptrdiff_t i = at.row;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, to_points * (ptrdiff_t)at.layer);
    const halogen_stashed *scratch = HALOGEN_FROM(const halogen_stashed, from, 0);
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value =
        0 == item->first[0] ? field[list[0] % HALOGEN_BRACKETED] : HALOGEN_READ(HALOGEN_STASHED(double, scratch[list[0] % HALOGEN_BRACKETED], at.layer, first_value));
    double partial = value;
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next =
            k == item->first[0] ? field[list[k] % HALOGEN_BRACKETED] : HALOGEN_READ(HALOGEN_STASHED(double, scratch[list[k] % HALOGEN_BRACKETED], at.layer, first_value));
        partial = list[k - 1] & HALOGEN_BRACKETED ? partial + next : next;
        if ((list[k] & HALOGEN_BRACKETED) == 0) value = value + partial;
    }
    value = halogen_canonical_float64(value);
    field[list[item->first[0]] % HALOGEN_BRACKETED] = value;
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: clear_float64_nlev_layers(to, from, item, at); break;
    case 1: combine_float64_nlev_layers(to, from, item, at); break;
    case 2: fold_lists_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case unpack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* clear_float64_nlev_layers */
    {4, HALOGEN_BY_LAYERS, false}, /* combine_float64_nlev_layers */
    {1, HALOGEN_BY_ROWS, false}, /* fold_lists_float64_nlev_layers */
};

/* `__extension__` allows designated initialisers in C++17. */

static const halogen_device_shape *const shapes[] = {
    NULL,
};

/* For links that the runtime plans: the case of each `halogen_kind` in its phase, or -1. */
static const int cases[][HALOGEN_KIND_COUNT] = {
    /* u */
    {0, -1, -1, -1, -1, 1, 2, 0, 1, 2, -1, 3, 0, -1, 1, -1, 2},
};

HALOGEN_EXPORT const halogen_device_plan *built_wind_adjoint_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x8c3a51b31adede49),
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
