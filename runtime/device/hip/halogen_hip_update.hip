/* Updates on HIP. */
#ifndef HALOGEN_HIP
#define HALOGEN_HIP
#endif

#define HALOGEN_UPDATE_DEVICE halogen_hip_device
#include "halogen_device_update.h"
