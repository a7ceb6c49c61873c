/* Times several ways of doing one collective thing, in turns, so that a drift of the machine's
 * speed meets them all. */
#ifndef HALOGEN_RACE_H
#define HALOGEN_RACE_H

#include "core/base.h"

#define HALOGEN_MOST_RUNNERS 16

typedef struct halogen_race {
    MPI_Comm comm;
    int count;
    /* After two passes to warm up there are three, and then more until either limit is reached. */
    int most_passes;
    double most_seconds;
    /* Gives this rank's time for one turn. */
    halogen_status (*run)(void *data, int runner, double *seconds);
    void *data;
} halogen_race;

/* Collective. Gives all ranks each runner's median, over the passes, of the slowest rank's time. */
halogen_status halogen_run_race(const halogen_race *race, double *medians);

#endif
