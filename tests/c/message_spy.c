/* Creates every exchange under the default map, and prints the sends that the runtime sets up:
 * exchange, sender, receiver and bytes. Usage: message_spy [EXTENT=VALUE]... */
#include "halogen_reference.h"

#include <stdio.h>
#include <stdlib.h>

static const char *creating;

int MPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    int rank = 0;
    int bytes = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Type_size(datatype, &bytes);
    printf("%s %d %d %d\n", creating, rank, dest, count * bytes);
    return PMPI_Send_init(buf, count, datatype, dest, tag, comm, request);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    /* Whole lines, so that those of different ranks don't mix. */
    static char line[BUFSIZ];
    setvbuf(stdout, line, _IOLBF, sizeof line);
    int *extents = reference_read_extents(argc - 1, argv + 1);
    const halogen_options options = {.transport = HALOGEN_TRANSPORT_MPI};
    halogen_context *context = NULL;
    reference_require(
        halogen_context_create(halogen_reference.mesh, MPI_COMM_WORLD, &options, &context));
    for (const reference_exchange *one = halogen_reference.exchanges; one->name; ++one) {
        halogen_exchange *exchange = NULL;
        creating = one->name;
        reference_require(one->create(context, extents, &exchange));
        reference_require(halogen_exchange_destroy(exchange));
    }
    reference_require(halogen_context_destroy(context));
    free(extents);
    MPI_Finalize();
    return 0;
}
