/* Runs one kernel and describes the machine, as lines of "KEY: VALUE". Where that fails, it prints
 * the reason and exits with 2. With PROBE_NCCL it needs NCCL's header and library too. */
#include "device/halogen_vendor.h"

#include <stdio.h>

#if defined(PROBE_NCCL) && defined(HALOGEN_HIP)
#include <rccl/rccl.h>
#elif defined(PROBE_NCCL)
#include <nccl.h>
#endif

static __global__ void touch(int *word)
{
    *word = 1;
}

int main()
{
#ifdef HALOGEN_HIP
    hipDeviceProp_t properties = {};
#else
    cudaDeviceProp properties = {};
#endif
    int count = 0;
    int *word = nullptr;
    const char *failure = HALOGEN_GPU_CALL(GetDeviceCount, &count);
    if (!failure) failure = HALOGEN_GPU_CALL(GetDeviceProperties, &properties, 0);
    if (!failure) failure = HALOGEN_GPU_CALL(Malloc, &word, sizeof *word);
    if (!failure) failure = HALOGEN_GPU_LAUNCH(touch, 1, 1, nullptr, word);
    if (!failure) failure = HALOGEN_GPU_CALL(StreamSynchronize, nullptr);
    if (!failure) failure = HALOGEN_GPU_CALL(Free, word);
    if (failure) {
        puts(failure);
        return 2;
    }
    printf("card: %s\ncards: %d\n", properties.name, count);
#ifdef PROBE_NCCL
    printf("nccl: %s\n", ncclGetErrorString(ncclSuccess));
#endif
    return 0;
}
