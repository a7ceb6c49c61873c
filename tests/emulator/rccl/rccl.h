/* RCCL has the names of NCCL. */
#include "../nccl.h"
