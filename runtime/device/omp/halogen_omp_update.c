/* Updates on OpenMP target. */
#define HALOGEN_UPDATE_DEVICE halogen_omp_device
#include "halogen_device_update.h"
