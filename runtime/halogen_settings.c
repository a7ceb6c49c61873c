/* A context's settings: from the options, from the environment, and from what MPI can do. */
#include "halogen_device.h"
#include "halogen_internal.h"

#include <stdlib.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Every setting has three values, numbered as their names. The variable overrides the option. */
static halogen_status choose(const char *variable, const char *option, const char *const names[3],
                             unsigned *value)
{
    const char *name = getenv(variable);
    if (!name || !*name) {
        if (*value < 3) return HALOGEN_OK;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "options.%s is %d, which is unknown", option,
                            (int)*value);
    }
    for (*value = 0; *value < 3; ++*value) {
        if (strcmp(name, names[*value]) == 0) return HALOGEN_OK;
    }
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is '%s', but must be %s, %s or %s", variable,
                        name, names[0], names[1], names[2]);
}

/* The back ends whose device memory MPI says that it takes. The standard has no such query. */
static unsigned ask_mpi(void)
{
    unsigned backends = 0;
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)
    int cuda = 0;
    int hip = 0;
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &cuda);
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &hip);
    backends = (cuda ? HALOGEN_BACKEND_CUDA : 0) | (hip ? HALOGEN_BACKEND_HIP : 0);
#endif
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
    if (MPIX_Query_cuda_support()) backends |= HALOGEN_BACKEND_CUDA;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    if (MPIX_Query_rocm_support()) backends |= HALOGEN_BACKEND_HIP;
#endif
    return backends;
}

halogen_status halogen_choose_settings(halogen_context *context, const halogen_options *options)
{
    unsigned transport = options->transport;
    unsigned mode = options->device_mode;
    unsigned aware = options->gpu_aware_mpi;
    HALOGEN_TRY(choose("HALOGEN_TRANSPORT", "transport",
                       (const char *const[]){"auto", "mpi", "shm"}, &transport));
    HALOGEN_TRY(choose("HALOGEN_DEVICE_MODE", "device_mode",
                       (const char *const[]){"plain", "pipelined", "graph"}, &mode));
    HALOGEN_TRY(choose("HALOGEN_GPU_AWARE_MPI", "gpu_aware_mpi",
                       (const char *const[]){"auto", "yes", "no"}, &aware));
    context->transport = (halogen_transport)transport;
    context->device_mode = (halogen_device_mode)mode;
    context->mpi_backends = aware == HALOGEN_GPU_AWARE_NO ? 0 : context->mesh->backends;
    if (context->mpi_backends && aware == HALOGEN_GPU_AWARE_AUTO)
        context->mpi_backends &= ask_mpi();
    return HALOGEN_OK;
}
