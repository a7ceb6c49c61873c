/* Written by halogen. Do not edit: change the description and generate again. */
/* The calls for device arrays. They use the kernels of whichever back end is linked. */
#include "elements.h"

#include "device/halogen_device_start.h"

const halogen_device_plan *elements_sum_device_plan(void);

halogen_status elements_sum_prepare_device(halogen_exchange *exchange)
{
    return halogen_device_prepare(exchange, elements_sum_device_plan());
}

halogen_status elements_sum_start_device(halogen_exchange *exchange, void *stream,
                                         double *const w_arrays[])
{
    const void *const lists[] = {
        w_arrays,
    };
    return halogen_device_start(exchange, elements_sum_device_plan(), stream, lists);
}
