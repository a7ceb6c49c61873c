/* Written by halogen. Do not edit: change the description and generate again. */
/* The calls for device arrays. They use the kernels of whichever back end is linked. */
#include "built.h"

#include "device/halogen_device_start.h"

const halogen_device_plan *built_wind_device_plan(void);

halogen_status built_wind_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, built_wind_device_plan());
}

halogen_status built_wind_start_device(halogen_exchange *exchange, void *stream,
                                       double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_device_start(exchange, built_wind_device_plan(), stream, lists);
}

const halogen_device_plan *built_wind_adjoint_device_plan(void);

halogen_status built_wind_adjoint_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, built_wind_adjoint_device_plan());
}

halogen_status built_wind_adjoint_start_device(halogen_exchange *exchange, void *stream,
                                               double *const u_arrays[])
{
    const void *const lists[] = {
        u_arrays,
    };
    return halogen_device_start(exchange, built_wind_adjoint_device_plan(), stream, lists);
}
