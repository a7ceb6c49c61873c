/* Completion callbacks, and rounds that end without a wait. */
#include "halogen_internal.h"

/* A callback that this thread is running. */
struct halogen_calling {
    const halogen_exchange *exchange; /* NULL once the callback has started it again */
    struct halogen_calling *outer;
};

static struct halogen_calling *find_calling(const halogen_exchange *exchange)
{
    struct halogen_calling *calling = halogen_this_thread.calling;
    while (calling && calling->exchange != exchange) calling = calling->outer;
    return calling;
}

/* A callback may run under the context's lock, and inside another round's wait. */
halogen_status halogen_check_outside_callback(const char *action)
{
    if (!halogen_this_thread.calling) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "a callback may not %s", action);
}

void halogen_call_back(halogen_exchange *exchange, halogen_status status)
{
    if (status == HALOGEN_OK) status = halogen_hand_over(exchange);
    if (status != HALOGEN_OK) halogen_keep_failure(exchange, status);
    const halogen_state after = exchange->detached ? HALOGEN_ENDED : HALOGEN_COMPLETE;
    halogen_set_state(exchange, HALOGEN_CALLING);

    struct halogen_calling calling = {exchange, halogen_this_thread.calling};
    halogen_this_thread.calling = &calling;
    exchange->callback(exchange, status, exchange->callback_data);
    halogen_this_thread.calling = calling.outer;
    if (calling.exchange)
        halogen_set_state(exchange, status == HALOGEN_OK ? after : HALOGEN_BROKEN);
}

/* The callback may have told another thread that the round is over, so that one waits it out. */
halogen_state halogen_state_past_callback(halogen_exchange *exchange)
{
    if (find_calling(exchange)) {
        if (exchange->failure != HALOGEN_OK) return HALOGEN_BROKEN;
        return exchange->detached ? HALOGEN_ENDED : HALOGEN_CALLING;
    }
    halogen_state state = HALOGEN_CALLING;
    while ((state = halogen_state_of(exchange)) == HALOGEN_CALLING) sched_yield();
    return state;
}

void halogen_note_restart(const halogen_exchange *exchange)
{
    struct halogen_calling *calling = find_calling(exchange);
    if (calling) calling->exchange = NULL;
}

static void do_nothing(halogen_exchange *exchange, halogen_status status, void *data)
{
    (void)exchange;
    (void)status;
    (void)data;
}

/* Never calls back itself, or a chain of callbacks could nest without end. A round whose work is
 * done goes back in flight, and whoever advances it next calls back. */
static halogen_status attach(halogen_exchange *exchange, halogen_callback *callback, void *data,
                             bool detached)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    const halogen_state state = find_calling(exchange) ? HALOGEN_ENDED : halogen_seize(exchange);
    if (state == HALOGEN_BROKEN) return halogen_report_failure(exchange);
    if (!halogen_is_open(state)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "exchange %s has no round in flight: start it first",
                            exchange->plan->name);
    }
    if (exchange->callback) {
        halogen_set_state(exchange, state);
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "this round of exchange %s has a callback, or is detached, already",
                            exchange->plan->name);
    }
    halogen_progress_thread *progress_thread = exchange->context->progress_thread;
    exchange->callback = callback;
    exchange->callback_data = data;
    exchange->detached = detached;
    halogen_set_state(exchange, HALOGEN_IN_FLIGHT);
    if (progress_thread) halogen_wake(progress_thread);
    return HALOGEN_OK;
}

halogen_status halogen_notify(halogen_exchange *exchange, halogen_callback *callback, void *data)
{
    return callback ? attach(exchange, callback, data, false) : HALOGEN_IS_NULL("the callback");
}

halogen_status halogen_detach(halogen_exchange *exchange, halogen_callback *callback, void *data)
{
    return attach(exchange, callback ? callback : do_nothing, data, true);
}

/* Under the lock, the progress thread is not between a callback's start and its detach. */
static halogen_exchange *find_detached(halogen_context *context, const halogen_exchange *only,
                                       uint64_t *round)
{
    halogen_lock_context(context);
    halogen_exchange *found = context->most_urgent;
    for (; found; found = found->less_urgent) {
        if (only && found != only) continue;
        if (found->detached && halogen_is_open(halogen_state_of(found))) break;
    }
    if (found) *round = found->round;
    halogen_unlock_context(context);
    return found;
}

/* A wait could end a round that a callback has started and is about to detach, so this only
 * advances them. A round that fails has told its callback, and is over too. */
halogen_status halogen_drain(halogen_context *context, const halogen_exchange *only)
{
    halogen_patience patience = {0};
    const halogen_exchange *last = NULL;
    uint64_t round = 0;
    uint64_t last_round = 0;
    for (halogen_exchange *exchange; (exchange = find_detached(context, only, &round));) {
        if (exchange != last || round != last_round) patience = (halogen_patience){0};
        last = exchange;
        last_round = round;
        HALOGEN_TRY(halogen_check_may_wait(exchange));
        if (halogen_advance(exchange, HALOGEN_OWNER))
            HALOGEN_TRY(halogen_keep_waiting(exchange, &patience));
    }
    return HALOGEN_OK;
}
