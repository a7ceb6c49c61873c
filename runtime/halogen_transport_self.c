/* A rank's message to itself, which reductions need: both channels use the sender's buffer. */
#include "halogen_internal.h"

#include <stdlib.h>

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    (void)exchange;
    if (!channel->outgoing) return HALOGEN_OK;
    channel->memory = halogen_allocate_buffer(channel->bytes);
    return channel->memory ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static void close_channel(halogen_channel *channel)
{
    free(channel->memory);
}

static char *send_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return channel->memory;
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
    *message = send_buffer(channel->opposite, round);
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_transport_self = {
    .name = "self",
    .open = open_channel,
    .close = close_channel,
    .send_buffer = send_buffer,
    .poll_send = poll_send,
    .poll_receive = poll_receive,
};
