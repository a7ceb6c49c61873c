/* Where the time of an exchange goes. */
#include "halogen_insight.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const halogen_activity_names[HALOGEN_ACTIVITY_COUNT] = {"pack", "local", "wait",
                                                                    "unpack"};

halogen_status halogen_timers_attach(halogen_exchange *exchange, const halogen_extent *extents)
{
    exchange->timers = calloc(1, sizeof *exchange->timers);
    halogen_account *account = exchange->timers ? calloc(1, sizeof *account) : NULL;
    if (!account) return HALOGEN_OUT_OF_MEMORY("the timers");
    exchange->timers->account = account;
    snprintf(account->title, sizeof account->title, "%s", exchange->plan->name);
    for (int i = 0; i < exchange->plan->extent_count; ++i) {
        const size_t length = strlen(account->title);
        snprintf(account->title + length, sizeof account->title - length, " %s=%d", extents[i].name,
                 extents[i].value);
    }
    const size_t length = strlen(account->title);
    if (exchange->tables)
        snprintf(account->title + length, sizeof account->title - length, " (tables)");
    return HALOGEN_OK;
}

void halogen_timers_enlist(halogen_exchange *exchange)
{
    halogen_timers *timers = exchange->timers;
    halogen_account **place = &exchange->context->insight->accounts;
    for (; *place && strcmp((*place)->title, timers->account->title) != 0; place = &(*place)->next)
        ++timers->account->number;
    if (*place) {
        free(timers->account);
        timers->account = *place;
    }
    *place = timers->account;
    timers->is_enlisted = true;
}

void halogen_timers_free(halogen_exchange *exchange)
{
    if (!exchange->timers) return;
    if (exchange->timers->is_enlisted) {
        halogen_settle_account(exchange);
    } else {
        free(exchange->timers->account);
    }
    free(exchange->timers);
}

void halogen_charge(halogen_exchange *exchange, halogen_activity activity, halogen_channel *channel)
{
    /* A reduction's message to its own rank is local work. */
    if (channel && channel->peer == exchange->context->rank) {
        activity = HALOGEN_COPYING;
        channel = NULL;
    }
    halogen_timers *timers = exchange->timers;
    const int64_t began = timers->last_mark;
    timers->last_mark = halogen_now();
    timers->times[activity] += timers->last_mark - began;
    if (channel) channel->working_time += timers->last_mark - began;
    /* A payload packs before its round begins. */
    const uint64_t round = exchange->round + (exchange->payload && activity == HALOGEN_PACKING);
    halogen_trace_span(exchange, activity, channel ? channel->peer : -1, round, began,
                       timers->last_mark);
}

void halogen_charge_waiting(halogen_exchange *exchange)
{
    halogen_timers *timers = exchange->timers;
    const int64_t since = atomic_load_explicit(&timers->waiting_since, memory_order_relaxed);
    if (since == 0) return;
    const int64_t began = since > timers->last_mark ? since : timers->last_mark;
    timers->last_mark = halogen_now();
    const int64_t waited = timers->last_mark - began;
    timers->times[HALOGEN_WAITING] += waited;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (halogen_is_pending(&exchange->channels[i]))
            exchange->channels[i].waiting_time += waited;
    }
}

int64_t halogen_begin_wait(halogen_exchange *exchange)
{
    const int64_t now = halogen_now();
    atomic_store_explicit(&exchange->timers->waiting_since, now, memory_order_relaxed);
    return now;
}

void halogen_end_wait(halogen_exchange *exchange, int64_t began)
{
    atomic_store_explicit(&exchange->timers->waiting_since, 0, memory_order_relaxed);
    halogen_trace_span(exchange, HALOGEN_WAITING, -1, 0, began, halogen_now());
}
