/* Brings a round's arrays to its kernels: as parameters, or else as a list in device memory.
 *
 * A queued copy of a list reads its pinned memory later, and a captured one at every replay. So the
 * first lists that an exchange sees stay for good. Further ones take turns in a ring. */
#include "halogen_device_internal.h"

#include <string.h>

/* A graph keeps its kernels' parameters. That suits a model's own capture, but the graphs of
 * HALOGEN_DEVICE_GRAPH serve all arrays. OpenMP would copy parameters anew for each launch. */
bool halogen_device_lists_arrays(const halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    return state->mode == HALOGEN_DEVICE_GRAPH || exchange->array_count > HALOGEN_PASSED_ARRAYS ||
           state->device->backend == HALOGEN_BACKEND_OMP;
}

static void **list_at(const halogen_exchange *exchange, size_t slot)
{
    return &halogen_device_of(exchange)->uploads[slot * exchange->array_count];
}

static bool holds_arrays(const halogen_exchange *exchange, void *const *list)
{
    return memcmp(list, exchange->arrays, exchange->array_count * sizeof *list) == 0;
}

/* NULL if there is no room. */
static void **lasting_list(const halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    for (size_t i = 0; i < state->lasting_count; ++i) {
        void **list = list_at(exchange, HALOGEN_UPLOAD_SLOTS + i);
        if (holds_arrays(exchange, list)) return list;
    }
    if (state->lasting_count == HALOGEN_LASTING_LISTS) return NULL;
    void **list = list_at(exchange, HALOGEN_UPLOAD_SLOTS + state->lasting_count++);
    return memcpy(list, exchange->arrays, exchange->array_count * sizeof *list);
}

static halogen_status upload(const halogen_exchange *exchange, void **list)
{
    halogen_device_state *state = halogen_device_of(exchange);
    state->latest_list = list;
    return HALOGEN_DEVICE(state, copy, state->table + sizeof *list, list,
                          exchange->array_count * sizeof *list, HALOGEN_HOST_TO_DEVICE,
                          state->stream);
}

halogen_status halogen_device_queue_arrays(const halogen_exchange *exchange)
{
    halogen_device_state *state = halogen_device_of(exchange);
    if (!state->arrays.listed) {
        for (size_t i = 0; i < exchange->array_count; ++i)
            state->arrays.passed[1 + i] = exchange->arrays[i];
        return HALOGEN_OK;
    }
    /* A graph may have been replayed since the last upload. */
    const bool knows_list = state->latest_list && !state->was_captured;
    if (exchange->array_count == 0 || (knows_list && holds_arrays(exchange, state->latest_list)))
        return HALOGEN_OK;
    void **list = lasting_list(exchange);
    if (list) return upload(exchange, list);
    if (state->is_captured) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                            "exchange %s can be captured only with the first %d sets of arrays "
                            "that it is given",
                            exchange->plan->name, HALOGEN_LASTING_LISTS);
    }
    const size_t slot = state->upload_count++ % HALOGEN_UPLOAD_SLOTS;
    if (state->upload_count > HALOGEN_UPLOAD_SLOTS) {
        HALOGEN_TRY(halogen_await_event(state, state->uploaded[slot]));
    }
    list = memcpy(list_at(exchange, slot), exchange->arrays, exchange->array_count * sizeof *list);
    HALOGEN_TRY(upload(exchange, list));
    return HALOGEN_DEVICE(state, event_record, state->uploaded[slot], state->stream);
}
