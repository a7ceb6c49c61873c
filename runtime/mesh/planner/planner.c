/* Chooses between an exchange's specialised plan and tables, and puts the tables' plan together. */
#include "mesh/planner/planner.h"

#include <stdlib.h>

/* The same on all ranks. A link follows its opposite, which touches the same cache lines. */
static int in_message_order(const void *left_link, const void *right_link)
{
    const halogen_link *links[2] = {left_link, right_link};
    int keys[2][5];
    for (int i = 0; i < 2; ++i) {
        const bool ascends = links[i]->from < links[i]->to;
        keys[i][0] = links[i]->shape->field;
        keys[i][1] = ascends ? links[i]->from : links[i]->to;
        keys[i][2] = ascends ? links[i]->to : links[i]->from;
        keys[i][3] = links[i]->from;
        keys[i][4] = (int)((const halogen_table_shape *)links[i]->shape)->route->flags;
    }
    int key = 0;
    while (key < 4 && keys[0][key] == keys[1][key]) ++key;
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
            const int read = route->flags & HALOGEN_SWAPPED ? (int)(fields[i].partner - fields) : i;
            *shape = (halogen_table_shape){
                {i, read, route->to_reach, route->from_reach, route->to_is_run, route->from_is_run,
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

halogen_status halogen_make_tables(halogen_context *context, const halogen_topology *topology,
                                   const halogen_plan *plan, halogen_layout *layouts,
                                   halogen_tables *tables)
{
    const int field_count = plan->field_count;
    halogen_lowering *fields = halogen_tables_take(tables, (size_t)field_count, sizeof *fields);
    if (!fields) return HALOGEN_OUT_OF_MEMORY("the tables of an exchange");
    tables->plan = *plan;
    for (int i = 0; i < field_count; ++i) {
        const halogen_member *member = &plan->recipe->members[i];
        halogen_lowering *partner = &fields[member->partner > 0 ? member->partner - 1 : i];
        fields[i] = (halogen_lowering){context, topology,         plan,
                                       member,  layouts[i].field, .partner = partner};
    }
    for (int i = 0; i < field_count; ++i) {
        HALOGEN_TRY(halogen_find_routes(context, &fields[i]));
        HALOGEN_TRY(halogen_find_skipped_points(tables, &fields[i], &layouts[i]));
    }
    return list_links(tables, fields, field_count, layouts);
}

bool halogen_suits_specialised(const halogen_context *context, const halogen_plan *plan)
{
    const halogen_topology *topology = halogen_topology_of(context);
    if (plan->recipe->members->packed) return false;
    if (!topology) return true;
    bool suits = !context->prefers_tables;
    for (int i = 0; suits && i < plan->field_count; ++i) {
        const halogen_member *member = &plan->recipe->members[i];
        suits = halogen_is_compiled_in(context, member->pattern, member->digest);
    }
    return suits;
}

halogen_status halogen_plan_tables(halogen_exchange *exchange)
{
    halogen_context *context = exchange->context;
    if (halogen_suits_specialised(context, exchange->plan)) return HALOGEN_OK;
    halogen_tables *tables =
        halogen_attach(&exchange->attachments, &halogen_tables_extension, sizeof *tables);
    if (!tables) return HALOGEN_OUT_OF_MEMORY("the tables of an exchange");
    HALOGEN_TRY(halogen_make_tables(context, halogen_topology_of(context), exchange->plan,
                                    exchange->layouts, tables));
    exchange->plan = &tables->plan;
    exchange->uses_tables = true;
    return HALOGEN_OK;
}
