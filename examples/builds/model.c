/* Runs one exchange of each description, and prints what reached the end of domain 0. */
#include "ice.h"
#include "sea.h"

#include <stdio.h>

typedef halogen_status creator(halogen_context *, halogen_exchange **);
typedef halogen_status starter(halogen_exchange *, double *const[]);

static halogen_status run(const char *name, const halogen_mesh *mesh, creator *create,
                          starter *start)
{
    halogen_context *context = NULL;
    halogen_exchange *halo = NULL;
    double values[2][6] = {{0}};
    halogen_status status = halogen_context_create(mesh, MPI_COMM_WORLD, NULL, &context);
    for (int i = 0; i < 6 * halogen_local_count(context); ++i)
        values[i / 6][i % 6] = 10 * halogen_local_domain(context, i / 6) + i % 6;
    if (status == HALOGEN_OK) status = create(context, &halo);
    if (status == HALOGEN_OK) status = start(halo, (double *[]){values[0], values[1]});
    if (status == HALOGEN_OK) status = halogen_wait(halo);
    if (status != HALOGEN_OK) fprintf(stderr, "%s: %s\n", name, halogen_last_error());
    if (halogen_local_domain(context, 0) == 0) printf("%s %g\n", name, values[0][5]);
    halogen_exchange_destroy(halo);
    halogen_context_destroy(context);
    return status;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const bool failed = run("sea", &sea_mesh, sea_halo_create, sea_halo_start) != HALOGEN_OK ||
                        run("ice", &ice_mesh, ice_halo_create, ice_halo_start) != HALOGEN_OK;
    MPI_Finalize();
    return failed;
}
