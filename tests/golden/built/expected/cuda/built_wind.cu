/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

/* For any link: packs a message. A row of its table has 1 field point to read. */
HALOGEN_PIECE(pack_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *buffer = (uint64_t *)to + to_points * at.layer;
    const uint64_t *field = (const uint64_t *)from + from_points * at.layer;
    buffer[item->first[0] + i] = field[points[i]];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* For any link: copies between fields on one rank. A row of its table has 1 field point to
 * write, then 1 field point to read. */
HALOGEN_PIECE(copy_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *target = (uint64_t *)to + to_points * at.layer;
    const uint64_t *source = (const uint64_t *)from + from_points * at.layer;
    target[points[2 * i]] = source[points[2 * i + 1]];
}

/* For any link: copies between fields on one rank, and negates. A row of its table has 1 field
 * point to write, then 1 field point to read. */
HALOGEN_PIECE(copy_negated_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *target = (uint64_t *)to + to_points * at.layer;
    const uint64_t *source = (const uint64_t *)from + from_points * at.layer;
    target[points[2 * i]] = halogen_negate_float64(source[points[2 * i + 1]]);
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_float64_nlev_layers(to, from, item, at); break;
    case 1: copy_negated_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* For any link: unpacks a message. A row of its table has 1 field point to write. */
HALOGEN_PIECE(unpack_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + to_points * at.layer;
    const uint64_t *buffer = (const uint64_t *)from + from_points * at.layer;
    field[points[i]] = buffer[item->first[0] + i];
}

/* For any link: unpacks a message, and negates. A row of its table has 1 field point to write. */
HALOGEN_PIECE(unpack_negated_float64_nlev_layers)
{
    const ptrdiff_t to_points = item->to_points;
    const ptrdiff_t from_points = item->from_points;
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + to_points * at.layer;
    const uint64_t *buffer = (const uint64_t *)from + from_points * at.layer;
    field[points[i]] = halogen_negate_float64(buffer[item->first[0] + i]);
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_float64_nlev_layers(to, from, item, at); break;
    case 1: unpack_negated_float64_nlev_layers(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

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
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = cases,
    };
    return &plan;
}
