/* Where the time of an exchange goes. */
#include "parts/insight/insight.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Observing ---- */

static void mark_time(halogen_exchange *exchange)
{
    halogen_timers_of(exchange)->last_mark = halogen_now();
}

static void charge_activity(halogen_exchange *exchange, halogen_activity activity,
                            const halogen_channel *channel)
{
    /* A reduction's message to its own rank is local work. */
    if (channel && channel->peer == exchange->context->rank) {
        activity = HALOGEN_COPYING;
        channel = NULL;
    }
    halogen_timers *timers = halogen_timers_of(exchange);
    const int64_t began = timers->last_mark;
    timers->last_mark = halogen_now();
    timers->times[activity] += timers->last_mark - began;
    if (channel)
        timers->channels[channel - exchange->channels].working += timers->last_mark - began;
    /* A payload packs before its round begins. */
    const uint64_t round = exchange->round - exchange->skipped_rounds +
                           (exchange->plan->has_sizes_only && activity == HALOGEN_PACKING);
    halogen_trace_span(timers, activity, channel ? channel->peer : -1, round, began,
                       timers->last_mark);
}

/* The time since the last piece of work was spent waiting, if a wait is on. */
static void charge_waiting(halogen_exchange *exchange)
{
    halogen_timers *timers = halogen_timers_of(exchange);
    const int64_t since = atomic_load_explicit(&timers->waiting_since, memory_order_relaxed);
    if (since == 0) return;
    const int64_t began = since > timers->last_mark ? since : timers->last_mark;
    timers->last_mark = halogen_now();
    const int64_t waited = timers->last_mark - began;
    timers->times[HALOGEN_WAITING] += waited;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (halogen_is_pending(exchange, i)) timers->channels[i].waiting += waited;
    }
}

static int64_t begin_timed_wait(halogen_exchange *exchange)
{
    const int64_t now = halogen_now();
    atomic_store_explicit(&halogen_timers_of(exchange)->waiting_since, now, memory_order_relaxed);
    return now;
}

static void end_timed_wait(halogen_exchange *exchange, int64_t began)
{
    halogen_timers *timers = halogen_timers_of(exchange);
    atomic_store_explicit(&timers->waiting_since, 0, memory_order_relaxed);
    halogen_trace_span(timers, HALOGEN_WAITING, -1, 0, began, halogen_now());
}

/* ---- Attaching ---- */

static void close_timers(halogen_exchange *exchange)
{
    const halogen_timers *timers = halogen_timers_of(exchange);
    if (timers->is_enlisted) {
        halogen_settle_account(exchange);
    } else {
        free(timers->account);
    }
}

halogen_status halogen_timers_attach(halogen_insight *insight, halogen_exchange *exchange,
                                     const halogen_extent *extents)
{
    static const halogen_extension extension = {.close_exchange = close_timers};
    halogen_timers *timers =
        halogen_attach(&exchange->attachments, &extension,
                       sizeof *timers + exchange->channel_count * sizeof *timers->channels);
    if (!timers) return HALOGEN_OUT_OF_MEMORY("the timers");
    timers->observer = (halogen_observer){mark_time, charge_activity, charge_waiting,
                                          begin_timed_wait, end_timed_wait};
    timers->insight = insight;
    exchange->observer = &timers->observer;
    halogen_account *account = timers->account = calloc(1, sizeof *account);
    if (!account) return HALOGEN_OUT_OF_MEMORY("the timers");
    snprintf(account->title, sizeof account->title, "%s", exchange->plan->name);
    for (int i = 0; i < exchange->plan->extent_count; ++i) {
        const size_t length = strlen(account->title);
        snprintf(account->title + length, sizeof account->title - length, " %s=%d", extents[i].name,
                 extents[i].value);
    }
    return HALOGEN_OK;
}

void halogen_timers_enlist(halogen_exchange *exchange)
{
    halogen_timers *timers = halogen_timers_of(exchange);
    halogen_account *account = timers->account;
    const size_t length = strlen(account->title);
    if (exchange->uses_tables)
        snprintf(account->title + length, sizeof account->title - length, " (tables)");
    halogen_account **place = &timers->insight->accounts;
    for (; *place && strcmp((*place)->title, timers->account->title) != 0; place = &(*place)->next)
        ++timers->account->number;
    if (*place) {
        free(timers->account);
        timers->account = *place;
    }
    *place = timers->account;
    timers->is_enlisted = true;
}
