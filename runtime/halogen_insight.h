/* What timers, statistics and traces share. An exchange without timers pays one branch for each. */
#ifndef HALOGEN_INSIGHT_H
#define HALOGEN_INSIGHT_H

#include "halogen_internal.h"

typedef enum halogen_activity {
    HALOGEN_PACKING,
    HALOGEN_COPYING,
    HALOGEN_WAITING,
    HALOGEN_UNPACKING,
    HALOGEN_ACTIVITY_COUNT
} halogen_activity;

extern const char *const halogen_activity_names[HALOGEN_ACTIVITY_COUNT];

/* The figures of a row of the table. The times come first, by activity. */
enum {
    HALOGEN_ROUNDS = HALOGEN_ACTIVITY_COUNT,
    HALOGEN_BYTES_SENT,
    HALOGEN_MPI_PEERS,
    HALOGEN_SHM_PEERS,
    HALOGEN_FIGURE_COUNT
};

/* The sum of all exchanges with one name and the same extents. It outlives them. */
typedef struct halogen_account {
    char title[128];
    int number; /* the same on all ranks */
    double figures[HALOGEN_FIGURE_COUNT];
    struct halogen_account *next;
} halogen_account;

/* Times are in nanoseconds. Only the thread that drives the round touches them. */
struct halogen_timers {
    halogen_account *account; /* its own, until it is enlisted */
    bool is_enlisted;
    int64_t times[HALOGEN_ACTIVITY_COUNT];
    int64_t last_mark;
    _Atomic int64_t waiting_since; /* set by the thread that waits; 0 outside a wait */
};

typedef struct halogen_trace halogen_trace;

struct halogen_insight {
    halogen_account *accounts;
    halogen_trace *trace;
    int key; /* of the attribute whose deletion reports, or MPI_KEYVAL_INVALID */
    halogen_status report_status;
};

/* ---- halogen_timers.c ---- */

halogen_status halogen_timers_attach(halogen_exchange *exchange, const halogen_extent *extents);
/* Once the exchange has been made on all ranks. */
void halogen_timers_enlist(halogen_exchange *exchange);
void halogen_timers_free(halogen_exchange *exchange);

void halogen_charge(halogen_exchange *exchange, halogen_activity activity,
                    halogen_channel *channel);
/* Before each poll: the time since the last piece of work was spent waiting, if a wait is on. */
void halogen_charge_waiting(halogen_exchange *exchange);
int64_t halogen_begin_wait(halogen_exchange *exchange);
void halogen_end_wait(halogen_exchange *exchange, int64_t began);

static inline void halogen_begin_activity(halogen_exchange *exchange)
{
    if (exchange->timers) exchange->timers->last_mark = halogen_now();
}

/* `channel` may be NULL. */
static inline void halogen_end_activity(halogen_exchange *exchange, halogen_activity activity,
                                        halogen_channel *channel)
{
    if (exchange->timers) halogen_charge(exchange, activity, channel);
}

/* ---- halogen_stats.c ---- */

/* Adds the exchange's figures to its account. */
void halogen_settle_account(const halogen_exchange *exchange);
/* Collective. */
halogen_status halogen_print_stats(const halogen_context *context);

/* ---- halogen_trace.c ---- */

halogen_status halogen_trace_open(halogen_context *context);
/* These two are collective. */
halogen_status halogen_trace_begin(const halogen_context *context);
halogen_status halogen_trace_write(const halogen_context *context);
void halogen_trace_free(halogen_trace *trace);
/* `peer` may be -1, and `round` 0. Any thread may call it. */
void halogen_trace_span(const halogen_exchange *exchange, halogen_activity activity, int peer,
                        uint64_t round, int64_t begin, int64_t end);

/* ---- halogen_insight.c ---- */

halogen_status halogen_insight_prepare(halogen_context *context);
/* These two are collective. */
halogen_status halogen_insight_begin(halogen_context *context);
halogen_status halogen_insight_end(halogen_context *context);

#endif
