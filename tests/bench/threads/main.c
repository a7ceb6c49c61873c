/* Times every exchange of one description on one rank with two cores.
 *
 * Usage: bench ROUNDS
 * Prints "result EXCHANGE WAY MICROSECONDS", the median over rounds. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): declares sched_getcpu */
#include "bench.h"

#include "halogen_progress.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#define WARM_UP_ROUNDS 10

typedef struct ways {
    const problem *task;
    generated *plain, *opens_regions, *in_background;
    void *lines;
    double compute_seconds;
} ways;

static void exchange_in_team(void *state)
{
    const generated *own = state;
    reference_require(own->reference->start_team(own->exchange, HALOGEN_OMP_TEAM, own->lists));
    reference_require(halogen_wait_team(own->exchange, HALOGEN_OMP_TEAM));
}

static void exchange_in_new_team(void *state)
{
#pragma omp parallel num_threads(2)
    exchange_in_team(state);
}

static double time_one_caller(const ways *all, generated *own, uint32_t round)
{
    rewrite_arrays(all->task, round, halogen_team_of(0, 1));
    const double start = omp_get_wtime();
    halogen_default.exchange(own);
    return omp_get_wtime() - start;
}

static double one_thread(const ways *all, uint32_t round)
{
    return time_one_caller(all, all->plain, round);
}

static double own_region(const ways *all, uint32_t round)
{
    return time_one_caller(all, all->opens_regions, round);
}

typedef enum worker {
    TEAM,
    MASTER,
    FLOOR
} worker;

static double time_in_region(const ways *all, uint32_t round, worker who)
{
    double seconds = 0;
#pragma omp parallel num_threads(2)
    {
        rewrite_arrays(all->task, round, HALOGEN_OMP_TEAM);
#pragma omp barrier
        const double start = omp_get_wtime();
        if (who == TEAM) exchange_in_team(all->plain);
        if (who == MASTER && omp_get_thread_num() == 0) halogen_default.exchange(all->plain);
        if (who == FLOOR) {
            touch_lines(all->lines, HALOGEN_OMP_TEAM);
#pragma omp barrier
        }
#pragma omp master
        seconds = omp_get_wtime() - start;
    }
    return seconds;
}

static double team(const ways *all, uint32_t round)
{
    return time_in_region(all, round, TEAM);
}

static double master(const ways *all, uint32_t round)
{
    return time_in_region(all, round, MASTER);
}

static double team_floor(const ways *all, uint32_t round)
{
    return time_in_region(all, round, FLOOR);
}

/* The time in start and wait, around a computation that touches no memory. */
static double exposed(const ways *all, uint32_t round)
{
    const generated *own = all->in_background;
    rewrite_arrays(all->task, round, halogen_team_of(0, 1));
    const double start = omp_get_wtime();
    reference_require(own->reference->start(own->exchange, own->lists));
    const double computed = omp_get_wtime() + all->compute_seconds;
    while (omp_get_wtime() < computed) continue;
    reference_require(halogen_wait(own->exchange));
    return omp_get_wtime() - start - all->compute_seconds;
}

static double report(const ways *all, const char *name, double (*way)(const ways *, uint32_t),
                     int rounds)
{
    double *seconds = reference_allocate((size_t)rounds, sizeof *seconds);
    for (int round = -WARM_UP_ROUNDS; round < rounds; ++round)
        seconds[round < 0 ? 0 : round] = way(all, (uint32_t)round);
    const double median = median_of_slowest(seconds, rounds);
    printf("result %s %s %.4f\n", all->task->exchange->name, name, 1e6 * median);
    free(seconds);
    return median;
}

static void compete(const problem *task, int rounds, int second_core)
{
    ways all = {task,
                generated_create(task, (halogen_options){0}),
                generated_create(task, (halogen_options){.threads = 2}),
                generated_create(task, (halogen_options){0}),
                memory_floor.create(task),
                0};
    reference_require(halogen_start_progress_thread(all.in_background->context, second_core));
    verify_contender(task, &(contender){"team", .exchange = exchange_in_new_team}, all.plain, 1);
    verify_contender(task, &halogen_default, all.opens_regions, 2);
    verify_contender(task, &halogen_default, all.in_background, 3);

    const double alone = report(&all, "one", one_thread, rounds);
    report(&all, "team", team, rounds);
    report(&all, "master", master, rounds);
    report(&all, "floor", team_floor, rounds);
    report(&all, "region", own_region, rounds);
    /* OpenMP's idle thread spins for a while, on the core that the progress thread needs. */
    for (const double until = omp_get_wtime() + 0.3; omp_get_wtime() < until;) continue;
    all.compute_seconds = alone;
    report(&all, "exposed_1", exposed, rounds);
    all.compute_seconds = 3 * alone;
    report(&all, "exposed_3", exposed, rounds);

    memory_floor.destroy(all.lines);
    generated_destroy(all.plain);
    generated_destroy(all.opens_regions);
    generated_destroy(all.in_background);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    const int rounds = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1) {
        fprintf(stderr, "usage: bench ROUNDS\n");
        MPI_Finalize();
        return 2;
    }
    int second_core = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) second_core = sched_getcpu();

    int *domain_rank = reference_allocate((size_t)halogen_reference.domain_count, sizeof(int));
    for (const reference_exchange *one = halogen_reference.exchanges; one->create; ++one) {
        problem task = problem_create(one, NULL, domain_rank);
        compete(&task, rounds, second_core);
        problem_destroy(&task);
    }
    free(domain_rank);
    MPI_Finalize();
    return 0;
}
