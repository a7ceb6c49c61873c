/* Whether an array's shape is one way to write a field's. For (10, 6, 3), those are also (60, 3),
 * (5, 2, 6, 3), (180) and (10, 6, 4), but not (11, 6, 3), (6, 10, 3) or (3, 60). */
#include "fortran/fortran.h"

/* Those of length 1 say nothing about the order in memory. */
typedef struct long_axes {
    int last;
    int64_t extents[HALOGEN_MAX_RANK];
} long_axes;

static void find_long_axes(int rank, const int64_t *extents, long_axes *found)
{
    found->last = -1;
    for (int axis = 0; axis < rank; ++axis) {
        if (extents[axis] != 1) found->extents[++found->last] = extents[axis];
    }
}

/* Whether the axes from `first` on are a slowest axis of `length`, split or followed by others.
 * (2, 10) for 10 is taken for a mistake, and not for (2, 5) made longer. */
static bool splits_slowest(const long_axes *given, int first, int64_t length)
{
    int64_t inner = 1;
    for (int axis = first; axis < given->last && inner < length; ++axis)
        inner *= given->extents[axis];
    return inner == length || (inner < length && given->extents[given->last] != length);
}

/* Each run of axes is either merged or split. To do both would let transposed arrays pass. */
static bool is_merged_or_split(const long_axes *given, const long_axes *wanted)
{
    int i = 0;
    int j = 0;
    while (i < given->last && j < wanted->last) {
        int64_t have = given->extents[i++];
        int64_t want = wanted->extents[j++];
        if (have > want) {
            while (want < have && j <= wanted->last) want *= wanted->extents[j++];
        } else {
            while (have < want && i < given->last) have *= given->extents[i++];
        }
        if (have != want) return false;
    }
    return i >= given->last || j > wanted->last || splits_slowest(given, i, wanted->extents[j]);
}

static int count_of(const long_axes *axes, int64_t extent)
{
    int count = 0;
    for (int axis = 0; axis <= axes->last; ++axis) count += axes->extents[axis] == extent;
    return count;
}

static bool is_reordered(const long_axes *given, const long_axes *wanted)
{
    bool is_same = given->last == wanted->last;
    for (int axis = 0; is_same && axis <= given->last; ++axis)
        is_same = count_of(given, given->extents[axis]) == count_of(wanted, given->extents[axis]);
    return is_same;
}

bool halogen_has_form(const halogen_array *array, const halogen_form *form)
{
    long_axes given;
    long_axes wanted;
    find_long_axes(array->rank, array->extents, &given);
    find_long_axes(form->rank, form->extents, &wanted);
    if (is_merged_or_split(&given, &wanted)) return true;
    if (is_reordered(&given, &wanted)) return false;

    /* A model may number the points of a shape in a row, and cut that into blocks of its own. */
    halogen_form flat = *form;
    int64_t size = 1;
    for (int axis = 0; axis < form->rank; ++axis) size *= form->extents[axis];
    for (int axis = form->first_point_axis + form->point_axes - 1; axis > form->first_point_axis;
         --axis) {
        flat.extents[axis - 1] *= flat.extents[axis];
        flat.extents[axis] = 1;
    }
    find_long_axes(flat.rank, flat.extents, &wanted);
    return array->size == size && is_merged_or_split(&given, &wanted);
}
