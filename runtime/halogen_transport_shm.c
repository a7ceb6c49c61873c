/* The `shm` transport: the sender packs straight into shared memory, and the receiver unpacks from
 * there; see halogen_slabs.h. Counters are stored with release, and loaded with acquire. */
#include "halogen_slabs.h"

#define PREFETCHED_BYTES 16384

static char *slab(halogen_channel *channel, uint64_t round)
{
    if (channel->opposite) return (round % 2 ? channel : channel->opposite)->memory;
    return channel->memory + round % 2 * halogen_slab_bytes(channel);
}

static halogen_counter *ready(halogen_channel *channel, uint64_t round)
{
    return (halogen_counter *)(slab(channel, round) + halogen_ready_offset(channel));
}

static halogen_counter *receipt(halogen_channel *channel)
{
    return (halogen_counter *)(channel->memory + halogen_receipt_offset(channel));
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
    *done = channel->opposite ||
            halogen_receipt_suffices(channel, round,
                                     atomic_load_explicit(receipt(channel), memory_order_acquire));
    return HALOGEN_OK;
}

static halogen_status expect(halogen_channel *channel, uint64_t round)
{
    if (channel->synchronous && !channel->opposite)
        atomic_store_explicit(receipt(channel), round, memory_order_release);
    return HALOGEN_OK;
}

static halogen_status poll_receive(halogen_channel *channel, uint64_t round, const char **message)
{
    if (atomic_load_explicit(ready(channel, round), memory_order_acquire) == round) {
        *message = prefetched(slab(channel, round), channel->bytes, false);
    }
    return HALOGEN_OK;
}

static halogen_status release(halogen_channel *channel, uint64_t round)
{
    if (!channel->synchronous && !channel->opposite)
        atomic_store_explicit(receipt(channel), round, memory_order_release);
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_transport_shm = {
    .name = "shm",
    .open = halogen_open_slabs,
    .send_buffer = send_buffer,
    .send = send_message,
    .poll_send = poll_send,
    .expect = expect,
    .poll_receive = poll_receive,
    .release = release,
};
