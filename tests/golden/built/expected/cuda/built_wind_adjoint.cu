/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

/* Takes its points from the item. */
HALOGEN_PIECE(pack_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *buffer = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *field = (const uint64_t *)from + item->from_points * at.layer;
    buffer[item->first[0] + i] = field[points[i]];
}

/* Takes its points from the item. */
HALOGEN_PIECE(pack_lists_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *buffer = (double *)to + item->to_points * at.layer;
    const double *field = (const double *)from + item->from_points * at.layer;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next = list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    buffer[item->first[0] + i] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(gather_lists_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *scratch = (double *)to + item->to_points * at.layer;
    const double *field = (const double *)from + item->from_points * at.layer;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next = list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    scratch[item->first[0] + i] = value;
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_u_built(to, from, item, at); break;
    case 1: pack_lists_u_built(to, from, item, at); break;
    case 2: gather_lists_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* Takes its points from the item. */
HALOGEN_PIECE(join_two_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + item->to_points * at.layer;
    double value;
    value = field[points[2 * i]];
    value = value + field[points[2 * i + 1]];
    value = halogen_canonical_lane_float64(value);
    field[points[2 * i]] = value;
    field[points[2 * i + 1]] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(join_four_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + item->to_points * at.layer;
    double value;
    value = field[points[4 * i]];
    value = value + field[points[4 * i + 1]];
    value = value + field[points[4 * i + 2]];
    value = value + field[points[4 * i + 3]];
    value = halogen_canonical_lane_float64(value);
    field[points[4 * i]] = value;
    field[points[4 * i + 1]] = value;
    field[points[4 * i + 2]] = value;
    field[points[4 * i + 3]] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(join_lists_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + item->to_points * at.layer;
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

/* Takes its points from the item. */
HALOGEN_PIECE(scatter_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *scratch = (const uint64_t *)from + item->from_points * at.layer;
    field[points[2 * i]] = scratch[points[2 * i + 1]];
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: join_two_u_built(to, from, item, at); break;
    case 1: join_four_u_built(to, from, item, at); break;
    case 2: join_lists_u_built(to, from, item, at); break;
    case 3: scatter_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* Takes its points from the item. */
HALOGEN_PIECE(clear_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + item->to_points * at.layer;
    field[points[i]] = 0;
}

/* Takes its points from the item. */
HALOGEN_PIECE(combine_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + item->to_points * at.layer;
    const double *buffer = (const double *)from + item->from_points * at.layer;
    double value;
    value = field[points[2 * i]];
    value = value + buffer[points[2 * i + 1]];
    value = halogen_canonical_lane_float64(value);
    field[points[2 * i]] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(fold_lists_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    double *field = (double *)to + item->to_points * at.layer;
    const halogen_stashed *scratch = (const halogen_stashed *)from;
    const uint32_t *list = &points[item->first[1] * i];
    double value;
    value = 0 == item->first[0] ? field[list[0]] : HALOGEN_STASHED(double, scratch[list[0]], at);
    for (ptrdiff_t k = 1; k < item->first[1]; ++k) {
        const double next = k == item->first[0] ? field[list[k]] : HALOGEN_STASHED(double, scratch[list[k]], at);
        value = value + next;
    }
    value = halogen_canonical_float64(value);
    field[list[item->first[0]]] = value;
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: clear_u_built(to, from, item, at); break;
    case 1: combine_u_built(to, from, item, at); break;
    case 2: fold_lists_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

static const halogen_device_shape *const shapes[] = {
    NULL,
};

static const int cases[][HALOGEN_KIND_COUNT] = {
    {0, -1, -1, -1, -1, -1, -1, -1, -1, -1, 1, 2, 0, 1, 2, 3, 0, -1, 1, -1, 2},
};

HALOGEN_EXPORT const halogen_device_plan *built_wind_adjoint_device_plan(void)
{
    static const halogen_device_plan plan = {
        UINT64_C(0x392b55084056ea82),
        halogen_cuda_device,
        {launch_pack, launch_local, launch_unpack},
        0,
        NULL,
        shapes,
        cases,
    };
    return &plan;
}
