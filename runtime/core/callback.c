/* Calling back at the end of a round, and what a callback may do meanwhile. */
#include "core/core.h"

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

bool halogen_is_inside_callback_of(const halogen_exchange *exchange)
{
    return find_calling(exchange) != NULL;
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
halogen_status halogen_state_past_callback(halogen_exchange *exchange, halogen_state *state)
{
    if (find_calling(exchange)) {
        if (exchange->detached) *state = HALOGEN_ENDED;
        if (exchange->failure != HALOGEN_OK) *state = HALOGEN_BROKEN;
        return HALOGEN_OK;
    }
    HALOGEN_TRY(halogen_lock_round(exchange, state));
    if (halogen_is_open(*state)) halogen_set_state(exchange, *state);
    return HALOGEN_OK;
}

void halogen_note_restart(const halogen_exchange *exchange)
{
    struct halogen_calling *calling = find_calling(exchange);
    if (calling) calling->exchange = NULL;
}
