/* Written by halogen. Do not edit: change the description and generate again. */
#include "device/halogen_device_kernel.h"

#include "halogen_reduce.h"

/* For any link: packs a message. Its points are consecutive, so it needs no table. */
HALOGEN_PIECE(pack_run_float64)
{
    const uint32_t first_row = halogen_first_row(at, 4);
    const uint32_t left = item->rows - first_row;
    uint64_t *buffer = HALOGEN_FROM(uint64_t, to, 0);
    const uint64_t *field = HALOGEN_FROM(const uint64_t, from, 0);
    ptrdiff_t point_0[4];
    ptrdiff_t point_1[4];
    HALOGEN_EACH (turn, 4) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = item->first[1] + i;
    }
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        term_0[turn] = HALOGEN_READ(field[point_1[turn]]);
    }
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) buffer[point_0[turn]] = term_0[turn];
}

/* For any link: folds terms into a message. A row of its table has 1 field point to read. */
HALOGEN_PIECE(pack_2_terms_table_float64)
{
    const uint32_t first_row = halogen_first_row(at, 4);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    double *buffer = HALOGEN_FROM(double, to, 0);
    const double *field = HALOGEN_FROM(const double, from, 0);
    ptrdiff_t point_0[4];
    ptrdiff_t point_1[4];
    ptrdiff_t point_2[4];
    HALOGEN_EACH (turn, 4) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = item->first[1] + i;
        point_2[turn] = HALOGEN_READ(points[i]);
    }
    double term_0[4] = {0};
    double term_1[4] = {0};
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        term_0[turn] = HALOGEN_READ(field[point_1[turn]]);
        term_1[turn] = HALOGEN_READ(field[point_2[turn]]);
    }
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        buffer[point_0[turn]] = halogen_canonical_lane_float64(term_0[turn] + term_1[turn]);
    }
}

/* For any link: packs a message. A row of its table has 1 field point to read. */
HALOGEN_PIECE(pack_table_float64)
{
    const uint32_t first_row = halogen_first_row(at, 4);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    uint64_t *buffer = HALOGEN_FROM(uint64_t, to, 0);
    const uint64_t *field = HALOGEN_FROM(const uint64_t, from, 0);
    ptrdiff_t point_0[4];
    ptrdiff_t point_1[4];
    HALOGEN_EACH (turn, 4) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = HALOGEN_READ(points[i]);
    }
    uint64_t term_0[4] = {0};
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        term_0[turn] = HALOGEN_READ(field[point_1[turn]]);
    }
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) buffer[point_0[turn]] = term_0[turn];
}

HALOGEN_PIECE(pack)
{
    switch (item->kind) {
    case 0: pack_run_float64(to, from, item, at); break;
    case 1: pack_2_terms_table_float64(to, from, item, at); break;
    case 2: pack_table_float64(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(pack, HALOGEN_READS_FIELDS)

static const halogen_case pack_cases[] = {
    {4, HALOGEN_BY_ROWS, false}, /* pack_run_float64 */
    {4, HALOGEN_BY_ROWS, false}, /* pack_2_terms_table_float64 */
    {4, HALOGEN_BY_ROWS, false}, /* pack_table_float64 */
};

/* For any link: folds a domain's own terms in place. A row of its table has 2 field points to
 * update. */
HALOGEN_PIECE(join_2_terms_table_float64)
{
    const uint32_t first_row = halogen_first_row(at, 4);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, 0);
    ptrdiff_t point_0[4];
    ptrdiff_t point_1[4];
    HALOGEN_EACH (turn, 4) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = HALOGEN_READ(points[2 * i]);
        point_1[turn] = HALOGEN_READ(points[2 * i + 1]);
    }
    double term_0[4] = {0};
    double term_1[4] = {0};
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        term_0[turn] = field[point_0[turn]];
        term_1[turn] = field[point_1[turn]];
    }
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        field[point_0[turn]] = field[point_1[turn]] =
            halogen_canonical_lane_float64(term_0[turn] + term_1[turn]);
    }
}

HALOGEN_PIECE(local)
{
    switch (item->kind) {
    case 0: join_2_terms_table_float64(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(local, HALOGEN_WRITES_FIELDS | HALOGEN_READS_FIELDS)

static const halogen_case local_cases[] = {
    {4, HALOGEN_BY_ROWS, false}, /* join_2_terms_table_float64 */
};

/* For any link: folds the terms from several domains. A row of its table has 1 field point to
 * update, then 2 scratch points to read. */
HALOGEN_PIECE(fold_3_terms_table_float64)
{
    const uint32_t first_value = at.unit;
    const uint32_t first_row = halogen_first_row(at, 2);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, 0);
    const halogen_stashed *scratch = HALOGEN_FROM(const halogen_stashed, from, 0);
    double value;
    ptrdiff_t point_0[2];
    ptrdiff_t point_1[2];
    ptrdiff_t point_2[2];
    HALOGEN_EACH (turn, 2) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = HALOGEN_READ(points[3 * i]);
        point_1[turn] = HALOGEN_READ(points[3 * i + 1]);
        point_2[turn] = HALOGEN_READ(points[3 * i + 2]);
    }
    double term_0[2] = {0};
    double term_1[2] = {0};
    double term_2[2] = {0};
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        term_0[turn] = field[point_0[turn]];
        term_1[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_1[turn]], at.layer, first_value));
        term_2[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_2[turn]], at.layer, first_value));
    }
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        value = term_0[turn];
        value = value + term_1[turn];
        value = value + term_2[turn];
        value = halogen_canonical_lane_float64(value);
        field[point_0[turn]] = value;
    }
}

/* For any link: combines a message with the field. Its points are consecutive, so it needs no
 * table. */
HALOGEN_PIECE(unpack_2_terms_run_float64)
{
    const uint32_t first_row = halogen_first_row(at, 4);
    const uint32_t left = item->rows - first_row;
    double *field = HALOGEN_FROM(double, to, 0);
    const double *buffer = HALOGEN_FROM(const double, from, 0);
    ptrdiff_t point_0[4];
    ptrdiff_t point_1[4];
    HALOGEN_EACH (turn, 4) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = item->first[1] + i;
    }
    double term_0[4] = {0};
    double term_1[4] = {0};
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        term_0[turn] = field[point_0[turn]];
        term_1[turn] = HALOGEN_READ(buffer[point_1[turn]]);
    }
    HALOGEN_TURNS (turn, 4, HALOGEN_ROW_STEP, left) {
        field[point_0[turn]] = halogen_canonical_lane_float64(term_0[turn] + term_1[turn]);
    }
}

/* For any link: folds the terms from several domains. A row of its table has 1 scratch point to
 * read. */
HALOGEN_PIECE(fold_3_terms_table_float64_2)
{
    const uint32_t first_value = at.unit;
    const uint32_t first_row = halogen_first_row(at, 2);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, 0);
    const halogen_stashed *scratch = HALOGEN_FROM(const halogen_stashed, from, 0);
    double value;
    ptrdiff_t point_0[2];
    ptrdiff_t point_1[2];
    ptrdiff_t point_2[2];
    HALOGEN_EACH (turn, 2) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = item->first[1] + i;
        point_2[turn] = HALOGEN_READ(points[i]);
    }
    double term_0[2] = {0};
    double term_1[2] = {0};
    double term_2[2] = {0};
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        term_0[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_1[turn]], at.layer, first_value));
        term_1[turn] = field[point_0[turn]];
        term_2[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_2[turn]], at.layer, first_value));
    }
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        value = term_0[turn];
        value = value + term_1[turn];
        value = value + term_2[turn];
        value = halogen_canonical_lane_float64(value);
        field[point_0[turn]] = value;
    }
}

/* For any link: folds the terms from several domains. A row of its table has 1 scratch point to
 * read. */
HALOGEN_PIECE(fold_3_terms_table_float64_3)
{
    const uint32_t first_value = at.unit;
    const uint32_t first_row = halogen_first_row(at, 2);
    const uint32_t left = item->rows - first_row;
    const uint16_t *points = HALOGEN_FROM(const uint16_t, item->table, 0);
    double *field = HALOGEN_FROM(double, to, 0);
    const halogen_stashed *scratch = HALOGEN_FROM(const halogen_stashed, from, 0);
    double value;
    ptrdiff_t point_0[2];
    ptrdiff_t point_1[2];
    ptrdiff_t point_2[2];
    HALOGEN_EACH (turn, 2) {
        const ptrdiff_t i = first_row + HALOGEN_ROW_STEP * turn;
        point_0[turn] = item->first[0] + i;
        point_1[turn] = item->first[1] + i;
        point_2[turn] = HALOGEN_READ(points[i]);
    }
    double term_0[2] = {0};
    double term_1[2] = {0};
    double term_2[2] = {0};
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        term_0[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_1[turn]], at.layer, first_value));
        term_1[turn] =
            HALOGEN_READ(HALOGEN_STASHED(double, scratch[point_2[turn]], at.layer, first_value));
        term_2[turn] = field[point_0[turn]];
    }
    HALOGEN_TURNS (turn, 2, HALOGEN_ROW_STEP, left) {
        value = term_0[turn];
        value = value + term_1[turn];
        value = value + term_2[turn];
        value = halogen_canonical_lane_float64(value);
        field[point_0[turn]] = value;
    }
}

HALOGEN_PIECE(unpack)
{
    switch (item->kind) {
    case 0: fold_3_terms_table_float64(to, from, item, at); break;
    case 1: unpack_2_terms_run_float64(to, from, item, at); break;
    case 2: fold_3_terms_table_float64_2(to, from, item, at); break;
    case 3: fold_3_terms_table_float64_3(to, from, item, at); break;
    }
}

HALOGEN_KERNEL(unpack, HALOGEN_WRITES_FIELDS)

static const halogen_case unpack_cases[] = {
    {2, HALOGEN_BY_ROWS, false}, /* fold_3_terms_table_float64 */
    {4, HALOGEN_BY_ROWS, false}, /* unpack_2_terms_run_float64 */
    {2, HALOGEN_BY_ROWS, false}, /* fold_3_terms_table_float64_2 */
    {2, HALOGEN_BY_ROWS, false}, /* fold_3_terms_table_float64_3 */
};

/* w on node_shared, south -> south: for the kernel that folds a domain's own terms in place. A
 * row has 2 field points to update. */
static const uint16_t points_join_w_within_south[] = {
    1, 4, 3, 6,
};

/* w on node_shared, south -> south: for the kernel that folds the terms from several domains. A
 * row has 1 field point to update, then 2 scratch points to read. */
static const uint16_t points_fold_w_within_south[] = {
    3, 0, 1, 6, 0, 1,
};

/* w on node_shared, south -> northwest: for the kernel that folds terms into a message. A row
 * has 1 field point to read. The same numbers serve 1 other use. */
static const uint16_t points_pack_w_south_to_northwest[] = {
    6,
};

/* w on node_shared, northwest -> northwest: for the kernel that folds the terms from several
 * domains. A row has 1 scratch point to read. The same numbers serve 1 other use. */
static const uint16_t points_fold_w_within_northwest[] = {
    1,
};

/* w on node_shared, northwest -> northeast: for the kernel that packs a message. A row has 1
 * field point to read. */
static const uint16_t points_pack_w_northwest_to_northeast[] = {
    1, 3,
};

/* w on node_shared, northeast -> northwest: for the kernel that packs a message. A row has 1
 * field point to read. */
static const uint16_t points_pack_w_northeast_to_northwest[] = {
    0, 2,
};

static const halogen_table tables[] = {
    {points_join_w_within_south, sizeof points_join_w_within_south}, /* 0 */
    {points_fold_w_within_south, sizeof points_fold_w_within_south}, /* 1 */
    {points_pack_w_south_to_northwest, sizeof points_pack_w_south_to_northwest}, /* 2 */
    {points_fold_w_within_northwest, sizeof points_fold_w_within_northwest}, /* 3 */
    {points_pack_w_northwest_to_northeast, sizeof points_pack_w_northwest_to_northeast}, /* 4 */
    {points_pack_w_northeast_to_northwest, sizeof points_pack_w_northeast_to_northwest}, /* 5 */
};

/* `__extension__` allows designated initialisers in C++17. */

/* w on node_shared, south -> south. */
__extension__ static const halogen_piece pieces_shape_w_within_south[] = {
    /* join_2_terms_table_float64 */
    {.phase = HALOGEN_PHASE_LOCAL, .kind = 0, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD,
     .rows = 2, .table = 0, .first = {0, 0}, .to_points = 8, .from_points = 8},
    /* fold_3_terms_table_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 0, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_STASH,
     .rows = 2, .table = 1, .first = {0, 0}, .to_points = 8, .from_points = 2},
};
__extension__ static const halogen_device_shape shape_w_within_south = {
    .piece_count = 2,
    .pieces = pieces_shape_w_within_south,
    .stash_count = 0,
    .stash = NULL,
};

/* w on node_shared, south -> northwest. */
__extension__ static const halogen_piece pieces_shape_w_south_to_northwest[] = {
    /* pack_run_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = -1, .first = {0, 2}, .to_points = 2, .from_points = 8},
    /* pack_2_terms_table_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 1, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = 2, .first = {1, 3}, .to_points = 2, .from_points = 8},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {0, 0}, .to_points = 4,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_south_to_northwest[][2] = {
    {0, 1},
};
__extension__ static const halogen_device_shape shape_w_south_to_northwest = {
    .piece_count = 3,
    .pieces = pieces_shape_w_south_to_northwest,
    .stash_count = 1,
    .stash = stashed_shape_w_south_to_northwest,
};

/* w on node_shared, northwest -> south. */
__extension__ static const halogen_piece pieces_shape_w_northwest_to_south[] = {
    /* pack_run_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 2, .table = -1, .first = {0, 0}, .to_points = 2, .from_points = 4},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {2, 0}, .to_points = 8,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_northwest_to_south[][2] = {
    {0, 1},
};
__extension__ static const halogen_device_shape shape_w_northwest_to_south = {
    .piece_count = 2,
    .pieces = pieces_shape_w_northwest_to_south,
    .stash_count = 1,
    .stash = stashed_shape_w_northwest_to_south,
};

/* w on node_shared, south -> northeast. */
__extension__ static const halogen_piece pieces_shape_w_south_to_northeast[] = {
    /* pack_run_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = -1, .first = {0, 7}, .to_points = 2, .from_points = 8},
    /* pack_2_terms_table_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 1, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 1, .table = 2, .first = {1, 3}, .to_points = 2, .from_points = 8},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {1, 0}, .to_points = 4,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_south_to_northeast[][2] = {
    {0, 1},
};
__extension__ static const halogen_device_shape shape_w_south_to_northeast = {
    .piece_count = 3,
    .pieces = pieces_shape_w_south_to_northeast,
    .stash_count = 1,
    .stash = stashed_shape_w_south_to_northeast,
};

/* w on node_shared, northeast -> south. */
__extension__ static const halogen_piece pieces_shape_w_northeast_to_south[] = {
    /* pack_run_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 0, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 2, .table = -1, .first = {0, 0}, .to_points = 2, .from_points = 4},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {7, 1}, .to_points = 8,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_northeast_to_south[][2] = {
    {1, 0},
};
__extension__ static const halogen_device_shape shape_w_northeast_to_south = {
    .piece_count = 2,
    .pieces = pieces_shape_w_northeast_to_south,
    .stash_count = 1,
    .stash = stashed_shape_w_northeast_to_south,
};

/* w on node_shared, northwest -> northwest. */
__extension__ static const halogen_piece pieces_shape_w_within_northwest[] = {
    /* fold_3_terms_table_float64_2 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 2, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_STASH,
     .rows = 1, .table = 3, .first = {1, 0}, .to_points = 4, .from_points = 2},
};
__extension__ static const halogen_device_shape shape_w_within_northwest = {
    .piece_count = 1,
    .pieces = pieces_shape_w_within_northwest,
    .stash_count = 0,
    .stash = NULL,
};

/* w on node_shared, northwest -> northeast. */
__extension__ static const halogen_piece pieces_shape_w_northwest_to_northeast[] = {
    /* pack_table_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 2, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 2, .table = 4, .first = {0, 0}, .to_points = 2, .from_points = 4},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {2, 1}, .to_points = 4,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_northwest_to_northeast[][2] = {
    {1, 0},
};
__extension__ static const halogen_device_shape shape_w_northwest_to_northeast = {
    .piece_count = 2,
    .pieces = pieces_shape_w_northwest_to_northeast,
    .stash_count = 1,
    .stash = stashed_shape_w_northwest_to_northeast,
};

/* w on node_shared, northeast -> northwest. */
__extension__ static const halogen_piece pieces_shape_w_northeast_to_northwest[] = {
    /* pack_table_float64 */
    {.phase = HALOGEN_PHASE_PACK, .kind = 2, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD,
     .rows = 2, .table = 5, .first = {0, 0}, .to_points = 2, .from_points = 4},
    /* unpack_2_terms_run_float64 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 1, .to = HALOGEN_SIDE_FIELD,
     .from = HALOGEN_SIDE_BUFFER, .rows = 1, .table = -1, .first = {3, 1}, .to_points = 4,
     .from_points = 2},
};
/* A row has a scratch point, then the buffer point that the last fold reads in its place. */
static const ptrdiff_t stashed_shape_w_northeast_to_northwest[][2] = {
    {1, 0},
};
__extension__ static const halogen_device_shape shape_w_northeast_to_northwest = {
    .piece_count = 2,
    .pieces = pieces_shape_w_northeast_to_northwest,
    .stash_count = 1,
    .stash = stashed_shape_w_northeast_to_northwest,
};

/* w on node_shared, northeast -> northeast. */
__extension__ static const halogen_piece pieces_shape_w_within_northeast[] = {
    /* fold_3_terms_table_float64_3 */
    {.phase = HALOGEN_PHASE_UNPACK, .kind = 3, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_STASH,
     .rows = 1, .table = 3, .first = {0, 0}, .to_points = 4, .from_points = 2},
};
__extension__ static const halogen_device_shape shape_w_within_northeast = {
    .piece_count = 1,
    .pieces = pieces_shape_w_within_northeast,
    .stash_count = 0,
    .stash = NULL,
};

static const halogen_device_shape *const shapes[] = {
    &shape_w_within_south, /* south -> south */
    &shape_w_south_to_northwest, /* south -> northwest */
    &shape_w_northwest_to_south, /* northwest -> south */
    &shape_w_south_to_northeast, /* south -> northeast */
    &shape_w_northeast_to_south, /* northeast -> south */
    &shape_w_within_northwest, /* northwest -> northwest */
    &shape_w_northwest_to_northeast, /* northwest -> northeast */
    &shape_w_northeast_to_northwest, /* northeast -> northwest */
    &shape_w_within_northeast, /* northeast -> northeast */
    NULL,
};

HALOGEN_EXPORT const halogen_device_plan *elements_sum_device_plan(void)
{
    __extension__ static const halogen_device_plan plan = {
        .signature = UINT64_C(0x0fc0d1b64b84bd95),
        .device = halogen_cuda_device,
        .launchers = {launch_pack, launch_local, launch_unpack},
        .kernel_cases = {pack_cases, local_cases, unpack_cases},
        .table_count = 6,
        .tables = tables,
        .shapes = shapes,
        .cases = NULL,
    };
    return &plan;
}
