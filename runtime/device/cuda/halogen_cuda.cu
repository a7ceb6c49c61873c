/* halogen_device.h on CUDA. */
#include "halogen_gpu_device.h"

const halogen_device *halogen_cuda_device(void)
{
    static const halogen_device device = halogen_gpu::describe("CUDA", HALOGEN_BACKEND_CUDA);
    return &device;
}
