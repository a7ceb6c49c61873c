/* What Fortran's updates on host arrays and on device arrays have in common. It is not public. */
#ifndef HALOGEN_FORTRAN_H
#define HALOGEN_FORTRAN_H

#include "halogen_update.h"

/* The standard's C descriptor, or NULL for an absent argument. */
typedef const struct halogen_descriptor_head halogen_descriptor;

#define HALOGEN_MAX_ARRAYS 30

/* What every update takes from Fortran: as a structure, as parameters, and from those to that. */
typedef struct halogen_arguments {
    halogen_descriptor *pattern, *arrays[HALOGEN_MAX_ARRAYS];
    const int *op;
    halogen_descriptor *vector, *reverse, *partner, *partner_pattern;
    const int *nproma, *points;
    halogen_descriptor *wire_float32, *fill;
    const int *depth, *sides;
} halogen_arguments;

#define HALOGEN_TEN(each, tens)                                                                    \
    each(tens##0), each(tens##1), each(tens##2), each(tens##3), each(tens##4), each(tens##5),      \
        each(tens##6), each(tens##7), each(tens##8), each(tens##9)
#define HALOGEN_THIRTY(each) HALOGEN_TEN(each, a), HALOGEN_TEN(each, b), HALOGEN_TEN(each, c)
#define HALOGEN_DESCRIBED(name) halogen_descriptor *const name
#define HALOGEN_ITSELF(name) name

#define HALOGEN_PARAMETERS                                                                         \
    halogen_descriptor *pattern, HALOGEN_THIRTY(HALOGEN_DESCRIBED), const int *op,                 \
        halogen_descriptor *vector, halogen_descriptor *reverse, halogen_descriptor *partner,      \
        halogen_descriptor *partner_pattern, const int *nproma, const int *points, int *status,    \
        halogen_descriptor *wire_float32, halogen_descriptor *fill, const int *depth,              \
        const int *sides
#define HALOGEN_ARGUMENTS                                                                          \
    (&(const halogen_arguments){pattern,                                                           \
                                {HALOGEN_THIRTY(HALOGEN_ITSELF)},                                  \
                                op,                                                                \
                                vector,                                                            \
                                reverse,                                                           \
                                partner,                                                           \
                                partner_pattern,                                                   \
                                nproma,                                                            \
                                points,                                                            \
                                wire_float32,                                                      \
                                fill,                                                              \
                                depth,                                                             \
                                sides})

/* As halogen_report in halogen.f90: without `status`, a failure stops the program. */
void halogen_fortran_report(halogen_status code, int *status);

/* Returns the count to pass on with the fields, which last until the context's next update. After
 * a failure it is one that makes the update return that failure. */
int halogen_fortran_fields(halogen_context *context, const halogen_arguments *arguments,
                           const halogen_field **fields);

/* A group, and the fields that were added since its last start. */
typedef struct halogen_fortran_group halogen_fortran_group;

typedef halogen_status halogen_group_starter(halogen_group *group, void *with,
                                             const halogen_field *fields, int count);
halogen_status halogen_fortran_start_with(halogen_fortran_group *group,
                                          halogen_group_starter *start, void *with);

#endif
