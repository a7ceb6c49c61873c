/* The transports that need a library, and that a model therefore registers. */
#include "halogen_internal.h"

static const halogen_stream_transport *_Atomic registered[2];

void halogen_register(halogen_transport which, const halogen_stream_transport *transport)
{
    registered[which == HALOGEN_TRANSPORT_NVSHMEM] = transport;
}

halogen_status halogen_find_stream_transport(halogen_context *context)
{
    const bool is_nvshmem = context->transport == HALOGEN_TRANSPORT_NVSHMEM;
    if (!is_nvshmem && context->transport != HALOGEN_TRANSPORT_NCCL) return HALOGEN_OK;
    const char *name = is_nvshmem ? "nvshmem" : "nccl";
    context->on_streams = registered[is_nvshmem];
    if (context->on_streams) return context->on_streams->probe(context);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "the transport %s is not in this program: generate with --transport %s, "
                        "and call halogen_register_%s() before the context is made",
                        name, name, name);
}
