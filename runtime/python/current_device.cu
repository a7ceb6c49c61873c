/* For CUDA, or with HALOGEN_HIP for HIP. */
#ifdef HALOGEN_HIP
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

extern "C" const char *halogen_current_device(int *number)
{
    const GPU(Error_t) error = GPU(GetDevice)(number);
    if (error == GPU(Success)) return nullptr;
    (void)GPU(GetLastError)();
    return GPU(GetErrorString)(error);
}
