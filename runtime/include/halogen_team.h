/* Rounds that the threads of a parallel region share.
 *
 *     #pragma omp parallel
 *     {
 *         ocean_dynamics_start_team(dynamics, HALOGEN_OMP_TEAM, h, u);
 *         ...
 *         halogen_wait_team(dynamics, HALOGEN_OMP_TEAM);
 *     }
 *
 * Every thread of the team makes both calls. Each begins when all have entered it, and returns the
 * same status to all once the work of all is done. Only thread 0 calls MPI, so
 * MPI_THREAD_FUNNELED is enough. The bits do not depend on the number of threads.
 *
 * Any one thread may call halogen_test, or repeat either wait once the team has waited. Those hold
 * no barrier. */
#ifndef HALOGEN_TEAM_H
#define HALOGEN_TEAM_H

#include "halogen.h"

#ifdef _OPENMP
#include <omp.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The calling thread's place in its team. The runtime is told this, and does not ask OpenMP, so it
 * may be compiled without OpenMP and serves any kind of threads. */
typedef struct halogen_team {
    int thread, threads;
} halogen_team;

static inline halogen_team halogen_team_of(int thread, int threads)
{
    const halogen_team team = {thread, threads};
    return team;
}

#ifdef _OPENMP
#define HALOGEN_OMP_TEAM halogen_team_of(omp_get_thread_num(), omp_get_num_threads())
#else
#define HALOGEN_OMP_TEAM halogen_team_of(0, 1)
#endif

/* Ends a round that the team started. */
halogen_status halogen_wait_team(halogen_exchange *exchange, halogen_team team);

#ifdef __cplusplus
}
#endif

#endif
