/* From an array's extents and strides to the layout of an update's fields. */
#include "update/strided.h"

#include <stdio.h>
#include <string.h>

#define REFUSE_SECTION(...) HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, __VA_ARGS__)

halogen_text halogen_shape_text(int rank, const int64_t *extents)
{
    halogen_text shape = {"("};
    for (int axis = 0; axis <= rank; ++axis) {
        const size_t length = strlen(shape.text);
        const size_t room = sizeof shape - length;
        if (axis == rank) {
            snprintf(shape.text + length, room, ")");
        } else {
            snprintf(shape.text + length, room, "%s%lld", axis ? ", " : "",
                     (long long)extents[axis]);
        }
    }
    return shape;
}

int halogen_point_extents(const halogen_points *points, ptrdiff_t extents[HALOGEN_MAX_RANK])
{
    ptrdiff_t covered = 1;
    for (int i = 0; i < points->axis_count; ++i) {
        extents[i] = points->shape ? points->shape[i] : 0;
        covered *= extents[i];
    }
    if (covered == points->count) return points->axis_count;
    const int whole_axes = covered && points->count % covered == 0 ? points->axis_count : 0;
    extents[whole_axes] = whole_axes ? points->count / covered : points->count;
    return whole_axes + 1;
}

/* Joins each axis from `first` to before `end` to the one that it continues in memory, and leaves
 * out those of length 1. Returns how many there are then. */
static int join_axes(const halogen_axis *axes, int first, int end, halogen_axis *joined)
{
    int count = 0;
    for (int i = first; i < end; ++i) {
        if (axes[i].extent == 1) continue;
        if (count && axes[i].stride == joined[count - 1].stride * joined[count - 1].extent) {
            joined[count - 1].extent *= axes[i].extent;
        } else {
            joined[count++] = axes[i];
        }
    }
    return count;
}

/* An axis of one point or none keeps its stride, which must equal that of the other ranks. */
static halogen_status find_axes(const halogen_array *array, halogen_axis *axes)
{
    ptrdiff_t dense = 1;
    for (int i = 0; i < array->rank; ++i) {
        const ptrdiff_t bytes = array->byte_strides[i];
        axes[i] = (halogen_axis){array->extents[i], dense};
        if (bytes > 0 && bytes % array->value_bytes == 0) {
            axes[i].stride = bytes / array->value_bytes;
        } else if (array->size && axes[i].extent > 1) {
            if (bytes == 0) return REFUSE_SECTION("repeats one value along an axis");
            return REFUSE_SECTION(bytes > 0 ? "has values that are no whole number of values apart"
                                            : "runs backwards along an axis");
        }
        dense = axes[i].stride * (axes[i].extent ? axes[i].extent : 1);
    }
    return HALOGEN_OK;
}

static int first_axis(const halogen_array *array, int place, int count)
{
    return place == HALOGEN_POINTS_SLOWEST ? array->rank - count : place - 1;
}

static bool has_extents(const halogen_array *array, int first, int count, const ptrdiff_t *extents)
{
    bool has = first >= 0 && first <= array->rank - count;
    for (int i = 0; has && i < count; ++i) has = array->extents[first + i] == extents[i];
    return has;
}

static halogen_status refuse_points(const halogen_array *array, const halogen_points *points,
                                    int place)
{
    ptrdiff_t extents[HALOGEN_MAX_RANK];
    int64_t shape[HALOGEN_MAX_RANK];
    const int count = halogen_point_extents(points, extents);
    for (int i = 0; i < count; ++i) shape[i] = extents[i];
    char where[32];
    snprintf(where, sizeof where, "at its axis %d", place);
    return REFUSE_SECTION("has the shape %s, but needs the %td points of location %s, as %s%s, %s",
                          halogen_shape_text(array->rank, array->extents).text, points->count,
                          points->location, halogen_shape_text(count, shape).text,
                          count > 1 ? " or on one axis" : "",
                          place == HALOGEN_POINTS_SLOWEST ? "last"
                          : place == 1                    ? "first"
                                                          : where);
}

/* These two give the first axis that is slower than the points. */
static halogen_status find_points(const halogen_array *array, const halogen_axis *axes,
                                  const halogen_points *points, int place, halogen_section *section,
                                  int *slower)
{
    ptrdiff_t extents[HALOGEN_MAX_RANK];
    int count = halogen_point_extents(points, extents);
    if (!has_extents(array, first_axis(array, place, count), count, extents)) count = 1;
    const int first = first_axis(array, place, count);
    if (count == 1 && !has_extents(array, first, 1, &points->count))
        return refuse_points(array, points, place);
    *slower = first + count;

    halogen_axis joined[HALOGEN_MAX_RANK];
    joined[0] = axes[first];
    if (points->count && join_axes(axes, first, *slower, joined) > 1)
        return REFUSE_SECTION("is a section whose points are not evenly spaced in memory");
    section->point_stride = joined[0].stride;
    const int faster = join_axes(axes, 0, first, joined);
    if (faster) {
        section->width = joined[0].extent;
        section->value_stride = joined[0].stride;
    }
    for (int i = 1; i < faster; ++i) section->outer[section->outer_count++] = joined[i];
    return HALOGEN_OK;
}

static halogen_status find_blocks(const halogen_array *array, const halogen_axis *axes,
                                  const halogen_points *points, int place, ptrdiff_t nproma,
                                  halogen_section *section, int *slower)
{
    const int at = first_axis(array, place, 1);
    const ptrdiff_t blocks = (points->count + nproma - 1) / nproma;
    if (at < 1 || !has_extents(array, 0, 1, &nproma) || !has_extents(array, at, 1, &blocks)) {
        return REFUSE_SECTION("has the shape %s, but the %td points of location %s need %td at its "
                              "first axis and %td blocks at its axis %d",
                              halogen_shape_text(array->rank, array->extents).text, points->count,
                              points->location, nproma, blocks, at < 1 ? 2 : at + 1);
    }
    *slower = at + 1;
    halogen_axis joined[HALOGEN_MAX_RANK] = {{1, 1}};
    if (array->size && (join_axes(axes, 0, *slower, joined) > 1 || joined[0].stride != 1))
        return REFUSE_SECTION("has blocks, so it must be contiguous up to their axis");
    for (int i = 1; i < at; ++i) section->width *= axes[i].extent;
    section->point_stride = section->width;
    return HALOGEN_OK;
}

/* The longest of the slower axes gives the layers. All ranks must find the same fields, and the
 * strides of these axes depend on a rank's points, or are lost where it has none. So they are never
 * joined. Nor are they layers where the points have gaps, as in a(::2, :), whose columns are a
 * whole number of points apart on some ranks only. */
static void find_layers(const halogen_array *array, const halogen_axis *axes, int slower,
                        halogen_section *section)
{
    int longest = slower;
    for (int i = slower; i < array->rank; ++i)
        longest = axes[i].extent > axes[longest].extent ? i : longest;
    const bool has_gaps = section->point_stride != section->width * section->value_stride;
    for (int i = slower; i < array->rank; ++i) {
        if (axes[i].extent == 1) continue;
        const ptrdiff_t size = axes[i].stride / section->point_stride;
        const bool is_whole =
            size * section->point_stride == axes[i].stride && size >= section->size;
        if (i == longest && !has_gaps && (is_whole || !section->size)) {
            section->layers = axes[i].extent;
            if (section->size) section->size = size;
        } else {
            section->outer[section->outer_count++] = axes[i];
        }
    }
}

halogen_status halogen_find_section(const halogen_array *array, const halogen_points *points,
                                    int place, int nproma, halogen_section *section)
{
    halogen_axis axes[HALOGEN_MAX_RANK] = {{0}};
    HALOGEN_TRY(find_axes(array, axes));

    section->width = section->value_stride = section->layers = 1;
    section->size = points->count;
    section->outer_count = 0;
    int slower = 0;
    HALOGEN_TRY(nproma ? find_blocks(array, axes, points, place, nproma, section, &slower)
                       : find_points(array, axes, points, place, section, &slower));
    section->field_count = 0;
    if (!section->width) return HALOGEN_OK;
    find_layers(array, axes, slower, section);
    section->field_count = section->layers != 0;
    for (int i = 0; i < section->outer_count; ++i) section->field_count *= section->outer[i].extent;
    return HALOGEN_OK;
}
