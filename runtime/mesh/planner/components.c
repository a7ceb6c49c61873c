/* Where one component of an array is. generator/plan/components.py describes the forms. */
#include "mesh/planner/planner.h"

#include <string.h>

/* That keeps their order. A swapped transfer reads the other of the first two components. */
static halogen_status interleave(const halogen_lowering *field, halogen_pairs *transfers)
{
    const uint64_t step = (uint64_t)field->member->spread;
    const uint64_t component = (uint64_t)field->member->component;
    for (size_t i = 0; i < transfers->count; ++i) {
        halogen_pair *one = &transfers->items[i];
        const uint64_t htob = step * halogen_htob(one) + (component ^ halogen_is_swapped(one));
        const uint64_t btoh = step * halogen_btoh(one) + component;
        if (htob >= INT32_MAX || btoh >= INT32_MAX) {
            return HALOGEN_FAIL(
                HALOGEN_ERROR_LIMIT,
                "field %s has 2^31 or more points in a domain, counting each component's",
                field->field);
        }
        one->minor =
            halogen_transfer(0, (uint32_t)htob, 0, (uint32_t)btoh, halogen_is_negated(one)).minor;
    }
    return HALOGEN_OK;
}

halogen_status halogen_place_component(halogen_lowering *field, halogen_pairs *made)
{
    if (!field->member->interleaves) return HALOGEN_OK;
    if (field->transfers != made) {
        HALOGEN_TRY(halogen_pairs_reserve(made, field->transfers->count));
        made->count = field->transfers->count;
        memcpy(made->items, field->transfers->items, made->count * sizeof *made->items);
        field->transfers = made;
    }
    HALOGEN_TRY(interleave(field, made));
    return interleave(field, &field->unreached);
}

halogen_status halogen_find_skipped_points(halogen_tables *tables, const halogen_lowering *field,
                                           halogen_layout *layout)
{
    if (!layout->skipped_layers) return HALOGEN_OK;
    const int count = field->context->domain_count;
    ptrdiff_t *points = halogen_tables_take(tables, (size_t)count, sizeof *points);
    if (!points) return HALOGEN_OUT_OF_MEMORY("the sizes of a field");
    for (int domain = 0; domain < count; ++domain)
        points[domain] = (ptrdiff_t)halogen_round_up(halogen_array_points(field, domain),
                                                     (size_t)field->member->block);
    layout->skipped_points = points;
    return HALOGEN_OK;
}
