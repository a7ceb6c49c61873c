/* The `mpi` transport: a buffer and a persistent request for each channel. */
#include "halogen_internal.h"

#include <stdlib.h>

static halogen_status open_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    if (!channel->borrows_memory) channel->memory = halogen_allocate_buffer(channel->bytes);
    if (!channel->memory) return HALOGEN_OUT_OF_MEMORY("a message buffer");
    if (channel->outgoing && channel->synchronous) {
        return HALOGEN_MPI(MPI_Ssend_init, channel->memory, (int)channel->bytes, MPI_BYTE,
                           channel->peer, exchange->tag, exchange->context->comm,
                           &channel->request);
    }
    if (channel->outgoing) {
        return HALOGEN_MPI(MPI_Send_init, channel->memory, (int)channel->bytes, MPI_BYTE,
                           channel->peer, exchange->tag, exchange->context->comm,
                           &channel->request);
    }
    return HALOGEN_MPI(MPI_Recv_init, channel->memory, (int)channel->bytes, MPI_BYTE, channel->peer,
                       exchange->tag, exchange->context->comm, &channel->request);
}

static void close_channel(halogen_channel *channel)
{
    /* Only a broken round leaves a request pending. MPI may still use its buffer, so that stays. */
    if (channel->pending && !channel->outgoing) MPI_Cancel(&channel->request);
    if (channel->request != MPI_REQUEST_NULL) MPI_Request_free(&channel->request);
    if (!channel->pending && !channel->borrows_memory) free(channel->memory);
}

static char *send_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return channel->memory;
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
    .send_buffer = send_buffer,
    .send = start_request,
    .poll_send = poll_request,
    .expect = start_request,
    .poll_receive = poll_receive,
};
