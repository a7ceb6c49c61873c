/* Times pairs of exchanges under `mpi`. The second of each has `wire: float32`, and is otherwise
 * the first.
 *
 * Usage: wire ROUNDS
 * Prints "result EXCHANGE full|rounded MICROSECONDS". */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

static void compete(const reference_exchange *pair, const int *domain_rank, int rounds)
{
    problem tasks[2];
    void *states[2];
    double *seconds = reference_allocate(2 * (size_t)rounds, sizeof *seconds);
    for (int i = 0; i < 2; ++i) {
        tasks[i] = problem_create(&pair[i], NULL, domain_rank);
        states[i] = halogen_over_mpi.create(&tasks[i]);
        verify_contender(&tasks[i], &halogen_over_mpi, states[i], 1);
    }
    for (int turn = 0; turn < 2 * rounds; ++turn) {
        const int i = turn % 2;
        seconds[i * rounds + turn / 2] = time_once(&tasks[i], &halogen_over_mpi, states[i], turn);
    }
    for (int i = 0; i < 2; ++i) {
        const double median = median_of_slowest(seconds + (ptrdiff_t)i * rounds, rounds);
        if (tasks->rank == 0)
            printf("result %s %s %.4f\n", pair->name, i ? "rounded" : "full", 1e6 * median);
        halogen_over_mpi.destroy(states[i]);
    }
    for (int i = 0; i < 2; ++i) problem_destroy(&tasks[i]);
    free(seconds);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    int *domain_rank = balanced_map();
    for (const reference_exchange *pair = halogen_reference.exchanges; pair->create; pair += 2)
        compete(pair, domain_rank, rounds);
    free(domain_rank);
    MPI_Finalize();
    return 0;
}
