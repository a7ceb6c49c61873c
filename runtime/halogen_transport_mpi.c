/* The `mpi` transport: a buffer and a persistent request for each channel. */
#include "halogen_internal.h"

#include <stdlib.h>

static halogen_status make_request(halogen_channel *channel)
{
    const int bytes = (int)channel->bytes;
    if (!channel->outgoing) {
        return HALOGEN_MPI(MPI_Recv_init, channel->memory, bytes, MPI_BYTE, channel->peer,
                           channel->tag, channel->comm, &channel->request);
    }
    if (channel->synchronous) {
        return HALOGEN_MPI(MPI_Ssend_init, channel->memory, bytes, MPI_BYTE, channel->peer,
                           channel->tag, channel->comm, &channel->request);
    }
    return HALOGEN_MPI(MPI_Send_init, channel->memory, bytes, MPI_BYTE, channel->peer, channel->tag,
                       channel->comm, &channel->request);
}

/* The parts for one peer share a tag. They match in order, since both ends start them in order. */
static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    channel->comm = exchange->context->comm;
    channel->tag = exchange->tag;
    if (channel->is_in_place) return HALOGEN_OK;
    if (!channel->borrows_memory) channel->memory = halogen_allocate_buffer(channel->bytes);
    return channel->memory ? make_request(channel) : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

/* The array may be another in every round, so this request is not persistent. */
halogen_status halogen_mpi_start_in_place(halogen_channel *channel, char *place)
{
    const int bytes = (int)channel->bytes;
    channel->memory = place;
    channel->pending = true;
    if (!channel->outgoing) {
        return HALOGEN_MPI(MPI_Irecv, place, bytes, MPI_BYTE, channel->peer, channel->tag,
                           channel->comm, &channel->request);
    }
    if (channel->synchronous) {
        return HALOGEN_MPI(MPI_Issend, place, bytes, MPI_BYTE, channel->peer, channel->tag,
                           channel->comm, &channel->request);
    }
    return HALOGEN_MPI(MPI_Isend, place, bytes, MPI_BYTE, channel->peer, channel->tag,
                       channel->comm, &channel->request);
}

static void close_channel(halogen_channel *channel)
{
    /* Only a broken round leaves a request pending. MPI may still use its buffer, so that stays. */
    if (channel->request != MPI_REQUEST_NULL) {
        if (channel->pending && !channel->outgoing) MPI_Cancel(&channel->request);
        MPI_Request_free(&channel->request);
    }
    if (!channel->pending && !channel->borrows_memory && !channel->is_in_place)
        free(channel->memory);
}

static halogen_status start_request(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return HALOGEN_MPI(MPI_Start, &channel->request);
}

static halogen_status poll_request(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)round;
    int complete = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &channel->request, &complete, MPI_STATUS_IGNORE));
    *done = complete;
    return HALOGEN_OK;
}

static halogen_status poll_receive(halogen_channel *channel, uint64_t round, const char **message)
{
    bool arrived = false;
    HALOGEN_TRY(poll_request(channel, round, &arrived));
    if (arrived) *message = channel->memory;
    return HALOGEN_OK;
}

const halogen_transport_ops halogen_transport_mpi = {
    .name = "mpi",
    .open = open_channel,
    .close = close_channel,
    .send = start_request,
    .poll_send = poll_request,
    .expect = start_request,
    .poll_receive = poll_receive,
};
