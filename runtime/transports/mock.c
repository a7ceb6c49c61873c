/* The `mock` transport, which moves nothing between ranks. It packs and unpacks as `self` does, but
 * each end has a buffer of its own, so what arrives is zeros. */
#include "transports/transports.h"

#include <stdlib.h>

static char *mock_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return *(char **)channel->state;
}

static halogen_status mock_open(halogen_exchange *exchange, halogen_channel *channel)
{
    (void)exchange;
    char **buffer = channel->state;
    *buffer = halogen_allocate_buffer(channel->capacity);
    return *buffer ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static void mock_close(halogen_channel *channel)
{
    free(mock_buffer(channel, 0));
}

static halogen_status mock_poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)channel;
    (void)round;
    *done = true;
    return HALOGEN_OK;
}

static halogen_status mock_poll_receive(halogen_channel *channel, uint64_t round,
                                        const char **message)
{
    *message = mock_buffer(channel, round);
    return HALOGEN_OK;
}

static const halogen_channel_ops *choose_mock(const halogen_exchange *exchange, int peer)
{
    static const halogen_channel_ops mock_channel = {
        .name = "mock",
        .medium = HALOGEN_NOWHERE,
        .state_bytes = sizeof(char *),
        .open = mock_open,
        .close = mock_close,
        .send_buffer = mock_buffer,
        .poll_send = mock_poll_send,
        .poll_receive = mock_poll_receive,
    };
    (void)exchange;
    (void)peer;
    return &mock_channel;
}

const halogen_transport_ops halogen_mock_transport = {.choose = choose_mock};
