/* Chooses between an exchange's specialised plan and tables, and puts the tables' plan together. */
#include "halogen_tables.h"

#include <stdlib.h>

typedef struct halogen_allocation {
    struct halogen_allocation *next;
    max_align_t memory[];
} halogen_allocation;

void *halogen_tables_take(halogen_tables *tables, size_t count, size_t bytes)
{
    halogen_allocation *made = malloc(sizeof *made + count * bytes);
    if (!made) return NULL;
    made->next = tables->allocations;
    tables->allocations = made;
    return made->memory;
}

void halogen_tables_free(halogen_tables *tables)
{
    while (tables && tables->allocations) {
        halogen_allocation *first = tables->allocations;
        tables->allocations = first->next;
        free(first);
    }
    free(tables);
}

size_t halogen_mesh_points(const halogen_lowering *field, int domain)
{
    const halogen_context *context = field->context;
    if (!context->built) return (size_t)field->member->packed->sizes[domain];
    return (size_t)halogen_points_of(
        context, domain, context->mesh->outline->pattern_locations[field->member->pattern]);
}

static ptrdiff_t padded_points(const halogen_lowering *field, int domain)
{
    const ptrdiff_t size = field->member->size;
    return (ptrdiff_t)halogen_round_up(size >= 0 ? (size_t)size
                                                 : halogen_mesh_points(field, domain),
                                       (size_t)field->member->block);
}

halogen_status halogen_add_route(halogen_lowering *field, int from, int to,
                                 halogen_table_route **route)
{
    *route = halogen_tables_take(field->tables, 1, sizeof **route);
    if (!*route) return HALOGEN_OUT_OF_MEMORY("a link");
    **route = (halogen_table_route){from,
                                    to,
                                    padded_points(field, from),
                                    padded_points(field, to),
                                    .receiver = *route,
                                    .next = field->routes};
    field->routes = *route;
    return HALOGEN_OK;
}

void halogen_note_reach(halogen_table_route *route, const halogen_pair *first,
                        const halogen_pair *end)
{
    for (const halogen_pair *one = first; one < end; ++one) {
        if (halogen_htob(one) >= route->from_reach) route->from_reach = halogen_htob(one) + 1;
    }
    route->to_reach = halogen_btoh(end - 1) + 1;
}

halogen_status halogen_add_job(halogen_lowering *field, halogen_table_route *route,
                               halogen_table_job job, uint32_t **points)
{
    *points = NULL;
    if (job.rows == 0) return HALOGEN_OK;
    halogen_table_job *made = halogen_tables_take(field->tables, 1, sizeof *made);
    job.points =
        halogen_tables_take(field->tables, (size_t)(job.rows * job.columns), sizeof **points);
    if (!made || !job.points) return HALOGEN_OUT_OF_MEMORY("a table of points");
    *made = job;
    *points = job.points;
    /* In the order of their roles, which is the order in which they run. */
    halogen_table_job **place = &route->jobs;
    while (*place && halogen_role_of((*place)->kind) <= halogen_role_of(job.kind))
        place = &(*place)->next;
    made->next = *place;
    *place = made;
    return HALOGEN_OK;
}

static halogen_status reverse(const halogen_pairs *forward, halogen_pairs *backward)
{
    HALOGEN_TRY(halogen_pairs_reserve(backward, forward->count));
    for (; backward->count < forward->count; ++backward->count) {
        const halogen_pair *one = &forward->items[backward->count];
        backward->items[backward->count] =
            halogen_transfer(halogen_to(one), halogen_btoh(one), halogen_from(one),
                             halogen_htob(one), halogen_is_negated(one));
    }
    return halogen_pairs_sort(backward, HALOGEN_BY_BOTH);
}

/* Packed transfers are checked and in the exchange's direction already. */
static halogen_status find_transfers(halogen_lowering *field, halogen_pairs *made)
{
    const halogen_context *context = field->context;
    field->transfers = made;
    if (!context->built) return halogen_unpack_transfers(context, field->member->packed, made);
    const halogen_pairs *forward = &context->built->transfers[field->member->pattern];
    if (field->plan->recipe->reverse) {
        HALOGEN_TRY(reverse(forward, made));
    } else {
        field->transfers = forward;
    }
    return halogen_check_transfers(field);
}

static halogen_status lower(halogen_lowering *field)
{
    halogen_pairs made = {0};
    halogen_status status = find_transfers(field, &made);
    if (status == HALOGEN_OK)
        status = field->plan->reduces ? halogen_lower_reduction(field) : halogen_lower_copy(field);
    field->transfers = NULL;
    halogen_pairs_free(&made);
    return status;
}

static bool have_same_tables(const halogen_member *one, const halogen_member *other)
{
    return one->pattern == other->pattern && one->vector == other->vector &&
           one->size == other->size && one->block == other->block && one->packed == other->packed;
}

/* The same on all ranks. A link follows its opposite, which touches the same cache lines. */
static int in_message_order(const void *left_link, const void *right_link)
{
    const halogen_link *links[2] = {left_link, right_link};
    int keys[2][4];
    for (int i = 0; i < 2; ++i) {
        const bool ascends = links[i]->from < links[i]->to;
        keys[i][0] = links[i]->shape->field;
        keys[i][1] = ascends ? links[i]->from : links[i]->to;
        keys[i][2] = ascends ? links[i]->to : links[i]->from;
        keys[i][3] = links[i]->from;
    }
    int key = 0;
    while (key < 3 && keys[0][key] == keys[1][key]) ++key;
    return keys[0][key] - keys[1][key];
}

static halogen_status list_links(halogen_tables *tables, const halogen_lowering *fields,
                                 int field_count, const halogen_layout *layouts)
{
    size_t count = 0;
    for (int i = 0; i < field_count; ++i) {
        for (const halogen_table_route *route = fields[i].routes; route; route = route->next)
            ++count;
    }
    halogen_link *links = halogen_tables_take(tables, count, sizeof *links);
    halogen_table_shape *shapes = halogen_tables_take(tables, count, sizeof *shapes);
    if (!links || !shapes) return HALOGEN_OUT_OF_MEMORY("the list of links");
    count = 0;
    for (int i = 0; i < field_count; ++i) {
        for (const halogen_table_route *route = fields[i].routes; route; route = route->next) {
            if (!route->jobs) continue;
            halogen_table_shape *shape = &shapes[count];
            *shape = (halogen_table_shape){
                {i, i, route->to_reach, route->from_reach, route->to_is_run, route->from_is_run,
                 route->buffer_points, .scratch_points = route->scratch_points},
                route};
            HALOGEN_TRY(halogen_make_steps(tables, fields[i].member, &layouts[i], shape));
            links[count++] = (halogen_link){route->from, route->to, &shape->shape};
        }
    }
    qsort(links, count, sizeof *links, in_message_order);
    tables->plan.links = links;
    tables->plan.link_count = count;
    return HALOGEN_OK;
}

static bool suits_specialised(const halogen_context *context, const halogen_plan *plan)
{
    if (plan->recipe->members->packed) return false;
    if (!context->built) return true;
    bool suits = !context->prefers_tables && context->domain_count == context->mesh->domain_count;
    for (int i = 0; suits && i < plan->field_count; ++i) {
        const halogen_member *member = &plan->recipe->members[i];
        suits = member->digest == context->built->digests[member->pattern];
    }
    return suits;
}

halogen_status halogen_choose_plan(halogen_exchange *exchange, const halogen_layout *layouts)
{
    const halogen_context *context = exchange->context;
    const halogen_plan *plan = exchange->plan;
    if (!plan->recipe || suits_specialised(context, plan)) return HALOGEN_OK;
    const int field_count = plan->field_count;
    halogen_tables *tables = exchange->tables = calloc(1, sizeof *tables);
    halogen_lowering *fields =
        tables ? halogen_tables_take(tables, (size_t)field_count, sizeof *fields) : NULL;
    if (!fields) return HALOGEN_OUT_OF_MEMORY("the tables of an exchange");
    tables->plan = *plan;
    for (int i = 0; i < field_count; ++i) {
        const halogen_member *members = plan->recipe->members;
        fields[i] =
            (halogen_lowering){context, plan, &members[i], layouts[i].field, .tables = tables};
        int alike = 0;
        while (!have_same_tables(&members[alike], &members[i])) ++alike;
        fields[i].routes = fields[alike].routes;
        if (alike == i) HALOGEN_TRY(lower(&fields[i]));
    }
    HALOGEN_TRY(list_links(tables, fields, field_count, layouts));
    exchange->plan = &tables->plan;
    return HALOGEN_OK;
}
