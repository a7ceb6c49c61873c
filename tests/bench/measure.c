/* What comes before and after a timed exchange. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Fills the local arrays, or counts their wrong values. */
static long long visit_arrays(const problem *task, uint64_t seed, bool verify)
{
    long long wrong = 0;
    reference_array array = {task->exchange, .extents = task->extents, .seed = seed, .exact = true};
    for (array.field = 0; array.field < task->exchange->field_count; ++array.field) {
        for (array.domain = 0; array.domain < halogen_reference.domain_count; ++array.domain) {
            if (task->domain_rank[array.domain] != task->rank) continue;
            char *values = array_of(&task->fields[array.field], array.domain);
            if (verify) {
                wrong += reference_verify(&array, values);
            } else {
                reference_fill(&array, values);
            }
        }
    }
    return wrong;
}

void verify_contender(const problem *task, const contender *who, void *state, uint64_t seed)
{
    if (who == &memory_floor || who == &floor_with_shm || who == &floor_with_mpi) return;
    visit_arrays(task, seed, false);
    who->exchange(state);
    if (visit_arrays(task, seed, true) == 0) return;
    fprintf(stderr, "%s gave wrong values for %s\n", who->name, task->exchange->name);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The bits are ordinary numbers in either precision. */
static void rewrite(char *values, size_t begin, size_t end, uint32_t round)
{
    for (size_t offset = begin; offset < end; offset += sizeof(uint32_t)) {
        const uint32_t bits = 0x3FF00000U | (((uint32_t)offset + round) & 0xFFFFU);
        memcpy(values + offset, &bits, sizeof bits);
    }
}

void rewrite_arrays(const problem *task, uint32_t round, halogen_team team)
{
    for (int i = 0; i < task->exchange->field_count; ++i) {
        const problem_field *field = &task->fields[i];
        for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
            if (task->domain_rank[domain] != task->rank) continue;
            const size_t units = (size_t)(field->layers * field->reference->size[domain]);
            const size_t begin = units * (size_t)team.thread / (size_t)team.threads;
            const size_t end = units * (size_t)(team.thread + 1) / (size_t)team.threads;
            const size_t first = (size_t)field->first_unit[domain];
            rewrite(field->values, (first + begin) * field->unit_bytes,
                    (first + end) * field->unit_bytes, round);
        }
    }
}

double time_once(const problem *task, const contender *who, void *state, int round)
{
    rewrite_arrays(task, (uint32_t)round, halogen_team_of(0, 1));
    /* Ranks leave the second barrier closer together than the first. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    who->exchange(state);
    const double seconds = MPI_Wtime() - start;
    MPI_Barrier(MPI_COMM_WORLD);
    return seconds;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

double median_of_slowest(const double *seconds, int rounds)
{
    double *slowest = reference_allocate((size_t)rounds, sizeof *slowest);
    MPI_Allreduce(seconds, slowest, rounds, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(slowest, (size_t)rounds, sizeof *slowest, ascending);
    const double median = slowest[rounds / 2];
    free(slowest);
    return median;
}
