/* Puts a round's kernels and staging copies on a stream, directly or as graphs. */
#include "halogen_device_internal.h"

static halogen_status queue_blocks(const halogen_device_state *state, halogen_phase phase,
                                   halogen_block_range blocks, void *stream)
{
    if (blocks.count == 0) return HALOGEN_OK;
    const halogen_launch launch = {state->items[phase] + blocks.first, state->arrays};
    return halogen_device_status(state->plan->launchers[phase](&launch, (unsigned)blocks.count,
                                                               state->block_threads[phase], stream),
                                 "launch");
}

halogen_status halogen_queue_phase(const halogen_device_state *state, halogen_phase phase,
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

halogen_status halogen_queue_copy_to_slab(const halogen_exchange *exchange,
                                          const halogen_message *message, void *stream)
{
    if (!message->uses_slab) return HALOGEN_OK;
    halogen_channel *channel = message->channel;
    return HALOGEN_DEVICE(halogen_device_of(exchange), copy,
                          channel->ops->send_buffer(channel, exchange->round), message->on_device,
                          channel->bytes, HALOGEN_DEVICE_TO_HOST, stream);
}

static halogen_status queue_directly(const halogen_exchange *exchange, halogen_sequence sequence,
                                     void *stream)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    if (sequence != HALOGEN_SEQUENCE_IN) {
        HALOGEN_TRY(halogen_queue_phase(state, HALOGEN_PHASE_PACK, stream));
        for (size_t i = 0; i < exchange->send_count; ++i) {
            HALOGEN_TRY(queue_staging(state, &state->messages[i], stream));
        }
    }
    if (sequence == HALOGEN_SEQUENCE_OUT) return HALOGEN_OK;
    if (sequence == HALOGEN_SEQUENCE_LOCAL_ROUND) {
        HALOGEN_TRY(halogen_queue_phase(state, HALOGEN_PHASE_LOCAL, stream));
    }
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        HALOGEN_TRY(queue_staging(state, &state->messages[i], stream));
    }
    return halogen_queue_phase(state, HALOGEN_PHASE_UNPACK, stream);
}

/* A message always has blocks, so a sequence without any has no copies either. */
static bool is_needed(const halogen_exchange *exchange, halogen_sequence sequence)
{
    const halogen_device_state *state = halogen_device_of(exchange);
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
    halogen_device_state *state = halogen_device_of(exchange);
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

halogen_status halogen_queue_sequence(const halogen_exchange *exchange, halogen_sequence sequence)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    if (!state->graphs[sequence] || state->is_captured)
        return queue_directly(exchange, sequence, state->stream);
    return HALOGEN_DEVICE(state, graph_launch, state->graphs[sequence], state->stream);
}

/* Each message on a stream of its own, so that the first can leave while others are packed. */
halogen_status halogen_queue_pipelined_packs(const halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, state->begun, state->stream));
    for (size_t i = 0; i < exchange->send_count; ++i) {
        const halogen_message *message = &state->messages[i];
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, message->stream, state->begun));
        HALOGEN_TRY(queue_blocks(state, HALOGEN_PHASE_PACK, message->blocks, message->stream));
        HALOGEN_TRY(queue_staging(state, message, message->stream));
        HALOGEN_TRY(halogen_queue_copy_to_slab(exchange, message, message->stream));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_record, message->packed, message->stream));
    }
    /* A reduction's local phase writes what the packs read. */
    for (size_t i = 0; exchange->plan->reduces && i < exchange->send_count; ++i) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->stream, state->messages[i].packed));
    }
    const halogen_block_range gathers = {0, state->gather_blocks};
    return queue_blocks(state, HALOGEN_PHASE_PACK, gathers, state->stream);
}
