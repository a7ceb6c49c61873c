/* Gives one array to both fields of a sum, an adjoint and a copy, and prints what comes of it. */
#include "twins.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    halogen_context *context = NULL;
    halogen_exchange *sum = NULL;
    halogen_exchange *adjoint = NULL;
    halogen_exchange *halo = NULL;
    if (halogen_context_create(&twins_mesh, MPI_COMM_WORLD, NULL, &context) ||
        twins_sum_create(context, &sum) || twins_halo_adjoint_create(context, &adjoint) ||
        twins_halo_create(context, &halo))
        return 1;
    double values[] = {1, 10};
    double *const list[] = {values};
    if (twins_sum_start(sum, list, list) == HALOGEN_ERROR_ARGUMENT) puts(halogen_last_error());
    if (twins_halo_adjoint_start(adjoint, list, list) == HALOGEN_ERROR_ARGUMENT)
        puts(halogen_last_error());
    printf("%g %g\n", values[0], values[1]);
    if (twins_halo_start(halo, list, list) || halogen_wait(halo)) return 1;
    printf("%g %g\n", values[0], values[1]);
    halogen_exchange_destroy(sum);
    halogen_exchange_destroy(adjoint);
    halogen_exchange_destroy(halo);
    halogen_context_destroy(context);
    return MPI_Finalize();
}
