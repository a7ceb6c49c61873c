/* What a wait does between two looks: spin, then serve others and yield, and at last time out. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares clock_gettime */
#endif

#include "halogen_internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define MOST_NAMED_PEERS 8

/* Not MPI_Wtime, which only some threads may call. */
int64_t halogen_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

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
        if (channel->outgoing != outgoing || !halogen_is_pending(channel)) continue;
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
    const halogen_state state = halogen_seize(exchange);
    if (!halogen_is_open(state)) return HALOGEN_OK;
    const peer_list senders = pending_peers(exchange, false, "no message from");
    const peer_list receivers = pending_peers(exchange, true, "no receipt from");
    const uint64_t round = exchange->round;
    halogen_set_state(exchange, state);
    if (senders.count + receivers.count == 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                        "exchange %s: rank %d has waited %g s for round %" PRIu64 "%s%s",
                        exchange->plan->name, exchange->context->rank, exchange->context->timeout,
                        round, senders.text, receivers.text);
}

halogen_status halogen_keep_waiting(halogen_exchange *exchange, halogen_patience *patience)
{
    if (patience->spins < HALOGEN_SPINS_BEFORE_YIELDING) {
        ++patience->spins;
        return HALOGEN_OK;
    }
    halogen_advance_everything(exchange->context, HALOGEN_STRANGER);
    sched_yield();
    const double timeout = exchange->context->timeout;
    if (timeout == 0) return HALOGEN_OK;
    const int64_t now = halogen_now();
    if (patience->deadline == 0) patience->deadline = now + (int64_t)(timeout * 1e9);
    return now < patience->deadline ? HALOGEN_OK : time_out(exchange);
}
