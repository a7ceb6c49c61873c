/* The halo points that no transfer reaches, and the jobs that set them. */
#include "mesh/planner/planner.h"

static halogen_status list_unreached(halogen_lowering *field)
{
    const halogen_member *member = field->member;
    const halogen_topology *topology = field->topology;
    if (topology && topology->unreached)
        return halogen_expand(&topology->unreached[member->pattern], &field->unreached);
    const bool is_compiled_in =
        halogen_is_compiled_in(field->context, member->pattern, member->digest);
    if (!topology || (member->unreached && is_compiled_in))
        return halogen_unpack_transfers(field->context, member->unreached, &field->unreached);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "exchange %s: field %s has a fill, but nothing tells which halo points "
                        "pattern %s leaves unreached: %s",
                        field->plan->name, field->field, halogen_pattern_of(field),
                        is_compiled_in ? "list them as its `unreached`"
                                       : "a builder's lists tell that only if they are those of a "
                                         "mesh that was compiled in with them");
}

halogen_status halogen_find_unreached(halogen_lowering *field)
{
    if (!field->member->fills) return HALOGEN_OK;
    HALOGEN_TRY(list_unreached(field));
    halogen_keep_selected(field, &field->unreached, 0);
    return HALOGEN_OK;
}

halogen_status halogen_lower_fill(halogen_lowering *field)
{
    for (size_t i = 0; i < field->unreached.count;) {
        const halogen_pair *first = &field->unreached.items[i];
        const ptrdiff_t rows = halogen_end_of_equals(&field->unreached, first) - first;
        halogen_table_route *route = NULL;
        uint32_t *points = NULL;
        HALOGEN_TRY(halogen_add_route(field, first, &route));
        HALOGEN_TRY(halogen_add_job(
            field, route, (halogen_table_job){HALOGEN_KIND_CLEAR, rows, .columns = 1}, &points));
        for (ptrdiff_t row = 0; row < rows; ++row) points[row] = halogen_btoh(&first[row]);
        route->to_reach = (ptrdiff_t)halogen_btoh(&first[rows - 1]) + 1;
        i += (size_t)rows;
    }
    return HALOGEN_OK;
}
