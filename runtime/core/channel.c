/* The life of a transport's state in a channel. */
#include "core/transport.h"

#include <stdlib.h>

halogen_status halogen_open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    channel->state = calloc(1, channel->ops->state_bytes);
    if (!channel->state) return HALOGEN_OUT_OF_MEMORY("a channel");
    return channel->ops->open(exchange, channel);
}

void halogen_close_channel(halogen_channel *channel)
{
    if (channel->is_borrowed) return;
    if (channel->state && channel->ops->close) channel->ops->close(channel);
    free(channel->state);
    channel->state = NULL;
}
