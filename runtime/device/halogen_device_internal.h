/* What the files of device exchanges share. */
#ifndef HALOGEN_DEVICE_INTERNAL_H
#define HALOGEN_DEVICE_INTERNAL_H

#include "halogen_device_start.h"
#include "halogen_insight.h"

/* How many changes of the model's arrays may be queued before a start waits for the first. */
#define HALOGEN_UPLOAD_SLOTS 8
#define HALOGEN_LASTING_LISTS 32

static inline halogen_status halogen_device_status(const char *error, const char *call)
{
    return error ? HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "the device's %s failed: %s", call, error)
                 : HALOGEN_OK;
}

#define HALOGEN_DEVICE(state, call, ...)                                                           \
    halogen_device_status((state)->device->call(__VA_ARGS__), #call)

typedef struct halogen_block_range {
    size_t first, count;
} halogen_block_range;

/* The device's side of a channel. */
typedef struct halogen_message {
    /* The exchange's own channel; or for MPI `request`, a twin over this message's memory. */
    halogen_channel *channel, request;
    char *on_device;
    char *pinned; /* NULL unless the message is staged through the host */
    bool is_remote, awaits_packing;
    halogen_block_range blocks; /* those of the pack phase that fill it */
    void *stream, *packed;      /* only for sends that are pipelined, or on streams */
} halogen_message;

/* The stream work that can be replayed as a graph. */
typedef enum halogen_sequence {
    HALOGEN_SEQUENCE_OUT,
    HALOGEN_SEQUENCE_IN,
    HALOGEN_SEQUENCE_LOCAL_ROUND,
    HALOGEN_SEQUENCE_COUNT
} halogen_sequence;

struct halogen_device_state {
    const halogen_device_plan *plan;
    const halogen_device *device;
    halogen_device_mode mode;
    halogen_message *messages; /* by channel */
    bool has_peers;

    char *table; /* the one allocation that holds the work table, and the next two */
    const halogen_stretch *stretches[HALOGEN_PHASE_COUNT];
    void **arrays;
    size_t block_counts[HALOGEN_PHASE_COUNT];
    size_t gather_blocks; /* the first of the pack phase, which fill scratch arrays */

    void **uploads; /* pinned lists of arrays: the ring, and then the lasting ones */
    void **latest_list;
    size_t lasting_count;
    void *uploaded[HALOGEN_UPLOAD_SLOTS];
    uint64_t upload_count;

    void *own_stream;
    void *begun, *packed, *finished;
    void *graphs[HALOGEN_SEQUENCE_COUNT];

    char range_names[HALOGEN_ACTIVITY_COUNT][96];

    void *stream; /* the model's, for this round */
    bool unpack_is_queued, is_captured, was_captured;
};

static inline halogen_status halogen_await_event(const halogen_device_state *state, void *event)
{
    for (;;) {
        bool done = false;
        HALOGEN_TRY(HALOGEN_DEVICE(state, event_test, event, &done));
        if (done) return HALOGEN_OK;
        sched_yield();
    }
}

/* ---- halogen_device_arrays.c ---- */

halogen_status halogen_device_queue_arrays(const halogen_exchange *exchange);

/* ---- halogen_device_table.c ---- */

/* Builds the work table and puts it on the device. The messages must have their memory. */
halogen_status halogen_device_build_table(halogen_exchange *exchange);

/* ---- halogen_device_recipe.c ---- */

/* Replaces the generated plan by one with the exchange's tables, which owns it. */
halogen_status halogen_device_follow_recipe(const halogen_exchange *exchange,
                                            const halogen_device_plan **plan);

/* ---- halogen_device_round.c ---- */

/* Makes the graphs that the exchange's rounds will replay. */
halogen_status halogen_device_capture(halogen_exchange *exchange);

/* ---- halogen_device_exchange.c ---- */

/* Fails unless this rank can serve a stream transport with that device. */
halogen_status halogen_check_stream_device(const halogen_context *context,
                                           const halogen_device *device, const char *transport);

/* Gives the exchange its device state, unless it has one. Not collective. */
halogen_status halogen_device_attach(halogen_exchange *exchange, const halogen_device_plan *plan);

#endif
