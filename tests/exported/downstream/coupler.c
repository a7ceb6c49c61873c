#include "loop.h"

#include "halogen_update.h"

#include <stdio.h>

int main(void)
{
    halogen_context *context = NULL;
    MPI_Init(NULL, NULL);
    if (halogen_context_create(&loop_mesh, MPI_COMM_WORLD, NULL, &context) != HALOGEN_OK) return 1;
    const int domain = halogen_local_domain(context, 0);
    double h[] = {0, 1 + 2 * domain, 2 + 2 * domain, 0};
    const halogen_field field = {.pattern = "cell_halo", .arrays = (void *const[]){h}};
    if (halogen_update(context, &field, 1) != HALOGEN_OK) return 1;
    if (domain == 0) printf("%g %g %g %g\n", h[0], h[1], h[2], h[3]);
    halogen_context_destroy(context);
    MPI_Finalize();
    return 0;
}
