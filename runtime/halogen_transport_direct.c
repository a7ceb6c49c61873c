/* The `direct` transport: one rank copies from the sender's field to the receiver's halo, with the
 * kernels of a local link. Both arrays are in the context's shared memory.
 *
 * In its start, each end writes where its arrays are, and then stores started = r with release. An
 * end that has loaded the other's r with acquire may claim the round, by moving `claimed` from
 * r - 1 to r. The winner copies, and stores copied = r with release. Each end's round ends when it
 * has loaded that with acquire, so the places are rewritten only when nobody reads them.
 *
 * A channel's memory is   sender's half | receiver's half | claimed, copied,
 * and a half is `started` and then the place of each task's array. */
#include "halogen_slabs.h"

static size_t half_bytes(const halogen_channel *channel)
{
    return halogen_round_up((channel->tasks.count + 1) * sizeof(uint64_t), HALOGEN_LINE);
}

static halogen_counter *started(const halogen_channel *channel, bool of_sender)
{
    return (halogen_counter *)(channel->memory + (of_sender ? 0 : half_bytes(channel)));
}

static uint64_t *places(const halogen_channel *channel, bool of_sender)
{
    return (uint64_t *)(started(channel, of_sender) + 1);
}

static halogen_counter *claimed(const halogen_channel *channel)
{
    return (halogen_counter *)(channel->memory + 2 * half_bytes(channel));
}

static halogen_counter *copied(const halogen_channel *channel)
{
    return claimed(channel) + 1;
}

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    (void)exchange;
    channel->window_bytes = 2 * half_bytes(channel) + HALOGEN_LINE;
    return HALOGEN_OK;
}

static size_t own_array(const halogen_channel *channel, const halogen_task *task)
{
    return channel->outgoing ? task->from : task->to;
}

halogen_status halogen_direct_check(const halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        for (size_t k = 0; halogen_is_direct(channel) && k < channel->tasks.count; ++k) {
            const size_t array = own_array(channel, &channel->tasks.items[k]);
            if (halogen_arena_place(context, exchange->arrays[array], exchange->array_needs[array]))
                continue;
            return HALOGEN_FAIL(
                HALOGEN_ERROR_ARGUMENT,
                "exchange %s: under the direct transport, the array of field %s for "
                "domain %d must come from halogen_shared_allocate on this context",
                exchange->plan->name, exchange->layouts[array / (size_t)context->local_count].field,
                context->local_domains[array % (size_t)context->local_count]);
        }
    }
    return HALOGEN_OK;
}

void halogen_direct_offer(halogen_exchange *exchange, halogen_channel *channel)
{
    uint64_t *own = places(channel, channel->outgoing);
    for (size_t k = 0; k < channel->tasks.count; ++k) {
        const void *array = exchange->arrays[own_array(channel, &channel->tasks.items[k])];
        const uint64_t place = halogen_arena_place(exchange->context, array, 0);
        /* A line that is not written stays in the other's cache. */
        if (own[k] != place) own[k] = place;
    }
    atomic_store_explicit(started(channel, channel->outgoing), exchange->round,
                          memory_order_release);
    channel->pending = true;
}

bool halogen_direct_claim(halogen_exchange *exchange, halogen_channel *channel)
{
    const uint64_t round = exchange->round;
    unsigned long long last = round - 1;
    if (atomic_load_explicit(started(channel, !channel->outgoing), memory_order_acquire) != round ||
        atomic_load_explicit(claimed(channel), memory_order_relaxed) != last ||
        !atomic_compare_exchange_strong(claimed(channel), &last, round)) {
        return false;
    }
    const uint64_t *others = places(channel, !channel->outgoing);
    for (size_t k = 0; k < channel->tasks.count; ++k) {
        const halogen_task *task = &channel->tasks.items[k];
        exchange->arrays[channel->outgoing ? task->to : task->from] =
            halogen_arena_address(exchange->context, channel->peer_on_node, others[k]);
    }
    return true;
}

static halogen_status release(halogen_channel *channel, uint64_t round)
{
    atomic_store_explicit(copied(channel), round, memory_order_release);
    return HALOGEN_OK;
}

static halogen_status poll_copied(halogen_channel *channel, uint64_t round, bool *done)
{
    *done = atomic_load_explicit(copied(channel), memory_order_acquire) == round;
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_transport_direct = {
    .name = "direct",
    .open = open_channel,
    .poll_send = poll_copied,
    .release = release,
};
