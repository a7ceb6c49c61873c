/* The lists of terms that one domain folds for the destinations in another, or in itself. */
#ifndef HALOGEN_PARTIALS_H
#define HALOGEN_PARTIALS_H

#include "mesh/planner/planner.h"

typedef struct halogen_term_list {
    uint32_t start, length; /* in `terms` */
    uint32_t users;         /* the destinations that take it */
    uint32_t place;         /* of its result in a buffer or a scratch array */
} halogen_term_list;

typedef struct halogen_partials {
    uint32_t *terms;          /* points, perhaps with HALOGEN_NEGATED */
    halogen_term_list *lists; /* equal ones are mostly merged */
    uint32_t *destinations;   /* ascending; repeated for each term of an unfolded link */
    uint32_t *list_of;        /* by destination */
    size_t list_count, destination_count;
} halogen_partials;

/* From the transfers of one link. Within a domain, a destination's old value is a term too.
 * On an unfolded link, each transfer is a list of its own. */
halogen_status halogen_partials_create(const halogen_pair *first, const halogen_pair *end,
                                       bool vector, halogen_partials *partials);
void halogen_partials_free(halogen_partials *partials);

/* The kind of job that folds a list. */
typedef halogen_kind halogen_list_sorter(const halogen_partials *partials,
                                         const halogen_term_list *list);

/* Adds a job to the route for each kind and length, unless it is NULL. Lists that are not joined
 * in place get places from `*place` on. */
halogen_status halogen_partials_fold(halogen_partials *partials, halogen_list_sorter *kind_of,
                                     halogen_lowering *field, halogen_table_route *route,
                                     ptrdiff_t *place);

#endif
