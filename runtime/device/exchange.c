/* The buffers, streams and events that an exchange needs for device arrays. */
#include "halogen_device_internal.h"

#include "parts/memory/memory.h"

#include <stdio.h>
#include <stdlib.h>

static halogen_status open_message(halogen_exchange *exchange, size_t number)
{
    halogen_device_state *state = halogen_device_of(exchange);
    halogen_message *message = &state->messages[number];
    halogen_channel *channel = message->channel = &exchange->channels[number];
    message->is_remote = channel->peer != exchange->context->rank;
    state->has_peers |= message->is_remote;
    if (!message->is_remote && !channel->outgoing) {
        message->on_device = state->messages[channel->opposite - exchange->channels].on_device;
        return HALOGEN_OK;
    }
    const halogen_stream_transport *on_streams = halogen_streams_of(exchange->context);
    if (message->is_remote && on_streams && on_streams->memory) {
        message->on_device = on_streams->memory(exchange, number);
    } else {
        HALOGEN_TRY(halogen_pool_take(exchange, false, channel->bytes, &message->on_device));
    }
    if (channel->outgoing && state->mode == HALOGEN_DEVICE_PIPELINED) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, stream_create, &message->stream));
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &message->packed));
    }
    if (on_streams || !message->is_remote) return HALOGEN_OK;

    message->uses_slab = !channel->ops->open_copy;
    if (message->uses_slab) {
        if (!channel->outgoing)
            HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &message->left_slab));
        return halogen_pin_slabs(exchange, channel);
    }
    const bool direct = exchange->context->mpi_backends & state->device->backend;
    if (!direct) HALOGEN_TRY(halogen_pool_take(exchange, true, channel->bytes, &message->pinned));
    /* It has the host's tag and layout, so a peer may use host arrays in the same round. */
    message->copy = *channel;
    message->channel = &message->copy;
    return channel->ops->open_copy(exchange, message->channel,
                                   direct ? message->on_device : message->pinned);
}

static halogen_status open_state(halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    HALOGEN_TRY(HALOGEN_DEVICE(state, stream_create, &state->own_stream));
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &state->begun));
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &state->packed));
    HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &state->finished));
    for (int i = 0; i < HALOGEN_UPLOAD_SLOTS; ++i) {
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_create, &state->uploaded[i]));
    }
    char *uploads = NULL;
    const size_t list_bytes = (exchange->array_count + 1) * sizeof(void *);
    HALOGEN_TRY(halogen_pool_take(
        exchange, true, (HALOGEN_UPLOAD_SLOTS + HALOGEN_LASTING_LISTS) * list_bytes, &uploads));
    state->uploads = (void **)uploads;

    state->messages = calloc(exchange->channel_count + 1, sizeof *state->messages);
    if (!state->messages) return HALOGEN_OUT_OF_MEMORY("the list of device messages");
    for (size_t i = 0; i < exchange->channel_count; ++i) HALOGEN_TRY(open_message(exchange, i));
    const halogen_stream_transport *on_streams = halogen_streams_of(exchange->context);
    if (state->has_peers && on_streams && on_streams->open) HALOGEN_TRY(on_streams->open(exchange));
    HALOGEN_TRY(halogen_device_build_table(exchange));
    return state->mode == HALOGEN_DEVICE_GRAPH ? halogen_device_capture(exchange) : HALOGEN_OK;
}

halogen_status halogen_check_stream_device(const halogen_context *context,
                                           const halogen_device *device, const char *transport)
{
    if (!(context->mesh->backends & device->backend) || device->count() == 0) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_DEVICE,
            "the transport %s needs a %s device, and code that was generated for it", transport,
            device->name);
    }
    HALOGEN_TRY(halogen_memory_use(device));
    return halogen_memory_enter_device(device);
}

halogen_status halogen_device_attach(halogen_exchange *exchange, const halogen_device_plan *plan)
{
    if (plan->signature != exchange->plan->signature) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s was given to the device code of another exchange",
                            exchange->plan->name);
    }
    if (halogen_device_of(exchange)) return HALOGEN_OK;
    if (exchange->peer_array_count > 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s: the direct transport is for host arrays only",
                            exchange->plan->name);
    }
    const halogen_device *device = plan->device();
    if (device->count() == 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "there is no %s device", device->name);
    }
    if (exchange->uses_tables) HALOGEN_TRY(halogen_device_follow_recipe(exchange, &plan));
    HALOGEN_TRY(halogen_memory_use(device));
    /* Now, or the pool would switch this thread's device after the events were made. */
    HALOGEN_TRY(halogen_memory_enter_device(device));

    halogen_device_state *state =
        halogen_attach(&exchange->attachments, &halogen_device_extension, sizeof *state);
    if (!state) return HALOGEN_OUT_OF_MEMORY("the device's side of an exchange");
    state->plan = plan;
    state->device = device;
    state->mode = device->capture_begin ? exchange->context->device_mode : HALOGEN_DEVICE_PLAIN;
    if (halogen_streams_of(exchange->context) && state->mode == HALOGEN_DEVICE_PIPELINED)
        state->mode = HALOGEN_DEVICE_PLAIN;
    for (int i = 0; i < HALOGEN_ACTIVITY_COUNT; ++i) {
        snprintf(state->range_names[i], sizeof state->range_names[i], "halogen %.64s %s",
                 exchange->plan->name, halogen_activity_names[i]);
    }
    const halogen_status status = open_state(exchange);
    if (status == HALOGEN_OK) return status;
    halogen_device_extension.close_exchange(exchange);
    halogen_remove_attachment(&exchange->attachments, &halogen_device_extension);
    return status;
}

halogen_status halogen_device_prepare(halogen_exchange *exchange, const halogen_device_plan *plan)
{
    if (!exchange) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the exchange is NULL");
    halogen_name_call("prepare_device of exchange ", exchange->plan->name);
    halogen_status status = halogen_check_idle(exchange);
    if (status == HALOGEN_OK) status = halogen_device_attach(exchange, plan);
    return halogen_agree(exchange->context->comm, status, NULL, NULL);
}
