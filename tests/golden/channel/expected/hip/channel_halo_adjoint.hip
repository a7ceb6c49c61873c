/* Written by halogen. Do not edit: change the description and generate again. */
#define HALOGEN_HIP
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(pack_h_block_0_0_to_block_1_0)
{
    const ptrdiff_t i = at.row;
    uint64_t *buffer = (uint64_t *)to + 40 * at.layer;
    const uint64_t *field = (const uint64_t *)from + 1584 * at.layer;
    buffer[i] = field[106 + 36 * i];
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(pack_h_block_1_0_to_block_0_0)
{
    const ptrdiff_t i = at.row;
    uint64_t *buffer = (uint64_t *)to + 40 * at.layer;
    const uint64_t *field = (const uint64_t *)from + 1584 * at.layer;
    buffer[i] = field[73 + 36 * i];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_h_block_0_0_to_block_1_0(to, from, item, at); break;
    case 1: pack_h_block_1_0_to_block_0_0(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* h on cell_halo_1, block_0_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(clear_h_within_block_0_0)
{
    const ptrdiff_t i = at.row;
    uint64_t *field = (uint64_t *)to + 1584 * at.layer;
    field[73 + 36 * i] = 0;
}

/* h on cell_halo_1, block_0_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(clear_h_within_block_0_0_2)
{
    const ptrdiff_t i = at.row;
    uint64_t *field = (uint64_t *)to + 1584 * at.layer;
    field[106 + 36 * i] = 0;
}

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(unpack_h_block_0_0_to_block_1_0)
{
    const ptrdiff_t i = at.row;
    double *field = (double *)to + 1584 * at.layer;
    const double *buffer = (const double *)from + 40 * at.layer;
    field[74 + 36 * i] = halogen_canonical_lane_float64(field[74 + 36 * i] + buffer[i]);
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(unpack_h_block_1_0_to_block_0_0)
{
    const ptrdiff_t i = at.row;
    double *field = (double *)to + 1584 * at.layer;
    const double *buffer = (const double *)from + 40 * at.layer;
    field[105 + 36 * i] = halogen_canonical_lane_float64(field[105 + 36 * i] + buffer[i]);
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: clear_h_within_block_0_0(to, from, item, at); break;
    case 1: clear_h_within_block_0_0_2(to, from, item, at); break;
    case 2: unpack_h_block_0_0_to_block_1_0(to, from, item, at); break;
    case 3: unpack_h_block_1_0_to_block_0_0(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

static const halogen_piece pieces_shape_h_within_block_0_0[] = {
    {HALOGEN_PHASE_UNPACK, 0, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_FIELD, 40, -1, {0, 0}, 1584, 1584},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_FIELD, 40, -1, {0, 0}, 1584, 1584},
};
static const halogen_device_shape shape_h_within_block_0_0 = {
    2, pieces_shape_h_within_block_0_0, 0, NULL};

static const halogen_piece pieces_shape_h_block_0_0_to_block_1_0[] = {
    {HALOGEN_PHASE_PACK, 0, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 40, -1, {0, 0}, 40, 1584},
    {HALOGEN_PHASE_UNPACK, 2, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 40, -1, {0, 0}, 1584, 40},
};
static const halogen_device_shape shape_h_block_0_0_to_block_1_0 = {
    2, pieces_shape_h_block_0_0_to_block_1_0, 0, NULL};

static const halogen_piece pieces_shape_h_block_1_0_to_block_0_0[] = {
    {HALOGEN_PHASE_PACK, 1, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 40, -1, {0, 0}, 40, 1584},
    {HALOGEN_PHASE_UNPACK, 3, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 40, -1, {0, 0}, 1584, 40},
};
static const halogen_device_shape shape_h_block_1_0_to_block_0_0 = {
    2, pieces_shape_h_block_1_0_to_block_0_0, 0, NULL};

static const halogen_device_shape *const shapes[] = {
    &shape_h_within_block_0_0,
    &shape_h_block_0_0_to_block_1_0,
    &shape_h_block_1_0_to_block_0_0,
    &shape_h_block_1_0_to_block_0_0,
    &shape_h_block_0_0_to_block_1_0,
    &shape_h_within_block_0_0,
    &shape_h_block_0_0_to_block_1_0,
    &shape_h_block_1_0_to_block_0_0,
    &shape_h_within_block_0_0,
    NULL,
};

HALOGEN_EXPORT const halogen_device_plan *channel_halo_adjoint_device_plan(void)
{
    static const halogen_device_plan plan = {
        UINT64_C(0x6ffc00e91044f477),
        halogen_hip_device,
        {launch_pack, NULL, launch_unpack},
        0,
        NULL,
        shapes,
        NULL,
    };
    return &plan;
}
