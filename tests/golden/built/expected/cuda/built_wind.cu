/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

/* Takes its points from the item. */
HALOGEN_PIECE(pack_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *buffer = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *field = (const uint64_t *)from + item->from_points * at.layer;
    buffer[item->first[0] + i] = field[points[i]];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* Takes its points from the item. */
HALOGEN_PIECE(copy_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *target = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *source = (const uint64_t *)from + item->from_points * at.layer;
    target[points[2 * i]] = source[points[2 * i + 1]];
}

/* Takes its points from the item. */
HALOGEN_PIECE(copy_negated_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *target = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *source = (const uint64_t *)from + item->from_points * at.layer;
    target[points[2 * i]] = halogen_negate_float64(source[points[2 * i + 1]]);
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_u_built(to, from, item, at); break;
    case 1: copy_negated_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* Takes its points from the item. */
HALOGEN_PIECE(unpack_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *buffer = (const uint64_t *)from + item->from_points * at.layer;
    field[points[i]] = buffer[item->first[0] + i];
}

/* Takes its points from the item. */
HALOGEN_PIECE(unpack_negated_u_built)
{
    const ptrdiff_t i = at.row;
    const uint32_t *points = (const uint32_t *)item->table;
    uint64_t *field = (uint64_t *)to + item->to_points * at.layer;
    const uint64_t *buffer = (const uint64_t *)from + item->from_points * at.layer;
    field[points[i]] = halogen_negate_float64(buffer[item->first[0] + i]);
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_u_built(to, from, item, at); break;
    case 1: unpack_negated_u_built(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

static const halogen_device_shape *const shapes[] = {
    NULL,
};

static const int cases[][HALOGEN_KIND_COUNT] = {
    {0, 0, 1, 0, 1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
};

HALOGEN_EXPORT const halogen_device_plan *built_wind_device_plan(void)
{
    static const halogen_device_plan plan = {
        UINT64_C(0xb106ecacae20313d),
        halogen_cuda_device,
        {launch_pack, launch_local, launch_unpack},
        0,
        NULL,
        shapes,
        cases,
    };
    return &plan;
}
