/* Written by halogen. Do not edit: change the description and generate again. */
#define HALOGEN_HIP
#include "device/halogen_device_kernel.h"

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(pack_flux_a_to_b)
{
    int64_t *buffer = HALOGEN_FROM(int64_t, to, 10 * (ptrdiff_t)at.layer);
    const int64_t *field = HALOGEN_FROM(const int64_t, from, 40 * (ptrdiff_t)at.layer);
    buffer[0] = HALOGEN_READ(field[1]);
    buffer[1] = HALOGEN_READ(field[5]);
    buffer[2] = HALOGEN_READ(field[30]);
    buffer[3] = HALOGEN_READ(field[26]);
    buffer[4] = HALOGEN_READ(field[22]);
    buffer[5] = HALOGEN_READ(field[18]);
    buffer[6] = HALOGEN_READ(field[14]);
    buffer[7] = HALOGEN_READ(field[10]);
    buffer[8] = HALOGEN_READ(field[6]);
    buffer[9] = HALOGEN_READ(field[2]);
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack, HALOGEN_HAS_LAYERS | HALOGEN_READS_FIELDS)

static const halogen_case pack_cases[] = {
    {1, HALOGEN_BY_ROWS, false}, /* pack_flux_a_to_b */
};

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(copy_flux_a_to_b)
{
    int64_t *target = HALOGEN_FROM(int64_t, to, 40 * (ptrdiff_t)at.layer);
    const int64_t *source = HALOGEN_FROM(const int64_t, from, 40 * (ptrdiff_t)at.layer);
    target[11] = HALOGEN_READ(source[1]);
    target[17] = HALOGEN_READ(source[5]);
    target[0] = halogen_negate_int64(HALOGEN_READ(source[30]));
    target[1] = halogen_negate_int64(HALOGEN_READ(source[26]));
    target[2] = halogen_negate_int64(HALOGEN_READ(source[22]));
    target[3] = halogen_negate_int64(HALOGEN_READ(source[18]));
    target[4] = halogen_negate_int64(HALOGEN_READ(source[14]));
    target[5] = halogen_negate_int64(HALOGEN_READ(source[10]));
    target[6] = halogen_negate_int64(HALOGEN_READ(source[6]));
    target[7] = halogen_negate_int64(HALOGEN_READ(source[2]));
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: copy_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case local_cases[] = {
    {1, HALOGEN_BY_ROWS, false}, /* copy_flux_a_to_b */
};

/* flux on seam, a -> b: 10 points. */
HALOGEN_PIECE(unpack_flux_a_to_b)
{
    int64_t *field = HALOGEN_FROM(int64_t, to, 40 * (ptrdiff_t)at.layer);
    const int64_t *buffer = HALOGEN_FROM(const int64_t, from, 10 * (ptrdiff_t)at.layer);
    field[11] = HALOGEN_READ(buffer[0]);
    field[17] = HALOGEN_READ(buffer[1]);
    field[0] = halogen_negate_int64(HALOGEN_READ(buffer[2]));
    field[1] = halogen_negate_int64(HALOGEN_READ(buffer[3]));
    field[2] = halogen_negate_int64(HALOGEN_READ(buffer[4]));
    field[3] = halogen_negate_int64(HALOGEN_READ(buffer[5]));
    field[4] = halogen_negate_int64(HALOGEN_READ(buffer[6]));
    field[5] = halogen_negate_int64(HALOGEN_READ(buffer[7]));
    field[6] = halogen_negate_int64(HALOGEN_READ(buffer[8]));
    field[7] = halogen_negate_int64(HALOGEN_READ(buffer[9]));
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: unpack_flux_a_to_b(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack, HALOGEN_HAS_LAYERS | HALOGEN_WRITES_FIELDS)

static const halogen_case unpack_cases[] = {
    {1, HALOGEN_BY_ROWS, false}, /* unpack_flux_a_to_b */
};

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
        .device = halogen_hip_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .kernel_cases = {pack_cases, local_cases, unpack_cases},
        .table_count = 0,
        .tables = NULL,
        .shapes = shapes,
        .cases = NULL,
    };
    return &plan;
}
