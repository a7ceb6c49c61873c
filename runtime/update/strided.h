/* Arrays as Fortran and Python describe them, by extents and strides, and the fields of an update
 * that they become. */
#ifndef HALOGEN_STRIDED_H
#define HALOGEN_STRIDED_H

#include "core/core.h"

#include "halogen_update.h"

#define HALOGEN_MAX_RANK 15
/* Besides each `halogen_type`, the type of an array is one of these. */
enum {
    HALOGEN_NO_ARRAY = -1,
    HALOGEN_ARRAY_LIST = HALOGEN_COMPLEX64 + 1,
    HALOGEN_OTHER_TYPE
};

/* As in halogen.f90. The fastest axis comes first. */
typedef struct halogen_array {
    void *address;
    int64_t size; /* negative for an assumed-size array */
    int type;
    bool is_contiguous;
    int rank, value_bytes;
    int64_t extents[HALOGEN_MAX_RANK], byte_strides[HALOGEN_MAX_RANK];
} halogen_array;

typedef struct halogen_text {
    char text[128];
} halogen_text;

/* ---- sections.c ---- */

/* Such as "(47, 10)". */
halogen_text halogen_shape_text(int rank, const int64_t *extents);

/* The axes that an array may have for the points, fastest first. Returns their number. A shape that
 * covers only one kind of element, as of icosahedral edges, gets a further axis for the kinds. */
int halogen_point_extents(const halogen_points *points, ptrdiff_t extents[HALOGEN_MAX_RANK]);

typedef struct halogen_axis {
    ptrdiff_t extent, stride; /* in values */
} halogen_axis;

/* An array as fields of an update. There is one for each index of the `outer` axes, which are those
 * that the strides of a single field can't express. */
typedef struct halogen_section {
    ptrdiff_t width, value_stride, point_stride, layers, size;
    ptrdiff_t field_count; /* 0 if an axis besides the points is empty */
    int outer_count;
    halogen_axis outer[HALOGEN_MAX_RANK];
} halogen_section;

#define HALOGEN_POINTS_SLOWEST (-1)

/* `place` is the axis at which the points begin, from 1, or HALOGEN_POINTS_SLOWEST. With `nproma`
 * it is the axis of the blocks. The message of a failure is to follow the array's name. */
halogen_status halogen_find_section(const halogen_array *array, const halogen_points *points,
                                    int place, int nproma, halogen_section *section);

/* ---- fill_values.c ---- */

/* Room for one value of any type. */
typedef union halogen_any_value {
    uint64_t words[2];
    uint32_t four;
    uint16_t two;
} halogen_any_value;

/* Gives a number the type of an array. Returns why it can't, to follow the array's name; or NULL.
 */
const char *halogen_convert_fill(const halogen_array *given, int type, halogen_any_value *value);

/* ---- arguments.c ---- */

/* Starts from {0}, and keeps its memory when `count` goes back to 0. */
typedef struct halogen_field_list {
    int count, capacity;
    halogen_field *fields;
    struct halogen_field_notes *notes;
    void **arrays;    /* by field and local domain */
    ptrdiff_t *sizes; /* the same */
} halogen_field_list;

/* What a call says about one of its arguments, which has an array for each local domain. */
typedef struct halogen_argument {
    int number; /* from 1, or 0 for the partner */
    halogen_text pattern;
    halogen_field options;
    int place;                 /* as for `halogen_find_section`, or 0 for the description's */
    const halogen_array *fill; /* or NULL */
} halogen_argument;

/* `why` follows the argument's name. `local` is -1 where no domain is to blame. */
halogen_status halogen_refuse_argument(const halogen_context *context,
                                       const halogen_argument *given, int local, const char *why);
/* `advice` says how the caller's language writes a list. A rank with no domain still gives one
 * array, for its type and its other extents. */
halogen_status halogen_check_array_count(const halogen_context *context,
                                         const halogen_argument *given, int count,
                                         const char *advice);
/* `local` is -1 on a rank with no domain. */
halogen_status halogen_section_of(const halogen_context *context, const halogen_argument *given,
                                  int local, const halogen_array *array, halogen_section *section);
/* A failure adds nothing. */
halogen_status halogen_add_argument(halogen_field_list *list, const halogen_context *context,
                                    const halogen_argument *given, const halogen_array *items);
/* Pairs the fields from `second` on, which are the `partner`'s, with those from `first` on. */
halogen_status halogen_pair_fields(halogen_field_list *list, const halogen_context *context,
                                   const halogen_argument *partner, int first, int second);
/* Valid until more are added. */
const halogen_field *halogen_listed_fields(halogen_field_list *list,
                                           const halogen_context *context);
void halogen_free_field_list(halogen_field_list *list);

#endif
