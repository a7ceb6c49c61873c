/* The states of a round, and who may change them.
 *
 *   UNUSED or ENDED --start--> IN_FLIGHT <--> DRIVEN --> COMPLETE --test or wait--> ENDED
 *                                                \--> CALLING --> COMPLETE, or ENDED if detached
 *
 * A wait also advances the context's other exchanges, which other threads may own. So only the
 * thread that took an exchange to DRIVEN touches its channels, and it publishes its work with the
 * release store that leaves DRIVEN. */
#include "core/core.h"

#include <stdio.h>

_Thread_local halogen_thread halogen_this_thread;

halogen_status halogen_lock_round(halogen_exchange *exchange, halogen_state *state)
{
    for (int64_t deadline = 0;;) {
        *state = halogen_state_of(exchange);
        if (!halogen_is_open(*state)) return HALOGEN_OK;
        const bool is_held = *state == HALOGEN_DRIVEN || *state == HALOGEN_CALLING;
        if (!is_held && halogen_change_state(exchange, *state, HALOGEN_DRIVEN)) return HALOGEN_OK;
        if (!halogen_yield_until(&deadline, exchange->context->timeout)) continue;
        return HALOGEN_FAIL(
            HALOGEN_ERROR_TIMEOUT,
            "exchange %s: another thread has been in its round or callback for %g s",
            exchange->plan->name, exchange->context->timeout);
    }
}

halogen_status halogen_hand_over(halogen_exchange *exchange)
{
    if (exchange->stage == HALOGEN_HANDED_OVER) return HALOGEN_OK;
    exchange->stage = HALOGEN_HANDED_OVER;
    return exchange->driver->hand_over(exchange);
}

void halogen_keep_failure(halogen_exchange *exchange, halogen_status status)
{
    exchange->failure = status;
    snprintf(exchange->failure_message, HALOGEN_MESSAGE_LENGTH, "%s", halogen_last_error());
}

halogen_status halogen_report_failure(const halogen_exchange *exchange)
{
    return HALOGEN_FAIL(exchange->failure, "exchange %s failed and can only be destroyed: %s",
                        exchange->plan->name, exchange->failure_message);
}
