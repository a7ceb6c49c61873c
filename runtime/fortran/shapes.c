/* Whether an array's shape is one way to write a field's. For (10, 6, 3), those are also (60, 3),
 * (5, 2, 6, 3), (180) and (10, 6, 4), but not (11, 6, 3), (12, 5, 3) or (3, 60). */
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

bool halogen_has_form(const halogen_array *array, const halogen_form *form)
{
    long_axes given;
    long_axes wanted;
    find_long_axes(array->rank, array->extents, &given);
    find_long_axes(form->rank, form->extents, &wanted);
    return is_merged_or_split(&given, &wanted);
}
