/* Gives each channel in a window its memory. The receiver has it, and tells only its sender where.
 *
 * No failure may leave a rank waiting, or a message for a later create. So all listen before the
 * ranks agree to go on, and a listener waits only once they agree that all was told. */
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
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_sync, channel->window));
    return halogen_tell(exchange->context, channel->peer, channel->address);
}

static halogen_status accept(const halogen_context *context, halogen_channel *channel)
{
    HALOGEN_TRY(halogen_stop_listening(channel, true));
    channel->window = halogen_arena_window(context, (int)channel->address[0]);
    atomic_thread_fence(memory_order_acquire);
    if (channel->transport != &halogen_transport_rma) {
        channel->memory =
            halogen_arena_address(context, channel->peer_on_node,
                                  halogen_place_of(channel->address[0], channel->address[1]));
    }
    return HALOGEN_MPI(MPI_Win_sync, channel->window);
}

halogen_status halogen_listen(const halogen_context *context, halogen_channel *channel)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, channel->address, 2, MPI_INT64_T, channel->peer,
                            HALOGEN_SETUP_TAG, context->comm, &channel->request));
    channel->is_listening = true;
    return HALOGEN_OK;
}

halogen_status halogen_tell(const halogen_context *context, int peer, const int64_t address[2])
{
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Issend, address, 2, MPI_INT64_T, peer, HALOGEN_SETUP_TAG,
                            context->comm, &request));
    return halogen_await(&request);
}

halogen_status halogen_stop_listening(halogen_channel *channel, bool was_told)
{
    if (!channel->is_listening) return HALOGEN_OK;
    channel->is_listening = false;
    if (!was_told) MPI_Cancel(&channel->request);
    return halogen_await(&channel->request);
}

halogen_status halogen_connect_windows(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    halogen_status status = HALOGEN_OK;
    size_t offset = 0;
    for (size_t i = exchange->send_count; status == HALOGEN_OK && i < exchange->channel_count;
         ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->window_bytes > 0) status = offer(exchange, channel, offset);
        offset += channel->window_bytes;
    }
    bool any_window = exchange->shared_block.bytes > 0;
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, &any_window));
    for (size_t i = 0; status == HALOGEN_OK && i < exchange->send_count; ++i) {
        if (exchange->channels[i].window_bytes > 0)
            status = accept(context, &exchange->channels[i]);
    }
    return any_window ? halogen_agree(context->comm, status, NULL, NULL) : HALOGEN_OK;
}
