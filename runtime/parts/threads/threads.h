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

/* Gives each exchange of a context the barrier of its team calls. */
extern const halogen_extension halogen_team_extension;
/* For the master. Returns when the whole team has done its parts. */
void halogen_run_in_team(halogen_exchange *exchange, const halogen_job *job);

#endif
