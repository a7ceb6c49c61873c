/* From jobs to the host's steps. */
#include "mesh/planner/planner.h"

#define ROWS_AHEAD 384
#define ROWS_BETWEEN_VOTES 37
#define JOINS_IN_A_SLICE 2048

halogen_step halogen_plain_step(const halogen_table_route *route, const halogen_table_job *job)
{
    const halogen_role role = halogen_role_of(job->kind);
    const ptrdiff_t scratch_points = route->receiver->scratch_points;
    halogen_step step = {role,
                         true,
                         NULL,
                         job->rows,
                         route->to_points,
                         route->from_points,
                         job->points,
                         {job->first[0], job->first[1]}};
    if (role == HALOGEN_HTOB) step.to_points = route->buffer_points;
    if (role == HALOGEN_HTOS || role == HALOGEN_BTOS) step.to_points = scratch_points;
    if (role == HALOGEN_HTOW) step.to_points = job->rows;
    if (role == HALOGEN_BTOH || role == HALOGEN_BTOS) step.from_points = route->buffer_points;
    if (role == HALOGEN_STOH || role == HALOGEN_FOLD) step.from_points = scratch_points;
    return step;
}

/* How far the field's points advance in some rows. On a box that is the same in most places, which
 * a majority vote finds, so a kernel can ask for lines by it. */
static ptrdiff_t lead_of(const halogen_table_job *job, ptrdiff_t rows)
{
    ptrdiff_t lead = 0;
    ptrdiff_t votes = 0;
    for (ptrdiff_t row = 0; row + rows < job->rows; row += ROWS_BETWEEN_VOTES) {
        const uint32_t *point = &job->points[row * job->columns];
        const ptrdiff_t here = (ptrdiff_t)point[rows * job->columns] - *point;
        if (votes == 0) lead = here;
        votes += here == lead ? 1 : -1;
    }
    return lead;
}

static halogen_status make_step(halogen_tables *tables, const halogen_member *member,
                                const halogen_layout *layout, const halogen_table_job *job,
                                halogen_step *step)
{
    step->kernel = member->kernels[job->kind];
    if (job->kind > HALOGEN_KIND_UNPACK_NEGATED) return HALOGEN_OK;
    step->first[1] = lead_of(job, ROWS_AHEAD);
    return halogen_find_boxes(tables, job, layout, step);
}

static bool is_patched(const halogen_member *member, const halogen_table_route *route,
                       const halogen_table_job *job)
{
    return route->patches && member->kernels[HALOGEN_KIND_JOIN_PATCHES] &&
           halogen_fits_patches(job);
}

/* The joins of each length ascend through the same array. They take turns, a slice of each at a
 * time, so that the later ones find its cache lines there. Returns the end of their steps. */
static halogen_step *list_joins(const halogen_member *member, const halogen_table_route *route,
                                ptrdiff_t slices, halogen_step *steps)
{
    ptrdiff_t patched_rows = 0;
    for (ptrdiff_t slice = 0; slice < slices; ++slice) {
        for (const halogen_table_job *job = route->jobs; job; job = job->next) {
            const ptrdiff_t first = job->rows * slice / slices;
            const ptrdiff_t end = job->rows * (slice + 1) / slices;
            if (!halogen_joins(job) || first == end) continue;
            if (is_patched(member, route, job)) {
                patched_rows += end - first;
                continue;
            }
            *steps = halogen_plain_step(route, job);
            steps->kernel = member->kernels[job->kind];
            steps->table = job->points + first * job->columns;
            steps++->rows = end - first;
        }
    }
    if (patched_rows == 0) return steps;
    *steps = (halogen_step){HALOGEN_HTOH,
                            true,
                            member->kernels[HALOGEN_KIND_JOIN_PATCHES],
                            patched_rows,
                            route->to_points,
                            route->from_points,
                            route->patches,
                            {route->patch_count}};
    return steps + 1;
}

halogen_status halogen_make_steps(halogen_tables *tables, const halogen_member *member,
                                  const halogen_layout *layout, halogen_table_shape *shape)
{
    const halogen_table_route *route = shape->route;
    ptrdiff_t count = 0;
    ptrdiff_t joined_rows = 0;
    for (const halogen_table_job *job = route->jobs; job; job = job->next, ++count)
        joined_rows += halogen_joins(job) && !is_patched(member, route, job) ? job->rows : 0;
    ptrdiff_t slices = joined_rows / JOINS_IN_A_SLICE + 1;
    halogen_step *steps = halogen_tables_take(tables, (size_t)(count * slices), sizeof *steps);
    if (!steps) return HALOGEN_OUT_OF_MEMORY("the steps of a link");
    shape->shape.steps = steps;
    for (const halogen_table_job *job = route->jobs; job; job = job->next) {
        if (halogen_joins(job)) {
            steps = list_joins(member, route, slices, steps);
            slices = 0;
        } else {
            *steps = halogen_plain_step(route, job);
            HALOGEN_TRY(make_step(tables, member, layout, job, steps));
            steps += steps == shape->shape.steps || !halogen_join_boxes(tables, steps - 1, steps);
        }
    }
    shape->shape.step_count = (int)(steps - shape->shape.steps);
    return HALOGEN_OK;
}
