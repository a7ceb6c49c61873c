/* Asks MPI which device memory it takes. The standard has no such query. */
#include "parts/parts.h"

#include "halogen_device.h"

#include <stdlib.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Asked at run time, since it may stand in for the MPICH that the program was built with. */
static bool is_cray_mpich(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    return MPI_Get_library_version(version, &length) == MPI_SUCCESS &&
           strstr(version, "CRAY MPICH");
}

#if defined(MPIX_GPU_SUPPORT_CUDA) || defined(MPIX_GPU_SUPPORT_HIP)
static bool mpich_supports(int vendor)
{
    int answer = 0;
    return MPIX_GPU_query_support(vendor, &answer) == MPI_SUCCESS && answer;
}
#endif

unsigned halogen_backends_of_mpi(void)
{
    /* With this set, MPI_Init has failed unless Cray's library for the machine's GPUs is linked. */
    if (is_cray_mpich()) {
        const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
        return enabled && !strcmp(enabled, "1") ? HALOGEN_BACKEND_CUDA | HALOGEN_BACKEND_HIP : 0;
    }
    unsigned backends = 0;
#ifdef MPIX_GPU_SUPPORT_CUDA
    if (mpich_supports(MPIX_GPU_SUPPORT_CUDA)) backends |= HALOGEN_BACKEND_CUDA;
#endif
#ifdef MPIX_GPU_SUPPORT_HIP
    if (mpich_supports(MPIX_GPU_SUPPORT_HIP)) backends |= HALOGEN_BACKEND_HIP;
#endif
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
    if (MPIX_Query_cuda_support()) backends |= HALOGEN_BACKEND_CUDA;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    if (MPIX_Query_rocm_support()) backends |= HALOGEN_BACKEND_HIP;
#endif
    return backends;
}
