/* Written by halogen. Do not edit: change the description and generate again. */
#include "built.h"

#include "halogen_kernel.h"
#include "halogen_kinds.h"
#include "halogen_reduce.h"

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
            HALOGEN_PREFETCH(field[points[i]], halogen_ahead(step.rows, from_points), 1);
        }
    }
}

/* For any link: packs a message. A row of its table is a strided run. */
static void pack_runs_float64_nlev_layers(void *restrict to, const void *restrict from,
                                          const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const halogen_run *runs = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, buffer += to_points, field += from_points) {
        for (ptrdiff_t r = 0; r < step.first[0]; ++r) {
            const halogen_run run = runs[r];
            if (run.to_stride == 1 && run.from_stride == 1) {
                halogen_move_part(&buffer[(ptrdiff_t)run.to], &field[(ptrdiff_t)run.from],
                                  (ptrdiff_t)run.count * sizeof(double), part);
            } else {
                HALOGEN_SCALAR_PART_FOR (i, run.count, part) {
                    buffer[run.to + i * run.to_stride] = field[run.from + i * run.from_stride];
                    HALOGEN_PREFETCH(field[run.from + i * run.from_stride],
                                     halogen_ahead(step.rows, from_points), 1);
                }
            }
        }
    }
}

/* For any link: sets an adjoint's sources to zero. A row of its table has 1 field point to
 * write. */
static void clear_float64_nlev_layers(void *restrict to, const void *restrict from,
                                      const halogen_work *work)
{
    double *field = to;
    const ptrdiff_t to_points = work->to_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += to_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) field[points[i]] = 0;
    }
}

/* For any link: folds terms into a message. A row of its table is a list of terms, of any
 * length. */
static void pack_lists_float64_nlev_layers(void *restrict to, const void *restrict from,
                                           const halogen_work *work)
{
    double *buffer = to;
    const double *field = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, buffer += to_points, field += from_points) {
        HALOGEN_PART_FOR (i, step.rows, part) {
            const uint32_t *list = &points[step.first[1] * i];
            value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
            for (ptrdiff_t k = 1; k < step.first[1]; ++k) {
                const double next =
                    list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
                value = value + next;
            }
            value = halogen_canonical_float64(value);
            buffer[step.first[0] + i] = value;
        }
    }
}

/* For any link: folds a domain's own terms into the scratch array. A row of its table is a list
 * of terms, of any length. */
static void gather_lists_float64_nlev_layers(void *restrict to, const void *restrict from,
                                             const halogen_work *work)
{
    double *scratch = to;
    const double *field = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, scratch += to_points, field += from_points) {
        HALOGEN_PART_FOR (i, step.rows, part) {
            const uint32_t *list = &points[step.first[1] * i];
            value = list[0] & HALOGEN_NEGATED ? -field[list[0] - HALOGEN_NEGATED] : field[list[0]];
            for (ptrdiff_t k = 1; k < step.first[1]; ++k) {
                const double next =
                    list[k] & HALOGEN_NEGATED ? -field[list[k] - HALOGEN_NEGATED] : field[list[k]];
                value = value + next;
            }
            value = halogen_canonical_float64(value);
            scratch[step.first[0] + i] = value;
        }
    }
}

/* For any link: folds a domain's own terms in place. A row of its table has 2 field points to
 * update. */
static void join_two_float64_nlev_layers(void *restrict to, const void *restrict from,
                                         const halogen_work *work)
{
    double *field = to;
    const ptrdiff_t to_points = work->to_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += to_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            value = field[points[2 * i]];
            value = value + field[points[2 * i + 1]];
            value = halogen_canonical_float64(value);
            field[points[2 * i]] = value;
            field[points[2 * i + 1]] = value;
        }
    }
}

/* For any link: folds a domain's own terms in place. A row of its table has 4 field points to
 * update. */
static void join_four_float64_nlev_layers(void *restrict to, const void *restrict from,
                                          const halogen_work *work)
{
    double *field = to;
    const ptrdiff_t to_points = work->to_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += to_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            value = field[points[4 * i]];
            value = value + field[points[4 * i + 1]];
            value = value + field[points[4 * i + 2]];
            value = value + field[points[4 * i + 3]];
            value = halogen_canonical_float64(value);
            field[points[4 * i]] = value;
            field[points[4 * i + 1]] = value;
            field[points[4 * i + 2]] = value;
            field[points[4 * i + 3]] = value;
        }
    }
}

/* For any link: folds a domain's own terms in place. A row of its table is a list of terms, of
 * any length. */
static void join_lists_float64_nlev_layers(void *restrict to, const void *restrict from,
                                           const halogen_work *work)
{
    double *field = to;
    const ptrdiff_t to_points = work->to_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += to_points) {
        HALOGEN_PART_FOR (i, step.rows, part) {
            const uint32_t *list = &points[step.first[1] * i];
            value = field[list[0]];
            for (ptrdiff_t k = 1; k < step.first[1]; ++k) {
                const double next = field[list[k]];
                value = value + next;
            }
            value = halogen_canonical_float64(value);
            for (ptrdiff_t k = 0; k < step.first[1]; ++k) field[list[k]] = value;
        }
    }
}

/* For any link: puts a domain's own results into the field. A row of its table has 1 field point
 * to write, then 1 scratch point to read. */
static void scatter_float64_nlev_layers(void *restrict to, const void *restrict from,
                                        const halogen_work *work)
{
    double *field = to;
    const double *scratch = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, scratch += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) {
            field[points[2 * i]] = scratch[points[2 * i + 1]];
            HALOGEN_PREFETCH(field[points[2 * i]], halogen_ahead(step.rows, to_points), 1);
            HALOGEN_PREFETCH(scratch[points[2 * i + 1]], halogen_ahead(step.rows, from_points), 1);
        }
    }
}

/* For any link: combines a message with the field. A row of its table has 1 field point to
 * update, then 1 buffer point to read. */
static void combine_float64_nlev_layers(void *restrict to, const void *restrict from,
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
            field[points[2 * i]] =
                halogen_canonical_float64(field[points[2 * i]] + buffer[points[2 * i + 1]]);
        }
    }
}

/* For any link: keeps the terms of a message for the last fold. A row of its table has 1 buffer
 * point to read. */
static void stash_float64_nlev_layers(void *restrict to, const void *restrict from,
                                      const halogen_work *work)
{
    double *scratch = to;
    const double *buffer = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, scratch += to_points, buffer += from_points) {
        HALOGEN_SCALAR_PART_FOR (i, step.rows, part) scratch[step.first[0] + i] = buffer[points[i]];
    }
}

/* For any link: folds the terms from several domains. A row of its table is a list of terms, of
 * any length. */
static void fold_lists_float64_nlev_layers(void *restrict to, const void *restrict from,
                                           const halogen_work *work)
{
    double *field = to;
    const double *scratch = from;
    const ptrdiff_t to_points = work->to_points;
    const ptrdiff_t from_points = work->from_points;
    const halogen_part part = work->part;
    double value;
    const halogen_step step = *work->step;
    const uint32_t *points = step.table;
    for (ptrdiff_t layer = 0; layer < work->layers;
         ++layer, field += to_points, scratch += from_points) {
        HALOGEN_PART_FOR (i, step.rows, part) {
            const uint32_t *list = &points[step.first[1] * i];
            value =
                0 == step.first[0] ? field[list[0] % HALOGEN_BRACKETED] : scratch[list[0] % HALOGEN_BRACKETED];
            double partial = value;
            for (ptrdiff_t k = 1; k < step.first[1]; ++k) {
                const double next =
                    k == step.first[0] ? field[list[k] % HALOGEN_BRACKETED] : scratch[list[k] % HALOGEN_BRACKETED];
                partial = list[k - 1] & HALOGEN_BRACKETED ? partial + next : next;
                if ((list[k] & HALOGEN_BRACKETED) == 0) value = value + partial;
            }
            value = halogen_canonical_float64(value);
            field[list[step.first[0]] % HALOGEN_BRACKETED] = value;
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
            [HALOGEN_KIND_PACK_RUNS] = pack_runs_float64_nlev_layers,
            [HALOGEN_KIND_CLEAR] = clear_float64_nlev_layers,
            [HALOGEN_KIND_PACK_LISTS] = pack_lists_float64_nlev_layers,
            [HALOGEN_KIND_GATHER_LISTS] = gather_lists_float64_nlev_layers,
            [HALOGEN_KIND_JOIN_TWO] = join_two_float64_nlev_layers,
            [HALOGEN_KIND_JOIN_FOUR] = join_four_float64_nlev_layers,
            [HALOGEN_KIND_JOIN_LISTS] = join_lists_float64_nlev_layers,
            [HALOGEN_KIND_SCATTER] = scatter_float64_nlev_layers,
            [HALOGEN_KIND_COMBINE] = combine_float64_nlev_layers,
            [HALOGEN_KIND_STASH] = stash_float64_nlev_layers,
            [HALOGEN_KIND_FOLD_LISTS] = fold_lists_float64_nlev_layers,
        },
    },
};

static const halogen_recipe recipe = {
    .planner = halogen_plan_tables,
    .reverse = true,
    .clears_sources = true,
    .members = members,
};

static const halogen_plan plan = {
    .mesh = &built_mesh,
    .name = "wind_adjoint",
    .signature = UINT64_C(0x8c3a51b31adede49),
    .field_count = 1,
    .extent_count = 1,
    .reduces = true,
    .recipe = &recipe,
};

halogen_status built_wind_adjoint_create(halogen_context *context, int nlev_extent,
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

halogen_status built_wind_adjoint_start(halogen_exchange *exchange, double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_exchange_start(exchange, &plan, lists);
}

halogen_status built_wind_adjoint_start_team(halogen_exchange *exchange, halogen_team team,
                                             double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_exchange_start_team(exchange, &plan, lists, team);
}
