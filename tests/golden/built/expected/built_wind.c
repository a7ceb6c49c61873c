/* Written by halogen. Do not edit: change the description and generate again. */
#include "built.h"

#include "halogen_kernel.h"
#include "halogen_kinds.h"

/* For any link: packs a message. A row of its table has 1 field point to read. */
static void pack_float64_nlev_layers(void *restrict to, const void *restrict from,
                                     const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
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
static void copy_float64_nlev_layers(void *restrict to, const void *restrict from,
                                     const halogen_work *work)
{
    double *target = to;
    const double *source = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, target += to_points, source += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            target[points[2 * i]] = source[points[2 * i + 1]];
            HALOGEN_PREFETCH(target[points[2 * i]], halogen_ahead(step, to_points), 1);
            HALOGEN_PREFETCH(source[points[2 * i + 1]], halogen_ahead(step, from_points), 1);
        }
    }
}

/* For any link: unpacks a message. A row of its table has 1 field point to write. */
static void unpack_float64_nlev_layers(void *restrict to, const void *restrict from,
                                       const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, buffer += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            field[points[i]] = buffer[step.first[0] + i];
            HALOGEN_PREFETCH(field[points[i]], halogen_ahead(step, to_points), 1);
        }
    }
}

/* For any link: copies between fields on one rank, and negates. A row of its table has 1 field
 * point to write, then 1 field point to read. */
static void copy_negated_float64_nlev_layers(void *restrict to, const void *restrict from,
                                             const halogen_work *work)
{
    double *target = to;
    const double *source = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, target += to_points, source += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            target[points[2 * i]] = -source[points[2 * i + 1]];
            HALOGEN_PREFETCH(target[points[2 * i]], halogen_ahead(step, to_points), 1);
            HALOGEN_PREFETCH(source[points[2 * i + 1]], halogen_ahead(step, from_points), 1);
        }
    }
}

/* For any link: unpacks a message, and negates. A row of its table has 1 field point to write. */
static void unpack_negated_float64_nlev_layers(void *restrict to, const void *restrict from,
                                               const halogen_work *work)
{
    double *field = to;
    const double *buffer = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, buffer += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            field[points[i]] = -buffer[step.first[0] + i];
            HALOGEN_PREFETCH(field[points[i]], halogen_ahead(step, to_points), 1);
        }
    }
}

static const halogen_member members[] = {
    {
        .pattern = 0, /* u on edge_halo */
        .digest = UINT64_C(0x0000000000000000),
        .vector = true,
        .size = -1,
        .block = 1,
        .kernels = (halogen_kernel *const[HALOGEN_KIND_COUNT]){
            [HALOGEN_KIND_PACK] = pack_float64_nlev_layers,
            [HALOGEN_KIND_COPY] = copy_float64_nlev_layers,
            [HALOGEN_KIND_UNPACK] = unpack_float64_nlev_layers,
            [HALOGEN_KIND_COPY_NEGATED] = copy_negated_float64_nlev_layers,
            [HALOGEN_KIND_UNPACK_NEGATED] = unpack_negated_float64_nlev_layers,
        },
    },
};

static const halogen_recipe recipe = {
    .planner = halogen_plan_tables,
    .reverse = false,
    .clears_sources = false,
    .members = members,
};

static const halogen_plan plan = {
    .mesh = &built_mesh,
    .name = "wind",
    .signature = UINT64_C(0x12026dd33f440cd5),
    .field_count = 1,
    .extent_count = 1,
    .recipe = &recipe,
};

halogen_status built_wind_create(halogen_context *context, int nlev_extent,
                                 halogen_exchange **exchange)
{
    const halogen_extent extents[] = {
        {"nlev", nlev_extent},
    };
    const halogen_layout layouts[] = {
        {"u", HALOGEN_FLOAT64, .width = 1, .layers = nlev_extent},
    };
    return halogen_exchange_create(context, &plan, extents, layouts, exchange);
}

halogen_status built_wind_start(halogen_exchange *exchange, double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status built_wind_start_team(halogen_exchange *exchange, halogen_team team,
                                     double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
