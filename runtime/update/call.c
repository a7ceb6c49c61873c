/* The exchange of one list of shapes, and the lengths of its arrays. */
#include "update/update.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD_NAME_LENGTH 80

/* ---- Planning ---- */

static bool is_wanted(const halogen_context *context, const halogen_found_links *found,
                      const halogen_link *link)
{
    const int field = link->shape->field - found->first;
    return field >= 0 && field < found->field_count &&
           (halogen_is_here(context, link->from) || halogen_is_here(context, link->to));
}

/* Returns how many links this rank has. Unless `links` is NULL, it lists them field by field, with
 * copies of their shapes that have the call's numbers for the fields. `by_field` has two for each.
 */
static size_t gather_links(const halogen_context *context, const halogen_call *call,
                           const halogen_found_links *by_field, halogen_link *links,
                           halogen_table_shape *shapes)
{
    size_t count = 0;
    for (int list = 0; list < 2 * call->count; ++list) {
        const halogen_found_links *found = &by_field[list];
        const int field = list / 2;
        const int numbers[] = {field, call->shapes[field].partner - 1};
        for (size_t i = 0; found->plan && i < found->plan->link_count; ++i) {
            const halogen_link *link = &found->plan->links[i];
            if (!is_wanted(context, found, link)) continue;
            if (links) {
                halogen_table_shape *copy = &shapes[count];
                *copy = found->are_tables ? *(const halogen_table_shape *)link->shape
                                          : (halogen_table_shape){*link->shape, NULL};
                copy->shape.field = numbers[link->shape->field != found->first];
                copy->shape.source_field = numbers[link->shape->source_field != found->first];
                links[count] = (halogen_link){link->from, link->to, &copy->shape};
            }
            ++count;
        }
    }
    return count;
}

static halogen_status make_plan(halogen_context *context, halogen_call *call,
                                const halogen_layout *layouts, bool *uses_tables)
{
    halogen_tables *memory = &call->tables;
    halogen_found_links *found =
        halogen_tables_take(memory, 2 * (size_t)call->count, sizeof *found);
    if (!found) return HALOGEN_OUT_OF_MEMORY("an update");
    for (int i = 0; i < call->count; ++i) {
        halogen_found_links *its = &found[2 * (ptrdiff_t)i];
        HALOGEN_TRY(halogen_find_links(context, call, layouts, i, its));
        *uses_tables |= its->are_tables;
    }
    const size_t count = gather_links(context, call, found, NULL, NULL);
    halogen_link *links = halogen_tables_take(memory, count, sizeof *links);
    halogen_table_shape *shapes = halogen_tables_take(memory, count, sizeof *shapes);
    if (!links || !shapes) return HALOGEN_OUT_OF_MEMORY("an update");
    gather_links(context, call, found, links, shapes);
    memory->plan = (halogen_plan){context->mesh,
                                  call->name,
                                  .field_count = call->count,
                                  .reduces = call->shapes->op != HALOGEN_COPY,
                                  .link_count = count,
                                  .links = links};
    return HALOGEN_OK;
}

halogen_status halogen_plan_call(const halogen_group *group, const halogen_field *fields, int count,
                                 bool is_on_device, halogen_call **made)
{
    halogen_context *context = group->context;
    HALOGEN_TRY(halogen_check_shapes(context, fields, group->shapes, count));
    halogen_call *call = *made = calloc(1, sizeof *call);
    if (!call) return HALOGEN_OUT_OF_MEMORY("an update");
    const size_t array_count = (size_t)count * (size_t)context->local_count;
    halogen_layout *layouts = halogen_tables_take(&call->tables, (size_t)count, sizeof *layouts);
    char(*names)[FIELD_NAME_LENGTH] =
        halogen_tables_take(&call->tables, (size_t)count, sizeof *names);
    call->shapes = halogen_tables_take(&call->tables, (size_t)count, sizeof *call->shapes);
    call->sizes = halogen_tables_take(&call->tables, array_count, sizeof *call->sizes);
    if (!layouts || !names || !call->shapes || !call->sizes)
        return HALOGEN_OUT_OF_MEMORY("an update");

    call->count = count;
    call->is_on_device = is_on_device;
    call->lender = call;
    call->last_round = HALOGEN_FIRST_ROUND;
    halogen_describe_call(fields, group->shapes, count, call->name, sizeof call->name);
    for (size_t i = 0; i < array_count; ++i) call->sizes[i] = PTRDIFF_MIN;
    for (int i = 0; i < count; ++i) {
        call->shapes[i] = group->shapes[i];
        call->fills |= group->shapes[i].fills;
        layouts[i] = halogen_layout_of_shape(&group->shapes[i]);
        layouts[i].field = names[i];
        snprintf(names[i], sizeof names[i], "#%d on %s", i + 1, fields[i].pattern);
    }
    bool uses_tables = false;
    HALOGEN_TRY(make_plan(context, call, layouts, &uses_tables));
    HALOGEN_TRY(halogen_plan_exchange(context, &call->tables.plan, NULL, layouts, &call->exchange));
    call->exchange->is_internal = true;
    call->exchange->uses_tables = uses_tables;
    call->exchange->sizes = call->sizes;
    return halogen_take_fills(call, fields);
}

void halogen_free_call(halogen_call *call)
{
    halogen_tables_free(&call->tables);
    free(call);
}

/* ---- Sizes ---- */

/* For one side of a task. An index beyond the model's arrays is a scratch array, or a peer's. */
static halogen_status resize(halogen_exchange *exchange, size_t array, ptrdiff_t reach,
                             ptrdiff_t *points)
{
    if (array >= exchange->array_count) return HALOGEN_OK;
    const halogen_context *context = exchange->context;
    const halogen_layout *layout = &exchange->layouts[array / (size_t)context->local_count];
    if (exchange->sizes[array] < reach) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "%s: the array of field %s for domain %d has %td points, but the "
                            "pattern needs %td",
                            exchange->plan->name, layout->field,
                            context->local_domains[array % (size_t)context->local_count],
                            exchange->sizes[array], reach);
    }
    *points = exchange->sizes[array];
    halogen_use_array(exchange, array, *points, reach);
    return HALOGEN_OK;
}

static halogen_status resize_tasks(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; ++i) {
        halogen_task *task = &tasks->items[i];
        const halogen_shape *shape = task->link->shape;
        if (halogen_writes_field(task->work.step->role))
            HALOGEN_TRY(resize(exchange, task->to, shape->to_reach, &task->work.to_points));
        if (halogen_reads_field(task->work.step->role))
            HALOGEN_TRY(resize(exchange, task->from, shape->from_reach, &task->work.from_points));
    }
    return HALOGEN_OK;
}

static halogen_status resize_exchange(halogen_exchange *exchange)
{
    memset(exchange->array_needs, 0, exchange->array_count * sizeof *exchange->array_needs);
    for (size_t i = 0; i < exchange->channel_count; ++i)
        HALOGEN_TRY(resize_tasks(exchange, &exchange->channels[i].tasks));
    HALOGEN_TRY(resize_tasks(exchange, &exchange->local_tasks));
    HALOGEN_TRY(resize_tasks(exchange, &exchange->fold_tasks));
    return resize_tasks(exchange, &exchange->watch_tasks);
}

/* Sizes may differ between ranks and between starts, so they are no part of the key. */
halogen_status halogen_take_sizes(halogen_call *call, const halogen_field *fields)
{
    const halogen_context *context = call->exchange->context;
    bool are_default = true;
    for (int i = 0; i < call->count; ++i) are_default &= !fields[i].sizes;
    if (are_default && call->has_default_sizes) return HALOGEN_OK;
    bool changed = !call->has_valid_sizes;
    ptrdiff_t *size = call->sizes;
    for (int i = 0; i < call->count; ++i) {
        for (int local = 0; local < context->local_count; ++local, ++size) {
            const ptrdiff_t given = fields[i].sizes
                                        ? fields[i].sizes[local]
                                        : halogen_location_points(context, call->shapes[i].pattern,
                                                                  context->local_domains[local]);
            if (*size == given) continue;
            *size = given;
            changed = true;
            call->was_resized |= call->shapes[i].layers > 1;
        }
    }
    const halogen_status status = changed ? resize_exchange(call->exchange) : HALOGEN_OK;
    call->has_valid_sizes = status == HALOGEN_OK;
    call->has_default_sizes = are_default && call->has_valid_sizes;
    return status;
}
