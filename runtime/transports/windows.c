/* Which ranks have windows together, and where each channel's memory is in them. The receiver has
 * that memory, and tells only its sender where. */
#include "transports/transports.h"

#include <stdlib.h>

/* ---- Of a context ---- */

static halogen_status close_windows(halogen_context *context)
{
    halogen_status status = HALOGEN_OK;
    for (halogen_medium medium = HALOGEN_WINDOW; medium <= HALOGEN_SHARED_WINDOW; ++medium) {
        halogen_windows *windows = halogen_windows_of(context, medium);
        if (status == HALOGEN_OK) status = halogen_arena_free_all(windows);
        if (windows->comm != MPI_COMM_NULL) MPI_Comm_free(&windows->comm);
        free(windows->members);
    }
    return status;
}

static const halogen_extension windows_extension = {.close_context = close_windows};

halogen_windows *halogen_windows_of(const halogen_context *context, halogen_medium medium)
{
    halogen_windows *both = halogen_attached(&context->attachments, &windows_extension);
    return both ? &both[medium - HALOGEN_WINDOW] : NULL;
}

halogen_status halogen_prepare_windows(halogen_context *context)
{
    if (context->rank_count == 1 || halogen_windows_of(context, HALOGEN_WINDOW)) return HALOGEN_OK;
    halogen_windows *both =
        halogen_attach(&context->attachments, &windows_extension, 2 * sizeof *both);
    if (!both) return HALOGEN_OUT_OF_MEMORY("the list of windows");
    both[0].comm = both[1].comm = MPI_COMM_NULL;
    return HALOGEN_OK;
}

static halogen_status make_member_list(halogen_windows *windows)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_size, windows->comm, &windows->member_count));
    windows->members = calloc((size_t)windows->member_count, sizeof *windows->members);
    if (!windows->members) return HALOGEN_OUT_OF_MEMORY("the ranks of a node");
    return HALOGEN_OK;
}

halogen_status halogen_open_shared_windows(halogen_context *context)
{
    halogen_windows *windows = halogen_windows_of(context, HALOGEN_SHARED_WINDOW);
    if (!windows || windows->are_shared) return HALOGEN_OK;
    windows->are_shared = true;
    if (MPI_Comm_split_type(context->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &windows->comm))
        return HALOGEN_OUT_OF_COMMUNICATORS;
    HALOGEN_TRY(halogen_agree(context->comm, make_member_list(windows), NULL, NULL));
    if (windows->member_count == 1) return HALOGEN_MPI(MPI_Comm_free, &windows->comm);
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Iallgather, &context->rank, 1, MPI_INT, windows->members, 1,
                            MPI_INT, windows->comm, &request));
    return halogen_await(&request);
}

static int by_rank(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int halogen_member_of_node(const halogen_context *context, int rank)
{
    const halogen_windows *windows = halogen_windows_of(context, HALOGEN_SHARED_WINDOW);
    if (!windows || windows->comm == MPI_COMM_NULL) return -1;
    const int *found =
        bsearch(&rank, windows->members, (size_t)windows->member_count, sizeof rank, by_rank);
    return found ? (int)(found - windows->members) : -1;
}

/* ---- Of an exchange ---- */

/* NULL unless the channel has a place of its own in such a window. */
static halogen_window_end *window_end(const halogen_channel *channel, halogen_medium medium)
{
    return channel->ops->medium == medium && !channel->is_borrowed ? channel->state : NULL;
}

static void release_blocks(halogen_exchange *exchange);
static const halogen_extension block_extension = {.close_exchange = release_blocks};

static halogen_block *block_of(const halogen_exchange *exchange, halogen_medium medium)
{
    halogen_block *both = halogen_attached(&exchange->attachments, &block_extension);
    return both ? &both[medium - HALOGEN_WINDOW] : NULL;
}

static void release_block(halogen_exchange *exchange, halogen_medium medium)
{
    for (size_t i = 0; i < exchange->send_count; ++i) {
        halogen_window_end *end = window_end(&exchange->channels[i], medium);
        if (end) halogen_stop_listening(&end->mailbox, false);
    }
    halogen_arena_give_back(block_of(exchange, medium));
}

static void release_blocks(halogen_exchange *exchange)
{
    release_block(exchange, HALOGEN_WINDOW);
    release_block(exchange, HALOGEN_SHARED_WINDOW);
}

halogen_status halogen_reserve_block(halogen_exchange *exchange, halogen_medium medium,
                                     bool *is_lacking)
{
    halogen_windows *windows = halogen_windows_of(exchange->context, medium);
    if (!windows) return HALOGEN_OK;
    if (!block_of(exchange, medium))
        halogen_attach(&exchange->attachments, &block_extension, 2 * sizeof(halogen_block));
    halogen_block *block = block_of(exchange, medium);
    if (!block) return HALOGEN_OUT_OF_MEMORY("a block of a window");
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        halogen_window_end *end = window_end(channel, medium);
        if (end && channel->outgoing)
            HALOGEN_TRY(halogen_listen(exchange->context, channel->peer, &end->mailbox));
        if (end && !channel->outgoing) block->bytes += end->bytes;
    }
    *is_lacking = block->bytes > 0 && !halogen_arena_take(windows, block);
    return HALOGEN_OK;
}

/* Setting the counters here also puts the pages near the receiver. */
static halogen_status offer_memory(const halogen_context *context, const halogen_channel *channel,
                                   const halogen_block *block, size_t offset)
{
    halogen_window_end *end = channel->state;
    end->memory = halogen_block_memory(block) + offset;
    uint64_t *words = (uint64_t *)end->memory;
    for (size_t i = 0; i < end->bytes / sizeof *words; ++i) words[i] = HALOGEN_FIRST_ROUND;
    halogen_block_address(block, offset, end->mailbox.address);
    end->window = halogen_arena_window(halogen_windows_of(context, channel->ops->medium),
                                       end->mailbox.address[0]);
    atomic_thread_fence(memory_order_release);
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_sync, end->window));
    return halogen_tell(context, channel->peer, end->mailbox.address);
}

static halogen_status accept_memory(const halogen_context *context, const halogen_channel *channel)
{
    const halogen_windows *windows = halogen_windows_of(context, channel->ops->medium);
    halogen_window_end *end = channel->state;
    const int64_t *address = end->mailbox.address;
    HALOGEN_TRY(halogen_stop_listening(&end->mailbox, true));
    end->window = halogen_arena_window(windows, address[0]);
    atomic_thread_fence(memory_order_acquire);
    if (windows->are_shared) {
        end->memory = halogen_arena_address(windows, halogen_member_of_node(context, channel->peer),
                                            halogen_place_of(address[0], address[1]));
    }
    return HALOGEN_MPI(MPI_Win_sync, end->window);
}

halogen_status halogen_connect_windows(halogen_exchange *exchange, halogen_medium medium,
                                       bool any_lacking)
{
    const halogen_context *context = exchange->context;
    halogen_block *block = block_of(exchange, medium);
    if (!block) return HALOGEN_OK;
    HALOGEN_TRY(halogen_arena_provide(context->comm, halogen_windows_of(context, medium), block,
                                      any_lacking));
    halogen_status status = HALOGEN_OK;
    size_t offset = 0;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        const halogen_window_end *end = window_end(&exchange->channels[i], medium);
        if (!end || status != HALOGEN_OK) continue;
        status = offer_memory(context, &exchange->channels[i], block, offset);
        offset += end->bytes;
    }
    bool any_window = block->bytes > 0;
    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, &any_window));
    for (size_t i = 0; status == HALOGEN_OK && i < exchange->send_count; ++i) {
        if (window_end(&exchange->channels[i], medium))
            status = accept_memory(context, &exchange->channels[i]);
    }
    return any_window ? halogen_agree(context->comm, status, NULL, NULL) : HALOGEN_OK;
}

halogen_status halogen_fall_back_to_mpi(halogen_exchange *exchange, halogen_medium medium)
{
    release_block(exchange, medium);
    halogen_status status = HALOGEN_OK;
    for (size_t i = 0; status == HALOGEN_OK && i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->ops->medium != medium) continue;
        halogen_close_channel(channel);
        channel->ops = &halogen_mpi_channel;
        status = halogen_open_channel(exchange, channel);
    }
    return halogen_agree(exchange->context->comm, status, NULL, NULL);
}
