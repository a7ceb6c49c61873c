/* Gives each channel in a window its memory. The receiver has it, and tells only its sender where.
 */
#include "halogen_internal.h"

/* Setting the counters here also puts the pages near the receiver. */
static halogen_status offer(const halogen_exchange *exchange, halogen_channel *channel,
                            size_t offset)
{
    const halogen_block *block = &exchange->shared_block;
    channel->memory = halogen_block_memory(block) + offset;
    uint64_t *words = (uint64_t *)channel->memory;
    for (size_t i = 0; i < channel->window_bytes / sizeof *words; ++i)
        words[i] = HALOGEN_FIRST_ROUND;
    halogen_block_address(block, offset, channel->address);
    channel->window = halogen_arena_window(exchange->context, (int)channel->address[0]);
    atomic_thread_fence(memory_order_release);
    const halogen_status synced = HALOGEN_MPI(MPI_Win_sync, channel->window);
    HALOGEN_TRY(halogen_tell(exchange->context, channel));
    return synced;
}

static halogen_status accept(const halogen_context *context, halogen_channel *channel)
{
    HALOGEN_TRY(halogen_hear(context, channel));
    channel->window = halogen_arena_window(context, (int)channel->address[0]);
    atomic_thread_fence(memory_order_acquire);
    if (channel->transport != &halogen_transport_rma) {
        channel->memory =
            halogen_arena_address(context, channel->peer_on_node,
                                  halogen_place_of(channel->address[0], channel->address[1]));
    }
    return HALOGEN_MPI(MPI_Win_sync, channel->window);
}

halogen_status halogen_tell(const halogen_context *context, halogen_channel *channel)
{
    return HALOGEN_MPI(MPI_Isend, channel->address, 2, MPI_INT64_T, channel->peer,
                       HALOGEN_SETUP_TAG, context->comm, &channel->request);
}

halogen_status halogen_hear(const halogen_context *context, halogen_channel *channel)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, channel->address, 2, MPI_INT64_T, channel->peer,
                            HALOGEN_SETUP_TAG, context->comm, &channel->request));
    return halogen_await(&channel->request);
}

/* Goes on after a failure, since peers wait for this rank's messages. */
halogen_status halogen_connect_windows(halogen_exchange *exchange)
{
    halogen_status status = HALOGEN_OK;
    size_t offset = 0;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->window_bytes == 0) continue;
        const halogen_status offered = offer(exchange, channel, offset);
        if (offered != HALOGEN_OK) status = offered;
        offset += channel->window_bytes;
    }
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->window_bytes == 0) continue;
        const halogen_status ended = channel->outgoing ? accept(exchange->context, channel)
                                                       : halogen_await(&channel->request);
        if (ended != HALOGEN_OK) status = ended;
    }
    return status;
}
