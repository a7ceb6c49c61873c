/* A round on device arrays. The model's stream gets, in order:
 *
 *   start:  wait `finished` | arrays | pack, copies to the host | `packed` | local
 *   wait:   copies to the device, unpack | `finished`
 *
 * MPI knows nothing of streams, so the host waits for `packed` before it sends. It also waits for
 * the last round's `finished` before it lets a message into the buffer that that round unpacks. A
 * rank with no peers needs neither, and only queues its kernels. So does one with a stream
 * transport. Such rounds can be captured, and then leave `finished` out: a graph has one order.
 *
 * A message that arrives in a slab is copied at once, on halogen's own stream. It counts as
 * received only when that copy has ended, since the slab's next writer knows nothing of streams. */
#include "halogen_device_internal.h"

#include <sched.h>

/* ---- Messages ---- */

static halogen_status send_message(const halogen_exchange *exchange, halogen_message *message)
{
    message->awaits_packing = false;
    return message->is_remote ? halogen_send(message->channel, exchange->round) : HALOGEN_OK;
}

static halogen_status send_as_packed(const halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    for (size_t i = 0; i < exchange->send_count; ++i) state->messages[i].awaits_packing = true;
    for (size_t left = exchange->send_count; left > 0;) {
        const size_t before = left;
        for (size_t i = 0; i < exchange->send_count; ++i) {
            halogen_message *message = &state->messages[i];
            /* The parts for one peer leave in order. */
            if (!message->awaits_packing ||
                (message->channel->part > 0 && message[-1].awaits_packing))
                continue;
            bool packed = false;
            void *event = message->packed ? message->packed : state->packed;
            HALOGEN_TRY(HALOGEN_DEVICE(state, event_test, event, &packed));
            if (packed) HALOGEN_TRY(send_message(exchange, message));
            left -= packed;
        }
        if (left == before) sched_yield();
    }
    return HALOGEN_OK;
}

static halogen_status expect_messages(const halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    HALOGEN_TRY(halogen_await_event(state, state->finished));
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        if (state->messages[i].is_remote)
            HALOGEN_TRY(halogen_expect(state->messages[i].channel, exchange->round));
    }
    return HALOGEN_OK;
}

static halogen_status poll_arrival(const halogen_exchange *exchange, halogen_message *message,
                                   bool *done)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    halogen_channel *channel = message->channel;
    if (!message->is_leaving_slab) {
        const char *arrived = NULL;
        HALOGEN_TRY(channel->ops->poll_receive(channel, exchange->round, &arrived));
        *done = arrived != NULL;
        if (!arrived || !message->uses_slab) return HALOGEN_OK;
        HALOGEN_TRY(HALOGEN_DEVICE(state, copy, message->on_device, arrived, channel->bytes,
                                   HALOGEN_HOST_TO_DEVICE, state->own_stream));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, message->left_slab, state->own_stream));
    }
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_test, message->left_slab, done));
    message->is_leaving_slab = !*done;
    return HALOGEN_OK;
}

static halogen_status poll_message(const halogen_exchange *exchange, halogen_message *message)
{
    halogen_channel *channel = message->channel;
    bool done = false;
    if (channel->outgoing) {
        HALOGEN_TRY(channel->ops->poll_send(channel, exchange->round, &done));
    } else {
        HALOGEN_TRY(poll_arrival(exchange, message, &done));
        if (done) HALOGEN_TRY(halogen_release(channel, exchange->round));
    }
    channel->pending = !done;
    return HALOGEN_OK;
}

/* ---- The two halves of a round ---- */

/* The host's time in a phase, for the statistics and for the vendor's profiler. */
static halogen_status run_marked(halogen_exchange *exchange, halogen_activity activity,
                                 halogen_status (*phase)(halogen_exchange *))
{
    const halogen_device_state *state = halogen_device_of(exchange);
    const halogen_device *device = state->device;
    if (device->range_begin) device->range_begin(state->range_names[activity]);
    halogen_begin_activity(exchange);
    const halogen_status status = phase(exchange);
    halogen_end_activity(exchange, activity, NULL);
    if (device->range_end) device->range_end();
    return status;
}

static halogen_status queue_end(halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    const halogen_stream_transport *on_streams =
        state->has_peers ? halogen_streams_of(exchange->context) : NULL;
    state->unpack_is_queued = true;
    if (on_streams) HALOGEN_TRY(on_streams->await(exchange));
    HALOGEN_TRY(halogen_queue_sequence(exchange, state->has_peers ? HALOGEN_SEQUENCE_IN
                                                                  : HALOGEN_SEQUENCE_LOCAL_ROUND));
    if (on_streams && on_streams->release) HALOGEN_TRY(on_streams->release(exchange));
    return state->is_captured ? HALOGEN_OK
                              : HALOGEN_DEVICE(state, event_record, state->finished, state->stream);
}

static halogen_status queue_local(halogen_exchange *exchange)
{
    return halogen_queue_phase(halogen_device_of(exchange), HALOGEN_PHASE_LOCAL,
                               halogen_device_of(exchange)->stream);
}

static halogen_status queue_packs(halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    state->unpack_is_queued = false;
    if (state->mode == HALOGEN_DEVICE_PIPELINED) {
        HALOGEN_TRY(halogen_queue_pipelined_packs(exchange));
    } else {
        HALOGEN_TRY(halogen_queue_sequence(exchange, HALOGEN_SEQUENCE_OUT));
        for (size_t i = 0; i < exchange->send_count; ++i)
            HALOGEN_TRY(halogen_queue_copy_to_slab(exchange, &state->messages[i], state->stream));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, state->packed, state->stream));
    }
    return HALOGEN_OK;
}

static halogen_status send_when_packed(halogen_exchange *exchange)
{
    HALOGEN_TRY(expect_messages(exchange));
    HALOGEN_TRY(send_as_packed(exchange));
    return halogen_flush(exchange);
}

static halogen_status launch_on_device(halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    /* The last round may have been on another stream. */
    if (!state->is_captured) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->stream, state->finished));
    }
    HALOGEN_TRY(halogen_device_queue_arrays(exchange));
    if (!state->has_peers) return run_marked(exchange, HALOGEN_COPYING, queue_end);
    HALOGEN_TRY(run_marked(exchange, HALOGEN_PACKING, queue_packs));
    HALOGEN_TRY(run_marked(exchange, HALOGEN_COPYING, queue_local));
    const halogen_stream_transport *on_streams = halogen_streams_of(exchange->context);
    return run_marked(exchange, HALOGEN_WAITING, on_streams ? on_streams->send : send_when_packed);
}

static bool is_message_pending(const halogen_exchange *exchange, size_t channel)
{
    return halogen_device_of(exchange)->messages[channel].channel->pending;
}

static halogen_status poll_on_device(halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    bool all_arrived = true;
    exchange->pending_count = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = state->messages[i].channel;
        if (channel->pending) HALOGEN_TRY(poll_message(exchange, &state->messages[i]));
        exchange->pending_count += channel->pending;
        all_arrived = all_arrived && (channel->outgoing || !channel->pending);
    }
    if (!all_arrived || state->unpack_is_queued) return HALOGEN_OK;
    return run_marked(exchange, HALOGEN_UNPACKING, queue_end);
}

static halogen_status check_capture(const halogen_exchange *exchange, const halogen_device *device,
                                    void *stream, bool *is_captured)
{
    if (!device->is_capturing || (!halogen_device_of(exchange) && device->count() == 0))
        return HALOGEN_OK;
    HALOGEN_TRY(halogen_device_status(device->is_capturing(stream, is_captured), "is_capturing"));
    const halogen_device_state *state = halogen_device_of(exchange);
    if (!*is_captured || (state && (halogen_streams_of(exchange->context) || !state->has_peers)))
        return HALOGEN_OK;
    return HALOGEN_FAIL(
        HALOGEN_ERROR_STATE, "exchange %s: the stream is being captured, which needs %s",
        exchange->plan->name, state ? "the transport nccl or nvshmem" : "prepare_device first");
}

halogen_status halogen_device_start(halogen_exchange *exchange, const halogen_device_plan *plan,
                                    void *stream, const void *const *lists)
{
    static const halogen_driver on_device = {launch_on_device, poll_on_device,
                                             .is_pending = is_message_pending,
                                             .needs_its_own_thread = true};
    if (!exchange) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the exchange is NULL");
    HALOGEN_TRY(halogen_check_idle(exchange));
    bool is_captured = false;
    HALOGEN_TRY(check_capture(exchange, plan->device(), stream, &is_captured));
    HALOGEN_TRY(halogen_device_attach(exchange, plan));
    HALOGEN_TRY(halogen_take_arrays(exchange, lists));
    halogen_device_state *state = halogen_device_of(exchange);
    state->stream = stream;
    state->is_captured = is_captured;
    state->was_captured |= is_captured;
    return halogen_begin_round(exchange, &on_device, &halogen_this_thread, HALOGEN_TO_POLL);
}
