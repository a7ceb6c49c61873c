/* Asks MPI which device memory it takes. The standard has no such query. */
#include "parts/parts.h"

#include "halogen_device.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

unsigned halogen_backends_of_mpi(void)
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
