/* The kernel of model_gpu.c. hipcc takes this file too, with -DUSE_HIP. */
#ifdef USE_HIP
#include <hip/hip_runtime.h>
#else
#include <cuda_runtime.h>
#endif

static __global__ void diffuse(const double *old, double *next, unsigned nx)
{
    const unsigned i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned p = i + nx * (1 + blockIdx.y);
    if (i < nx - 1) next[p] = 0.2 * (old[p] + old[p - 1] + old[p + 1] + old[p - nx] + old[p + nx]);
}

/* On the default stream. Returns 0 if the launch was accepted. */
extern "C" int launch_diffuse(const double *old, double *next, unsigned nx, unsigned ny)
{
    const dim3 blocks((nx + 31) / 32, ny - 2);
#ifdef USE_HIP
    hipLaunchKernelGGL(diffuse, blocks, dim3(32), 0, nullptr, old, next, nx);
    return hipGetLastError() != hipSuccess;
#else
    cudaLaunchConfig_t launch = {};
    launch.gridDim = blocks;
    launch.blockDim = dim3(32);
    return cudaLaunchKernelEx(&launch, diffuse, old, next, nx) != cudaSuccess;
#endif
}
