/* The `shm` transport: the sender packs straight into shared memory, and the receiver unpacks from
 * there; see slabs.h. Counters are stored with release, and loaded with acquire. */
#include "transports/slabs.h"

#define PREFETCHED_BYTES 16384

typedef struct shm_state {
    halogen_window_end end;
    halogen_slabs layout;
    char *slabs[2]; /* by the round's parity */
} shm_state;

static shm_state *shm_of(const halogen_channel *channel)
{
    return channel->state;
}

static halogen_counter *shm_ready(const shm_state *own, uint64_t round)
{
    return (halogen_counter *)(own->slabs[round % 2] + own->layout.ready);
}

static halogen_counter *shm_receipt(const shm_state *own)
{
    return (halogen_counter *)(own->end.memory + own->layout.receipt);
}

static halogen_status shm_open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    shm_state *own = shm_of(channel);
    own->layout = halogen_lay_out_slabs(exchange, channel, channel->opposite != NULL);
    own->end.bytes = own->layout.bytes;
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

static char *shm_send_buffer(halogen_channel *channel, uint64_t round)
{
    return prefetched(shm_of(channel)->slabs[round % 2], channel->bytes, true);
}

static halogen_status shm_send(halogen_channel *channel, uint64_t round)
{
    atomic_store_explicit(shm_ready(shm_of(channel), round), round + channel->stamp,
                          memory_order_release);
    return HALOGEN_OK;
}

static halogen_status shm_poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    const shm_state *own = shm_of(channel);
    *done = channel->opposite ||
            halogen_receipt_suffices(&own->layout, round,
                                     atomic_load_explicit(shm_receipt(own), memory_order_acquire));
    return HALOGEN_OK;
}

static halogen_status shm_expect(halogen_channel *channel, uint64_t round)
{
    if (!channel->opposite && shm_of(channel)->layout.synchronous)
        atomic_store_explicit(shm_receipt(shm_of(channel)), round, memory_order_release);
    return HALOGEN_OK;
}

static halogen_status shm_poll_receive(halogen_channel *channel, uint64_t round,
                                       const char **message)
{
    const shm_state *own = shm_of(channel);
    if (atomic_load_explicit(shm_ready(own, round), memory_order_acquire) == round + channel->stamp)
        *message = prefetched(own->slabs[round % 2], channel->bytes, false);
    return HALOGEN_OK;
}

static halogen_status shm_release(halogen_channel *channel, uint64_t round)
{
    if (!channel->opposite && !shm_of(channel)->layout.synchronous)
        atomic_store_explicit(shm_receipt(shm_of(channel)), round, memory_order_release);
    return HALOGEN_OK;
}

static const halogen_channel_ops shm_channel = {
    .name = "shm",
    .medium = HALOGEN_SHARED_WINDOW,
    .state_bytes = sizeof(shm_state),
    .open = shm_open_channel,
    .send_buffer = shm_send_buffer,
    .send = shm_send,
    .poll_send = shm_poll_send,
    .expect = shm_expect,
    .poll_receive = shm_poll_receive,
    .release = shm_release,
};

const halogen_channel_ops *halogen_choose_shm(const halogen_exchange *exchange, int peer)
{
    return halogen_member_of_node(exchange->context, peer) >= 0 ? &shm_channel : NULL;
}

halogen_status halogen_prepare_shm(halogen_exchange *exchange, bool *is_lacking)
{
    return halogen_reserve_block(exchange, HALOGEN_SHARED_WINDOW, is_lacking);
}

halogen_status halogen_connect_shm(halogen_exchange *exchange, bool any_lacking)
{
    HALOGEN_TRY(halogen_connect_windows(exchange, HALOGEN_SHARED_WINDOW, any_lacking));
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (channel->ops != &shm_channel || channel->is_borrowed) continue;
        shm_state *own = shm_of(channel);
        own->slabs[0] = shm_of(channel->opposite ? channel->opposite : channel)->end.memory;
        own->slabs[1] = own->end.memory + (channel->opposite ? 0 : own->layout.slab_bytes);
    }
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_shm_transport = {
    .prepare_context = halogen_prepare_windows,
    .open_context = halogen_open_shared_windows,
    .choose = halogen_choose_shm,
    .prepare_exchange = halogen_prepare_shm,
    .connect = halogen_connect_shm,
};
