/* The `auto` transport: `shm` where that can be had and is the better way, and otherwise MPI. */
#include "transports/transports.h"

/* An MPI that takes device memory copies from device to device within a node, where `shm` would go
 * by the host. */
static halogen_status open_auto(halogen_context *context)
{
    bool any_takes_device_memory = context->mpi_backends != 0;
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, NULL, &any_takes_device_memory));
    if (!any_takes_device_memory) return halogen_open_shared_windows(context);
    context->transport = &halogen_mpi_transport;
    return HALOGEN_OK;
}

static halogen_status connect_auto(halogen_exchange *exchange, bool any_lacking)
{
    const halogen_status status = halogen_connect_shm(exchange, any_lacking);
    if (status != HALOGEN_ERROR_LIMIT) return status;
    return halogen_fall_back_to_mpi(exchange, HALOGEN_SHARED_WINDOW);
}

const halogen_transport_ops halogen_auto_transport = {
    .prepare_context = halogen_prepare_windows,
    .open_context = open_auto,
    .choose = halogen_choose_shm,
    .prepare_exchange = halogen_prepare_shm,
    .connect = connect_auto,
};
