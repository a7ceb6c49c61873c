/* Ending a round: test and wait. A wait spins, then serves others and yields, and may time out. */
#include "core/core.h"

#include <inttypes.h>
#include <stdio.h>

#define MOST_NAMED_PEERS 8

/* ---- Pausing ---- */

typedef struct peer_list {
    char text[16 * MOST_NAMED_PEERS + 64];
    int count;
} peer_list;

static peer_list pending_peers(const halogen_exchange *exchange, bool outgoing, const char *tail)
{
    char numbers[16 * MOST_NAMED_PEERS] = "";
    peer_list list = {"", 0};
    int length = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (channel->outgoing != outgoing || !halogen_is_pending(exchange, i)) continue;
        if (list.count++ >= MOST_NAMED_PEERS) continue;
        length += snprintf(numbers + length, sizeof numbers - (size_t)length, "%s%d",
                           length ? ", " : "", channel->peer);
    }
    if (list.count > MOST_NAMED_PEERS) {
        snprintf(list.text, sizeof list.text, "; %s ranks %s and %d more", tail, numbers,
                 list.count - MOST_NAMED_PEERS);
    } else if (list.count > 0) {
        snprintf(list.text, sizeof list.text, "; %s rank%s %s", tail, list.count > 1 ? "s" : "",
                 numbers);
    }
    return list;
}

static halogen_status time_out(halogen_exchange *exchange)
{
    halogen_state state = HALOGEN_UNUSED;
    HALOGEN_TRY(halogen_lock_round(exchange, &state));
    if (!halogen_is_open(state)) return HALOGEN_OK;
    const peer_list senders = pending_peers(exchange, false, "no message from");
    const peer_list receivers = pending_peers(exchange, true, "no receipt from");
    const uint64_t round = exchange->round - exchange->skipped_rounds;
    halogen_set_state(exchange, state);
    if (senders.count + receivers.count == 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                        "exchange %s: rank %d has waited %g s for round %" PRIu64 "%s%s",
                        exchange->plan->name, exchange->context->rank, exchange->context->timeout,
                        round, senders.text, receivers.text);
}

halogen_status halogen_back_off(halogen_exchange *exchange, halogen_backoff *backoff)
{
    if (backoff->spins < HALOGEN_SPINS_BEFORE_YIELDING) {
        ++backoff->spins;
        return HALOGEN_OK;
    }
    halogen_advance_all(exchange->context, HALOGEN_SHARED_ROUNDS);
    const bool is_late = halogen_yield_until(&backoff->deadline, exchange->context->timeout);
    return is_late ? time_out(exchange) : HALOGEN_OK;
}

/* ---- Ending ---- */

static bool was_started_by_team(const halogen_exchange *exchange)
{
    return exchange->starter && !exchange->driver->needs_its_own_thread;
}

bool halogen_may_call_mpi(const halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    if (context->threaded) return true;
    if (context->main_thread) return context->main_thread == &halogen_this_thread;
    return !was_started_by_team(exchange) || exchange->starter == &halogen_this_thread;
}

/* Several threads may test at once, so one of them takes the round to its end. */
halogen_status halogen_end_if_complete(halogen_exchange *exchange, bool *done)
{
    if (halogen_state_of(exchange) == HALOGEN_COMPLETE &&
        halogen_change_state(exchange, HALOGEN_COMPLETE, HALOGEN_DRIVEN)) {
        const halogen_status status = halogen_hand_over(exchange);
        if (status != HALOGEN_OK) halogen_keep_failure(exchange, status);
        halogen_set_state(exchange, status == HALOGEN_OK ? HALOGEN_ENDED : HALOGEN_BROKEN);
    }
    const halogen_state state = halogen_state_of(exchange);
    if (state == HALOGEN_BROKEN) return halogen_report_failure(exchange);
    if (state == HALOGEN_UNUSED) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "exchange %s has not been started",
                            exchange->plan->name);
    }
    *done = state == HALOGEN_ENDED;
    return HALOGEN_OK;
}

halogen_status halogen_test(halogen_exchange *exchange, bool *done)
{
    if (!done) return HALOGEN_IS_NULL("the place for the answer");
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    const bool drives =
        halogen_is_open(halogen_state_of(exchange)) && halogen_may_call_mpi(exchange);
    if (drives) halogen_advance_to_end(exchange, 0);
    HALOGEN_TRY(halogen_end_if_complete(exchange, done));
    if (drives && !*done) halogen_advance_all(exchange->context, HALOGEN_SHARED_ROUNDS);
    return HALOGEN_OK;
}

static halogen_status wait_for_end(halogen_exchange *exchange, int team_size)
{
    halogen_backoff backoff = {0};
    while (!halogen_advance_to_end(exchange, team_size)) {
        bool done = false;
        HALOGEN_TRY(halogen_end_if_complete(exchange, &done));
        if (done) break;
        HALOGEN_TRY(halogen_back_off(exchange, &backoff));
    }
    return HALOGEN_OK;
}

halogen_status halogen_wait_with(halogen_exchange *exchange, int team_size)
{
    if (!exchange->observer || !halogen_is_open(halogen_state_of(exchange)))
        return wait_for_end(exchange, team_size);
    const int64_t began = exchange->observer->begin_wait(exchange);
    const halogen_status status = wait_for_end(exchange, team_size);
    exchange->observer->end_wait(exchange, began);
    return status;
}

halogen_status halogen_check_may_wait(const halogen_exchange *exchange)
{
    const halogen_state state = halogen_state_of(exchange);
    if (!halogen_is_open(state)) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_outside_callback("wait"));
    if (halogen_may_call_mpi(exchange) || !was_started_by_team(exchange)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s is in flight, and this thread may not call MPI: wait in the "
                        "master thread, or with halogen_wait_team in all",
                        exchange->plan->name);
}

halogen_status halogen_wait(halogen_exchange *exchange)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    HALOGEN_TRY(halogen_check_may_wait(exchange));
    return halogen_wait_with(exchange, 0);
}
