/* halogen_device.h on HIP. */
#ifndef HALOGEN_HIP
#define HALOGEN_HIP
#endif

#include "halogen_gpu_device.h"

const halogen_device *halogen_hip_device(void)
{
    static const halogen_device device = halogen_gpu::describe("HIP", HALOGEN_BACKEND_HIP);
    return &device;
}
