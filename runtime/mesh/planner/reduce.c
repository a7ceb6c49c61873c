/* The jobs of a reduction, in the phases that generator/plan/reductions.py describes. */
#include "mesh/planner/partials.h"

#include <stdlib.h>

/* What is known of a local point. The low bits count other domains that send to it, up to 2. */
enum {
    SENDERS = 3,
    IS_WRITTEN = 4,
    IS_READ = 8
};

typedef struct receiver {
    halogen_table_route *own; /* the domain's link to itself */
    unsigned char *marks;
    size_t mark_count;
    halogen_pairs stashed; /* a destination; and a scratch point, with 1 if its domain is earlier */
} receiver;

typedef struct reduction {
    halogen_lowering *field;
    receiver *receivers; /* by local domain */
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
        HALOGEN_TRY(halogen_add_route(all->field, domain, domain, &one->own));
        one->mark_count = halogen_mesh_points(all->field, domain);
        one->marks = calloc(one->mark_count + 1, 1);
        if (!one->marks) return HALOGEN_OUT_OF_MEMORY("the plan of a reduction");
    }
    return HALOGEN_OK;
}

static halogen_status mark_link(const reduction *all, const halogen_pair *first,
                                const halogen_pair *end)
{
    const receiver *source = receiver_of(all, halogen_from(first));
    const receiver *target = receiver_of(all, halogen_to(first));
    for (const halogen_pair *one = first; one < end; ++one) {
        if (source) source->marks[halogen_htob(one)] |= IS_READ;
        if (!target || (one > first && halogen_btoh(one) == halogen_btoh(one - 1))) continue;
        unsigned char *mark = &target->marks[halogen_btoh(one)];
        *mark = (unsigned char)((*mark | IS_WRITTEN) + (source != target && (*mark & SENDERS) < 2));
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

static halogen_status lower_arrival(halogen_lowering *field, halogen_table_route *route,
                                    receiver *target, const halogen_partials *partials)
{
    const ptrdiff_t count = (ptrdiff_t)partials->destination_count;
    ptrdiff_t contested = 0;
    for (ptrdiff_t i = 0; i < count; ++i)
        contested += is_contested(target, partials->destinations[i]);
    ptrdiff_t *scratch_points = &target->own->scratch_points;
    const halogen_table_job combine = {HALOGEN_KIND_COMBINE, count - contested, .columns = 2};
    const halogen_table_job stash = {HALOGEN_KIND_STASH, contested, 1, .first = {*scratch_points}};
    uint32_t *combines = NULL;
    uint32_t *stashes = NULL;
    HALOGEN_TRY(halogen_add_job(field, route, combine, &combines));
    HALOGEN_TRY(halogen_add_job(field, route, stash, &stashes));
    HALOGEN_TRY(halogen_pairs_reserve(&target->stashed, (size_t)contested));
    route->receiver = target->own;
    for (ptrdiff_t i = 0; i < count; ++i) {
        const uint32_t destination = partials->destinations[i];
        const uint32_t slot = partials->lists[partials->list_of[i]].place;
        if (stashes && is_contested(target, destination)) {
            *stashes++ = slot;
            target->stashed.items[target->stashed.count++] = (halogen_pair){
                destination, (uint64_t)(*scratch_points)++ << 1 | (route->from < route->to)};
        } else if (combines) {
            *combines++ = destination;
            *combines++ = slot;
        }
    }
    return HALOGEN_OK;
}

static halogen_status lower_message(const reduction *all, int from, int to,
                                    halogen_partials *partials)
{
    halogen_table_route *route = NULL;
    HALOGEN_TRY(halogen_add_route(all->field, from, to, &route));
    HALOGEN_TRY(halogen_partials_fold(partials, kind_of_sent, all->field,
                                      receiver_of(all, from) ? route : NULL,
                                      &route->buffer_points));
    receiver *target = receiver_of(all, to);
    return target ? lower_arrival(all->field, route, target, partials) : HALOGEN_OK;
}

static halogen_status lower_link(const reduction *all, const halogen_pair *first,
                                 const halogen_pair *end)
{
    const int from = halogen_from(first);
    const int to = halogen_to(first);
    const receiver *target = receiver_of(all, to);
    halogen_partials partials;
    HALOGEN_TRY(halogen_partials_create(first, end, all->field->member->vector, &partials));
    const halogen_status status = target && from == to
                                      ? lower_own(all->field, target->own, &partials)
                                      : lower_message(all, from, to, &partials);
    halogen_partials_free(&partials);
    /* A message's route is the latest. */
    if (status == HALOGEN_OK)
        halogen_note_reach(target && from == to ? target->own : all->field->routes, first, end);
    return status;
}

/* ---- When all has arrived ---- */

/* `folds` has the length and the own turn of each, and where its stashed values begin. */
static halogen_status add_folds(halogen_lowering *field, const receiver *target,
                                const halogen_pairs *folds)
{
    for (size_t i = 0; i < folds->count;) {
        const halogen_pair *first = &folds->items[i];
        const ptrdiff_t rows = halogen_end_of_equals(folds, first) - first;
        const ptrdiff_t length = (ptrdiff_t)(first->major >> 32) + 1;
        const ptrdiff_t turn = (ptrdiff_t)(first->major & UINT32_MAX);
        const halogen_table_job job = {HALOGEN_KIND_FOLD_LISTS, rows, length,
                                       .first = {turn, length}};
        uint32_t *points = NULL;
        HALOGEN_TRY(halogen_add_job(field, target->own, job, &points));
        for (ptrdiff_t row = 0; row < rows; ++row, ++i) {
            const halogen_pair *values = &target->stashed.items[folds->items[i].minor];
            for (ptrdiff_t k = 0; points && k < length; ++k)
                *points++ =
                    (uint32_t)(k == turn ? values->major : values[k - (k > turn)].minor >> 1);
        }
    }
    return HALOGEN_OK;
}

static halogen_status lower_folds(halogen_lowering *field, receiver *target)
{
    halogen_pairs *stashed = &target->stashed;
    halogen_pairs folds = {0};
    HALOGEN_TRY(halogen_pairs_sort(stashed, HALOGEN_BY_MAJOR));
    HALOGEN_TRY(halogen_pairs_reserve(&folds, stashed->count));
    for (size_t first = 0, end = 0; first < stashed->count; first = end) {
        uint64_t turn = 0;
        for (; end < stashed->count && stashed->items[end].major == stashed->items[first].major;
             ++end)
            turn += stashed->items[end].minor & 1;
        folds.items[folds.count++] = (halogen_pair){(uint64_t)(end - first) << 32 | turn, first};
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
        if ((source->marks[i] & looked_at) == IS_READ) *points++ = (uint32_t)i;
    }
    return HALOGEN_OK;
}

static halogen_status lower_all(const reduction *all)
{
    const halogen_pairs *transfers = all->field->transfers;
    HALOGEN_TRY(open_receivers(all));
    for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < transfers->count;) {
            const halogen_pair *first = &transfers->items[i];
            const halogen_pair *end = halogen_end_of_equals(transfers, first);
            HALOGEN_TRY((pass ? lower_link : mark_link)(all, first, end));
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
    const reduction all = {field, calloc((size_t)count + 1, sizeof *all.receivers)};
    if (!all.receivers) return HALOGEN_OUT_OF_MEMORY("the plan of a reduction");
    const halogen_status status = lower_all(&all);
    for (int i = 0; i < count; ++i) {
        free(all.receivers[i].marks);
        halogen_pairs_free(&all.receivers[i].stashed);
    }
    free(all.receivers);
    return status;
}
