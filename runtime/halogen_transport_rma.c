/* The `rma` transport: one-sided puts into the receiver's slabs; see halogen_slabs.h.
 *
 * MPI orders no put against a later operation, so a flush stands between a message and its `ready`.
 * Counters are touched only by accumulates, which are atomic, also on the rank that holds them.
 * MPI_Win_sync then makes the message visible to loads, in either memory model.
 *
 * A flush may wait until its target is inside MPI. It is done in start all the same: left to wait,
 * it would never come while the model blocks in MPI, and the peers would hang. */
#include "halogen_slabs.h"

#include <stdlib.h>

static MPI_Aint slab(const halogen_channel *channel, uint64_t round)
{
    return (MPI_Aint)channel->address[1] + (MPI_Aint)(round % 2 * halogen_slab_bytes(channel));
}

static MPI_Aint ready(const halogen_channel *channel, uint64_t round)
{
    return slab(channel, round) + (MPI_Aint)halogen_ready_offset(channel);
}

static MPI_Aint receipt(const halogen_channel *channel)
{
    return (MPI_Aint)channel->address[1] + (MPI_Aint)halogen_receipt_offset(channel);
}

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    channel->holder = channel->outgoing ? channel->peer : exchange->context->rank;
    channel->comm = exchange->context->comm;
    if (channel->outgoing) channel->memory = halogen_allocate_buffer(channel->bytes);
    if (channel->outgoing && !channel->memory) return HALOGEN_OUT_OF_MEMORY("a message buffer");
    return halogen_open_slabs(exchange, channel);
}

static void close_channel(halogen_channel *channel)
{
    if (channel->outgoing) free(channel->memory);
}

/* Complete after the next flush. */
static halogen_status set_counter(halogen_channel *channel, MPI_Aint place, uint64_t round)
{
    channel->counted = round;
    return HALOGEN_MPI(MPI_Accumulate, &channel->counted, 1, MPI_UINT64_T, channel->holder, place,
                       1, MPI_UINT64_T, MPI_REPLACE, channel->window);
}

static halogen_status flush(const halogen_channel *channel)
{
    return HALOGEN_MPI(MPI_Win_flush, channel->holder, channel->window);
}

static halogen_status put_message(halogen_channel *channel, uint64_t round)
{
    const int bytes = (int)channel->bytes;
    return HALOGEN_MPI(MPI_Put, channel->memory, bytes, MPI_BYTE, channel->peer,
                       slab(channel, round), bytes, MPI_BYTE, channel->window);
}

/* All messages travel at once, and then all counters. */
halogen_status halogen_rma_announce(halogen_exchange *exchange)
{
    for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < exchange->send_count; ++i) {
            halogen_channel *channel = &exchange->channels[i];
            if (channel->transport != &halogen_transport_rma) continue;
            HALOGEN_TRY(flush(channel));
            if (pass == 0)
                HALOGEN_TRY(set_counter(channel, ready(channel, exchange->round), exchange->round));
        }
    }
    return HALOGEN_OK;
}

/* The sender fetches the receipt, since a receiver that pushed it could block in its flush. */
static halogen_status poll_send(halogen_channel *channel, uint64_t round, bool *done)
{
    *done = channel->opposite != NULL;
    if (*done) return HALOGEN_OK;
    if (channel->request == MPI_REQUEST_NULL) {
        HALOGEN_TRY(HALOGEN_MPI(MPI_Rget_accumulate, &round, 1, MPI_UINT64_T, &channel->counted, 1,
                                MPI_UINT64_T, channel->peer, receipt(channel), 1, MPI_UINT64_T,
                                MPI_NO_OP, channel->window, &channel->request));
    }
    int fetched = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &channel->request, &fetched, MPI_STATUS_IGNORE));
    *done = fetched && halogen_receipt_suffices(channel, round, channel->counted);
    return HALOGEN_OK;
}

static halogen_status give_receipt(halogen_channel *channel, uint64_t round)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_sync, channel->window));
    HALOGEN_TRY(set_counter(channel, receipt(channel), round));
    return flush(channel);
}

static halogen_status expect(halogen_channel *channel, uint64_t round)
{
    return channel->synchronous && !channel->opposite ? give_receipt(channel, round) : HALOGEN_OK;
}

static halogen_status release(halogen_channel *channel, uint64_t round)
{
    return channel->synchronous || channel->opposite ? HALOGEN_OK : give_receipt(channel, round);
}

static halogen_status poll_receive(halogen_channel *channel, uint64_t round, const char **message)
{
    uint64_t arrived = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Fetch_and_op, &round, &arrived, MPI_UINT64_T, channel->holder,
                            ready(channel, round), MPI_NO_OP, channel->window));
    HALOGEN_TRY(flush(channel));
    if (arrived == round) {
        *message = channel->memory + round % 2 * halogen_slab_bytes(channel);
        return HALOGEN_MPI(MPI_Win_sync, channel->window);
    }
    /* Calls on a rank's own window need not advance the puts of others. */
    int found = 0;
    return HALOGEN_MPI(MPI_Iprobe, MPI_ANY_SOURCE, HALOGEN_SETUP_TAG, channel->comm, &found,
                       MPI_STATUS_IGNORE);
}

const halogen_transport_ops halogen_transport_rma = {
    .name = "rma",
    .open = open_channel,
    .close = close_channel,
    .send = put_message,
    .poll_send = poll_send,
    .expect = expect,
    .poll_receive = poll_receive,
    .release = release,
};
