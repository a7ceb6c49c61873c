/* Written by halogen. Do not edit: change the description and generate again. */
#include "tables.h"

#include "halogen_kernel.h"

/* flux on seam, a -> b: for the kernel that packs a message. A row has 1 field point to read. */
static const uint16_t points_pack_flux_a_to_b[] = {
    1, 5, 30, 26, 22, 18, 14, 10, 6, 2,
};

/* flux on seam, a -> b: for the kernel that copies between fields on one rank. A row has 1 field
 * point to write, then 1 field point to read. */
static const uint16_t points_copy_flux_a_to_b[][2] = {
    {11, 1}, {17, 5},
};

/* flux on seam, a -> b: for the kernel that copies between fields on one rank. A row has 1 field
 * point to read. */
static const uint16_t points_copy_flux_a_to_b_2[] = {
    30, 26, 22, 18, 14, 10, 6, 2,
};

/* flux on seam, a -> b: for the kernel that unpacks a message. A row has 1 field point to write. */
static const uint16_t points_unpack_flux_a_to_b[] = {
    11, 17,
};

/* For any link: packs a message. A row of its table has 1 field point to read. */
static void pack_table_int64_nlev_layers(void *restrict to, const void *restrict from,
                                         const halogen_work *work)
{
    int64_t *buffer = to;
    const int64_t *field = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint16_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, buffer += to_points, field += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            buffer[step.first[0] + i] = field[points[i]];
            HALOGEN_PREFETCH(field[points[i]], halogen_ahead(step, from_points), 1);
        }
    }
}

/* For any link: copies between fields on one rank. A row of its table has 1 field point to
 * write, then 1 field point to read. */
static void copy_table_int64_nlev_layers(void *restrict to, const void *restrict from,
                                         const halogen_work *work)
{
    int64_t *target = to;
    const int64_t *source = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint16_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, target += to_points, source += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            target[points[2 * i]] = source[points[2 * i + 1]];
            HALOGEN_PREFETCH(target[points[2 * i]], halogen_ahead(step, to_points), 1);
            HALOGEN_PREFETCH(source[points[2 * i + 1]], halogen_ahead(step, from_points), 1);
        }
    }
}

/* For any link: copies between fields on one rank, and negates. A row of its table has 1 field
 * point to read. */
static void copy_negated_table_int64_nlev_layers(void *restrict to, const void *restrict from,
                                                 const halogen_work *work)
{
    int64_t *target = to;
    const int64_t *source = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint16_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, target += to_points, source += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            target[step.first[0] + i] = halogen_negate_int64(source[points[i]]);
            HALOGEN_PREFETCH(source[points[i]], halogen_ahead(step, from_points), 1);
        }
    }
}

/* For any link: unpacks a message. A row of its table has 1 field point to write. */
static void unpack_table_int64_nlev_layers(void *restrict to, const void *restrict from,
                                           const halogen_work *work)
{
    int64_t *field = to;
    const int64_t *buffer = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint16_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, buffer += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            field[points[i]] = buffer[step.first[0] + i];
            HALOGEN_PREFETCH(field[points[i]], halogen_ahead(step, to_points), 1);
        }
    }
}

/* For any link: unpacks a message, and negates. Its points are consecutive, so it needs no
 * table. */
static void unpack_negated_run_int64_nlev_layers(void *restrict to, const void *restrict from,
                                                 const halogen_work *work)
{
    int64_t *field = to;
    const int64_t *buffer = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, buffer += from_points) {
        HALOGEN_PART_FOR (i, step.rows, part) {
            field[step.first[0] + i] = halogen_negate_int64(buffer[step.first[1] + i]);
        }
    }
}

/* flux on seam, a -> b. */
static const halogen_shape shape_flux_a_to_b = {
    .field = 0,
    .source_field = 0,
    .to_reach = 18,
    .from_reach = 31,
    .buffer_points = 10,
    .step_count = 5,
    .steps = (const halogen_step[]){
        {.role = HALOGEN_HTOB, .kernel = pack_table_int64_nlev_layers, .rows = 10,
         .table = points_pack_flux_a_to_b, .to_points = 10, .from_points = 40, .by_point = true},
        {.role = HALOGEN_HTOH, .kernel = copy_table_int64_nlev_layers, .rows = 2,
         .table = points_copy_flux_a_to_b, .to_points = 40, .from_points = 40, .by_point = true},
        {.role = HALOGEN_HTOH, .kernel = copy_negated_table_int64_nlev_layers, .rows = 8,
         .table = points_copy_flux_a_to_b_2, .to_points = 40, .from_points = 40, .by_point = true},
        {.role = HALOGEN_BTOH, .kernel = unpack_table_int64_nlev_layers, .rows = 2,
         .table = points_unpack_flux_a_to_b, .to_points = 40, .from_points = 10, .by_point = true},
        {.role = HALOGEN_BTOH, .kernel = unpack_negated_run_int64_nlev_layers, .rows = 8,
         .first = {0, 2}, .to_points = 40, .from_points = 10, .by_point = true},
    },
};

static const halogen_link links[] = {
    {0, 1, &shape_flux_a_to_b}, /* a -> b */
};

static const halogen_plan plan = {
    .mesh = &tables_mesh,
    .name = "halo",
    .signature = UINT64_C(0x5ae6f4c07d8352ff),
    .field_count = 1,
    .extent_count = 1,
    .link_count = sizeof links / sizeof *links,
    .links = links,
};

halogen_status tables_halo_create(halogen_context *context, int nlev_extent,
                                  halogen_exchange **exchange)
{
    const halogen_extent extents[] = {
        {"nlev", nlev_extent},
    };
    const halogen_layout layouts[] = {
        {"flux", HALOGEN_INT64, .width = 1, .layers = nlev_extent},
    };
    return halogen_exchange_create(context, &plan, extents, layouts, exchange);
}

halogen_status tables_halo_start(halogen_exchange *exchange, int64_t *const flux_arrays[])
{
    const void *const lists[] = {
        flux_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status tables_halo_start_team(halogen_exchange *exchange, halogen_team team,
                                      int64_t *const flux_arrays[])
{
    const void *const lists[] = {
        flux_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
