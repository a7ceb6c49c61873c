/* Tests and waits for any, some or all of a list of exchanges. */
#include "core/core.h"

#include "halogen_progress.h"

#include <limits.h>

typedef struct search {
    int count;
    halogen_exchange *const *exchanges;
    int most;     /* rounds to end in one pass */
    int *indices; /* of those that ended; may be NULL */
    int ended;
    halogen_exchange *unfinished; /* the most urgent of those that are not complete */
    bool drives;                  /* false if this thread may only look on */
} search;

static bool takes_part(const halogen_exchange *exchange)
{
    if (!exchange || exchange->detached) return false;
    const halogen_state state = halogen_state_of(exchange);
    return halogen_is_open(state) || state == HALOGEN_BROKEN;
}

static halogen_status look_at(search *all, int index)
{
    halogen_exchange *exchange = all->exchanges[index];
    const bool drives = halogen_may_call_mpi(exchange);
    if (drives) halogen_advance(exchange, HALOGEN_ANY_ROUND);
    const halogen_state state = halogen_state_of(exchange);
    bool done = state == HALOGEN_COMPLETE;
    if (all->most > 0 || state == HALOGEN_BROKEN) {
        HALOGEN_TRY(halogen_end_if_complete(exchange, &done));
        if (done && all->indices) all->indices[all->ended] = index;
        all->ended += done;
    }
    if (!done && !all->unfinished) {
        all->unfinished = exchange;
        all->drives = drives;
    }
    return HALOGEN_OK;
}

/* One look at each, a priority at a time. Lists are short and may not be sorted in place. */
static halogen_status make_pass(search *all)
{
    all->unfinished = NULL;
    for (long long priority = LLONG_MAX, next = 0; priority != LLONG_MIN; priority = next) {
        next = LLONG_MIN;
        for (int i = 0; i < all->count; ++i) {
            const halogen_exchange *exchange = all->exchanges[i];
            if (!takes_part(exchange)) continue;
            if (exchange->priority < priority && exchange->priority > next)
                next = exchange->priority;
            if (exchange->priority != priority) continue;
            HALOGEN_TRY(look_at(all, i));
            if (all->most > 0 && all->ended == all->most) return HALOGEN_OK;
        }
    }
    return HALOGEN_OK;
}

static halogen_status check_list(const search *all, bool has_places)
{
    if (!has_places) return HALOGEN_IS_NULL("a place for the answer");
    if (all->count < 0)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the count of exchanges is %d", all->count);
    return all->exchanges || all->count == 0 ? HALOGEN_OK
                                             : HALOGEN_IS_NULL("the list of exchanges");
}

static halogen_status test_list(search *all, bool has_places)
{
    HALOGEN_TRY(check_list(all, has_places));
    HALOGEN_TRY(make_pass(all));
    if (all->ended == 0 && all->unfinished && all->drives)
        halogen_advance_all(all->unfinished->context, HALOGEN_SHARED_ROUNDS);
    return HALOGEN_OK;
}

static halogen_status wait_for_list(search *all, bool has_places, int enough)
{
    HALOGEN_TRY(check_list(all, has_places));
    for (int i = 0; i < all->count; ++i) {
        if (takes_part(all->exchanges[i])) HALOGEN_TRY(halogen_check_may_wait(all->exchanges[i]));
    }
    halogen_backoff backoff = {0};
    halogen_exchange *timed = NULL; /* the time goes to the one that holds the wait up */
    int64_t began = 0;
    for (;;) {
        halogen_status status = make_pass(all);
        bool is_over = status != HALOGEN_OK || all->ended >= enough || !all->unfinished;
        if (!is_over) status = halogen_back_off(all->unfinished, &backoff);
        is_over |= status != HALOGEN_OK;
        halogen_exchange *next = !is_over && all->unfinished->observer ? all->unfinished : NULL;
        if (timed && next != timed && timed->observer) timed->observer->end_wait(timed, began);
        if (next && next != timed) began = next->observer->begin_wait(next);
        timed = next;
        if (is_over) return status;
    }
}

halogen_status halogen_test_any(int count, halogen_exchange *const exchanges[], int *index,
                                bool *done)
{
    search all = {count, exchanges, .most = 1, .indices = index};
    if (index) *index = -1;
    HALOGEN_TRY(test_list(&all, index && done));
    *done = all.ended > 0 || !all.unfinished;
    return HALOGEN_OK;
}

halogen_status halogen_wait_any(int count, halogen_exchange *const exchanges[], int *index)
{
    search all = {count, exchanges, .most = 1, .indices = index};
    if (index) *index = -1;
    return wait_for_list(&all, index != NULL, 1);
}

halogen_status halogen_test_some(int count, halogen_exchange *const exchanges[], int *ended,
                                 int indices[])
{
    search all = {count, exchanges, .most = count, .indices = indices};
    const halogen_status status = test_list(&all, ended && (indices || count == 0));
    if (ended) *ended = all.ended;
    return status;
}

halogen_status halogen_wait_some(int count, halogen_exchange *const exchanges[], int *ended,
                                 int indices[])
{
    search all = {count, exchanges, .most = count, .indices = indices};
    const halogen_status status = wait_for_list(&all, ended && (indices || count == 0), 1);
    if (ended) *ended = all.ended;
    return status;
}

halogen_status halogen_test_all(int count, halogen_exchange *const exchanges[], bool *done)
{
    search all = {count, exchanges, .most = 0};
    HALOGEN_TRY(test_list(&all, done != NULL));
    if (!all.unfinished) {
        all.most = count;
        HALOGEN_TRY(make_pass(&all));
    }
    *done = !all.unfinished;
    return HALOGEN_OK;
}

halogen_status halogen_wait_all(int count, halogen_exchange *const exchanges[])
{
    search all = {count, exchanges, .most = count};
    return wait_for_list(&all, true, INT_MAX);
}
