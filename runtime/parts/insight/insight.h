/* What timers, statistics and traces share. */
#ifndef HALOGEN_INSIGHT_H
#define HALOGEN_INSIGHT_H

#include "parts/parts.h"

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
    const char *ways[2]; /* of the last of them */
    double tuning_seconds;
    struct halogen_account *next;
} halogen_account;

typedef struct halogen_trace halogen_trace;

/* Of a context. */
typedef struct halogen_insight {
    halogen_account *accounts;
    halogen_trace *trace; /* NULL if there is none */
    bool prints_stats;
    int key; /* of the attribute whose deletion reports, or MPI_KEYVAL_INVALID */
    halogen_status report_status;
} halogen_insight;

/* Of an exchange. Times are in nanoseconds. Only the thread that drives the round touches them. */
typedef struct halogen_timers {
    halogen_observer observer;
    halogen_insight *insight;
    halogen_account *account; /* its own, until it is enlisted */
    bool is_enlisted;
    int64_t times[HALOGEN_ACTIVITY_COUNT];
    int64_t last_mark;
    _Atomic int64_t waiting_since; /* set by the thread that waits; 0 outside a wait */
    struct {
        int64_t working, waiting;
    } channels[];
} halogen_timers;

/* NULL if the exchange is not timed. */
static inline halogen_timers *halogen_timers_of(const halogen_exchange *exchange)
{
    return (halogen_timers *)exchange->observer;
}

/* ---- trace.c ---- */

halogen_status halogen_trace_open(const halogen_context *context, const char *path,
                                  halogen_trace **made);
/* These two are collective. */
halogen_status halogen_trace_begin(const halogen_context *context, halogen_trace *trace);
halogen_status halogen_trace_write(const halogen_context *context, const halogen_insight *insight);
void halogen_trace_free(halogen_trace *trace);
/* `peer` may be -1, and `round` 0. Any thread may call it. */
void halogen_trace_span(const halogen_timers *timers, halogen_activity activity, int peer,
                        uint64_t round, int64_t begin, int64_t end);

/* ---- stats.c ---- */

/* Adds the exchange's figures to its account. */
void halogen_settle_account(const halogen_exchange *exchange);
/* Collective. */
halogen_status halogen_print_stats(const halogen_context *context, const halogen_account *first);

/* ---- timers.c ---- */

halogen_status halogen_timers_attach(halogen_insight *insight, halogen_exchange *exchange,
                                     const halogen_extent *extents);
/* Once the exchange has been made on all ranks. */
void halogen_timers_enlist(halogen_exchange *exchange);

#endif
