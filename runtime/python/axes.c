/* Puts a Python array's axes in the order of their strides, the fastest first.
 *
 * Only the axes of two or more values have strides that tell anything. The others keep their places
 * among them, as C order or Fortran order would have it. */
#include "python/python.h"

#include <stdlib.h>

typedef struct long_axes_found {
    int count;
    int numbers[HALOGEN_MAX_RANK]; /* by stride */
} long_axes_found;

static bool tells_order(const halogen_array *array, int axis)
{
    return array->size && array->extents[axis] > 1;
}

static void rank_long_axes(const halogen_array *array, long_axes_found *found)
{
    found->count = 0;
    for (int axis = array->rank - 1; axis >= 0; --axis) {
        if (!tells_order(array, axis)) continue;
        int at = found->count++;
        const long long stride = llabs(array->byte_strides[axis]);
        for (; at && llabs(array->byte_strides[found->numbers[at - 1]]) > stride; --at)
            found->numbers[at] = found->numbers[at - 1];
        found->numbers[at] = axis;
    }
}

/* Returns the place of `points`, from 1, or 0 if that is no axis. */
static int sort_axes(const halogen_array *array, const long_axes_found *found, bool is_fortran,
                     int points, halogen_array *sorted)
{
    int place = 0;
    bool is_dense = true;
    int64_t dense = array->value_bytes;
    for (int i = 0, next = 0; i < array->rank; ++i) {
        int axis = is_fortran ? i : array->rank - 1 - i;
        if (tells_order(array, axis) && next < found->count) {
            axis = found->numbers[next++];
            is_dense &= array->byte_strides[axis] == dense;
            dense *= array->extents[axis];
        }
        sorted->extents[i] = array->extents[axis];
        sorted->byte_strides[i] = array->byte_strides[axis];
        if (axis == points || axis == points + array->rank) place = i + 1;
    }
    /* Libraries make up the other strides of a dense array. With 0 they are worked out again. */
    for (int i = 0; is_dense && i < array->rank; ++i) {
        if (!array->size || sorted->extents[i] == 1) sorted->byte_strides[i] = 0;
    }
    return place;
}

/* Returns the place of the points, or 0 if `axis` is none of the array's. */
static int sort_array(const halogen_context *context, const halogen_argument *given, int local,
                      int axis, halogen_array *array)
{
    const halogen_array unsorted = *array;
    long_axes_found found;
    rank_long_axes(&unsorted, &found);
    const bool is_fortran = found.count > 1 && found.numbers[0] < found.numbers[found.count - 1];
    const int place = sort_axes(&unsorted, &found, is_fortran, axis, array);
    if (found.count > 1 || array->rank == 1 || axis != HALOGEN_NO_AXIS) return place;

    /* It is in both orders, so the one counts that has the points where they belong. */
    halogen_section section;
    if (halogen_section_of(context, given, local, array, &section) == HALOGEN_OK) return place;
    sort_axes(&unsorted, &found, true, axis, array);
    if (halogen_section_of(context, given, local, array, &section) == HALOGEN_OK) return place;
    return sort_axes(&unsorted, &found, false, axis, array);
}

halogen_status halogen_add_views(halogen_field_list *list, const halogen_context *context,
                                 halogen_argument *given, int axis, halogen_array *items)
{
    for (int local = 0; local < context->local_count; ++local) {
        const int place = sort_array(context, given, local, axis, &items[local]);
        if (axis == HALOGEN_NO_AXIS) continue;
        if (!place)
            return halogen_refuse_argument(context, given, local, "lacks the axis `points`");
        if (local > 0 && place != given->place) {
            return halogen_refuse_argument(context, given, local,
                                           "differs from the others in its list in its order");
        }
        given->place = place;
    }
    return halogen_add_argument(list, context, given, items);
}
