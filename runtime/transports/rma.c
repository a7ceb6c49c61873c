/* The `rma` transport: one-sided puts into the receiver's slabs; see slabs.h.
 *
 * MPI orders no put against a later operation, so a flush stands between a message and its `ready`.
 * Counters are touched only by accumulates, which are atomic, also on the rank that holds them.
 * MPI_Win_sync then makes the message visible to loads, in either memory model.
 *
 * A flush may wait until its target is inside MPI. It is done in start all the same: left to wait,
 * it would never come while the model blocks in MPI, and the peers would hang. */
#include "transports/slabs.h"

#include "core/finalizer.h"

#include <stdlib.h>

typedef struct rma_state {
    halogen_window_end end;
    halogen_slabs layout;
    char *buffer; /* a sender's */
    MPI_Comm comm;
    MPI_Request fetch; /* of the receipt */
    int holder;        /* the receiver's rank */
    uint64_t counted;  /* a counter that is on its way */
} rma_state;

static MPI_Aint rma_slab(const rma_state *own, uint64_t round)
{
    return (MPI_Aint)own->end.mailbox.address[1] + (MPI_Aint)(round % 2 * own->layout.slab_bytes);
}

static MPI_Aint rma_ready(const rma_state *own, uint64_t round)
{
    return rma_slab(own, round) + (MPI_Aint)own->layout.ready;
}

static MPI_Aint rma_receipt(const rma_state *own)
{
    return rma_slab(own, 0) + (MPI_Aint)own->layout.receipt;
}

static halogen_status rma_open(halogen_exchange *exchange, halogen_channel *channel)
{
    rma_state *own = channel->state;
    own->layout = halogen_lay_out_slabs(exchange, channel, false);
    own->end.bytes = own->layout.bytes;
    own->holder = channel->outgoing ? channel->peer : exchange->context->rank;
    own->comm = exchange->context->comm;
    own->fetch = MPI_REQUEST_NULL;
    if (!channel->outgoing) return HALOGEN_OK;
    own->buffer = halogen_allocate_buffer(channel->capacity);
    return own->buffer ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static char *rma_send_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return ((rma_state *)channel->state)->buffer;
}

/* After a broken round, MPI may still read the buffer. */
static void rma_close(halogen_channel *channel)
{
    if (!channel->pending) free(rma_send_buffer(channel, 0));
}

/* Complete after the next flush. */
static halogen_status set_counter(rma_state *own, MPI_Aint place, uint64_t round)
{
    own->counted = round;
    return HALOGEN_MPI(MPI_Accumulate, &own->counted, 1, MPI_UINT64_T, own->holder, place, 1,
                       MPI_UINT64_T, MPI_REPLACE, own->end.window);
}

static halogen_status flush_window(const rma_state *own)
{
    return HALOGEN_MPI(MPI_Win_flush, own->holder, own->end.window);
}

static halogen_status put_message(halogen_channel *channel, uint64_t round)
{
    const rma_state *own = channel->state;
    const int bytes = (int)channel->bytes;
    return HALOGEN_MPI(MPI_Put, own->buffer, bytes, MPI_BYTE, channel->peer, rma_slab(own, round),
                       bytes, MPI_BYTE, own->end.window);
}

/* A flush can't time out. A request to the same rank can, and once that is answered, the flush has
 * nothing left to wait for. */
static halogen_status await_answer(const halogen_exchange *exchange, const rma_state *own)
{
    static uint64_t ignored; /* outlives a request that is abandoned */
    const halogen_context *context = exchange->context;
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Rget_accumulate, &exchange->round, 1, MPI_UINT64_T, &ignored, 1,
                            MPI_UINT64_T, own->holder, rma_receipt(own), 1, MPI_UINT64_T, MPI_NO_OP,
                            own->end.window, &request));
    for (int64_t deadline = 0;;) {
        int done = 0;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE));
        if (done) return HALOGEN_OK;
        if (!halogen_yield_until(&deadline, context->timeout)) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                            "exchange %s: under rma, the start of rank %d has waited %g s for rank "
                            "%d to enter MPI",
                            exchange->plan->name, context->rank, context->timeout, own->holder);
    }
}

/* All messages travel at once, and then all counters. */
static halogen_status announce_messages(halogen_exchange *exchange)
{
    for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < exchange->send_count; ++i) {
            const halogen_channel *channel = &exchange->channels[i];
            if (channel->ops->medium != HALOGEN_WINDOW) continue;
            rma_state *own = channel->state;
            if (exchange->context->timeout > 0) HALOGEN_TRY(await_answer(exchange, own));
            HALOGEN_TRY(flush_window(own));
            if (pass == 0)
                HALOGEN_TRY(set_counter(own, rma_ready(own, exchange->round),
                                        exchange->round + channel->stamp));
        }
    }
    return HALOGEN_OK;
}

/* The sender fetches the receipt, since a receiver that pushed it could block in its flush. */
static halogen_status rma_poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    rma_state *own = channel->state;
    *done = channel->opposite != NULL;
    if (*done) return HALOGEN_OK;
    if (own->fetch == MPI_REQUEST_NULL) {
        HALOGEN_TRY(HALOGEN_MPI(MPI_Rget_accumulate, &round, 1, MPI_UINT64_T, &own->counted, 1,
                                MPI_UINT64_T, channel->peer, rma_receipt(own), 1, MPI_UINT64_T,
                                MPI_NO_OP, own->end.window, &own->fetch));
    }
    int fetched = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &own->fetch, &fetched, MPI_STATUS_IGNORE));
    *done = fetched && halogen_receipt_suffices(&own->layout, round, own->counted);
    return HALOGEN_OK;
}

static halogen_status give_receipt(rma_state *own, uint64_t round)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_sync, own->end.window));
    HALOGEN_TRY(set_counter(own, rma_receipt(own), round));
    return flush_window(own);
}

static halogen_status rma_expect(halogen_channel *channel, uint64_t round)
{
    rma_state *own = channel->state;
    return own->layout.synchronous && !channel->opposite ? give_receipt(own, round) : HALOGEN_OK;
}

static halogen_status rma_release(halogen_channel *channel, uint64_t round)
{
    rma_state *own = channel->state;
    return own->layout.synchronous || channel->opposite ? HALOGEN_OK : give_receipt(own, round);
}

static halogen_status rma_poll_receive(halogen_channel *channel, uint64_t round,
                                       const char **message)
{
    const rma_state *own = channel->state;
    uint64_t arrived = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Fetch_and_op, &round, &arrived, MPI_UINT64_T, own->holder,
                            rma_ready(own, round), MPI_NO_OP, own->end.window));
    HALOGEN_TRY(flush_window(own));
    if (arrived == round + channel->stamp) {
        *message = own->end.memory + round % 2 * own->layout.slab_bytes;
        return HALOGEN_MPI(MPI_Win_sync, own->end.window);
    }
    /* Calls on a rank's own window need not advance the puts of others. */
    int found = 0;
    return HALOGEN_MPI(MPI_Iprobe, MPI_ANY_SOURCE, HALOGEN_SETUP_TAG, own->comm, &found,
                       MPI_STATUS_IGNORE);
}

static const halogen_channel_ops *choose_rma(const halogen_exchange *exchange, int peer)
{
    static const halogen_channel_ops rma_channel = {
        .name = "rma",
        .medium = HALOGEN_WINDOW,
        .state_bytes = sizeof(rma_state),
        .open = rma_open,
        .close = rma_close,
        .send_buffer = rma_send_buffer,
        .send = put_message,
        .poll_send = rma_poll_send,
        .expect = rma_expect,
        .poll_receive = rma_poll_receive,
        .release = rma_release,
    };
    (void)exchange;
    (void)peer;
    return &rma_channel;
}

/* A sender may still fetch a receipt from this rank, and MPI_Finalize need not answer it. */
static void serve_until_all_finalise(void *context)
{
    halogen_agree(((halogen_context *)context)->comm, HALOGEN_OK, NULL, NULL);
}

static halogen_status close_rma(halogen_context *context);
static const halogen_extension rma_extension = {.close_context = close_rma};

static halogen_status close_rma(halogen_context *context)
{
    halogen_clear_finalizer(halogen_attached(&context->attachments, &rma_extension));
    return HALOGEN_OK;
}

static halogen_status prepare_rma(halogen_context *context)
{
    halogen_finalizer *own = halogen_attach(&context->attachments, &rma_extension, sizeof *own);
    if (!own) return HALOGEN_OUT_OF_MEMORY("a context");
    HALOGEN_TRY(halogen_set_finalizer(own, serve_until_all_finalise, context));
    return halogen_prepare_windows(context);
}

static halogen_status open_windows_on_all_ranks(halogen_context *context)
{
    halogen_windows *windows = halogen_windows_of(context, HALOGEN_WINDOW);
    return windows ? halogen_duplicate(context->comm, &windows->comm) : HALOGEN_OK;
}

static halogen_status reserve_rma(halogen_exchange *exchange, bool *is_lacking)
{
    return halogen_reserve_block(exchange, HALOGEN_WINDOW, is_lacking);
}

static halogen_status connect_rma(halogen_exchange *exchange, bool any_lacking)
{
    return halogen_connect_windows(exchange, HALOGEN_WINDOW, any_lacking);
}

const halogen_transport_ops halogen_rma_transport = {
    .prepare_context = prepare_rma,
    .open_context = open_windows_on_all_ranks,
    .choose = choose_rma,
    .prepare_exchange = reserve_rma,
    .connect = connect_rma,
    .flush = announce_messages,
};
