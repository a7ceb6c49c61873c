/* Plans that the runtime makes itself, for a mesh that a builder gave or that is packed.
 *
 * As in the generator, transfers are first lowered to jobs, and jobs then become the host's steps
 * or a device's pieces. Both ends of a link hold its transfers and lower them alike, so they agree
 * on its buffer without talking. */
#ifndef HALOGEN_PLANNER_H
#define HALOGEN_PLANNER_H

#include "mesh/mesh.h"

#include "halogen_blocked.h"

typedef struct halogen_table_job {
    halogen_kind kind;
    ptrdiff_t rows, columns;
    uint32_t *points;
    ptrdiff_t first[2];
    struct halogen_table_job *next;
} halogen_table_job;

/* What passes from one domain to another, for one field. */
typedef struct halogen_table_route {
    int from, to;
    unsigned flags;                   /* of its transfers */
    ptrdiff_t from_points, to_points; /* in the field's arrays */
    ptrdiff_t from_reach, to_reach;
    bool from_is_run, to_is_run;
    ptrdiff_t buffer_points, scratch_points;
    const struct halogen_table_route *receiver; /* has the scratch array of `to`, if that is here */
    halogen_table_job *jobs;
    const halogen_patch *patches; /* the same rows as its jobs that fit them; or NULL */
    ptrdiff_t patch_count;
    struct halogen_table_route *next;
} halogen_table_route;

/* The shape of each link of such a plan. */
typedef struct halogen_table_shape {
    halogen_shape shape;
    const halogen_table_route *route;
} halogen_table_shape;

/* The plan of one exchange, and its memory. Its routes belong to the context. */
typedef struct halogen_tables {
    halogen_plan plan;
    struct halogen_allocation *allocations;
} halogen_tables;

/* The state of lowering one field. */
typedef struct halogen_lowering {
    const halogen_context *context;
    const halogen_topology *topology; /* NULL if the member's transfers are packed */
    const halogen_plan *plan;
    const halogen_member *member;
    const char *field;
    halogen_tables *tables;           /* that its routes are taken from */
    struct halogen_lowering *partner; /* this one, if it has none */
    const halogen_pairs *transfers;   /* that write the field, in the direction of the exchange */
    halogen_pairs unreached;          /* none unless it fills */
    halogen_table_route *routes;
} halogen_lowering;

/* For the kernel of halogen_general.h, which runs any job. */
static inline halogen_values halogen_values_of(const halogen_layout *layout)
{
    return (halogen_values){(int)halogen_value_bytes(layout),
                            layout->op,
                            layout->type == HALOGEN_FLOAT64 || layout->type == HALOGEN_FLOAT32,
                            layout->wire_float32,
                            layout->width,
                            (ptrdiff_t)layout->inner,
                            (ptrdiff_t)layout->nproma,
                            layout->point_stride,
                            layout->value_stride,
                            layout->fill};
}

/* The field whose array one of `field`'s transfers reads. */
static inline const halogen_lowering *halogen_source_of(const halogen_lowering *field,
                                                        const halogen_pair *transfer)
{
    return halogen_is_swapped(transfer) ? field->partner : field;
}

static inline const char *halogen_pattern_of(const halogen_lowering *field)
{
    return field->topology->outline->patterns[field->member->pattern];
}

/* Whether the context has the pattern that was compiled in with this digest. */
static inline bool halogen_is_compiled_in(const halogen_context *context, int pattern,
                                          uint64_t digest)
{
    const halogen_topology *built = halogen_topology_of(context);
    return !built ||
           (!built->make_pattern && context->domain_count == context->mesh->domain_count &&
            built->digests[pattern] == digest);
}

/* ---- routes.c ---- */

extern const halogen_extension halogen_tables_extension;

/* NULL if the exchange runs its generated plan. */
static inline halogen_tables *halogen_tables_of(const halogen_exchange *exchange)
{
    return halogen_attached(&exchange->attachments, &halogen_tables_extension);
}

halogen_role halogen_role_of(halogen_kind kind);
/* Memory that is not cleared, and lasts as long as the tables; or NULL. */
void *halogen_tables_take(halogen_tables *tables, size_t count, size_t bytes);
void halogen_tables_free(halogen_tables *tables);
/* The points of the field's array in the domain, before any padding to blocks. */
size_t halogen_array_points(const halogen_lowering *field, int domain);
/* The same as kernels count them, which for a component may be more. */
size_t halogen_spread_points(const halogen_lowering *field, int domain);
/* For the transfers that have the ends and flags of `link`. */
halogen_status halogen_add_route(halogen_lowering *field, const halogen_pair *link,
                                 halogen_table_route **route);
void halogen_note_reach(halogen_table_route *route, const halogen_pair *first,
                        const halogen_pair *end);
/* The caller fills `*points`. A job with no rows is left out, and gives NULL. */
halogen_status halogen_add_job(halogen_lowering *field, halogen_table_route *route,
                               halogen_table_job job, uint32_t **points);

/* ---- packed.c ---- */

halogen_status halogen_unpack_transfers(const halogen_context *context,
                                        const halogen_packed *packed, halogen_pairs *transfers);

/* ---- transfers.c ---- */

/* Of those from `first` on, keeps the part of the halo that the field's update asks for. */
void halogen_keep_selected(const halogen_lowering *field, halogen_pairs *transfers, size_t first);
/* Sets `field->transfers`, to a list of the topology or to `made`, which the caller frees. */
halogen_status halogen_find_transfers(halogen_lowering *field, halogen_pairs *made);
/* A copy in which the terms are HALOGEN_UNFOLDED wherever one domain gives a destination some from
 * both arrays. The destination's old value counts as such a term. */
halogen_status halogen_flag_unfolded(const halogen_pairs *transfers, halogen_pairs *flagged);

/* ---- components.c ---- */

/* Gives `field->transfers` and `field->unreached` the points that kernels count. The transfers are
 * then in `made`, as for halogen_find_transfers. */
halogen_status halogen_place_component(halogen_lowering *field, halogen_pairs *made);
/* Sets `layout->skipped_points` for this mesh. */
halogen_status halogen_find_skipped_points(halogen_tables *tables, const halogen_lowering *field,
                                           halogen_layout *layout);

/* ---- fill.c ---- */

/* Sets `field->unreached`, which the caller frees. */
halogen_status halogen_find_unreached(halogen_lowering *field);
halogen_status halogen_lower_fill(halogen_lowering *field);

/* ---- check.c ---- */

/* Refuses what the generator would: a field too short, a conflict, a chain, or a useless sign. */
halogen_status halogen_check_transfers(const halogen_lowering *field);

/* ---- copy.c, reduce.c ---- */

halogen_status halogen_lower_copy(halogen_lowering *field);
halogen_status halogen_lower_reduction(halogen_lowering *field);

/* ---- patches.c ---- */

static inline bool halogen_joins(const halogen_table_job *job)
{
    return job->kind >= HALOGEN_KIND_JOIN_TWO && job->kind <= HALOGEN_KIND_JOIN_LISTS;
}

static inline bool halogen_fits_patches(const halogen_table_job *job)
{
    return halogen_joins(job) && job->columns <= HALOGEN_PATCH_COPIES;
}

/* Leaves a route whose points are too irregular without any. */
halogen_status halogen_find_patches(halogen_tables *tables, halogen_table_route *route);

/* ---- boxes.c, box_kernel.c ---- */

/* `lines` lines at even steps, each of `span` consecutive points. A line may have a twin, of
 * `twin_span` points at that offset, as the west side of a block has in its east side. */
typedef struct halogen_box {
    int32_t to, from, span, lines, to_step, from_step, twin_span, to_twin, from_twin;
    bool negates; /* and then it has no twin */
} halogen_box;

typedef enum halogen_box_use {
    HALOGEN_NO_BOXES,
    HALOGEN_UNSIGNED_BOXES, /* only where it is not negated */
    HALOGEN_ALL_BOXES
} halogen_box_use;

/* Fields that differ in this cannot share steps. */
halogen_box_use halogen_box_use_of(const halogen_layout *layout);
/* For a job that only moves points. Leaves a step whose points are too irregular as it is. */
halogen_status halogen_find_boxes(halogen_tables *tables, const halogen_table_job *job,
                                  const halogen_layout *layout, halogen_step *step);
/* Appends the boxes of `step` to those of the one before it, if both have some for the same arrays.
 * A message is then read once, from end to end. */
bool halogen_join_boxes(halogen_tables *tables, halogen_step *before, const halogen_step *step);
/* Its step has `first[0]` boxes. */
halogen_kernel halogen_move_boxes;

/* ---- store.c ---- */

/* Sets `field->routes`. The context keeps them, for all later fields with the same points. */
halogen_status halogen_find_routes(halogen_context *context, halogen_lowering *field);

/* ---- steps.c ---- */

/* The step that runs the job from its table, with no kernel yet. */
halogen_step halogen_plain_step(const halogen_table_route *route, const halogen_table_job *job);
halogen_status halogen_make_steps(halogen_tables *tables, const halogen_member *member,
                                  const halogen_layout *layout, halogen_table_shape *shape);

/* ---- planner.c ---- */

/* Whether the links of a plan that has a recipe are right for the context's mesh. */
bool halogen_suits_specialised(const halogen_context *context, const halogen_plan *plan);
/* Makes `tables->plan` from the recipe of `plan`. It calls no MPI. Partners name each other, and
 * have the same layout and the same `vector`. The layouts of components get this mesh's points. */
halogen_status halogen_make_tables(halogen_context *context, const halogen_topology *topology,
                                   const halogen_plan *plan, halogen_layout *layouts,
                                   halogen_tables *tables);

#endif
