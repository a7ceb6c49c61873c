/* Chooses between an exchange's specialised plan and tables, and puts the tables' plan together. */
#include "mesh/planner/planner.h"

#include <stdlib.h>

static halogen_status reverse_transfers(const halogen_pairs *forward, halogen_pairs *backward)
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
    if (!field->topology) return halogen_unpack_transfers(context, field->member->packed, made);
    const halogen_pairs *forward = &field->topology->transfers[field->member->pattern];
    if (field->plan->recipe->reverse) {
        HALOGEN_TRY(reverse_transfers(forward, made));
    } else {
        field->transfers = forward;
    }
    return halogen_check_transfers(field);
}

static halogen_status lower_field(halogen_lowering *field)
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

halogen_status halogen_make_tables(const halogen_context *context, const halogen_topology *topology,
                                   const halogen_plan *plan, const halogen_layout *layouts,
                                   halogen_tables *tables)
{
    const int field_count = plan->field_count;
    halogen_lowering *fields = halogen_tables_take(tables, (size_t)field_count, sizeof *fields);
    if (!fields) return HALOGEN_OUT_OF_MEMORY("the tables of an exchange");
    tables->plan = *plan;
    for (int i = 0; i < field_count; ++i) {
        const halogen_member *members = plan->recipe->members;
        fields[i] = (halogen_lowering){context,     topology,         plan,
                                       &members[i], layouts[i].field, .tables = tables};
        int alike = 0;
        while (!have_same_tables(&members[alike], &members[i])) ++alike;
        fields[i].routes = fields[alike].routes;
        if (alike == i) HALOGEN_TRY(lower_field(&fields[i]));
    }
    return list_links(tables, fields, field_count, layouts);
}

bool halogen_suits_specialised(const halogen_context *context, const halogen_plan *plan)
{
    const halogen_topology *topology = halogen_topology_of(context);
    if (plan->recipe->members->packed) return false;
    if (!topology) return true;
    bool suits = !context->prefers_tables && context->domain_count == context->mesh->domain_count;
    for (int i = 0; suits && i < plan->field_count; ++i) {
        const halogen_member *member = &plan->recipe->members[i];
        suits = member->digest == topology->digests[member->pattern];
    }
    return suits;
}

halogen_status halogen_plan_tables(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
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
