/* Heat spreads from a hot spot on a periodic plate. The result has the same bits on any number of
 * ranks. Each step updates the cells that need no halo while the exchange is in flight. */
#include "common.h"

#include <stdlib.h>

/* Updates either the outermost owned cells of a domain, or all the others. */
static void diffuse(int domain, const double *old, double *next, bool rim)
{
    const ptrdiff_t nx = heat_cell_shape[domain][0];
    const ptrdiff_t ny = heat_cell_shape[domain][1];
    for (ptrdiff_t j = 1; j < ny - 1; ++j) {
        for (ptrdiff_t i = 1; i < nx - 1; ++i) {
            if (rim != (i == 1 || i == nx - 2 || j == 1 || j == ny - 2)) continue;
            const ptrdiff_t p = i + nx * j;
            next[p] = 0.2 * (old[p] + old[p - 1] + old[p + 1] + old[p - nx] + old[p + nx]);
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    halogen_context *context = NULL;
    halogen_exchange *step = NULL;
    require(halogen_context_create(&heat_mesh, MPI_COMM_WORLD, NULL, &context));
    require(heat_step_create(context, &step));

    /* Two time levels, each a list of one array per local domain. */
    const int count = halogen_local_count(context);
    double *levels[2][heat_domain_count] = {{NULL}};
    for (int local = 0; local < count; ++local) {
        const int domain = halogen_local_domain(context, local);
        levels[0][local] = calloc((size_t)heat_cell_points[domain], sizeof(double));
        levels[1][local] = calloc((size_t)heat_cell_points[domain], sizeof(double));
        if (!levels[0][local] || !levels[1][local]) abort();
        if (domain == 0) levels[0][local][heat_cell_shape[0][0] + 1] = 1000;
    }

    for (int time = 0; time < STEPS; ++time) {
        double **old = levels[time % 2];
        double **next = levels[1 - time % 2];
        require(heat_step_start(step, old));
        for (int local = 0; local < count; ++local) {
            diffuse(halogen_local_domain(context, local), old[local], next[local], false);
        }
        require(halogen_wait(step));
        for (int local = 0; local < count; ++local) {
            diffuse(halogen_local_domain(context, local), old[local], next[local], true);
        }
    }
    report(context, levels[STEPS % 2]);

    for (int local = 0; local < count; ++local) {
        free(levels[0][local]);
        free(levels[1][local]);
    }
    require(halogen_exchange_destroy(step));
    require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
