/* Written by halogen. Do not edit: change the description and generate again. */
#include "built.h"

#include "halogen_kernel.h"
#include "halogen_kinds.h"
#include "halogen_reduce.h"

#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define HALOGEN_SPECIALISED static inline __attribute__((always_inline))
#else
#define HALOGEN_SPECIALISED static inline
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i` */
#define HALOGEN_EACH(i, count) _Pragma("GCC unroll 8") for (int i = 0; (i) < (count); ++(i))

/* Keeps the compiler from trading one pointer for more offsets than it has registers. */
static inline void *halogen_opaque(void *pointer)
{
#ifdef __GNUC__
    __asm__("" : "+r"(pointer));
#endif
    return pointer;
}

static inline ptrdiff_t halogen_point_of(const halogen_patch *patch, int copy, int number)
{
    return patch->copies[copy].start + number % patch->length * patch->copies[copy].along +
           number / patch->length * patch->copies[copy].across;
}

/* These two sum a patch, and return a probe, which is NaN if any sum is. */
HALOGEN_SPECIALISED double halogen_add_strided_float64(double *field, const halogen_patch *patch,
    int copies, int length, bool are_alike)
{
    double *lines[HALOGEN_PATCH_COPIES], *places[HALOGEN_PATCH_COPIES], probe = 0;
    ptrdiff_t along[HALOGEN_PATCH_COPIES], across[HALOGEN_PATCH_COPIES];
    HALOGEN_EACH (k, copies) {
        lines[k] = field + patch->copies[k].start;
        along[k] = patch->copies[are_alike ? 0 : k].along;
        across[k] = patch->copies[are_alike ? 0 : k].across;
    }
    for (int left = patch->lines;; --left) {
        double line_probe = 0;
        HALOGEN_EACH (i, length) {
            HALOGEN_EACH (k, copies)
                places[k] = are_alike || i == 0 ? lines[k] + i * along[k] : halogen_opaque(places[k] + along[k]);
            double value = *places[0];
            HALOGEN_EACH (k, copies - 1) value += *places[k + 1];
            HALOGEN_EACH (k, copies) *places[k] = value;
            line_probe = i == 0 ? value : line_probe + value;
            halogen_keep_as_written();
        }
        probe += line_probe;
        if (left == 1) return probe;
        HALOGEN_EACH (k, copies) lines[k] += across[k];
    }
}

#ifdef __GNUC__
/* A line of 4 to 8 consecutive points is two vectors of 4, which may overlap. */
HALOGEN_SPECIALISED double halogen_add_contiguous_float64(double *field, const halogen_patch *patch,
    int copies)
{
    double *lines[HALOGEN_PATCH_COPIES];
    ptrdiff_t across[HALOGEN_PATCH_COPIES];
    typedef double four __attribute__((vector_size(4 * sizeof(double))));
    four probe = {0}, head, tail, term;
    const ptrdiff_t to_tail = patch->length - 4;
    HALOGEN_EACH (k, copies) {
        lines[k] = field + patch->copies[k].start;
        across[k] = patch->copies[k].across;
    }
    for (int left = patch->lines;; --left) {
        memcpy(&head, lines[0], sizeof head);
        memcpy(&tail, lines[0] + to_tail, sizeof tail);
        HALOGEN_EACH (k, copies - 1) {
            memcpy(&term, lines[k + 1], sizeof term);
            head += term;
            memcpy(&term, lines[k + 1] + to_tail, sizeof term);
            tail += term;
        }
        HALOGEN_EACH (k, copies) {
            memcpy(lines[k], &head, sizeof head);
            memcpy(lines[k] + to_tail, &tail, sizeof tail);
        }
        probe += head + tail;
        if (left == 1) return (probe[0] + probe[1]) + (probe[2] + probe[3]);
        HALOGEN_EACH (k, copies) lines[k] += across[k];
    }
}
#endif

HALOGEN_SPECIALISED double halogen_add_patch_float64(double *field, const halogen_patch *patch,
    int copies)
{
#ifdef __GNUC__
    if (patch->form == HALOGEN_PATCH_CONTIGUOUS) return halogen_add_contiguous_float64(field, patch, copies);
#endif
    switch (patch->form == HALOGEN_PATCH_ALIKE ? patch->length : -patch->length) {
    case 4: return halogen_add_strided_float64(field, patch, copies, 4, true);
    case 5: return halogen_add_strided_float64(field, patch, copies, 5, true);
    case 6: return halogen_add_strided_float64(field, patch, copies, 6, true);
    case 7: return halogen_add_strided_float64(field, patch, copies, 7, true);
    case 8: return halogen_add_strided_float64(field, patch, copies, 8, true);
    case -4: return halogen_add_strided_float64(field, patch, copies, 4, false);
    case -5: return halogen_add_strided_float64(field, patch, copies, 5, false);
    case -6: return halogen_add_strided_float64(field, patch, copies, 6, false);
    case -7: return halogen_add_strided_float64(field, patch, copies, 7, false);
    case -8: return halogen_add_strided_float64(field, patch, copies, 8, false);
    default: return halogen_add_strided_float64(field, patch, copies, patch->length, false);
    }
}

/* This thread's patches of one layer. NaNs are rare, so a second pass makes them canonical. */
static void halogen_add_patches_float64(double *field, const halogen_work *work)
{
    const halogen_patch *const table = work->step->table;
    const halogen_patch *const first = table + halogen_cut(work->step->first[0], work->part.begin);
    const halogen_patch *const end = table + halogen_cut(work->step->first[0], work->part.end);
    const bool outgrows_cache = work->to_points * work->layers * (ptrdiff_t)sizeof *field > 8 << 20;
    double probe = 0;
    ptrdiff_t ahead = 0;
    for (const halogen_patch *patch = first; patch < end; ++patch) {
        const int copies = patch->copy_count;
        if (outgrows_cache) {
            /* Patches ascend by their last copy. This keeps one to two elements ahead of it. */
            const ptrdiff_t last = patch->copies[copies - 1].start;
            ahead = ahead + 64 < last + 512 ? last + 512 : ahead + 64;
            ahead = ahead > last + 1024 ? last + 1024 : ahead;
            HALOGEN_PREFETCH(*field, ahead, 64);
        }
        if (copies == 2) {
            probe += halogen_add_patch_float64(field, patch, 2);
        } else if (copies == 4) {
            probe += halogen_add_patch_float64(field, patch, 4);
        } else if (copies == 8 && patch->length == 1 && patch->form == HALOGEN_PATCH_ALIKE) {
            probe += halogen_add_strided_float64(field, patch, 8, 1, true);
        } else {
            for (int i = 0; i < patch->length * patch->lines; ++i) {
                double value = field[halogen_point_of(patch, 0, i)];
                for (int k = 1; k < copies; ++k) value += field[halogen_point_of(patch, k, i)];
                for (int k = 0; k < copies; ++k) field[halogen_point_of(patch, k, i)] = value;
                probe += value;
            }
        }
    }
    for (const halogen_patch *patch = first; isnan(probe) && patch < end; ++patch) {
        for (int i = 0; i < patch->length * patch->lines; ++i) {
            for (int k = 0; k < patch->copy_count; ++k) {
                double *place = &field[halogen_point_of(patch, k, i)];
                *place = halogen_canonical_float64(*place);
            }
        }
    }
}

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
            HALOGEN_PREFETCH(field[points[2 * i]], halogen_ahead(step, to_points), 1);
            HALOGEN_PREFETCH(scratch[points[2 * i + 1]], halogen_ahead(step, from_points), 1);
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

/* For any link: folds a domain's own terms in place. A row of its table is a face, an edge or a
 * corner of some elements. */
static void join_patches_float64_nlev_layers(void *restrict to, const void *restrict from,
                                             const halogen_work *work)
{
    double *field = to;
    const ptrdiff_t to_points = work->to_points;
    (void)from;
    for (ptrdiff_t layer = 0; layer < work->layers; ++layer, field += to_points) {
        halogen_add_patches_float64(field, work);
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
            [HALOGEN_KIND_JOIN_PATCHES] = join_patches_float64_nlev_layers,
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
