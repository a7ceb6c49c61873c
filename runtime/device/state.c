/* Giving up an exchange's device state. */
#include "halogen_device_internal.h"

#include "parts/memory/memory.h"

#include <stdlib.h>

static void free_event(const halogen_device *device, void *event)
{
    if (event) device->event_destroy(event);
}

/* Stream work of the last round may still be queued, and must end before the pool reuses its
 * buffers. After a broken round, the device or MPI may use them at any time, so they are lost. */
static void close_device(halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    const halogen_device *device = state->device;
    /* The model may have replayed its graph on any stream, and a replay records no event. */
    if (state->was_captured) device->finish();
    if (state->own_stream) {
        if (state->finished) device->stream_wait(state->own_stream, state->finished);
        device->stream_finish(state->own_stream);
        device->stream_destroy(state->own_stream);
    }
    for (size_t i = 0; state->messages && i < exchange->channel_count; ++i) {
        halogen_message *message = &state->messages[i];
        halogen_close_channel(&message->copy);
        if (message->stream) {
            device->stream_finish(message->stream);
            device->stream_destroy(message->stream);
        }
        free_event(device, message->packed);
        free_event(device, message->left_slab);
    }
    for (int i = 0; i < HALOGEN_SEQUENCE_COUNT; ++i) {
        if (state->graphs[i]) device->graph_destroy(state->graphs[i]);
    }
    for (int i = 0; i < HALOGEN_UPLOAD_SLOTS; ++i) free_event(device, state->uploaded[i]);
    free_event(device, state->begun);
    free_event(device, state->packed);
    free_event(device, state->finished);
    halogen_pool_give_back(exchange, atomic_load(&exchange->state) != HALOGEN_BROKEN);
    free(state->messages);
}

const halogen_extension halogen_device_extension = {.close_exchange = close_device};
