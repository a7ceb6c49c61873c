/* The device's plan for an exchange that runs from tables: one piece for each of the host's jobs.
 */
#include "halogen_device_internal.h"

#include "mesh/planner/planner.h"

/* As in generator/plan/device.py. Stashing and watching have no pieces. */
static const halogen_piece by_role[] = {
    [HALOGEN_HTOB] = {HALOGEN_PHASE_PACK, .to = HALOGEN_SIDE_BUFFER, .from = HALOGEN_SIDE_FIELD},
    [HALOGEN_HTOS] = {HALOGEN_PHASE_PACK, .to = HALOGEN_SIDE_SCRATCH, .from = HALOGEN_SIDE_FIELD},
    [HALOGEN_HTOH] = {HALOGEN_PHASE_LOCAL, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD},
    [HALOGEN_STOH] = {HALOGEN_PHASE_LOCAL, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_SCRATCH},
    [HALOGEN_ZTOH] = {HALOGEN_PHASE_UNPACK, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_FIELD},
    [HALOGEN_BTOH] = {HALOGEN_PHASE_UNPACK, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_BUFFER},
    [HALOGEN_FOLD] = {HALOGEN_PHASE_UNPACK, .to = HALOGEN_SIDE_FIELD, .from = HALOGEN_SIDE_STASH},
};

typedef struct draft {
    halogen_tables *memory;
    halogen_device_plan *plan;
    halogen_table *tables; /* one for each piece */
    halogen_piece *pieces;
} draft;

static halogen_status list_stash(const draft *made, const halogen_table_job *job,
                                 halogen_device_shape *shape)
{
    ptrdiff_t(*stash)[2] = halogen_tables_take(made->memory, (size_t)job->rows, sizeof *stash);
    if (!stash) return HALOGEN_OUT_OF_MEMORY("the device's plan");
    for (ptrdiff_t i = 0; i < job->rows; ++i) {
        stash[i][0] = job->first[0] + i;
        stash[i][1] = job->points[i];
    }
    shape->stash_count = job->rows;
    shape->stash = (const ptrdiff_t(*)[2])stash;
    return HALOGEN_OK;
}

static halogen_status make_shape(const draft *made, const halogen_table_shape *host,
                                 halogen_device_shape *shape)
{
    halogen_device_plan *plan = made->plan;
    *shape = (halogen_device_shape){.pieces = &made->pieces[plan->table_count]};
    for (const halogen_table_job *job = host->route->jobs; job; job = job->next) {
        const halogen_step step = halogen_plain_step(host->route, job);
        if (step.role == HALOGEN_BTOS) HALOGEN_TRY(list_stash(made, job, shape));
        if (step.role == HALOGEN_BTOS || step.role == HALOGEN_HTOW) continue;
        const int number = plan->table_count++;
        const halogen_piece *sides = &by_role[step.role];
        made->tables[number] =
            (halogen_table){job->points, (size_t)(job->rows * job->columns) * sizeof *job->points};
        made->pieces[number] = (halogen_piece){
            sides->phase,
            plan->cases ? plan->cases[host->shape.field][job->kind] : (int)job->kind,
            sides->to,
            sides->from,
            step.rows,
            number,
            {step.first[0], step.first[1]},
            step.to_points,
            step.from_points};
        ++shape->piece_count;
    }
    return HALOGEN_OK;
}

halogen_status halogen_device_follow_recipe(const halogen_exchange *exchange,
                                            const halogen_device_plan **plan)
{
    const size_t link_count = exchange->plan->link_count;
    const halogen_link *links = exchange->plan->links;
    halogen_tables *memory = halogen_tables_of(exchange);
    size_t jobs = 0;
    for (size_t i = 0; i < link_count; ++i) {
        const halogen_table_route *route = ((const halogen_table_shape *)links[i].shape)->route;
        for (const halogen_table_job *job = route->jobs; job; job = job->next) ++jobs;
    }
    const draft made = {memory, halogen_tables_take(memory, 1, sizeof *made.plan),
                        halogen_tables_take(memory, jobs, sizeof *made.tables),
                        halogen_tables_take(memory, jobs, sizeof *made.pieces)};
    halogen_device_shape *shapes = halogen_tables_take(memory, link_count, sizeof *shapes);
    const halogen_device_shape **listed = halogen_tables_take(memory, link_count, sizeof(void *));
    if (!made.plan || !made.tables || !made.pieces || !shapes || !listed)
        return HALOGEN_OUT_OF_MEMORY("the device's plan");
    *made.plan = **plan;
    made.plan->table_count = 0;
    made.plan->tables = made.tables;
    made.plan->shapes = listed;
    for (size_t i = 0; i < link_count; ++i) {
        HALOGEN_TRY(make_shape(&made, (const halogen_table_shape *)links[i].shape, &shapes[i]));
        listed[i] = &shapes[i];
    }
    *plan = made.plan;
    return HALOGEN_OK;
}
