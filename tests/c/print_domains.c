/* Prints rank 0's domains: with no options, and with a map of the model's own. */
#include "halogen.h"

#include <stdio.h>

extern const halogen_mesh grid_mesh;

static bool print_domains(const halogen_options *options, int rank)
{
    halogen_context *context = NULL;
    if (halogen_context_create(&grid_mesh, MPI_COMM_WORLD, options, &context) != HALOGEN_OK) {
        fprintf(stderr, "%s\n", halogen_last_error());
        return false;
    }
    const int count = rank == 0 ? halogen_local_count(context) : 0;
    for (int i = 0; i < count; ++i)
        printf("%d%c", halogen_local_domain(context, i), i + 1 < count ? ' ' : '\n');
    return halogen_context_destroy(context) == HALOGEN_OK;
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const halogen_options dealt = {.domain_rank = (const int[]){0, 1, 0, 1}};
    const bool works = print_domains(NULL, rank) && print_domains(&dealt, rank);
    MPI_Finalize();
    return !works;
}
