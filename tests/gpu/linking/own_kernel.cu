/* NVSHMEM's device library has state of its own, so a program may hold only one device link of it.
 */
#include <cuda_runtime.h>
#include <nvshmem.h>
#include <nvshmemx.h>

static __global__ void greet(uint64_t *flag)
{
    nvshmemx_signal_op(flag, 1, NVSHMEM_SIGNAL_SET, 0);
}

extern "C" void launch_own_kernel(void)
{
    cudaLaunchConfig_t config = {};
    config.gridDim = config.blockDim = dim3(1);
    nvshmemx_init_attr(0, nullptr);
    cudaLaunchKernelEx(&config, greet, static_cast<uint64_t *>(nvshmem_calloc(1, 8)));
}
