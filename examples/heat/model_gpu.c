/* model.c with its arrays on a GPU. It prints the same checksum. docs/gpu.md shows how to build it.
 */
#include "common.h"
#include "halogen_memory.h"

#ifdef USE_HIP
#define DEVICE halogen_hip_device()
#else
#define DEVICE halogen_cuda_device()
#endif

int launch_diffuse(const double *old, double *next, unsigned nx, unsigned ny);

/* Each array is on the host, with a mirror on the device. */
static void make_array(int domain, double **on_host, double **on_device)
{
    const size_t bytes = (size_t)heat_cell_points[domain] * sizeof(double);
    void *memory = NULL;
    void *mirror = NULL;
    require(halogen_memory_allocate(HALOGEN_MEMORY_MIRRORED, bytes, &memory));
    *on_host = memset(memory, 0, bytes);
    if (domain == 0) (*on_host)[heat_cell_shape[0][0] + 1] = 1000;
    require(halogen_memory_sync_to_device(memory, bytes));
    require(halogen_memory_device_pointer(memory, &mirror));
    *on_device = mirror;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    require(halogen_memory_use(DEVICE));
    require(halogen_memory_select_device(MPI_COMM_WORLD));
    halogen_context *context = NULL;
    halogen_exchange *step = NULL;
    require(halogen_context_create(&heat_mesh, MPI_COMM_WORLD, NULL, &context));
    require(heat_step_create(context, &step));
    require(heat_step_prepare_device(step));

    const int count = halogen_local_count(context);
    double *on_host[2][heat_domain_count] = {{NULL}};
    double *levels[2][heat_domain_count] = {{NULL}};
    for (int i = 0; i < 2 * count; ++i) {
        make_array(halogen_local_domain(context, i / 2), &on_host[i % 2][i / 2],
                   &levels[i % 2][i / 2]);
    }

    for (int time = 0; time < STEPS; ++time) {
        double **old = levels[time % 2];
        require(heat_step_start_device(step, NULL, old));
        require(halogen_wait(step));
        for (int local = 0; local < count; ++local) {
            const ptrdiff_t *shape = heat_cell_shape[halogen_local_domain(context, local)];
            double *next = levels[1 - time % 2][local];
            if (launch_diffuse(old[local], next, (unsigned)shape[0], (unsigned)shape[1]) != 0) {
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
        }
    }
    for (int local = 0; local < count; ++local) {
        const size_t points = (size_t)heat_cell_points[halogen_local_domain(context, local)];
        require(halogen_memory_sync_to_host(on_host[STEPS % 2][local], points * sizeof(double)));
    }
    report(context, on_host[STEPS % 2]);

    for (int i = 0; i < 2 * count; ++i) require(halogen_memory_free(on_host[i % 2][i / 2]));
    require(halogen_exchange_destroy(step));
    require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
