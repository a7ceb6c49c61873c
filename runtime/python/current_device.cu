/* For CUDA, or with HALOGEN_HIP for HIP. */
#include "device/halogen_vendor.h"

extern "C" const char *halogen_current_device(int *number)
{
    return HALOGEN_GPU_CALL(GetDevice, number);
}
