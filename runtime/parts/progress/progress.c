/* The model's own calls that move rounds along: progress, priorities and callbacks. */
#include "core/core.h"

#include "halogen_progress.h"

halogen_status halogen_set_priority(halogen_exchange *exchange, int priority)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    HALOGEN_TRY(halogen_check_outside_callback("set a priority"));
    halogen_queue_by_priority(exchange, priority);
    return HALOGEN_OK;
}

halogen_status halogen_progress(halogen_context *context)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    /* An idle hook may run in any thread, but only one may call a funneled MPI. */
    if (!context->main_thread || context->main_thread == &halogen_this_thread)
        halogen_advance_all(context, HALOGEN_OWN_ROUNDS);
    return HALOGEN_OK;
}

static void do_nothing(halogen_exchange *exchange, halogen_status status, void *data)
{
    (void)exchange;
    (void)status;
    (void)data;
}

/* Under the lock, a background thread is not between a callback's start and its detach. */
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
static halogen_status drain(halogen_context *context, const halogen_exchange *only)
{
    halogen_backoff backoff = {0};
    const halogen_exchange *last = NULL;
    uint64_t round = 0;
    uint64_t last_round = 0;
    for (halogen_exchange *exchange; (exchange = find_detached(context, only, &round));) {
        if (exchange != last || round != last_round) backoff = (halogen_backoff){0};
        last = exchange;
        last_round = round;
        HALOGEN_TRY(halogen_check_may_wait(exchange));
        if (halogen_advance(exchange, HALOGEN_ANY_ROUND))
            HALOGEN_TRY(halogen_back_off(exchange, &backoff));
    }
    return HALOGEN_OK;
}

/* Never calls back itself, or a chain of callbacks could nest without end. A round whose work is
 * done goes back in flight, and whoever advances it next calls back. */
static halogen_status set_callback(halogen_exchange *exchange, halogen_callback *callback,
                                   void *data, bool detached)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    halogen_state state = HALOGEN_ENDED;
    if (!halogen_is_inside_callback_of(exchange)) HALOGEN_TRY(halogen_lock_round(exchange, &state));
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
    const halogen_context *context = exchange->context;
    exchange->callback = callback;
    exchange->callback_data = data;
    if (detached && !exchange->context->drain) exchange->context->drain = drain;
    exchange->detached = detached;
    halogen_set_state(exchange, HALOGEN_IN_FLIGHT);
    if (context->wake) context->wake(context);
    return HALOGEN_OK;
}

halogen_status halogen_notify(halogen_exchange *exchange, halogen_callback *callback, void *data)
{
    return callback ? set_callback(exchange, callback, data, false)
                    : HALOGEN_IS_NULL("the callback");
}

halogen_status halogen_detach(halogen_exchange *exchange, halogen_callback *callback, void *data)
{
    return set_callback(exchange, callback ? callback : do_nothing, data, true);
}
