/* The `direct` transport: one rank copies from the sender's field to the receiver's halo, with the
 * kernels of a local link. Both arrays are in the context's shared memory.
 *
 * In its start, each end writes where its arrays are, and then stores started = r with release. An
 * end that has loaded the other's r with acquire may claim the round, by moving `claimed` from
 * r - 1 to r. The winner copies, and stores copied = r with release. Each end's round ends when it
 * has loaded that with acquire, so the places are rewritten only when nobody reads them.
 *
 * A channel's memory is   sender's half | receiver's half | claimed, copied,
 * and a half is `started` and then each task's array. */
#include "transports/slabs.h"

/* A copy is better made by its receiver, which will read the halo next. */
#define POLLS_BEFORE_PUSHING 200

typedef struct direct_state {
    halogen_window_end end;
    const halogen_windows *windows;
    size_t half_bytes;
    int member; /* the peer's number on the node */
    int idle_polls;
} direct_state;

typedef struct offered_array {
    uint64_t place;
    int64_t points; /* in a layer, which only the holder knows of an update's array */
} offered_array;

static halogen_counter *started(const direct_state *own, bool of_sender)
{
    return (halogen_counter *)(own->end.memory + (of_sender ? 0 : own->half_bytes));
}

static offered_array *offered_arrays(const direct_state *own, bool of_sender)
{
    return (offered_array *)(started(own, of_sender) + 1);
}

static halogen_counter *claimed(const direct_state *own)
{
    return (halogen_counter *)(own->end.memory + 2 * own->half_bytes);
}

static halogen_counter *copied(const direct_state *own)
{
    return claimed(own) + 1;
}

static halogen_status direct_open(halogen_exchange *exchange, halogen_channel *channel)
{
    direct_state *own = channel->state;
    own->windows = halogen_windows_of(exchange->context, HALOGEN_SHARED_WINDOW);
    own->member = halogen_member_of_node(exchange->context, channel->peer);
    own->half_bytes = halogen_round_up(
        sizeof(halogen_counter) + channel->tasks.count * sizeof(offered_array), HALOGEN_LINE);
    own->end.bytes = 2 * own->half_bytes + HALOGEN_LINE;
    return HALOGEN_OK;
}

static size_t own_array(const halogen_channel *channel, const halogen_task *task)
{
    return channel->outgoing ? task->from : task->to;
}

static halogen_status check_reachable(const halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        for (size_t k = 0; channel->ops->copies_directly && k < channel->tasks.count; ++k) {
            const direct_state *own = channel->state;
            const size_t array = own_array(channel, &channel->tasks.items[k]);
            if (halogen_arena_place(own->windows, exchange->arrays[array],
                                    exchange->array_needs[array]))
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

static halogen_status offer_arrays(halogen_exchange *exchange, halogen_channel *channel)
{
    direct_state *own = channel->state;
    offered_array *offers = offered_arrays(own, channel->outgoing);
    for (size_t k = 0; k < channel->tasks.count; ++k) {
        const halogen_task *task = &channel->tasks.items[k];
        const offered_array offer = {
            halogen_arena_place(own->windows, exchange->arrays[own_array(channel, task)], 0),
            channel->outgoing ? task->work.from_points : task->work.to_points};
        /* A line that is not written stays in the other's cache. */
        if (offers[k].place != offer.place || offers[k].points != offer.points) offers[k] = offer;
    }
    atomic_store_explicit(started(own, channel->outgoing), exchange->round, memory_order_release);
    own->idle_polls = 0;
    return HALOGEN_OK;
}

static bool claim_copy(const direct_state *own, bool is_sender, uint64_t round)
{
    unsigned long long last = round - 1;
    return atomic_load_explicit(started(own, !is_sender), memory_order_acquire) == round &&
           atomic_load_explicit(claimed(own), memory_order_relaxed) == last &&
           atomic_compare_exchange_strong(claimed(own), &last, round);
}

static void copy_directly(halogen_exchange *exchange, const halogen_channel *channel)
{
    const direct_state *own = channel->state;
    const offered_array *offers = offered_arrays(own, !channel->outgoing);
    for (size_t k = 0; k < channel->tasks.count; ++k) {
        halogen_task *task = &channel->tasks.items[k];
        *(channel->outgoing ? &task->work.to_points : &task->work.from_points) = offers[k].points;
        exchange->arrays[channel->outgoing ? task->to : task->from] =
            halogen_arena_address(own->windows, own->member, offers[k].place);
    }
    halogen_begin_activity(exchange);
    halogen_run_tasks(exchange, &channel->tasks);
    halogen_end_activity(exchange, channel->outgoing ? HALOGEN_PACKING : HALOGEN_UNPACKING,
                         channel);
    atomic_store_explicit(copied(own), exchange->round, memory_order_release);
}

static halogen_status direct_poll(halogen_exchange *exchange, halogen_channel *channel, bool *done)
{
    direct_state *own = channel->state;
    if (channel->outgoing && own->idle_polls < POLLS_BEFORE_PUSHING) {
        ++own->idle_polls;
    } else if (claim_copy(own, channel->outgoing, exchange->round)) {
        copy_directly(exchange, channel);
    }
    *done = atomic_load_explicit(copied(own), memory_order_acquire) == exchange->round;
    return HALOGEN_OK;
}

/* Only copies go without a buffer. */
static const halogen_channel_ops *choose_direct(const halogen_exchange *exchange, int peer)
{
    static const halogen_channel_ops direct_channel = {
        .name = "direct",
        .medium = HALOGEN_SHARED_WINDOW,
        .copies_directly = true,
        .state_bytes = sizeof(direct_state),
        .open = direct_open,
        .begin = offer_arrays,
        .poll = direct_poll,
    };
    const halogen_channel_ops *buffered = halogen_choose_shm(exchange, peer);
    const bool copies = !exchange->plan->reduces && !exchange->plan->has_sizes_only;
    return buffered && copies ? &direct_channel : buffered;
}

const halogen_transport_ops halogen_direct_transport = {
    .copies_directly = true,
    .prepare_context = halogen_prepare_windows,
    .open_context = halogen_open_shared_windows,
    .choose = choose_direct,
    .prepare_exchange = halogen_prepare_shm,
    .connect = halogen_connect_shm,
    .check_arrays = check_reachable,
};
