/* Prints the current GPU's name, or why there is none and exits with 2. */
#include "device/halogen_vendor.h"

#include <stdio.h>

int main()
{
#ifdef HALOGEN_HIP
    hipDeviceProp_t properties = {};
#else
    cudaDeviceProp properties = {};
#endif
    int count = 0;
    const char *failure = halogen_gpu_failure(HALOGEN_GPU(GetDeviceCount)(&count));
    if (!failure) failure = halogen_gpu_failure(HALOGEN_GPU(GetDeviceProperties)(&properties, 0));
    puts(failure ? failure : properties.name);
    return failure ? 2 : 0;
}
