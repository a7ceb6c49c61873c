/* Transports that move nothing between ranks.
 *
 * `self` is a rank's message to itself, which reductions need: both channels use the sender's
 * buffer. Under `mock` every channel has a buffer of its own, so what arrives is zeros. */
#include "halogen_internal.h"

#include <stdlib.h>

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    if (channel->peer == exchange->context->rank && !channel->outgoing) return HALOGEN_OK;
    channel->memory = halogen_allocate_buffer(channel->bytes);
    return channel->memory ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static void close_channel(halogen_channel *channel)
{
    free(channel->memory);
}

static halogen_status poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)channel;
    (void)round;
    *done = true;
    return HALOGEN_OK;
}

static halogen_status poll_receive(halogen_channel *channel, uint64_t round, const char **message)
{
    (void)round;
    *message = channel->memory ? channel->memory : channel->opposite->memory;
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_transport_self = {
    .name = "self",
    .open = open_channel,
    .close = close_channel,
    .poll_send = poll_send,
    .poll_receive = poll_receive,
};

const halogen_transport_ops halogen_transport_mock = {
    .name = "mock",
    .open = open_channel,
    .close = close_channel,
    .poll_send = poll_send,
    .poll_receive = poll_receive,
};
