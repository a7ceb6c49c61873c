/* Finds the distinct lists of terms in a link, and groups them into jobs. */
#include "mesh/planner/partials.h"

#include <stdlib.h>

void halogen_partials_free(halogen_partials *partials)
{
    free(partials->terms);
    free(partials->lists);
    free(partials->destinations);
    *partials = (halogen_partials){0};
}

/* Writes the terms of the destination of `*next` in the order of their fold, and moves on. */
static uint32_t read_terms(const halogen_pair **next, const halogen_pair *end, bool vector,
                           uint32_t *terms)
{
    const halogen_pair *one = *next;
    const uint32_t destination = halogen_btoh(one);
    const bool is_unfolded = halogen_flags(one) & HALOGEN_UNFOLDED;
    if (is_unfolded) end = one + 1;
    bool lacks_old_value = !is_unfolded && halogen_from(one) == halogen_to(one);
    uint32_t length = 0;
    for (; one < end && halogen_btoh(one) == destination; ++one) {
        if (lacks_old_value && halogen_htob(one) >= destination) {
            terms[length++] = destination;
            lacks_old_value = false;
        }
        terms[length++] =
            halogen_htob(one) | (vector && halogen_is_negated(one) ? HALOGEN_NEGATED : 0);
    }
    if (lacks_old_value) terms[length++] = destination;
    *next = one;
    return length;
}

static bool holds(const halogen_partials *partials, const halogen_term_list *list,
                  const uint32_t *terms, uint32_t length)
{
    bool equal = list->length == length;
    for (uint32_t k = 0; equal && k < length; ++k)
        equal = partials->terms[list->start + k] == terms[k];
    return equal;
}

/* A list is compared only with the last one that began with the same point. That finds the copies
 * of shared points in linear time, and a list that is missed only travels twice. */
halogen_status halogen_partials_create(const halogen_pair *first, const halogen_pair *end,
                                       bool vector, halogen_partials *partials)
{
    const bool is_unfolded = halogen_flags(first) & HALOGEN_UNFOLDED;
    size_t destinations = 0;
    for (const halogen_pair *one = first; one < end; ++one)
        destinations += is_unfolded || one == first || halogen_btoh(one) != halogen_btoh(one - 1);
    size_t buckets = 1;
    while (buckets < 2 * destinations) buckets *= 2;
    *partials = (halogen_partials){
        .terms = malloc(((size_t)(end - first) + destinations + 1) * sizeof *partials->terms),
        .lists = malloc((destinations + 1) * sizeof *partials->lists),
        .destinations = malloc((2 * destinations + 1) * sizeof *partials->destinations),
    };
    uint32_t *latest = calloc(buckets, sizeof *latest); /* 1 + the number of a list */
    if (!partials->terms || !partials->lists || !partials->destinations || !latest) {
        free(latest);
        halogen_partials_free(partials);
        return HALOGEN_OUT_OF_MEMORY("the terms of a reduction");
    }
    partials->list_of = partials->destinations + destinations;

    uint32_t used = 0;
    for (const halogen_pair *next = first; next < end; ++partials->destination_count) {
        partials->destinations[partials->destination_count] = halogen_btoh(next);
        uint32_t *terms = &partials->terms[used];
        const uint32_t length = read_terms(&next, end, vector, terms);
        uint32_t *known = &latest[terms[0] & (buckets - 1)];
        if (!*known || !holds(partials, &partials->lists[*known - 1], terms, length)) {
            partials->lists[partials->list_count++] = (halogen_term_list){used, length, 0, 0};
            *known = (uint32_t)partials->list_count;
            used += length;
        }
        ++partials->lists[*known - 1].users;
        partials->list_of[partials->destination_count] = *known - 1;
    }
    free(latest);
    return HALOGEN_OK;
}

static halogen_status fold_classes(halogen_partials *partials, const halogen_pairs *classes,
                                   halogen_lowering *field, halogen_table_route *route,
                                   ptrdiff_t *place)
{
    for (size_t i = 0; i < classes->count;) {
        const halogen_pair *first = &classes->items[i];
        const ptrdiff_t rows = halogen_end_of_equals(classes, first) - first;
        const halogen_kind kind = (halogen_kind)(first->major % HALOGEN_KIND_COUNT);
        const ptrdiff_t length = (ptrdiff_t)(first->major / HALOGEN_KIND_COUNT);
        const halogen_table_job job = {kind, rows, length, .first = {*place, length}};
        uint32_t *points = NULL;
        if (route) HALOGEN_TRY(halogen_add_job(field, route, job, &points));
        for (ptrdiff_t row = 0; row < rows; ++row, ++i) {
            halogen_term_list *list = &partials->lists[classes->items[i].minor];
            if (halogen_role_of(kind) != HALOGEN_HTOH) list->place = (uint32_t)(*place)++;
            for (ptrdiff_t k = 0; points && k < length; ++k)
                *points++ = partials->terms[list->start + k];
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_partials_fold(halogen_partials *partials, halogen_list_sorter *kind_of,
                                     halogen_lowering *field, halogen_table_route *route,
                                     ptrdiff_t *place)
{
    halogen_pairs classes = {0};
    HALOGEN_TRY(halogen_pairs_reserve(&classes, partials->list_count));
    for (; classes.count < partials->list_count; ++classes.count) {
        const halogen_term_list *list = &partials->lists[classes.count];
        classes.items[classes.count] = (halogen_pair){
            (uint64_t)list->length * HALOGEN_KIND_COUNT + kind_of(partials, list), classes.count};
    }
    halogen_status status = halogen_pairs_sort(&classes, HALOGEN_BY_MAJOR);
    if (status == HALOGEN_OK) status = fold_classes(partials, &classes, field, route, place);
    halogen_pairs_free(&classes);
    return status;
}
