/* One header stands in for both. */
#include "nvshmem.h"
