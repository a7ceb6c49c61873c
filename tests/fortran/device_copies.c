/* Device memory for the Fortran programs. */
#include "halogen_device.h"

#include <stdlib.h>

/* It allocates one byte more, since a back end takes no size of 0. */
void *to_device(const void *host, size_t bytes)
{
    const halogen_device *device = halogen_cuda_device();
    void *copy = NULL;
    if (device->allocate(HALOGEN_SPACE_DEVICE, bytes + 1, &copy) ||
        device->copy(copy, host, bytes, HALOGEN_HOST_TO_DEVICE, NULL) ||
        device->stream_finish(NULL))
        abort();
    return copy;
}

void from_device(void *host, void *copy, size_t bytes)
{
    const halogen_device *device = halogen_cuda_device();
    if (device->copy(host, copy, bytes, HALOGEN_DEVICE_TO_HOST, NULL) ||
        device->stream_finish(NULL) || device->release(HALOGEN_SPACE_DEVICE, copy))
        abort();
}
