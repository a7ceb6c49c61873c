/* The passes of a race. */
#include "transports/tuning/race.h"

#include <stdlib.h>

#define FEWEST_PASSES 3

static int by_seconds(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* `slowest` gets each runner's time, and then the race's so far. */
static halogen_status run_pass(const halogen_race *race, int pass, int64_t began, double *slowest)
{
    for (int turn = 0; turn < race->count; ++turn) {
        const int runner = (turn + pass) % race->count;
        HALOGEN_TRY(race->run(race->data, runner, &slowest[runner]));
    }
    slowest[race->count] = 1e-9 * (double)(halogen_now() - began);
    return halogen_reduce_in_place(race->comm, slowest, (size_t)race->count + 1, MPI_DOUBLE,
                                   MPI_MAX);
}

/* `times` is by runner and pass. */
static halogen_status run_passes(const halogen_race *race, double *times, double *medians)
{
    double slowest[HALOGEN_MOST_RUNNERS + 1] = {0};
    const size_t room = (size_t)race->most_passes;
    /* A channel's first two rounds each touch a slab of their own. */
    for (int pass = 0; pass < 2; ++pass) HALOGEN_TRY(run_pass(race, pass, 0, slowest));
    const int64_t began = halogen_now();
    size_t passes = 0;
    do {
        HALOGEN_TRY(run_pass(race, (int)passes, began, slowest));
        for (int i = 0; i < race->count; ++i) times[i * room + passes] = slowest[i];
    } while (++passes < FEWEST_PASSES ||
             (passes < room && slowest[race->count] < race->most_seconds));
    for (int i = 0; i < race->count; ++i) {
        qsort(&times[i * room], passes, sizeof *times, by_seconds);
        medians[i] = times[i * room + passes / 2];
    }
    return HALOGEN_OK;
}

halogen_status halogen_run_race(const halogen_race *race, double *medians)
{
    double *times = calloc((size_t)race->count * (size_t)race->most_passes, sizeof *times);
    halogen_status status = halogen_agree(
        race->comm, times ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("timings"), NULL, NULL);
    if (status == HALOGEN_OK && times) status = run_passes(race, times, medians);
    free(times);
    return status;
}
