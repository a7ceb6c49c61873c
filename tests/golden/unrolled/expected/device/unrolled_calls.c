/* Written by halogen. Do not edit: change the description and generate again. */
/* The calls for device arrays. They use the kernels of whichever back end is linked. */
#include "unrolled.h"

#include "device/halogen_device_start.h"

const halogen_device_plan *unrolled_halo_device_plan(void);

halogen_status unrolled_halo_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, unrolled_halo_device_plan());
}

halogen_status unrolled_halo_start_device(halogen_exchange *exchange, void *stream,
                                          int64_t *const flux_arrays[])
{
    const void *const lists[] = {
        flux_arrays,
    };
    return halogen_device_start(exchange, unrolled_halo_device_plan(), stream, lists);
}
