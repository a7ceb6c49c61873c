/* Checks that a field's transfers have one meaning. The causes are worded as in validate.py. */
#include "mesh/planner/planner.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct words {
    char text[160];
} words;

/* A transfer, and the field that it writes. */
typedef struct move {
    const halogen_lowering *field;
    const halogen_pair *transfer;
} move;

static const char *pattern_listing(move one)
{
    const bool reverse = one.field->plan->recipe->reverse;
    return halogen_pattern_of(reverse ? halogen_source_of(one.field, one.transfer) : one.field);
}

static words end_of(move one, bool is_source)
{
    const halogen_lowering *field =
        is_source ? halogen_source_of(one.field, one.transfer) : one.field;
    const bool is_paired = field->partner != field;
    words point;
    snprintf(point.text, sizeof point.text, "%.63s%sdomain%d[%u]", is_paired ? field->field : "",
             is_paired ? " at " : "",
             is_source ? halogen_from(one.transfer) : halogen_to(one.transfer),
             (is_source ? halogen_htob(one.transfer) : halogen_btoh(one.transfer)) +
                 (unsigned)field->topology->index_base);
    return point;
}

static words use_of(move one)
{
    const halogen_plan *plan = one.field->plan;
    words use;
    snprintf(use.text, sizeof use.text, "%spattern %.63s of exchange %.63s",
             plan->recipe->reverse ? "reversed " : "", pattern_listing(one), plan->name);
    return use;
}

static halogen_status refuse_point(move one, bool is_source, size_t points)
{
    const words point = end_of(one, is_source);
    const halogen_lowering *field =
        is_source ? halogen_source_of(one.field, one.transfer) : one.field;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "%s of pattern %s is out of range: field %s has %zu points there",
                        point.text, pattern_listing(one), field->field, points);
}

/* Each rank answers for the lengths of its own arrays. */
static size_t bound_of(const halogen_lowering *field, int domain)
{
    return halogen_is_here(field->context, domain) ? halogen_array_points(field, domain) : SIZE_MAX;
}

static halogen_status check_each(const halogen_lowering *field)
{
    const char *op = field->plan->recipe->unsigned_op;
    size_t sources = 0;
    size_t destinations = 0;
    for (size_t i = 0; i < field->transfers->count; ++i) {
        const halogen_pair *transfer = &field->transfers->items[i];
        const move one = {field, transfer};
        if (i == 0 || transfer->major != transfer[-1].major) {
            sources = bound_of(halogen_source_of(field, transfer), halogen_from(transfer));
            destinations = bound_of(field, halogen_to(transfer));
        }
        if (halogen_htob(transfer) >= sources) return refuse_point(one, true, sources);
        if (halogen_btoh(transfer) >= destinations) return refuse_point(one, false, destinations);
        if (op && field->member->vector && halogen_is_negated(transfer)) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "op: %s has no meaning for the vector field %s on the signed "
                                "pattern %s",
                                op, field->field, pattern_listing(one));
        }
    }
    return HALOGEN_OK;
}

static halogen_status check_unreached(const halogen_lowering *field)
{
    for (size_t i = 0; i < field->unreached.count; ++i) {
        const halogen_pair *one = &field->unreached.items[i];
        const size_t points = halogen_array_points(field, halogen_to(one));
        if (halogen_btoh(one) >= points) return refuse_point((move){field, one}, false, points);
    }
    return HALOGEN_OK;
}

#define IS_FILLED UINT32_MAX

/* For each local point, 1 + the number of the transfer that writes it, or IS_FILLED. */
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

static halogen_status refuse_conflict(move earlier, move later)
{
    const words named[] = {use_of(later), end_of(later, false), end_of(earlier, true),
                           end_of(later, true)};
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "conflict in %s: the destination %s has two sources, %s and %s; a copy "
                        "needs one, so give ids their owners, or combine with op: add",
                        named[0].text, named[1].text, named[2].text, named[3].text);
}

static halogen_status refuse_chain(move feeder, move reader)
{
    const words named[] = {use_of(reader), end_of(feeder, true), end_of(reader, true),
                           end_of(reader, false)};
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "chain in %s: %s is both a destination and a source: %s -> %s -> %s; link "
                        "from the owner instead",
                        named[0].text, named[2].text, named[1].text, named[2].text, named[3].text);
}

static halogen_status refuse_filled(move user, bool is_source)
{
    const words named[] = {use_of(user), end_of(user, true), end_of(user, false)};
    return HALOGEN_FAIL(
        HALOGEN_ERROR_ARGUMENT,
        "%s in %s: %s is unreached, and so is filled, but it is in the transfer %s -> %s",
        is_source ? "chain" : "conflict", named[0].text, named[is_source ? 1 : 2].text,
        named[1].text, named[2].text);
}

static void note_filled(const feeders *all)
{
    const halogen_pairs *unreached = &all->field->unreached;
    uint32_t *fed = NULL;
    for (size_t i = 0; i < unreached->count; ++i) {
        const halogen_pair *one = &unreached->items[i];
        if (i == 0 || one->major != one[-1].major) fed = feeders_of(all, halogen_to(one));
        if (fed) fed[halogen_btoh(one)] = IS_FILLED;
    }
}

static halogen_status note_destinations(const feeders *all)
{
    const halogen_lowering *field = all->field;
    const halogen_pair *items = field->transfers->items;
    uint32_t *fed = NULL;
    for (size_t i = 0; i < field->transfers->count; ++i) {
        const halogen_pair *one = &items[i];
        if (i == 0 || one->major != one[-1].major) fed = feeders_of(all, halogen_to(one));
        if (!fed) continue;
        uint32_t *feeder = &fed[halogen_btoh(one)];
        if (*feeder == IS_FILLED) return refuse_filled((move){field, one}, false);
        if (*feeder) return refuse_conflict((move){field, &items[*feeder - 1]}, (move){field, one});
        *feeder = (uint32_t)i + 1;
    }
    return HALOGEN_OK;
}

/* Looks up what the transfers of `reader` take from the field's arrays. */
static halogen_status check_sources(const feeders *all, const halogen_lowering *reader)
{
    const halogen_lowering *field = all->field;
    const uint32_t *fed = NULL;
    for (size_t i = 0; i < reader->transfers->count; ++i) {
        const halogen_pair *one = &reader->transfers->items[i];
        if (i == 0 || one->major != one[-1].major)
            fed =
                halogen_source_of(reader, one) == field ? feeders_of(all, halogen_from(one)) : NULL;
        const uint32_t feeder = fed ? fed[halogen_htob(one)] : 0;
        if (feeder == IS_FILLED) return refuse_filled((move){reader, one}, true);
        if (feeder)
            return refuse_chain((move){field, &field->transfers->items[feeder - 1]},
                                (move){reader, one});
    }
    return HALOGEN_OK;
}

static halogen_status check_copy(const feeders *all)
{
    const halogen_lowering *field = all->field;
    note_filled(all);
    HALOGEN_TRY(note_destinations(all));
    HALOGEN_TRY(check_sources(all, field));
    return field->partner == field ? HALOGEN_OK : check_sources(all, field->partner);
}

halogen_status halogen_check_transfers(const halogen_lowering *field)
{
    const halogen_context *context = field->context;
    HALOGEN_TRY(check_each(field));
    HALOGEN_TRY(check_unreached(field));
    if (field->partner != field) HALOGEN_TRY(check_each(field->partner));
    if (field->plan->reduces) return HALOGEN_OK;
    feeders all = {field, calloc((size_t)context->local_count + 1, sizeof *all.starts), NULL};
    for (int i = 0; all.starts && i < context->local_count; ++i) {
        all.starts[i + 1] = all.starts[i] + halogen_array_points(field, context->local_domains[i]);
    }
    if (all.starts) all.numbers = calloc(all.starts[context->local_count] + 1, sizeof *all.numbers);
    const halogen_status status =
        all.numbers ? check_copy(&all) : HALOGEN_OUT_OF_MEMORY("the check of a pattern");
    free(all.starts);
    free(all.numbers);
    return status;
}
