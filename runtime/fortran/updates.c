/* The updates and groups of the Fortran module, which calls these directly so that no compiler has
 * a reason to copy a section. */
#include "fortran/fortran.h"
#include "update/update.h"

#include "core/first_use.h"

#include <stdio.h>
#include <stdlib.h>

struct halogen_fortran_group {
    halogen_group *group;
    halogen_field_list added;
    halogen_fortran_group *next;
};

static halogen_status close_fortran_groups(halogen_context *context);
/* Its state is the first of the context's groups, which holds the fields of blocking calls. */
static const halogen_extension fortran_groups = {.close_context = close_fortran_groups};

static void free_next_group(halogen_fortran_group *before)
{
    halogen_fortran_group *group = before->next;
    before->next = group->next;
    halogen_free_field_list(&group->added);
    free(group);
}

static halogen_status close_fortran_groups(halogen_context *context)
{
    halogen_fortran_group *first = halogen_attached(&context->attachments, &fortran_groups);
    while (first->next) free_next_group(first);
    halogen_free_field_list(&first->added);
    return HALOGEN_OK;
}

static halogen_status find_first_group(halogen_context *context, halogen_fortran_group **first)
{
    HALOGEN_TRY(halogen_check_has_updates(context));
    *first = halogen_attach_once(context, &fortran_groups, sizeof **first);
    return *first ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("an update");
}

void halogen_fortran_report(halogen_status code, int *status)
{
    if (status) {
        *status = (int)code;
    } else if (code != HALOGEN_OK) {
        fprintf(stderr, "halogen: error: %s\n", halogen_last_error());
        exit(1);
    }
}

/* ---- Blocking calls ---- */

int halogen_fortran_fields(halogen_context *context, const halogen_arguments *arguments,
                           const halogen_field **fields)
{
    halogen_fortran_group *first = NULL;
    if (find_first_group(context, &first) != HALOGEN_OK) return HALOGEN_REFUSED;
    first->added.count = 0;
    if (halogen_add_fields(&first->added, context, arguments) != HALOGEN_OK) return HALOGEN_REFUSED;
    *fields = halogen_listed_fields(&first->added, context);
    return first->added.count;
}

void halogen_fortran_update(halogen_context *const *context, HALOGEN_PARAMETERS)
{
    const halogen_field *fields = NULL;
    const int count = halogen_fortran_fields(*context, HALOGEN_ARGUMENTS, &fields);
    halogen_fortran_report(halogen_update(*context, fields, count), status);
}

void halogen_fortran_update_team(halogen_context *const *context, const halogen_team *team,
                                 HALOGEN_PARAMETERS)
{
    const halogen_field *fields = NULL;
    const int count =
        team->thread ? 0 : halogen_fortran_fields(*context, HALOGEN_ARGUMENTS, &fields);
    halogen_fortran_report(halogen_update_team(*context, *team, fields, count), status);
}

/* ---- Groups ---- */

halogen_status halogen_fortran_group_create(halogen_context *context, halogen_fortran_group **group)
{
    *group = NULL;
    halogen_fortran_group *first = NULL;
    HALOGEN_TRY(find_first_group(context, &first));
    halogen_fortran_group *made = calloc(1, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("a group");
    made->next = first->next;
    first->next = made;
    const halogen_status status = halogen_group_create(context, &made->group);
    if (status == HALOGEN_OK) {
        *group = made;
    } else {
        free_next_group(first);
    }
    return status;
}

halogen_status halogen_fortran_group_destroy(halogen_fortran_group *group)
{
    if (!group) return HALOGEN_OK;
    const halogen_context *context = group->group->context;
    HALOGEN_TRY(halogen_group_destroy(group->group));
    halogen_fortran_group *before = halogen_attached(&context->attachments, &fortran_groups);
    while (before->next != group) before = before->next;
    free_next_group(before);
    return HALOGEN_OK;
}

halogen_group *halogen_fortran_c_group(const halogen_fortran_group *group)
{
    return group ? group->group : NULL;
}

void halogen_fortran_group_add(halogen_fortran_group *const *group, HALOGEN_PARAMETERS)
{
    halogen_fortran_report(
        *group ? halogen_add_fields(&(*group)->added, (*group)->group->context, HALOGEN_ARGUMENTS)
               : HALOGEN_IS_NULL("the group"),
        status);
}

halogen_status halogen_fortran_start_with(halogen_fortran_group *group,
                                          halogen_group_starter *start, void *with)
{
    if (!group) return HALOGEN_IS_NULL("the group");
    const halogen_field *fields = halogen_listed_fields(&group->added, group->group->context);
    const halogen_status status = start(group->group, with, fields, group->added.count);
    /* A start that came too early may be repeated. Any other could never succeed with these. */
    if (status != HALOGEN_ERROR_STATE) group->added.count = 0;
    return status;
}

static halogen_status start_alone_or_in_team(halogen_group *group, void *team,
                                             const halogen_field *fields, int count)
{
    return team ? halogen_group_start_team(group, *(halogen_team *)team, fields, count)
                : halogen_group_start(group, fields, count);
}

/* `team` may be NULL. */
halogen_status halogen_fortran_group_start(halogen_fortran_group *group, halogen_team *team)
{
    if (team && team->thread)
        return halogen_group_start_team(halogen_fortran_c_group(group), *team, NULL, 0);
    return halogen_fortran_start_with(group, start_alone_or_in_team, team);
}
