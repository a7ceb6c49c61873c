/* What the C half of the Fortran module shares. */
#ifndef HALOGEN_FORTRAN_PRIVATE_H
#define HALOGEN_FORTRAN_PRIVATE_H

#include "core/core.h"

#include "halogen_fortran.h"

#define HALOGEN_MAX_RANK 15
/* Besides each `halogen_type`, the type of an array is one of these. */
enum {
    HALOGEN_NO_ARRAY = -1,
    HALOGEN_ARRAY_LIST = HALOGEN_COMPLEX64 + 1,
    HALOGEN_OTHER_TYPE
};

/* As in halogen.f90. */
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

/* ---- descriptor.c ---- */

/* Fails until the module has shown its samples. Before that, every array is of another type. */
halogen_status halogen_check_descriptors(void);
void halogen_fortran_describe(halogen_descriptor *descriptor, halogen_array *array);
/* Of the argument `name`, without its trailing blanks. */
halogen_status halogen_read_text(halogen_descriptor *descriptor, const char *name,
                                 halogen_text *found);

/* ---- arrays.c ---- */

const char *halogen_fortran_type_name(int type);
/* Such as "(47, 10)". */
halogen_text halogen_shape_text(int rank, const int64_t *extents);
/* Why no exchange can take the array, to follow its name; or NULL. */
const char *halogen_array_fault(const halogen_array *array);
/* The items of a list, or else the array itself. */
const halogen_array *halogen_items_of(const halogen_array *array, int *count);

/* ---- shapes.c ---- */

/* What a declared field's array looks like on one domain. */
typedef struct halogen_form {
    int rank;
    int64_t extents[8];
} halogen_form;

bool halogen_has_form(const halogen_array *array, const halogen_form *form);

/* ---- sections.c ---- */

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

/* ---- fill.c ---- */

/* Room for one value of any type. */
typedef union halogen_any_value {
    uint64_t words[2];
    uint32_t four;
    uint16_t two;
} halogen_any_value;

/* Gives the argument `fill` the type of an array. Returns why it can't, to follow the array's name;
 * or NULL. */
const char *halogen_convert_fill(halogen_descriptor *descriptor, int type,
                                 halogen_any_value *value);

/* ---- fields.c ---- */

/* Starts from {0}, and keeps its memory when `count` goes back to 0. */
typedef struct halogen_field_list {
    int count, capacity;
    halogen_field *fields;
    struct halogen_field_notes *notes;
    void **arrays;    /* by field and local domain */
    ptrdiff_t *sizes; /* the same */
} halogen_field_list;

/* A failure adds nothing. */
halogen_status halogen_add_fields(halogen_field_list *list, const halogen_context *context,
                                  const halogen_arguments *arguments);
/* Valid until more are added. */
const halogen_field *halogen_listed_fields(halogen_field_list *list,
                                           const halogen_context *context);
void halogen_free_field_list(halogen_field_list *list);

#endif
