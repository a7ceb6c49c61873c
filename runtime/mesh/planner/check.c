/* Checks that a field's transfers have one meaning. The causes are worded as in validate.py. */
#include "mesh/planner/planner.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct words {
    char text[160];
} words;

static const char *pattern_of(const halogen_lowering *field)
{
    return field->topology->outline->patterns[field->member->pattern];
}

static words end_of(const halogen_lowering *field, const halogen_pair *transfer, bool is_source)
{
    words point;
    snprintf(point.text, sizeof point.text, "domain%d[%u]",
             is_source ? halogen_from(transfer) : halogen_to(transfer),
             (is_source ? halogen_htob(transfer) : halogen_btoh(transfer)) +
                 (unsigned)field->topology->index_base);
    return point;
}

static words use_of(const halogen_lowering *field)
{
    words use;
    snprintf(use.text, sizeof use.text, "%spattern %.63s of exchange %.63s",
             field->plan->recipe->reverse ? "reversed " : "", pattern_of(field), field->plan->name);
    return use;
}

static halogen_status check_each(const halogen_lowering *field)
{
    const ptrdiff_t size = field->member->size;
    const char *op = field->plan->recipe->unsigned_op;
    for (size_t i = 0; (size >= 0 || op) && i < field->transfers->count; ++i) {
        const halogen_pair *one = &field->transfers->items[i];
        if (size >= 0 && (halogen_htob(one) >= size || halogen_btoh(one) >= size)) {
            const words point = end_of(field, one, halogen_htob(one) >= size);
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "%s of pattern %s is out of range: field %s has %td points there",
                                point.text, pattern_of(field), field->field, size);
        }
        if (op && field->member->vector && halogen_is_negated(one)) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "op: %s has no meaning for the vector field %s on the signed "
                                "pattern %s",
                                op, field->field, pattern_of(field));
        }
    }
    return HALOGEN_OK;
}

/* For each local point, 1 + the number of the transfer that writes it. */
typedef struct feeders {
    const halogen_lowering *field;
    size_t *starts; /* by local domain */
    uint32_t *numbers;
} feeders;

static uint32_t *feeders_of(const feeders *all, int domain)
{
    const halogen_context *context = all->field->context;
    if (!halogen_is_here(context, domain)) return NULL;
    return &all->numbers[all->starts[halogen_local_index(context, domain)]];
}

static halogen_status refuse_conflict(const halogen_lowering *field, const halogen_pair *earlier,
                                      const halogen_pair *later)
{
    const words named[] = {use_of(field), end_of(field, later, false), end_of(field, earlier, true),
                           end_of(field, later, true)};
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "conflict in %s: the destination %s has two sources, %s and %s; a copy "
                        "needs one, so give ids their owners, or combine with op: add",
                        named[0].text, named[1].text, named[2].text, named[3].text);
}

static halogen_status refuse_chain(const halogen_lowering *field, const halogen_pair *feeder,
                                   const halogen_pair *reader)
{
    const words named[] = {use_of(field), end_of(field, feeder, true), end_of(field, reader, true),
                           end_of(field, reader, false)};
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "chain in %s: %s is both a destination and a source: %s -> %s -> %s; link "
                        "from the owner instead",
                        named[0].text, named[2].text, named[1].text, named[2].text, named[3].text);
}

/* The first pass notes the destinations, and the second looks the sources up. */
static halogen_status check_copy(const feeders *all)
{
    const halogen_lowering *field = all->field;
    const halogen_pair *items = field->transfers->items;
    for (int pass = 0; pass < 2; ++pass) {
        uint32_t *fed = NULL;
        for (size_t i = 0; i < field->transfers->count; ++i) {
            const halogen_pair *one = &items[i];
            if (i == 0 || one->major != one[-1].major)
                fed = feeders_of(all, pass ? halogen_from(one) : halogen_to(one));
            if (!fed) continue;
            uint32_t *feeder = &fed[pass ? halogen_htob(one) : halogen_btoh(one)];
            if (*feeder)
                return (pass ? refuse_chain : refuse_conflict)(field, &items[*feeder - 1], one);
            if (!pass) *feeder = (uint32_t)i + 1;
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_check_transfers(const halogen_lowering *field)
{
    const halogen_context *context = field->context;
    HALOGEN_TRY(check_each(field));
    if (field->plan->reduces) return HALOGEN_OK;
    feeders all = {field, calloc((size_t)context->local_count + 1, sizeof *all.starts), NULL};
    for (int i = 0; all.starts && i < context->local_count; ++i) {
        all.starts[i + 1] = all.starts[i] + halogen_mesh_points(field, context->local_domains[i]);
    }
    if (all.starts) all.numbers = calloc(all.starts[context->local_count] + 1, sizeof *all.numbers);
    const halogen_status status =
        all.numbers ? check_copy(&all) : HALOGEN_OUT_OF_MEMORY("the check of a pattern");
    free(all.starts);
    free(all.numbers);
    return status;
}
