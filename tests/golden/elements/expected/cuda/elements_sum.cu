/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

/* Takes its points from the item. */
HALOGEN_PIECE(pack_w_run)
{
    const ptrdiff_t i = at.row;
    uint64_t *buffer = (uint64_t *)to;
    const uint64_t *field = (const uint64_t *)from;
    buffer[item->first[0] + i] = field[item->first[1] + i];
}

/* Takes its points from the item. */
HALOGEN_PIECE(pack_w_table)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    double *buffer = (double *)to;
    const double *field = (const double *)from;
    double value;
    value = field[item->first[1] + i];
    value = value + field[points[i]];
    value = halogen_canonical_lane_float64(value);
    buffer[item->first[0] + i] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(pack_w_table_2)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    uint64_t *buffer = (uint64_t *)to;
    const uint64_t *field = (const uint64_t *)from;
    buffer[item->first[0] + i] = field[points[i]];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_w_run(to, from, item, at); break;
    case 1: pack_w_table(to, from, item, at); break;
    case 2: pack_w_table_2(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack)

/* Takes its points from the item. */
HALOGEN_PIECE(join_w_table)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    double *field = (double *)to;
    double value;
    value = field[points[2 * i]];
    value = value + field[points[2 * i + 1]];
    value = halogen_canonical_lane_float64(value);
    field[points[2 * i]] = value;
    field[points[2 * i + 1]] = value;
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: join_w_table(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local)

/* Takes its points from the item. */
HALOGEN_PIECE(fold_w_table)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    double *field = (double *)to;
    const halogen_stashed *scratch = (const halogen_stashed *)from;
    double value;
    value = field[points[3 * i]];
    value = value + HALOGEN_STASHED(double, scratch[points[3 * i + 1]], at);
    value = value + HALOGEN_STASHED(double, scratch[points[3 * i + 2]], at);
    value = halogen_canonical_lane_float64(value);
    field[points[3 * i]] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(unpack_w_run)
{
    const ptrdiff_t i = at.row;
    double *field = (double *)to;
    const double *buffer = (const double *)from;
    double value;
    value = field[item->first[0] + i];
    value = value + buffer[item->first[1] + i];
    value = halogen_canonical_lane_float64(value);
    field[item->first[0] + i] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(fold_w_table_2)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    double *field = (double *)to;
    const halogen_stashed *scratch = (const halogen_stashed *)from;
    double value;
    value = HALOGEN_STASHED(double, scratch[item->first[1] + i], at);
    value = value + field[item->first[0] + i];
    value = value + HALOGEN_STASHED(double, scratch[points[i]], at);
    value = halogen_canonical_lane_float64(value);
    field[item->first[0] + i] = value;
}

/* Takes its points from the item. */
HALOGEN_PIECE(fold_w_table_3)
{
    const ptrdiff_t i = at.row;
    const uint16_t *points = (const uint16_t *)item->table;
    double *field = (double *)to;
    const halogen_stashed *scratch = (const halogen_stashed *)from;
    double value;
    value = HALOGEN_STASHED(double, scratch[item->first[1] + i], at);
    value = value + HALOGEN_STASHED(double, scratch[points[i]], at);
    value = value + field[item->first[0] + i];
    value = halogen_canonical_lane_float64(value);
    field[item->first[0] + i] = value;
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: fold_w_table(to, from, item, at); break;
    case 1: unpack_w_run(to, from, item, at); break;
    case 2: fold_w_table_2(to, from, item, at); break;
    case 3: fold_w_table_3(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack)

static const uint16_t points_w_within_south[] = {
    1, 4, 3, 6,
};

static const uint16_t points_w_within_south_2[] = {
    3, 0, 1, 6, 0, 1,
};

static const uint16_t points_w_south_to_northwest[] = {
    6,
};

static const uint16_t points_w_within_northwest[] = {
    1,
};

static const uint16_t points_w_northwest_to_northeast[] = {
    1, 3,
};

static const uint16_t points_w_northeast_to_northwest[] = {
    0, 2,
};

static const halogen_table tables[] = {
    {points_w_within_south, sizeof points_w_within_south},
    {points_w_within_south_2, sizeof points_w_within_south_2},
    {points_w_south_to_northwest, sizeof points_w_south_to_northwest},
    {points_w_within_northwest, sizeof points_w_within_northwest},
    {points_w_northwest_to_northeast, sizeof points_w_northwest_to_northeast},
    {points_w_northeast_to_northwest, sizeof points_w_northeast_to_northwest},
};

static const halogen_piece pieces_shape_w_within_south[] = {
    {HALOGEN_PHASE_LOCAL, 0, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_FIELD, 2, 0, {0, 0}, 8, 8},
    {HALOGEN_PHASE_UNPACK, 0, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_STASH, 2, 1, {0, 0}, 8, 2},
};
static const halogen_device_shape shape_w_within_south = {
    2, pieces_shape_w_within_south, 0, NULL};

static const halogen_piece pieces_shape_w_south_to_northwest[] = {
    {HALOGEN_PHASE_PACK, 0, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 1, -1, {0, 2}, 2, 8},
    {HALOGEN_PHASE_PACK, 1, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 1, 2, {1, 3}, 2, 8},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {0, 0}, 4, 2},
};
static const ptrdiff_t stashed_shape_w_south_to_northwest[][2] = {
    {0, 1},
};
static const halogen_device_shape shape_w_south_to_northwest = {
    3, pieces_shape_w_south_to_northwest, 1, stashed_shape_w_south_to_northwest};

static const halogen_piece pieces_shape_w_northwest_to_south[] = {
    {HALOGEN_PHASE_PACK, 0, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 2, -1, {0, 0}, 2, 4},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {2, 0}, 8, 2},
};
static const ptrdiff_t stashed_shape_w_northwest_to_south[][2] = {
    {0, 1},
};
static const halogen_device_shape shape_w_northwest_to_south = {
    2, pieces_shape_w_northwest_to_south, 1, stashed_shape_w_northwest_to_south};

static const halogen_piece pieces_shape_w_south_to_northeast[] = {
    {HALOGEN_PHASE_PACK, 0, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 1, -1, {0, 7}, 2, 8},
    {HALOGEN_PHASE_PACK, 1, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 1, 2, {1, 3}, 2, 8},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {1, 0}, 4, 2},
};
static const ptrdiff_t stashed_shape_w_south_to_northeast[][2] = {
    {0, 1},
};
static const halogen_device_shape shape_w_south_to_northeast = {
    3, pieces_shape_w_south_to_northeast, 1, stashed_shape_w_south_to_northeast};

static const halogen_piece pieces_shape_w_northeast_to_south[] = {
    {HALOGEN_PHASE_PACK, 0, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 2, -1, {0, 0}, 2, 4},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {7, 1}, 8, 2},
};
static const ptrdiff_t stashed_shape_w_northeast_to_south[][2] = {
    {1, 0},
};
static const halogen_device_shape shape_w_northeast_to_south = {
    2, pieces_shape_w_northeast_to_south, 1, stashed_shape_w_northeast_to_south};

static const halogen_piece pieces_shape_w_within_northwest[] = {
    {HALOGEN_PHASE_UNPACK, 2, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_STASH, 1, 3, {1, 0}, 4, 2},
};
static const halogen_device_shape shape_w_within_northwest = {
    1, pieces_shape_w_within_northwest, 0, NULL};

static const halogen_piece pieces_shape_w_northwest_to_northeast[] = {
    {HALOGEN_PHASE_PACK, 2, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 2, 4, {0, 0}, 2, 4},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {2, 1}, 4, 2},
};
static const ptrdiff_t stashed_shape_w_northwest_to_northeast[][2] = {
    {1, 0},
};
static const halogen_device_shape shape_w_northwest_to_northeast = {
    2, pieces_shape_w_northwest_to_northeast, 1, stashed_shape_w_northwest_to_northeast};

static const halogen_piece pieces_shape_w_northeast_to_northwest[] = {
    {HALOGEN_PHASE_PACK, 2, HALOGEN_SIDE_BUFFER, HALOGEN_SIDE_FIELD, 2, 5, {0, 0}, 2, 4},
    {HALOGEN_PHASE_UNPACK, 1, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_BUFFER, 1, -1, {3, 1}, 4, 2},
};
static const ptrdiff_t stashed_shape_w_northeast_to_northwest[][2] = {
    {1, 0},
};
static const halogen_device_shape shape_w_northeast_to_northwest = {
    2, pieces_shape_w_northeast_to_northwest, 1, stashed_shape_w_northeast_to_northwest};

static const halogen_piece pieces_shape_w_within_northeast[] = {
    {HALOGEN_PHASE_UNPACK, 3, HALOGEN_SIDE_FIELD, HALOGEN_SIDE_STASH, 1, 3, {0, 0}, 4, 2},
};
static const halogen_device_shape shape_w_within_northeast = {
    1, pieces_shape_w_within_northeast, 0, NULL};

static const halogen_device_shape *const shapes[] = {
    &shape_w_within_south,
    &shape_w_south_to_northwest,
    &shape_w_northwest_to_south,
    &shape_w_south_to_northeast,
    &shape_w_northeast_to_south,
    &shape_w_within_northwest,
    &shape_w_northwest_to_northeast,
    &shape_w_northeast_to_northwest,
    &shape_w_within_northeast,
    NULL,
};

HALOGEN_EXPORT const halogen_device_plan *elements_sum_device_plan(void)
{
    static const halogen_device_plan plan = {
        UINT64_C(0x1a5aa008d5f55f8d),
        halogen_cuda_device,
        {launch_pack, launch_local, launch_unpack},
        6,
        tables,
        shapes,
        NULL,
    };
    return &plan;
}
