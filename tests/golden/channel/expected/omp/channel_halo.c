/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(pack_h_cell_halo_1_40_at_105)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *buffer = HALOGEN_FROM(uint64_t, to, 40 * (ptrdiff_t)at.layer);
    const uint64_t *field = HALOGEN_FROM(const uint64_t, from, 1584 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) term_0[turn] = HALOGEN_READ(field[105 + 36 * i + 1584 * turn]);
    HALOGEN_TURNS (turn, 4, 1, left) buffer[i + 40 * turn] = term_0[turn];
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(pack_h_cell_halo_1_40_at_74)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *buffer = HALOGEN_FROM(uint64_t, to, 40 * (ptrdiff_t)at.layer);
    const uint64_t *field = HALOGEN_FROM(const uint64_t, from, 1584 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) term_0[turn] = HALOGEN_READ(field[74 + 36 * i + 1584 * turn]);
    HALOGEN_TURNS (turn, 4, 1, left) buffer[i + 40 * turn] = term_0[turn];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_h_cell_halo_1_40_at_105(to, from, item, at); break;
    case 1: pack_h_cell_halo_1_40_at_74(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack, HALOGEN_HAS_LAYERS | HALOGEN_READS_FIELDS)

static const halogen_case pack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* pack_h_cell_halo_1_40_at_105 */
    {4, HALOGEN_BY_LAYERS, false}, /* pack_h_cell_halo_1_40_at_74 */
};

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(copy_h_cell_halo_1_40_at_73)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *target = HALOGEN_FROM(uint64_t, to, 1584 * (ptrdiff_t)at.layer);
    const uint64_t *source = HALOGEN_FROM(const uint64_t, from, 1584 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) {
        term_0[turn] = HALOGEN_READ(source[105 + 36 * i + 1584 * turn]);
    }
    HALOGEN_TURNS (turn, 4, 1, left) target[73 + 36 * i + 1584 * turn] = term_0[turn];
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(copy_h_cell_halo_1_40_at_106)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *target = HALOGEN_FROM(uint64_t, to, 1584 * (ptrdiff_t)at.layer);
    const uint64_t *source = HALOGEN_FROM(const uint64_t, from, 1584 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) term_0[turn] = HALOGEN_READ(source[74 + 36 * i + 1584 * turn]);
    HALOGEN_TURNS (turn, 4, 1, left) target[106 + 36 * i + 1584 * turn] = term_0[turn];
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_h_cell_halo_1_40_at_73(to, from, item, at); break;
    case 1: copy_h_cell_halo_1_40_at_106(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case local_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* copy_h_cell_halo_1_40_at_73 */
    {4, HALOGEN_BY_LAYERS, false}, /* copy_h_cell_halo_1_40_at_106 */
};

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(unpack_h_cell_halo_1_40_at_73)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *field = HALOGEN_FROM(uint64_t, to, 1584 * (ptrdiff_t)at.layer);
    const uint64_t *buffer = HALOGEN_FROM(const uint64_t, from, 40 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) term_0[turn] = HALOGEN_READ(buffer[i + 40 * turn]);
    HALOGEN_TURNS (turn, 4, 1, left) field[73 + 36 * i + 1584 * turn] = term_0[turn];
}

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape: 40 points. */
HALOGEN_PIECE(unpack_h_cell_halo_1_40_at_106)
{
    const ptrdiff_t i = at.row;
    const uint32_t left = item->layers - at.layer;
    uint64_t *field = HALOGEN_FROM(uint64_t, to, 1584 * (ptrdiff_t)at.layer);
    const uint64_t *buffer = HALOGEN_FROM(const uint64_t, from, 40 * (ptrdiff_t)at.layer);
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, 1, left) term_0[turn] = HALOGEN_READ(buffer[i + 40 * turn]);
    HALOGEN_TURNS (turn, 4, 1, left) field[106 + 36 * i + 1584 * turn] = term_0[turn];
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_h_cell_halo_1_40_at_73(to, from, item, at); break;
    case 1: unpack_h_cell_halo_1_40_at_106(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS)

static const halogen_case unpack_cases[] = {
    {4, HALOGEN_BY_LAYERS, false}, /* unpack_h_cell_halo_1_40_at_73 */
    {4, HALOGEN_BY_LAYERS, false}, /* unpack_h_cell_halo_1_40_at_106 */
};

/* `__extension__` allows designated initialisers in C++17. */

/* h on cell_halo_1, block_0_0 -> block_1_0 and 2 more links of this shape. */
__extension__ static const halogen_piece pieces_shape_h_cell_halo_1_40_at_105[] = {
    /* pack_h_cell_halo_1_40_at_105 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 40, .table = -1, .first = {0, 0}, .to_points = 40, .from_points = 1584},
    /* copy_h_cell_halo_1_40_at_73 */
    {.phase = HALOGEN_PHASE_LOCAL, .kind = 0, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD,
     .rows = 40, .table = -1, .first = {0, 0}, .to_points = 1584, .from_points = 1584},
    /* unpack_h_cell_halo_1_40_at_73 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 0, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 40, .table = -1, .first = {0, 0}, .to_points = 1584,
     .from_points = 40},
};
__extension__ static const halogen_device_shape shape_h_cell_halo_1_40_at_105 = {
    .piece_count = 3,
    .pieces = pieces_shape_h_cell_halo_1_40_at_105,
    .stash_count = 0,
    .stash = NULL,
};

/* h on cell_halo_1, block_1_0 -> block_0_0 and 2 more links of this shape. */
__extension__ static const halogen_piece pieces_shape_h_cell_halo_1_40_at_74[] = {
    /* pack_h_cell_halo_1_40_at_74 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 1, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 40, .table = -1, .first = {0, 0}, .to_points = 40, .from_points = 1584},
    /* copy_h_cell_halo_1_40_at_106 */
    {.phase = HALOGEN_PHASE_LOCAL, .kind = 1, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD,
     .rows = 40, .table = -1, .first = {0, 0}, .to_points = 1584, .from_points = 1584},
    /* unpack_h_cell_halo_1_40_at_106 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 40, .table = -1, .first = {0, 0}, .to_points = 1584,
     .from_points = 40},
};
__extension__ static const halogen_device_shape shape_h_cell_halo_1_40_at_74 = {
    .piece_count = 3,
    .pieces = pieces_shape_h_cell_halo_1_40_at_74,
    .stash_count = 0,
    .stash = NULL,
};

static const halogen_device_shape *const shapes[] = {
    &shape_h_cell_halo_1_40_at_105, /* block_0_0 -> block_1_0 */
    &shape_h_cell_halo_1_40_at_74, /* block_1_0 -> block_0_0 */
    &shape_h_cell_halo_1_40_at_74, /* block_0_0 -> block_2_0 */
    &shape_h_cell_halo_1_40_at_105, /* block_2_0 -> block_0_0 */
    &shape_h_cell_halo_1_40_at_105, /* block_1_0 -> block_2_0 */
    &shape_h_cell_halo_1_40_at_74, /* block_2_0 -> block_1_0 */
    NULL,
};

HALOGEN_EXPORT const halogen_device_plan *channel_halo_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x7c2e7371f2eb67ff),
        .device = halogen_omp_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .kernel_cases = {pack_cases, local_cases, unpack_cases},
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = NULL,
    };
    return &plan;
}
