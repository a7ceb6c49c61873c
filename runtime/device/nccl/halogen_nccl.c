/* The `nccl` transport: each round is one group of sends and receives.
 *
 * The groups of a context go on one stream of its own, in the order of their starts, so the model's
 * stream runs on until wait. NCCL matches by that order alone, which must be the same on all ranks.
 */
#include "halogen_device_internal.h"

#include "assemble.h"
#include "halogen_nccl_calls.h"

#include <stdlib.h>

/* CUDA reports the end of a graph from a thread of its own, some time later. */
#define GRAPH_END_SECONDS 0.25

typedef struct session {
    halogen_nccl_comm *comm;
    void *stream;
    bool all_joined;
} session;

static halogen_status status_of(const char *error, const char *action)
{
    return error ? HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "NCCL could not %s: %s", action, error)
                 : HALOGEN_OK;
}

static halogen_status probe(halogen_context *context)
{
    return halogen_check_stream_device(context, halogen_nccl_device(), "nccl");
}

static halogen_status close_session(halogen_context *context);
static const halogen_extension session_extension = {.close_context = close_session};

static const session *session_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &session_extension);
}

/* NCCL's destroy waits until all graphs that captured the communicator are destroyed, and may wait
 * for the other ranks. So if any rank may still have such a graph, all keep theirs until exit. */
static halogen_status close_session(halogen_context *context)
{
    const session *own = session_of(context);
    halogen_status status = HALOGEN_OK;
    bool any_has_graphs = false;
    if (own->all_joined) {
        for (int64_t deadline = 0; (any_has_graphs = halogen_nccl_has_graphs(own->comm));) {
            if (halogen_yield_until(&deadline, GRAPH_END_SECONDS)) break;
        }
        status = halogen_agree(context->comm, HALOGEN_OK, NULL, &any_has_graphs);
    }
    if (own->comm && status == HALOGEN_OK && !any_has_graphs) halogen_nccl_leave(own->comm);
    if (own->stream) halogen_nccl_device()->stream_destroy(own->stream);
    return status;
}

static halogen_status open_session(halogen_context *context)
{
    halogen_nccl_id id = {{0}};
    session *own = halogen_attach(&context->attachments, &session_extension, sizeof *own);
    if (!own) return halogen_agree(context->comm, HALOGEN_OUT_OF_MEMORY("NCCL"), NULL, NULL);
    const char *error = halogen_nccl_device()->stream_create(&own->stream);
    if (!error && context->rank == 0) error = halogen_nccl_new_id(&id);
    HALOGEN_TRY(halogen_agree(context->comm, status_of(error, "begin"), NULL, NULL));
    HALOGEN_TRY(halogen_broadcast(context->comm, &id, sizeof id, 0));
    error = halogen_nccl_join(&id, context->rank, context->rank_count, &own->comm);
    HALOGEN_TRY(halogen_agree(
        context->comm, status_of(error, "join the ranks, which each need a GPU of their own"), NULL,
        NULL));
    own->all_joined = true;
    return HALOGEN_OK;
}

/* With `spare`, each message is one byte there. */
static halogen_status queue_group(const halogen_exchange *exchange, char *spare)
{
    const session *own = session_of(exchange->context);
    const char *error = halogen_nccl_begin_group();
    if (error) return status_of(error, "begin a group");
    for (size_t i = 0; !error && i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        if (channel->peer == exchange->context->rank) continue;
        error = halogen_nccl_move(
            channel->outgoing,
            spare ? spare + i : halogen_device_of(exchange)->messages[i].on_device,
            spare ? 1 : channel->bytes, channel->peer, own->comm, own->stream);
    }
    const char *ending = halogen_nccl_end_group();
    return status_of(error ? error : ending, "queue the messages");
}

/* NCCL connects two ranks at their first message. That blocks the host, and allocates. */
static halogen_status connect_peers(halogen_exchange *exchange, bool any)
{
    (void)any;
    if (exchange->plan->has_sizes_only) return HALOGEN_OK;
    const halogen_device *device = halogen_nccl_device();
    const session *own = session_of(exchange->context);
    void *spare = NULL;
    const char *error = device->allocate(HALOGEN_SPACE_DEVICE, exchange->channel_count + 1, &spare);
    halogen_status status =
        halogen_agree(exchange->context->comm, status_of(error, "get memory"), NULL, NULL);
    if (status == HALOGEN_OK) status = queue_group(exchange, spare);
    if (status == HALOGEN_OK) status = status_of(device->stream_finish(own->stream), "connect");
    if (spare) device->release(HALOGEN_SPACE_DEVICE, spare);
    return halogen_agree(exchange->context->comm, status, NULL, NULL);
}

/* What a rank tells its peers of a start: the exchange's tag, negated if the stream is captured. */
static int start_notice(const halogen_exchange *exchange)
{
    return halogen_device_of(exchange)->is_captured ? -exchange->tag : exchange->tag;
}

static halogen_status compare_start(const halogen_exchange *exchange, int peer, int notice)
{
    const int rank = exchange->context->rank;
    const int started = abs(notice);
    if (notice == start_notice(exchange)) return HALOGEN_OK;
    if (started == exchange->tag) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_MISMATCH,
            "under nccl both ends of a message are captured or neither, but rank %d "
            "captures exchange %s in a graph, and rank %d does not",
            notice < 0 ? peer : rank, exchange->plan->name, notice < 0 ? rank : peer);
    }
    const halogen_exchange *other = exchange->context->exchanges;
    while (other && other->tag != started) other = other->next;
    return HALOGEN_FAIL(HALOGEN_ERROR_MISMATCH,
                        "under nccl all ranks start exchanges in one order, but rank %d starts "
                        "%s where rank %d starts another, %s",
                        rank, exchange->plan->name, peer,
                        other ? other->plan->name : "which is gone here");
}

/* For HALOGEN_DEBUG: peers tell each other which exchange they are starting. Both do, since two
 * sends that face each other block too. */
static halogen_status check_order(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    const int order_tag = context->max_tag + 1;
    halogen_name_call("the start of exchange ", exchange->plan->name);
    halogen_message *messages = halogen_device_of(exchange)->messages;
    int *notice = &halogen_device_of(exchange)->notice;
    *notice = start_notice(exchange);
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (!halogen_stands_for_peer(exchange, &exchange->channels[i])) continue;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Isend, notice, 1, MPI_INT, exchange->channels[i].peer,
                                order_tag, context->comm, &messages[i].notice));
    }
    halogen_status status = HALOGEN_OK;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (!halogen_stands_for_peer(exchange, &exchange->channels[i])) continue;
        const int peer = exchange->channels[i].peer;
        MPI_Request request = MPI_REQUEST_NULL;
        int started = 0;
        HALOGEN_TRY(
            HALOGEN_MPI(MPI_Irecv, &started, 1, MPI_INT, peer, order_tag, context->comm, &request));
        HALOGEN_TRY(halogen_await(&request));
        if (status == HALOGEN_OK) status = compare_start(exchange, peer, started);
    }
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (halogen_stands_for_peer(exchange, &exchange->channels[i]))
            HALOGEN_TRY(halogen_await(&messages[i].notice));
    }
    return status;
}

static halogen_status send_and_receive(halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    const session *own = session_of(exchange->context);
    if (exchange->context->debugs) HALOGEN_TRY(check_order(exchange));
    HALOGEN_TRY(HALOGEN_DEVICE(state, stream_wait, own->stream, state->packed));
    if (state->is_captured)
        HALOGEN_TRY(
            status_of(halogen_nccl_count_graph(own->comm, own->stream), "follow the graph"));
    HALOGEN_TRY(queue_group(exchange, NULL));
    return HALOGEN_DEVICE(state, event_record, state->begun, own->stream);
}

static halogen_status await_group(halogen_exchange *exchange)
{
    const halogen_device_state *state = halogen_device_of(exchange);
    return HALOGEN_DEVICE(state, stream_wait, state->stream, state->begun);
}

void halogen_register_nccl(void)
{
    static const halogen_stream_transport nccl = {
        .base = {.is_on_streams = true,
                 .prepare_context = probe,
                 .open_context = open_session,
                 .connect = connect_peers},
        .send = send_and_receive,
        .await = await_group,
    };
    halogen_register(HALOGEN_TRANSPORT_NCCL, &nccl.base);
}
