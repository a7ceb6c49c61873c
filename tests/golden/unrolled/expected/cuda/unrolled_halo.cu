/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(pack_flux_a_to_b)
{
    int64_t *buffer = (int64_t *)to + 10 * at.layer;
    const int64_t *field = (const int64_t *)from + 40 * at.layer;
    buffer[0] = field[1];
    buffer[1] = field[5];
    buffer[2] = field[30];
    buffer[3] = field[26];
    buffer[4] = field[22];
    buffer[5] = field[18];
    buffer[6] = field[14];
    buffer[7] = field[10];
    buffer[8] = field[6];
    buffer[9] = field[2];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(copy_flux_a_to_b)
{
    int64_t *target = (int64_t *)to + 40 * at.layer;
    const int64_t *source = (const int64_t *)from + 40 * at.layer;
    target[11] = source[1];
    target[17] = source[5];
    target[0] = halogen_negate_int64(source[30]);
    target[1] = halogen_negate_int64(source[26]);
    target[2] = halogen_negate_int64(source[22]);
    target[3] = halogen_negate_int64(source[18]);
    target[4] = halogen_negate_int64(source[14]);
    target[5] = halogen_negate_int64(source[10]);
    target[6] = halogen_negate_int64(source[6]);
    target[7] = halogen_negate_int64(source[2]);
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(unpack_flux_a_to_b)
{
    int64_t *field = (int64_t *)to + 40 * at.layer;
    const int64_t *buffer = (const int64_t *)from + 10 * at.layer;
    field[11] = buffer[0];
    field[17] = buffer[1];
    field[0] = halogen_negate_int64(buffer[2]);
    field[1] = halogen_negate_int64(buffer[3]);
    field[2] = halogen_negate_int64(buffer[4]);
    field[3] = halogen_negate_int64(buffer[5]);
    field[4] = halogen_negate_int64(buffer[6]);
    field[5] = halogen_negate_int64(buffer[7]);
    field[6] = halogen_negate_int64(buffer[8]);
    field[7] = halogen_negate_int64(buffer[9]);
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

/* `__extension__` allows designated initialisers in C++17. */

/* flux on seam, a -> b. */
__extension__ static const halogen_piece pieces_shape_flux_a_to_b[] = {
    /* pack_flux_a_to_b */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = -1, .first = {0, 0}, .to_points = 10, .from_points = 40},
    /* copy_flux_a_to_b */
    {.phase = HALOGEN_PHASE_LOCAL, .kind = 0, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = -1, .first = {0, 0}, .to_points = 40, .from_points = 40},
    /* unpack_flux_a_to_b */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 0, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {0, 0}, .to_points = 40,
     .from_points = 10},
};
__extension__ static const halogen_device_shape shape_flux_a_to_b = {
    .piece_count = 3,
    .pieces = pieces_shape_flux_a_to_b,
    .stash_count = 0,
    .stash = NULL,
};

static const halogen_device_shape *const shapes[] = {
    &shape_flux_a_to_b, /* a -> b */
    NULL,
};

HALOGEN_EXPORT const halogen_device_plan *unrolled_halo_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x5ae6f4c07d8352ff),
        .device = halogen_cuda_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = NULL,
    };
    return &plan;
}
