/* Updates on CUDA. */
#define HALOGEN_UPDATE_DEVICE halogen_cuda_device
#include "halogen_device_update.h"
