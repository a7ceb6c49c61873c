/* A round on device arrays. The model's stream gets, in order:
 *
 *   start:  wait `finished` | arrays | pack, copies to the host | `packed` | local
 *   wait:   copies to the device, unpack | `finished`
 *
 * MPI knows nothing of streams, so the host waits for `packed` before it sends. It also waits for
 * the last round's `finished` before it lets a message into the buffer that that round unpacks. A
 * rank with no peers needs neither, and only queues its kernels. So does one with a stream
 * transport. Such rounds can be captured, and then leave `finished` out: a graph has one order. */
#include "halogen_device_internal.h"

#include <sched.h>
#include <string.h>

/* ---- Stream work ---- */

static halogen_status queue_blocks(const halogen_device_state *state, halogen_phase phase,
                                   halogen_block_range blocks, void *stream)
{
    if (blocks.count == 0) return HALOGEN_OK;
    const halogen_launch launch = {state->stretches[phase] + blocks.first, state->arrays};
    return halogen_device_status(
        state->plan->launchers[phase](launch, (unsigned)blocks.count, stream), "launch");
}

static halogen_status queue_phase(const halogen_device_state *state, halogen_phase phase,
                                  void *stream)
{
    return queue_blocks(state, phase, (halogen_block_range){0, state->block_counts[phase]}, stream);
}

static halogen_status queue_staging(const halogen_device_state *state,
                                    const halogen_message *message, void *stream)
{
    if (!message->pinned) return HALOGEN_OK;
    const size_t bytes = message->channel->bytes;
    if (message->channel->outgoing) {
        return HALOGEN_DEVICE(state, copy, message->pinned, message->on_device, bytes,
                              HALOGEN_DEVICE_TO_HOST, stream);
    }
    return HALOGEN_DEVICE(state, copy, message->on_device, message->pinned, bytes,
                          HALOGEN_HOST_TO_DEVICE, stream);
}

static halogen_status queue_directly(const halogen_exchange *exchange, halogen_sequence sequence,
                                     void *stream)
{
    const halogen_device_state *state = exchange->device;
    if (sequence != HALOGEN_SEQUENCE_IN) {
        HALOGEN_TRY(queue_phase(state, HALOGEN_PHASE_PACK, stream));
        for (size_t i = 0; i < exchange->send_count; ++i) {
            HALOGEN_TRY(queue_staging(state, &state->messages[i], stream));
        }
    }
    if (sequence == HALOGEN_SEQUENCE_OUT) return HALOGEN_OK;
    if (sequence == HALOGEN_SEQUENCE_LOCAL_ROUND) {
        HALOGEN_TRY(queue_phase(state, HALOGEN_PHASE_LOCAL, stream));
    }
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        HALOGEN_TRY(queue_staging(state, &state->messages[i], stream));
    }
    return queue_phase(state, HALOGEN_PHASE_UNPACK, stream);
}

/* A message always has blocks, so a sequence without any has no copies either. */
static bool is_needed(const halogen_exchange *exchange, halogen_sequence sequence)
{
    const halogen_device_state *state = exchange->device;
    const size_t *blocks = state->block_counts;
    if (sequence == HALOGEN_SEQUENCE_LOCAL_ROUND) {
        return !state->has_peers && (blocks[HALOGEN_PHASE_PACK] || blocks[HALOGEN_PHASE_LOCAL] ||
                                     blocks[HALOGEN_PHASE_UNPACK]);
    }
    return state->has_peers &&
           blocks[sequence == HALOGEN_SEQUENCE_OUT ? HALOGEN_PHASE_PACK : HALOGEN_PHASE_UNPACK];
}

/* The graphs stay right since kernels find the arrays in device memory. The capture is on halogen's
 * own stream, as the default stream allows none. */
halogen_status halogen_device_capture(halogen_exchange *exchange)
{
    halogen_device_state *state = exchange->device;
    for (halogen_sequence sequence = 0; sequence < HALOGEN_SEQUENCE_COUNT; ++sequence) {
        if (!is_needed(exchange, sequence)) continue;
        HALOGEN_TRY(HALOGEN_DEVICE(state, capture_begin, state->own_stream));
        const halogen_status queued = queue_directly(exchange, sequence, state->own_stream);
        const char *error = state->device->capture_end(state->own_stream, &state->graphs[sequence]);
        HALOGEN_TRY(queued);
        HALOGEN_TRY(halogen_device_status(error, "capture_end"));
    }
    return HALOGEN_OK;
}

static halogen_status queue_sequence(const halogen_exchange *exchange, halogen_sequence sequence)
{
    const halogen_device_state *state = exchange->device;
    if (!state->graphs[sequence] || state->is_captured)
        return queue_directly(exchange, sequence, state->stream);
    return HALOGEN_DEVICE(state, graph_launch, state->graphs[sequence], state->stream);
}

/* Each message on a stream of its own, so that the first can leave while others are packed. */
static halogen_status queue_pipelined_packs(const halogen_exchange *exchange)
{
    const halogen_device_state *state = exchange->device;
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, state->begun, state->stream));
    for (size_t i = 0; i < exchange->send_count; ++i) {
        const halogen_message *message = &state->messages[i];
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, message->stream, state->begun));
        HALOGEN_TRY(queue_blocks(state, HALOGEN_PHASE_PACK, message->blocks, message->stream));
        HALOGEN_TRY(queue_staging(state, message, message->stream));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, message->packed, message->stream));
    }
    /* A reduction's local phase writes what the packs read. */
    for (size_t i = 0; exchange->plan->reduces && i < exchange->send_count; ++i) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->stream, state->messages[i].packed));
    }
    const halogen_block_range gathers = {0, state->gather_blocks};
    return queue_blocks(state, HALOGEN_PHASE_PACK, gathers, state->stream);
}

/* ---- Messages ---- */

static halogen_status send_message(const halogen_exchange *exchange, halogen_message *message)
{
    halogen_channel *channel = message->channel;
    message->awaits_packing = false;
    if (!message->is_remote) return HALOGEN_OK;
    if (!channel->borrows_memory) {
        memcpy(halogen_send_buffer(channel, exchange->round), message->pinned, channel->bytes);
    }
    return halogen_send(channel, exchange->round);
}

static halogen_status send_as_packed(const halogen_exchange *exchange)
{
    const halogen_device_state *state = exchange->device;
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
    halogen_device_state *state = exchange->device;
    HALOGEN_TRY(halogen_await_event(state, state->finished));
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        if (state->messages[i].is_remote)
            HALOGEN_TRY(halogen_expect(state->messages[i].channel, exchange->round));
    }
    return HALOGEN_OK;
}

static halogen_status poll_message(const halogen_exchange *exchange, const halogen_message *message)
{
    halogen_channel *channel = message->channel;
    const halogen_transport_ops *transport = channel->transport;
    bool done = false;
    if (channel->outgoing) {
        HALOGEN_TRY(transport->poll_send(channel, exchange->round, &done));
    } else {
        const char *arrived = NULL;
        HALOGEN_TRY(transport->poll_receive(channel, exchange->round, &arrived));
        done = arrived != NULL;
        if (done && !channel->borrows_memory) memcpy(message->pinned, arrived, channel->bytes);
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
    const halogen_device_state *state = exchange->device;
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
    halogen_device_state *state = exchange->device;
    const halogen_stream_transport *on_streams =
        state->has_peers ? exchange->context->on_streams : NULL;
    state->unpack_is_queued = true;
    if (on_streams) HALOGEN_TRY(on_streams->await(exchange));
    HALOGEN_TRY(queue_sequence(exchange, state->has_peers ? HALOGEN_SEQUENCE_IN
                                                          : HALOGEN_SEQUENCE_LOCAL_ROUND));
    if (on_streams && on_streams->release) HALOGEN_TRY(on_streams->release(exchange));
    return state->is_captured ? HALOGEN_OK
                              : HALOGEN_DEVICE(state, event_record, state->finished, state->stream);
}

static halogen_status queue_local(halogen_exchange *exchange)
{
    return queue_phase(exchange->device, HALOGEN_PHASE_LOCAL, exchange->device->stream);
}

static halogen_status queue_packs(halogen_exchange *exchange)
{
    halogen_device_state *state = exchange->device;
    state->unpack_is_queued = false;
    if (state->mode == HALOGEN_DEVICE_PIPELINED) {
        HALOGEN_TRY(queue_pipelined_packs(exchange));
    } else {
        HALOGEN_TRY(queue_sequence(exchange, HALOGEN_SEQUENCE_OUT));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, state->packed, state->stream));
    }
    return HALOGEN_OK;
}

static halogen_status send_when_packed(halogen_exchange *exchange)
{
    HALOGEN_TRY(expect_messages(exchange));
    HALOGEN_TRY(send_as_packed(exchange));
    return halogen_complete_sends(exchange);
}

static halogen_status launch(halogen_exchange *exchange)
{
    halogen_device_state *state = exchange->device;
    /* The last round may have been on another stream. */
    if (!state->is_captured) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->stream, state->finished));
    }
    HALOGEN_TRY(halogen_device_queue_arrays(exchange));
    if (!state->has_peers) return run_marked(exchange, HALOGEN_COPYING, queue_end);
    HALOGEN_TRY(run_marked(exchange, HALOGEN_PACKING, queue_packs));
    HALOGEN_TRY(run_marked(exchange, HALOGEN_COPYING, queue_local));
    const halogen_stream_transport *on_streams = exchange->context->on_streams;
    return run_marked(exchange, HALOGEN_WAITING, on_streams ? on_streams->send : send_when_packed);
}

static halogen_status poll(halogen_exchange *exchange)
{
    const halogen_device_state *state = exchange->device;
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
    if (!device->is_capturing || (!exchange->device && device->count() == 0)) return HALOGEN_OK;
    HALOGEN_TRY(halogen_device_status(device->is_capturing(stream, is_captured), "is_capturing"));
    const halogen_device_state *state = exchange->device;
    if (!*is_captured || (state && (exchange->context->on_streams || !state->has_peers)))
        return HALOGEN_OK;
    return HALOGEN_FAIL(
        HALOGEN_ERROR_STATE, "exchange %s: the stream is being captured, which needs %s",
        exchange->plan->name, state ? "the transport nccl or nvshmem" : "prepare_device first");
}

halogen_status halogen_device_start(halogen_exchange *exchange, const halogen_device_plan *plan,
                                    void *stream, const void *const *lists)
{
    static const halogen_driver on_device = {launch, poll, .needs_its_own_thread = true};
    if (!exchange) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the exchange is NULL");
    HALOGEN_TRY(halogen_check_idle(exchange));
    bool is_captured = false;
    HALOGEN_TRY(check_capture(exchange, plan->device(), stream, &is_captured));
    HALOGEN_TRY(halogen_device_attach(exchange, plan));
    HALOGEN_TRY(halogen_take_arrays(exchange, lists));
    exchange->device->stream = stream;
    exchange->device->is_captured = is_captured;
    exchange->device->was_captured |= is_captured;
    return halogen_begin_round(exchange, &on_device, &halogen_this_thread, HALOGEN_TO_POLL);
}
