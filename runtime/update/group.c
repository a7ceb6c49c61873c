/* The calls of halogen_update.h for host arrays. */
#include "update/update.h"

#include "core/first_use.h"

#include <stdlib.h>

/* ---- A context's groups ---- */

typedef struct group_list {
    halogen_group blocking; /* the first of them */
    uint64_t last_number;
} group_list;

static halogen_status close_groups(halogen_context *context);
static const halogen_extension group_extension = {.close_context = close_groups};

/* The context has freed the exchanges. */
static halogen_status close_groups(halogen_context *context)
{
    halogen_group *first = halogen_attached(&context->attachments, &group_extension);
    while (first->next) {
        halogen_group *group = first->next;
        first->next = group->next;
        halogen_empty_group(group, false);
        free(group);
    }
    halogen_empty_group(first, false);
    return HALOGEN_OK;
}

/* All threads of a team may call this, so it leaves the group's `context` unset. */
static halogen_status find_groups(halogen_context *context, group_list **groups)
{
    HALOGEN_TRY(halogen_check_has_updates(context));
    *groups = halogen_attach_once(context, &group_extension, sizeof **groups);
    return *groups ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a group");
}

halogen_status halogen_default_group(halogen_context *context, halogen_group **group)
{
    group_list *groups = NULL;
    HALOGEN_TRY(find_groups(context, &groups));
    *group = &groups->blocking;
    groups->blocking.context = context;
    return halogen_check_outside_callback("wait");
}

halogen_status halogen_group_create(halogen_context *context, halogen_group **group)
{
    if (!group) return HALOGEN_IS_NULL("the place for the group");
    *group = NULL;
    group_list *groups = NULL;
    HALOGEN_TRY(find_groups(context, &groups));
    halogen_group *made = calloc(1, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("a group");
    made->context = context;
    made->number = ++groups->last_number;
    made->next = groups->blocking.next;
    *group = groups->blocking.next = made;
    return HALOGEN_OK;
}

bool halogen_group_is_in_flight(const halogen_group *group)
{
    return group->current && halogen_is_open(halogen_state_of(group->current->exchange));
}

halogen_status halogen_group_destroy(halogen_group *group)
{
    if (!group) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("destroy a group"));
    if (halogen_group_is_in_flight(group)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "%s is in flight: wait for its group before destroying that",
                            group->current->name);
    }
    halogen_group *before = halogen_attached(&group->context->attachments, &group_extension);
    while (before->next != group) before = before->next;
    before->next = group->next;
    halogen_empty_group(group, true);
    free(group);
    return HALOGEN_OK;
}

/* ---- Rounds ---- */

static halogen_status start_group(halogen_group *group, const halogen_field *fields, int count,
                                  int team_size)
{
    halogen_call *call = NULL;
    HALOGEN_TRY(halogen_prepare_call(group, fields, count, false, &call));
    return halogen_note_start(
        group, call,
        call ? halogen_host_start(call->exchange, &call->tables.plan, group->lists, team_size)
             : HALOGEN_OK);
}

static halogen_status update(halogen_context *context, const halogen_field *fields, int count,
                             int team_size)
{
    halogen_group *group = NULL;
    HALOGEN_TRY(halogen_default_group(context, &group));
    HALOGEN_TRY(start_group(group, fields, count, team_size));
    return group->current ? halogen_wait_with(group->current->exchange, team_size) : HALOGEN_OK;
}

halogen_status halogen_update(halogen_context *context, const halogen_field *fields, int count)
{
    return update(context, fields, count, 0);
}

halogen_status halogen_group_start(halogen_group *group, const halogen_field *fields, int count)
{
    return start_group(group, fields, count, 0);
}

static halogen_status check_started(const halogen_group *group)
{
    if (!group) return HALOGEN_IS_NULL("the group");
    if (group->was_started) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "the group has not been started");
}

halogen_status halogen_group_test(halogen_group *group, bool *done)
{
    if (!done) return HALOGEN_IS_NULL("the place for the answer");
    HALOGEN_TRY(check_started(group));
    if (group->current) return halogen_test(group->current->exchange, done);
    *done = true;
    return HALOGEN_OK;
}

halogen_status halogen_group_wait(halogen_group *group)
{
    HALOGEN_TRY(check_started(group));
    return group->current ? halogen_wait(group->current->exchange) : HALOGEN_OK;
}

halogen_status halogen_group_get_stats(halogen_group *group, halogen_stats *stats)
{
    if (!stats) return HALOGEN_IS_NULL("the place for the statistics");
    HALOGEN_TRY(check_started(group));
    if (group->current) return halogen_get_stats(group->current->exchange, stats);
    *stats = (halogen_stats){0};
    return HALOGEN_OK;
}

/* ---- Teams ---- */

halogen_status halogen_update_team(halogen_context *context, halogen_team team,
                                   const halogen_field *fields, int count)
{
    group_list *groups = NULL;
    HALOGEN_TRY(find_groups(context, &groups));
    const halogen_team_call call = {&groups->blocking.barrier, team, context->timeout, "",
                                    __func__};
    halogen_status status = HALOGEN_OK;
    if (!halogen_lead_team(&call, &status)) return status;
    return halogen_dismiss_team(&call, update(context, fields, count, team.threads));
}

halogen_status halogen_group_start_team(halogen_group *group, halogen_team team,
                                        const halogen_field *fields, int count)
{
    if (!group) return HALOGEN_IS_NULL("the group");
    const halogen_team_call call = {&group->barrier, team, group->context->timeout, "", __func__};
    halogen_status status = HALOGEN_OK;
    if (!halogen_lead_team(&call, &status)) return status;
    status = start_group(group, fields, count, team.threads);
    if (status == HALOGEN_OK) group->barrier.awaits_team = true;
    return halogen_dismiss_team(&call, status);
}

halogen_status halogen_group_wait_team(halogen_group *group, halogen_team team)
{
    HALOGEN_TRY(check_started(group));
    const halogen_team_call call = {&group->barrier, team, group->context->timeout, "", __func__};
    return halogen_end_team_round(&call, group->current ? group->current->exchange : NULL);
}
