/* What the files that share a round between threads have in common. */
#ifndef HALOGEN_THREADS_H
#define HALOGEN_THREADS_H

#include "parts/parts.h"

/* The tasks of a list that have a role from `first` to `last`, for threads to share. */
typedef struct halogen_job {
    const halogen_exchange *exchange;
    const halogen_tasks *tasks;
    char *message; /* NULL for local tasks */
    halogen_role first, last;
} halogen_job;

/* ---- split.c ---- */

void halogen_run_part(const halogen_job *job, int thread, int threads);

/* ---- team.c ---- */

/* Where the threads of team calls meet. It starts as zeros. */
typedef struct halogen_barrier {
    atomic_ullong entered; /* the call's number in the upper half, and the count */
    atomic_uint finished;
    char apart[HALOGEN_LINE];
    atomic_uint posted;
    const halogen_job *job; /* NULL ends the call */
    halogen_status status;
    const char *message;
    bool awaits_team; /* the team has started a round, and not yet waited for it */
} halogen_barrier;

/* One thread's part in a team call. */
typedef struct halogen_team_call {
    halogen_barrier *barrier;
    halogen_team team;
    double timeout;
    const char *kind, *name; /* joined, in messages */
} halogen_team_call;

/* True for the master, once all have entered, who must then dismiss them. Any other thread does its
 * parts until then, and has the call's status. */
bool halogen_lead_team(const halogen_team_call *call, halogen_status *status);
halogen_status halogen_dismiss_team(const halogen_team_call *call, halogen_status status);
/* `exchange` is NULL for a round with nothing to do. */
halogen_status halogen_end_team_round(const halogen_team_call *call, halogen_exchange *exchange);
/* For an exchange that the team finds only after it has met. */
void halogen_lend_barrier(const halogen_exchange *exchange, halogen_barrier *barrier);

/* Gives each exchange of a context the barrier of its team calls. */
extern const halogen_extension halogen_team_extension;
/* For the master. Returns when the whole team has done its parts. */
void halogen_run_in_team(halogen_exchange *exchange, const halogen_job *job);

#endif
