/* Times every contender on every exchange of one description.
 *
 * Usage: bench ROUNDS [EXTENT=VALUE]...
 * Prints "result EXCHANGE CONTENDER MICROSECONDS", the median over rounds of the slowest rank. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

#define WARM_UP_ROUNDS 10

#define MOST_CONTENDERS 16

/* All of a contest work on the same arrays, since a cache favours the lines that many touch. So
 * `direct`, which brings its own, has a second contest. Each list ends with NULL. */
#ifdef WITH_PETSC
#define PEERS &tables_peer, &datatypes_peer, &petsc_peer
#else
#define PEERS &tables_peer, &datatypes_peer
#endif
static const contender *const on_own_arrays[] = {&halogen_default,
                                                 &halogen_over_mpi,
                                                 &halogen_in_chunks,
                                                 &halogen_over_rma,
                                                 &halogen_from_tables,
                                                 &memory_floor,
                                                 &floor_with_shm,
                                                 &floor_with_mpi,
                                                 PEERS,
                                                 NULL};
static const contender *const on_shared_arrays[] = {&halogen_direct, &memory_floor, PEERS, NULL};
/* Apart from the first, so that its figures don't depend on how many settings halogen has. */
static const contender *const on_tuning[] = {&halogen_tuned, &halogen_tuned_mpi, PEERS, NULL};
/* Above, four contenders keep the declared kernels in the caches for one another. */
static const contender *const on_updates[] = {&halogen_default, &halogen_by_update, NULL};
static const contender *const on_grids[] = {&halogen_default, &halogen_on_grid, NULL};
static const contender *const on_grid_updates[] = {&halogen_default, &halogen_by_update_on_grid,
                                                   NULL};

/* Shows how far apart the ranks' cores are, which a virtual machine's host may change. */
static double barrier_seconds(void)
{
    const int count = 1000;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < count; ++i) MPI_Barrier(MPI_COMM_WORLD);
    return (MPI_Wtime() - start) / count;
}

/* The same on every rank. No contender always follows the same one. */
static void shuffle(int *order, int count, uint64_t *state)
{
    for (int i = 0; i < count; ++i) {
        *state = *state * UINT64_C(6364136223846793005) + 1;
        const int other = (int)((*state >> 33) % (uint64_t)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
}

static void compete(const problem *task, const contender *const *contenders, const char *suffix,
                    int rounds)
{
    int count = 0;
    while (contenders[count]) ++count;
    void *states[MOST_CONTENDERS];
    double *seconds[MOST_CONTENDERS];
    for (int i = 0; i < count; ++i) {
        states[i] = contenders[i]->create(task);
        seconds[i] = reference_allocate((size_t)rounds, sizeof(double));
        if (states[i]) verify_contender(task, contenders[i], states[i], 1);
    }
    if (count == 2 && !states[1]) rounds = 1; /* there is nothing to compare */
    uint64_t random = 1;
    int order[MOST_CONTENDERS] = {0};
    for (int round = -WARM_UP_ROUNDS; round < rounds; ++round) {
        shuffle(order, count, &random);
        for (int turn = 0; turn < count; ++turn) {
            const int i = order[turn];
            if (states[i])
                seconds[i][round < 0 ? 0 : round] =
                    time_once(task, contenders[i], states[i], round);
        }
    }
    const double barrier = barrier_seconds();
    if (task->rank == 0)
        printf("result %s barrier%s %.4f\n", task->exchange->name, suffix, 1e6 * barrier);
    for (int i = count; i-- > 0;) {
        if (states[i]) {
            verify_contender(task, contenders[i], states[i], 2);
            const double median = median_of_slowest(seconds[i], rounds);
            if (task->rank == 0) {
                printf("result %s %s%s %.4f\n", task->exchange->name, contenders[i]->name, suffix,
                       1e6 * median);
            }
            contenders[i]->destroy(states[i]);
        }
        free(seconds[i]);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int *extents = rounds > 0 ? reference_read_extents(argc - 2, argv + 2) : NULL;
    if (!extents) {
        fprintf(stderr, "usage: bench ROUNDS [EXTENT=VALUE]...\n");
        MPI_Finalize();
        return 2;
    }
#ifdef WITH_PETSC
    petsc_begin();
#endif
    int *domain_rank = balanced_map();
    for (const reference_exchange *one = halogen_reference.exchanges; one->create; ++one) {
        problem task = problem_create(one, extents, domain_rank);
        compete(&task, on_own_arrays, "", rounds);
        compete(&task, on_tuning, "+tuning", rounds);
        compete(&task, on_updates, "+updates", rounds);
        compete(&task, on_grids, "+grids", rounds);
        compete(&task, on_grid_updates, "+grid-updates", rounds);
        if (one->op == REFERENCE_COPY) {
            compete(&task, on_shared_arrays, "+shared", rounds);
            for (int i = 0; i < one->field_count; ++i) task.fields[i].values = NULL;
        }
        problem_destroy(&task);
    }
    free(domain_rank);
    free(extents);
#ifdef WITH_PETSC
    petsc_end();
#endif
    MPI_Finalize();
    return 0;
}
