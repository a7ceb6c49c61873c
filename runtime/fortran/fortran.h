/* What the C half of the Fortran module shares. */
#ifndef HALOGEN_FORTRAN_PRIVATE_H
#define HALOGEN_FORTRAN_PRIVATE_H

#include "update/strided.h"

#include "halogen_fortran.h"

/* ---- descriptor.c ---- */

/* Fails until the module has shown its samples. Before that, every array is of another type. */
halogen_status halogen_check_descriptors(void);
void halogen_fortran_describe(halogen_descriptor *descriptor, halogen_array *array);
/* Of the argument `name`, without its trailing blanks. */
halogen_status halogen_read_text(halogen_descriptor *descriptor, const char *name,
                                 halogen_text *found);

/* ---- arrays.c ---- */

const char *halogen_fortran_type_name(int type);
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

/* ---- fields.c ---- */

/* A failure adds nothing. */
halogen_status halogen_add_fields(halogen_field_list *list, const halogen_context *context,
                                  const halogen_arguments *arguments);

#endif
