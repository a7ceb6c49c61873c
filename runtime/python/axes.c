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

/* Gives `sorted` the axes of `array`, in the order that `guide` has them. Returns the place of
 * `points`, from 1, or 0 if that is no axis. */
static int sort_axes(const halogen_array *array, const halogen_array *guide,
                     const long_axes_found *found, bool is_fortran, int points,
                     halogen_array *sorted)
{
    int place = 0;
    bool is_dense = true;
    int64_t dense = array->value_bytes;
    for (int i = 0, next = 0; i < array->rank; ++i) {
        int axis = is_fortran ? i : array->rank - 1 - i;
        if (tells_order(guide, axis) && next < found->count) axis = found->numbers[next++];
        if (tells_order(array, axis)) {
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

/* An empty array follows `model`. Returns the place of the points, or 0 if `axis` is none. */
static int sort_array(const halogen_context *context, const halogen_argument *given, int local,
                      int axis, const halogen_array *model, halogen_array *array)
{
    const halogen_array unsorted = *array;
    const halogen_array *guide = !array->size && model->rank == array->rank ? model : &unsorted;
    long_axes_found found;
    rank_long_axes(guide, &found);
    const bool is_fortran = found.count > 1 && found.numbers[0] < found.numbers[found.count - 1];
    const int place = sort_axes(&unsorted, guide, &found, is_fortran, axis, array);
    if (found.count > 1 || array->rank == 1 || axis != HALOGEN_NO_AXIS) return place;

    /* It is in both orders, so the one counts that has the points where they belong. */
    halogen_section section;
    if (halogen_section_of(context, given, local, array, &section) == HALOGEN_OK) return place;
    sort_axes(&unsorted, guide, &found, true, axis, array);
    if (halogen_section_of(context, given, local, array, &section) == HALOGEN_OK) return place;
    return sort_axes(&unsorted, guide, &found, false, axis, array);
}

static bool is_faster(const halogen_array *array, int one, int other)
{
    return llabs(array->byte_strides[one]) < llabs(array->byte_strides[other]);
}

/* On a square domain, the extents would not show that one array is transposed. */
static bool differ_in_order(const halogen_array *one, const halogen_array *other)
{
    for (int i = 0; one->rank == other->rank && i < one->rank; ++i) {
        for (int j = 0; tells_order(one, i) && tells_order(other, i) && j < i; ++j) {
            if (!tells_order(one, j) || !tells_order(other, j)) continue;
            if (is_faster(one, i, j) != is_faster(other, i, j)) return true;
        }
    }
    return false;
}

halogen_status halogen_add_views(halogen_field_list *list, const halogen_context *context,
                                 halogen_argument *given, int axis, halogen_array *items)
{
    int first = 0;
    while (first < context->local_count - 1 && !items[first].size) ++first;
    const halogen_array model = items[first];
    for (int local = 0; local < context->local_count; ++local) {
        const bool differs = differ_in_order(&items[local], &model);
        const int place = sort_array(context, given, local, axis, &model, &items[local]);
        const bool has_axis = axis != HALOGEN_NO_AXIS;
        if (has_axis && !place)
            return halogen_refuse_argument(context, given, local, "lacks the axis `points`");
        if (differs || (has_axis && local > 0 && place != given->place)) {
            return halogen_refuse_argument(context, given, local,
                                           "differs from the others in its list in its order");
        }
        if (has_axis) given->place = place;
    }
    return halogen_add_argument(list, context, given, items);
}
