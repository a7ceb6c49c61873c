/* A rank's message to itself, which reductions need. Both channels use the sender's buffer. */
#include "core/core.h"

#include <stdlib.h>

static char **buffer_of(const halogen_channel *channel)
{
    return channel->state;
}

static halogen_status open_self(halogen_exchange *exchange, halogen_channel *channel)
{
    (void)exchange;
    if (!channel->outgoing) return HALOGEN_OK;
    *buffer_of(channel) = halogen_allocate_buffer(channel->capacity);
    return *buffer_of(channel) ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static void close_self(halogen_channel *channel)
{
    free(*buffer_of(channel));
}

static char *self_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return *buffer_of(channel->outgoing ? channel : channel->opposite);
}

static halogen_status poll_self_send(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)channel;
    (void)round;
    *done = true;
    return HALOGEN_OK;
}

static halogen_status poll_self_receive(halogen_channel *channel, uint64_t round,
                                        const char **message)
{
    *message = self_buffer(channel, round);
    return HALOGEN_OK;
}

const halogen_channel_ops halogen_self_channel = {
    .name = "self",
    .state_bytes = sizeof(char *),
    .open = open_self,
    .close = close_self,
    .send_buffer = self_buffer,
    .poll_send = poll_self_send,
    .poll_receive = poll_self_receive,
};
