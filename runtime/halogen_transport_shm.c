/* The `shm` transport: the sender packs straight into shared memory, and the receiver unpacks from
 * there. Each channel alternates between two slabs, and each slab ends in a `ready` counter.
 *
 * The receiver reads whole messages: the sender packs, then stores ready = r with release, and the
 * receiver unpacks after it has loaded r with acquire.
 *
 * The sender overwrites nothing unread:
 * - Two ranks that send both ways share two slabs, and swap them each round. A rank packs round
 *   r + 1 into the slab from which it has itself unpacked round r. That is also fast, since those
 *   cache lines are on its core already.
 * - A one-way channel has both slabs to itself, so round r + 1 reuses the slab of round r - 1. The
 *   sender's round r ends only when it has loaded consumed >= r - 1 with acquire, which the
 *   receiver stored with release after unpacking.
 *
 * A synchronous send also waits for started >= r, which the receiver stores in its start. Between
 * ranks that send both ways, the other's message says as much.
 *
 * A channel's memory belongs to its receiver: one slab, or   slab | slab | consumed, started. */
#include "halogen_internal.h"

#include <string.h>

#define PREFETCHED_BYTES 16384

typedef atomic_ullong counter;

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "only lock-free atomics work between processes");

/* `ready` follows the message closely, so that it brings the last bytes with it. */
static size_t ready_offset(const halogen_channel *channel)
{
    const size_t back = channel->opposite ? channel->opposite->bytes : 0;
    return halogen_round_up(channel->bytes > back ? channel->bytes : back, sizeof(counter));
}

static size_t slab_bytes(const halogen_channel *channel)
{
    return halogen_round_up(ready_offset(channel) + sizeof(counter), HALOGEN_LINE);
}

static size_t channel_bytes(const halogen_channel *channel)
{
    return channel->opposite ? slab_bytes(channel) : 2 * slab_bytes(channel) + HALOGEN_LINE;
}

static char *slab(halogen_channel *channel, uint64_t round)
{
    if (channel->opposite) return (round % 2 ? channel : channel->opposite)->memory;
    return channel->memory + round % 2 * slab_bytes(channel);
}

static counter *ready(halogen_channel *channel, uint64_t round)
{
    return (counter *)(slab(channel, round) + ready_offset(channel));
}

static counter *consumed(halogen_channel *channel)
{
    return (counter *)(channel->memory + 2 * slab_bytes(channel));
}

static counter *started(halogen_channel *channel)
{
    return consumed(channel) + 1;
}

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    if (!channel->outgoing) exchange->shared_block.bytes += channel_bytes(channel);
    return HALOGEN_OK;
}

/* A slab's cache lines may be on the other rank's core. Asking for the first ones all at once
 * overlaps their journeys, and the processor's own prefetcher takes over from there. */
static char *prefetched(char *message, size_t bytes, bool to_write)
{
#ifdef __GNUC__
    for (size_t offset = 0; offset < bytes && offset < PREFETCHED_BYTES; offset += 64) {
        if (!to_write) {
            __builtin_prefetch(message + offset);
            continue;
        }
#ifdef __x86_64__
        /* Without -march, the builtin would fetch the line only for reading. */
        __asm__("prefetchw %0" : : "m"(message[offset]));
#else
        __builtin_prefetch(message + offset, 1);
#endif
    }
#endif
    return message;
}

static char *send_buffer(halogen_channel *channel, uint64_t round)
{
    return prefetched(slab(channel, round), channel->bytes, true);
}

static halogen_status send_message(halogen_channel *channel, uint64_t round)
{
    atomic_store_explicit(ready(channel, round), round, memory_order_release);
    return HALOGEN_OK;
}

static halogen_status poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    if (channel->opposite) {
        *done = true;
    } else if (channel->synchronous) {
        /* A receiver that has started round r has consumed r - 1, and may be in r + 1 by now. */
        *done = atomic_load_explicit(started(channel), memory_order_acquire) - round <= 1;
    } else {
        *done = round - atomic_load_explicit(consumed(channel), memory_order_acquire) <= 1;
    }
    return HALOGEN_OK;
}

static halogen_status expect(halogen_channel *channel, uint64_t round)
{
    if (channel->synchronous && !channel->opposite)
        atomic_store_explicit(started(channel), round, memory_order_release);
    return HALOGEN_OK;
}

static halogen_status poll_receive(halogen_channel *channel, uint64_t round, const char **message)
{
    if (atomic_load_explicit(ready(channel, round), memory_order_acquire) == round) {
        *message = prefetched(slab(channel, round), channel->bytes, false);
    }
    return HALOGEN_OK;
}

static void release(halogen_channel *channel, uint64_t round)
{
    if (!channel->opposite) atomic_store_explicit(consumed(channel), round, memory_order_release);
}

const halogen_transport_ops halogen_transport_shm = {
    .name = "shm",
    .open = open_channel,
    .send_buffer = send_buffer,
    .send = send_message,
    .poll_send = poll_send,
    .expect = expect,
    .poll_receive = poll_receive,
    .release = release,
};

/* Tells the sender where the channel is. Clearing it here also puts its pages near the receiver. */
static halogen_status offer_channel(halogen_exchange *exchange, halogen_channel *channel,
                                    size_t offset)
{
    const halogen_context *context = exchange->context;
    int rank_on_node = 0;
    MPI_Comm_rank(context->node, &rank_on_node);
    channel->address[0] = halogen_arena_number(exchange->shared_block.arena);
    channel->address[1] = (int64_t)offset;

    char *base = NULL;
    const halogen_status status =
        halogen_arena_base(context, (int)channel->address[0], rank_on_node, &base);
    if (status == HALOGEN_OK) channel->memory = memset(base + offset, 0, channel_bytes(channel));
    atomic_thread_fence(memory_order_release);
    HALOGEN_TRY(HALOGEN_MPI(MPI_Isend, channel->address, 2, MPI_INT64_T, channel->peer,
                            HALOGEN_SETUP_TAG, context->comm, &channel->request));
    return status;
}

static halogen_status accept_channel(const halogen_context *context, halogen_channel *channel)
{
    char *base = NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, channel->address, 2, MPI_INT64_T, channel->peer,
                            HALOGEN_SETUP_TAG, context->comm, &channel->request));
    HALOGEN_TRY(halogen_await(&channel->request));
    atomic_thread_fence(memory_order_acquire);
    HALOGEN_TRY(
        halogen_arena_base(context, (int)channel->address[0], channel->peer_on_node, &base));
    channel->memory = base + channel->address[1];
    return HALOGEN_OK;
}

/* Goes on after a failure, since peers wait for this rank's messages. */
halogen_status halogen_shm_connect(halogen_exchange *exchange)
{
    halogen_status status = HALOGEN_OK;
    size_t offset = exchange->shared_block.offset;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->transport != &halogen_transport_shm) continue;
        const halogen_status offered = offer_channel(exchange, channel, offset);
        if (offered != HALOGEN_OK) status = offered;
        offset += channel_bytes(channel);
    }
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->transport != &halogen_transport_shm) continue;
        const halogen_status ended = channel->outgoing ? accept_channel(exchange->context, channel)
                                                       : halogen_await(&channel->request);
        if (ended != HALOGEN_OK) status = ended;
    }
    return status;
}
