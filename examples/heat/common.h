/* What the model shares with its twin for GPUs. */
#ifndef COMMON_H
#define COMMON_H

#include "heat.h"

#include <stdio.h>
#include <string.h>

#define STEPS 500

static inline void require(halogen_status status)
{
    if (status == HALOGEN_OK) return;
    fprintf(stderr, "heat: %s\n", halogen_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Prints the total heat, which is conserved, and a checksum of the bits of every owned cell. */
static inline void report(const halogen_context *context, double *const *temperature)
{
    double heat[2] = {0};
    uint64_t checksum[2] = {0};
    for (int local = 0; local < halogen_local_count(context); ++local) {
        const ptrdiff_t *shape = heat_cell_shape[halogen_local_domain(context, local)];
        for (ptrdiff_t j = 1; j < shape[1] - 1; ++j) {
            for (ptrdiff_t i = 1; i < shape[0] - 1; ++i) {
                uint64_t bits = 0;
                memcpy(&bits, &temperature[local][i + shape[0] * j], sizeof bits);
                heat[0] += temperature[local][i + shape[0] * j];
                checksum[0] += bits;
            }
        }
    }
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&heat[0], &heat[1], 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(&checksum[0], &checksum[1], 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("heat %.6f, checksum %016llx\n", heat[1], (unsigned long long)checksum[1]);
}

#endif
