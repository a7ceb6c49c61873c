/* Written by halogen. Do not edit: change the description and generate again. */
/* The calls for device arrays. They use the kernels of whichever back end is linked. */
#include "channel.h"

#include "device/halogen_device_start.h"

const halogen_device_plan *channel_halo_device_plan(void);

halogen_status channel_halo_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, channel_halo_device_plan());
}

halogen_status channel_halo_start_device(halogen_exchange *exchange, void *stream,
                                         double *const h_arrays[])
{
    const void *const lists[] = {
        h_arrays,
    };
    return halogen_device_start(exchange, channel_halo_device_plan(), stream, lists);
}

const halogen_device_plan *channel_halo_adjoint_device_plan(void);

halogen_status channel_halo_adjoint_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, channel_halo_adjoint_device_plan());
}

halogen_status channel_halo_adjoint_start_device(halogen_exchange *exchange, void *stream,
                                                 double *const h_arrays[])
{
    const void *const lists[] = {
        h_arrays,
    };
    return halogen_device_start(exchange, channel_halo_adjoint_device_plan(), stream, lists);
}
