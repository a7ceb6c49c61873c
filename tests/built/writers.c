/* Every rank makes a mesh of its own, on MPI_COMM_SELF, and all record into one folder at once.
 * Rank N has 3000 + N cells and N + 20 transfers, from point k * k % 1009 + N to point 2000 + k.
 *
 * Usage: HALOGEN_TRACE=PATH writers FOLDER */
#include "loose.h"

#include <stdio.h>
#include <stdlib.h>

#define RECORDS 40

static void require(halogen_status status)
{
    if (status == HALOGEN_OK) return;
    fprintf(stderr, "%s\n", halogen_last_error());
    _Exit(1);
}

/* As a job with the same setting would, if it ended first and had more to say. */
static void write_another_trace(void)
{
    FILE *file = fopen(getenv("HALOGEN_TRACE"), "w");
    if (!file || fprintf(file, "%100000s", "]}") < 0 || fclose(file) != 0) abort();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halogen_builder *builder = NULL;
    require(halogen_builder_create(&loose_mesh, 0, &builder));
    halogen_builder_points(builder, 0, "cell", 3000 + rank);
    for (int k = 0; k < rank + 20; ++k) {
        halogen_builder_send(builder, "halo", 0, 0, 1, &(int){k * k % 1009 + rank});
        halogen_builder_receive(builder, "halo", 0, 0, 1, &(int){2000 + k}, NULL);
    }
    halogen_context *context = NULL;
    halogen_exchange *fill = NULL;
    require(halogen_builder_finish(builder, MPI_COMM_SELF, NULL, &context));
    require(loose_fill_create(context, &fill));
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < RECORDS; ++i) require(halogen_record(context, argv[1]));
    require(halogen_exchange_destroy(fill));
    if (rank == 0) write_another_trace();
    MPI_Barrier(MPI_COMM_WORLD);
    require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
