/* What the files of device exchanges share. */
#ifndef HALOGEN_DEVICE_INTERNAL_H
#define HALOGEN_DEVICE_INTERNAL_H

#include "core/core.h"

#include "halogen_device_start.h"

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
    /* The exchange's own channel; or `copy`, if that can be opened on this message's memory. */
    halogen_channel *channel, copy;
    char *on_device;
    char *pinned;   /* NULL unless the message is staged through the host for MPI */
    bool uses_slab; /* it is staged through the transport's own buffers, which change by round */
    bool is_leaving_slab;
    void *left_slab; /* the event of that copy */
    bool is_remote, awaits_packing;
    halogen_block_range blocks; /* those of the pack phase that fill it */
    void *stream, *packed;      /* only for sends that are pipelined */
    MPI_Request notice;         /* for a stream transport that tells its peer something by MPI */
} halogen_message;

/* The stream work that can be replayed as a graph. */
typedef enum halogen_sequence {
    HALOGEN_SEQUENCE_OUT,
    HALOGEN_SEQUENCE_IN,
    HALOGEN_SEQUENCE_LOCAL_ROUND,
    HALOGEN_SEQUENCE_COUNT
} halogen_sequence;

typedef struct halogen_device_state {
    const halogen_device_plan *plan;
    const halogen_device *device;
    halogen_device_mode mode;
    halogen_message *messages; /* by channel */
    bool has_peers;

    char *table; /* the one allocation of the work table, which starts with the list of arrays */
    const halogen_item *items[HALOGEN_PHASE_COUNT];
    halogen_arrays arrays;
    unsigned block_threads[HALOGEN_PHASE_COUNT];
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
    int notice;   /* what the messages' `notice` requests send */
    bool unpack_is_queued, is_captured, was_captured;
} halogen_device_state;

/* How device rounds reach their peers with no help from the host. The last three queue work on
 * streams. */
typedef struct halogen_stream_transport {
    halogen_transport_ops base;
    char *(*memory)(const halogen_exchange *exchange,
                    size_t channel);                       /* NULL leaves it to the pool */
    halogen_status (*open)(halogen_exchange *exchange);    /* with the device's set-up; optional */
    halogen_status (*send)(halogen_exchange *exchange);    /* after the event `packed` */
    halogen_status (*await)(halogen_exchange *exchange);   /* before the unpack */
    halogen_status (*release)(halogen_exchange *exchange); /* after it; optional */
} halogen_stream_transport;

/* NULL if messages go by the host. */
static inline const halogen_stream_transport *halogen_streams_of(const halogen_context *context)
{
    const halogen_transport_ops *transport = context->transport;
    return transport->is_on_streams ? (const halogen_stream_transport *)transport : NULL;
}

/* For an event of an earlier round. HIP's test of an event reads the stream that it was recorded
 * on, which the model may have destroyed since. A stream's wait for it is safe. */
static inline halogen_status halogen_await_event(const halogen_device_state *state, void *event)
{
    HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, state->own_stream, event));
    return HALOGEN_DEVICE(state, stream_finish, state->own_stream);
}

/* ---- state.c ---- */

extern const halogen_extension halogen_device_extension;

/* NULL until the exchange has been given device arrays, or been prepared for them. */
static inline halogen_device_state *halogen_device_of(const halogen_exchange *exchange)
{
    return halogen_attached(&exchange->attachments, &halogen_device_extension);
}

/* ---- arrays.c ---- */

/* Whether its kernels find the arrays in device memory. */
bool halogen_device_lists_arrays(const halogen_exchange *exchange);
halogen_status halogen_device_queue_arrays(const halogen_exchange *exchange);

/* ---- table.c ---- */

/* Puts the kernels and their work table on the device. The messages must have their memory. */
halogen_status halogen_device_build_table(halogen_exchange *exchange);

/* ---- pinning.c ---- */

/* Pins the shared memory around the channel's slabs, if it has any and the device lets it. */
halogen_status halogen_pin_slabs(const halogen_exchange *exchange, const halogen_channel *channel);

/* ---- recipe.c ---- */

/* Replaces the generated plan by one with the exchange's tables, which owns it. */
halogen_status halogen_device_follow_recipe(const halogen_exchange *exchange,
                                            const halogen_device_plan **plan);

/* ---- queue.c ---- */

halogen_status halogen_queue_phase(const halogen_device_state *state, halogen_phase phase,
                                   void *stream);
/* Does nothing unless the message uses a slab. No graph holds this copy. */
halogen_status halogen_queue_copy_to_slab(const halogen_exchange *exchange,
                                          const halogen_message *message, void *stream);
/* These two on the model's stream. */
halogen_status halogen_queue_sequence(const halogen_exchange *exchange, halogen_sequence sequence);
halogen_status halogen_queue_pipelined_packs(const halogen_exchange *exchange);
/* Makes the graphs that the exchange's rounds will replay. */
halogen_status halogen_device_capture(halogen_exchange *exchange);

/* ---- exchange.c ---- */

/* Fails unless this rank can serve a stream transport with that device. */
halogen_status halogen_check_stream_device(const halogen_context *context,
                                           const halogen_device *device, const char *transport);

/* Gives the exchange its device state, unless it has one. Not collective. */
halogen_status halogen_device_attach(halogen_exchange *exchange, const halogen_device_plan *plan);

#endif
