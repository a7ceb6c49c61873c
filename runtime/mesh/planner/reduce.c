/* The jobs of a reduction, in the phases that generator/plan/reductions.py describes.
 *
 * A kernel reads one array. So where a domain gives a destination terms from both arrays of a pair,
 * those terms travel unfolded, and the last phase folds them in brackets. Other domains still send
 * their partial results, since only the two ends of a link know its transfers. */
#include "mesh/planner/partials.h"

#include <stdlib.h>

/* What is known of a local point. The low bits count other domains that send to it, up to 2. */
enum {
    SENDERS = 3,
    IS_WRITTEN = 4,
    IS_READ = 8,
    HAS_FOLD = 16
};

typedef struct receiver {
    halogen_table_route *own; /* the domain's link to itself */
    unsigned char *marks;
    size_t mark_count;
    halogen_pairs terms; /* of the last phase, as `fold_term` makes them */
} receiver;

typedef struct reduction {
    halogen_lowering *field;
    const halogen_pairs *transfers; /* the field's, with the unfolded ones flagged */
    receiver *receivers;            /* by local domain */
} reduction;

static receiver *receiver_of(const reduction *all, int domain)
{
    const halogen_context *context = all->field->context;
    if (!halogen_is_here(context, domain)) return NULL;
    receiver *found = &all->receivers[halogen_local_index(context, domain)];
    return found->marks ? found : NULL;
}

static halogen_status open_receivers(const reduction *all)
{
    const halogen_context *context = all->field->context;
    for (int i = 0; i < context->local_count; ++i) {
        const int domain = context->local_domains[i];
        receiver *one = &all->receivers[i];
        const halogen_pair to_itself = halogen_transfer(domain, 0, domain, 0, false);
        HALOGEN_TRY(halogen_add_route(all->field, &to_itself, &one->own));
        one->mark_count = halogen_spread_points(all->field, domain);
        one->marks = calloc(one->mark_count + 1, 1);
        if (!one->marks) return HALOGEN_OUT_OF_MEMORY("the plan of a reduction");
    }
    return HALOGEN_OK;
}

/* Marks what the transfers of `reader` take from the field's arrays. */
static void mark_sources(const reduction *all, const halogen_lowering *reader)
{
    const receiver *source = NULL;
    for (size_t i = 0; i < reader->transfers->count; ++i) {
        const halogen_pair *one = &reader->transfers->items[i];
        if (i == 0 || one->major != one[-1].major) {
            const bool reads_field = halogen_source_of(reader, one) == all->field;
            source = reads_field ? receiver_of(all, halogen_from(one)) : NULL;
        }
        if (source) source->marks[halogen_htob(one)] |= IS_READ;
    }
}

/* Unfolded terms count as two senders, since they wait for the last phase. */
static halogen_status mark_destinations(const reduction *all, const halogen_pair *first,
                                        const halogen_pair *end)
{
    const receiver *target = receiver_of(all, halogen_to(first));
    const int more =
        halogen_flags(first) & HALOGEN_UNFOLDED ? 2 : halogen_from(first) != halogen_to(first);
    for (const halogen_pair *one = first; target && one < end; ++one) {
        if (one > first && halogen_btoh(one) == halogen_btoh(one - 1)) continue;
        unsigned char *mark = &target->marks[halogen_btoh(one)];
        const int senders = (*mark & SENDERS) + more;
        *mark = (unsigned char)((*mark & ~SENDERS) | IS_WRITTEN | (senders < 2 ? senders : 2));
    }
    return HALOGEN_OK;
}

/* ---- Within a domain ---- */

/* Such a list is all its own destinations, so no other list writes what it reads. Those that read
 * what it writes are gathered before it. */
static halogen_kind kind_of_own(const halogen_partials *partials, const halogen_term_list *list)
{
    bool joins = list->users == list->length;
    for (uint32_t k = 0; joins && k < list->length; ++k)
        joins = !(partials->terms[list->start + k] & HALOGEN_NEGATED);
    if (!joins) return HALOGEN_KIND_GATHER_LISTS;
    if (list->length == 2) return HALOGEN_KIND_JOIN_TWO;
    return list->length == 4 ? HALOGEN_KIND_JOIN_FOUR : HALOGEN_KIND_JOIN_LISTS;
}

static halogen_status lower_own(halogen_lowering *field, halogen_table_route *own,
                                halogen_partials *partials)
{
    HALOGEN_TRY(halogen_partials_fold(partials, kind_of_own, field, own, &own->scratch_points));
    halogen_table_job scatter = {HALOGEN_KIND_SCATTER, .columns = 2};
    for (size_t i = 0; i < partials->list_count; ++i) {
        if (kind_of_own(partials, &partials->lists[i]) == HALOGEN_KIND_GATHER_LISTS)
            scatter.rows += partials->lists[i].users;
    }
    uint32_t *points = NULL;
    HALOGEN_TRY(halogen_add_job(field, own, scatter, &points));
    for (size_t i = 0; points && i < partials->destination_count; ++i) {
        const halogen_term_list *list = &partials->lists[partials->list_of[i]];
        if (kind_of_own(partials, list) != HALOGEN_KIND_GATHER_LISTS) continue;
        *points++ = partials->destinations[i];
        *points++ = list->place;
    }
    return HALOGEN_OK;
}

/* ---- Between domains ---- */

static halogen_kind kind_of_sent(const halogen_partials *partials, const halogen_term_list *list)
{
    const bool only_moves = list->length == 1 && !(partials->terms[list->start] & HALOGEN_NEGATED);
    return only_moves ? HALOGEN_KIND_PACK : HALOGEN_KIND_PACK_LISTS;
}

static bool is_contested(const receiver *target, uint32_t destination)
{
    return (target->marks[destination] & SENDERS) > 1;
}

/* Sorts by destination, domain, source point and field, which is the order of the fold. `place` is
 * 1 + a scratch point, or 0 for the destination's value. */
static halogen_pair fold_term(uint32_t destination, int domain, uint32_t point, bool in_later_field,
                              ptrdiff_t place)
{
    return (halogen_pair){(uint64_t)destination << 32 | (uint64_t)domain,
                          (uint64_t)point << 33 | (uint64_t)in_later_field << 32 | (uint64_t)place};
}

/* Gives the value that arrives the next scratch point. `point` is the first that it comes from. */
static void add_term(const halogen_lowering *field, const halogen_table_route *route,
                     receiver *target, uint32_t destination, uint32_t point)
{
    halogen_pairs *terms = &target->terms;
    const bool is_later = field->partner < field;
    if (!(target->marks[destination] & HAS_FOLD))
        terms->items[terms->count++] = fold_term(destination, route->to, destination, is_later, 0);
    target->marks[destination] |= HAS_FOLD;
    const bool reads_later = route->flags & HALOGEN_SWAPPED ? !is_later : is_later;
    terms->items[terms->count++] =
        fold_term(destination, route->from, point, reads_later, ++target->own->scratch_points);
}

static halogen_status lower_arrival(halogen_lowering *field, halogen_table_route *route,
                                    receiver *target, const halogen_partials *partials)
{
    const ptrdiff_t count = (ptrdiff_t)partials->destination_count;
    ptrdiff_t contested = 0;
    for (ptrdiff_t i = 0; i < count; ++i)
        contested += is_contested(target, partials->destinations[i]);
    const halogen_table_job combine = {HALOGEN_KIND_COMBINE, count - contested, .columns = 2};
    const halogen_table_job stash = {HALOGEN_KIND_STASH, contested, 1,
                                     .first = {target->own->scratch_points}};
    uint32_t *combines = NULL;
    uint32_t *stashes = NULL;
    HALOGEN_TRY(halogen_add_job(field, route, combine, &combines));
    HALOGEN_TRY(halogen_add_job(field, route, stash, &stashes));
    HALOGEN_TRY(halogen_pairs_reserve(&target->terms, 2 * (size_t)contested));
    route->receiver = target->own;
    for (ptrdiff_t i = 0; i < count; ++i) {
        const uint32_t destination = partials->destinations[i];
        const halogen_term_list *list = &partials->lists[partials->list_of[i]];
        if (stashes && is_contested(target, destination)) {
            *stashes++ = list->place;
            add_term(field, route, target, destination,
                     partials->terms[list->start] & ~HALOGEN_NEGATED);
        } else if (combines) {
            *combines++ = destination;
            *combines++ = list->place;
        }
    }
    return HALOGEN_OK;
}

static halogen_status lower_message(const reduction *all, const halogen_pair *link,
                                    halogen_partials *partials)
{
    halogen_table_route *route = NULL;
    HALOGEN_TRY(halogen_add_route(all->field, link, &route));
    HALOGEN_TRY(halogen_partials_fold(partials, kind_of_sent, all->field,
                                      receiver_of(all, route->from) ? route : NULL,
                                      &route->buffer_points));
    receiver *target = receiver_of(all, route->to);
    return target ? lower_arrival(all->field, route, target, partials) : HALOGEN_OK;
}

static halogen_status lower_link(const reduction *all, const halogen_pair *first,
                                 const halogen_pair *end)
{
    const receiver *target = receiver_of(all, halogen_to(first));
    const bool is_own = target && halogen_from(first) == halogen_to(first) && !halogen_flags(first);
    halogen_partials partials;
    HALOGEN_TRY(halogen_partials_create(first, end, all->field->member->vector, &partials));
    const halogen_status status = is_own ? lower_own(all->field, target->own, &partials)
                                         : lower_message(all, first, &partials);
    halogen_partials_free(&partials);
    /* A message's route is the latest. */
    if (status == HALOGEN_OK)
        halogen_note_reach(is_own ? target->own : all->field->routes, first, end);
    return status;
}

/* ---- When all has arrived ---- */

static uint32_t destination_of(const halogen_pair *term)
{
    return (uint32_t)(term->major >> 32);
}

/* The first domain needs no brackets, since the whole is folded from the left. */
static void write_fold(const halogen_pair *terms, ptrdiff_t length, uint32_t *points)
{
    for (ptrdiff_t k = 0; k < length; ++k) {
        const uint32_t place = (uint32_t)terms[k].minor;
        points[k] = place ? place - 1 : destination_of(terms);
        if (k + 1 < length && terms[k].major == terms[k + 1].major &&
            terms[k].major != terms->major)
            points[k] |= HALOGEN_BRACKETED;
    }
}

/* `folds` has the length and the own turn of each, and where its terms begin. */
static halogen_status add_folds(halogen_lowering *field, const receiver *target,
                                const halogen_pairs *folds)
{
    for (size_t i = 0; i < folds->count;) {
        const halogen_pair *first = &folds->items[i];
        const ptrdiff_t rows = halogen_end_of_equals(folds, first) - first;
        const ptrdiff_t length = (ptrdiff_t)(first->major >> 32);
        const ptrdiff_t turn = (ptrdiff_t)(first->major & UINT32_MAX);
        const halogen_table_job job = {HALOGEN_KIND_FOLD_LISTS, rows, length,
                                       .first = {turn, length}};
        uint32_t *points = NULL;
        HALOGEN_TRY(halogen_add_job(field, target->own, job, &points));
        for (ptrdiff_t row = 0; points && row < rows; ++row)
            write_fold(&target->terms.items[first[row].minor], length, &points[row * length]);
        i += (size_t)rows;
    }
    return HALOGEN_OK;
}

static halogen_status lower_folds(halogen_lowering *field, receiver *target)
{
    halogen_pairs *terms = &target->terms;
    halogen_pairs folds = {0};
    HALOGEN_TRY(halogen_pairs_sort(terms, HALOGEN_BY_BOTH));
    HALOGEN_TRY(halogen_pairs_reserve(&folds, terms->count));
    for (size_t first = 0, end = 0; first < terms->count; first = end) {
        const uint32_t destination = destination_of(&terms->items[first]);
        uint64_t turn = 0;
        for (; end < terms->count && destination_of(&terms->items[end]) == destination; ++end) {
            if ((uint32_t)terms->items[end].minor == 0) turn = end - first;
        }
        folds.items[folds.count++] = (halogen_pair){(uint64_t)(end - first) << 32 | turn, first};
        if (destination >= target->own->to_reach)
            target->own->to_reach = (ptrdiff_t)destination + 1;
    }
    halogen_status status = halogen_pairs_sort(&folds, HALOGEN_BY_MAJOR);
    if (status == HALOGEN_OK) status = add_folds(field, target, &folds);
    halogen_pairs_free(&folds);
    return status;
}

/* An adjoint clears its sources, and HALOGEN_DEBUG watches those that nothing else writes. */
static halogen_status lower_sources(halogen_lowering *field, const receiver *source)
{
    const bool clears = field->plan->recipe->clears_sources;
    if (!clears && !field->context->debugs) return HALOGEN_OK;
    const int looked_at = clears ? IS_READ : IS_READ | IS_WRITTEN;
    halogen_table_job job = {clears ? HALOGEN_KIND_CLEAR : HALOGEN_KIND_WATCH, .columns = 1};
    for (size_t i = 0; i < source->mark_count; ++i)
        job.rows += (source->marks[i] & looked_at) == IS_READ;
    uint32_t *points = NULL;
    HALOGEN_TRY(halogen_add_job(field, source->own, job, &points));
    for (size_t i = 0; points && i < source->mark_count; ++i) {
        if ((source->marks[i] & looked_at) != IS_READ) continue;
        *points++ = (uint32_t)i;
        ptrdiff_t *reach = clears ? &source->own->to_reach : &source->own->from_reach;
        if ((ptrdiff_t)i >= *reach) *reach = (ptrdiff_t)i + 1;
    }
    return HALOGEN_OK;
}

static halogen_status lower_all(const reduction *all)
{
    const halogen_pairs *transfers = all->transfers;
    HALOGEN_TRY(open_receivers(all));
    mark_sources(all, all->field);
    if (all->field->partner != all->field) mark_sources(all, all->field->partner);
    for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < transfers->count;) {
            const halogen_pair *first = &transfers->items[i];
            const halogen_pair *end = halogen_end_of_equals(transfers, first);
            HALOGEN_TRY((pass ? lower_link : mark_destinations)(all, first, end));
            i += (size_t)(end - first);
        }
    }
    for (int i = 0; i < all->field->context->local_count; ++i) {
        HALOGEN_TRY(lower_folds(all->field, &all->receivers[i]));
        HALOGEN_TRY(lower_sources(all->field, &all->receivers[i]));
    }
    return HALOGEN_OK;
}

halogen_status halogen_lower_reduction(halogen_lowering *field)
{
    const int count = field->context->local_count;
    const bool is_paired = field->partner != field;
    halogen_pairs flagged = {0};
    const reduction all = {field, is_paired ? &flagged : field->transfers,
                           calloc((size_t)count + 1, sizeof *all.receivers)};
    if (!all.receivers) return HALOGEN_OUT_OF_MEMORY("the plan of a reduction");
    halogen_status status =
        is_paired ? halogen_flag_unfolded(field->transfers, &flagged) : HALOGEN_OK;
    if (status == HALOGEN_OK) status = lower_all(&all);
    for (int i = 0; i < count; ++i) {
        free(all.receivers[i].marks);
        halogen_pairs_free(&all.receivers[i].terms);
    }
    free(all.receivers);
    halogen_pairs_free(&flagged);
    return status;
}
