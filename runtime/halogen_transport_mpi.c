/* The `mpi` transport: a buffer and a persistent request for each channel. */
#include "halogen_internal.h"

#include <stdlib.h>

/* MPI buffers small messages without limit, so a sender that hears nothing back could run ahead
 * until its receiver's memory is full. It waits for the receiver's start this often. */
#define LONGEST_LEAD 256

static bool must_wait(const halogen_channel *channel, uint64_t round)
{
    return channel->outgoing && !channel->opposite && round % LONGEST_LEAD == 0;
}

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

/* Without the persistent request. */
static halogen_status start_once(halogen_channel *channel, uint64_t round)
{
    const int bytes = (int)channel->bytes;
    halogen_status status = HALOGEN_OK;
    if (!channel->outgoing) {
        status = HALOGEN_MPI(MPI_Irecv, channel->memory, bytes, MPI_BYTE, channel->peer,
                             channel->tag, channel->comm, &channel->passing_request);
    } else if (channel->synchronous || must_wait(channel, round)) {
        status = HALOGEN_MPI(MPI_Issend, channel->memory, bytes, MPI_BYTE, channel->peer,
                             channel->tag, channel->comm, &channel->passing_request);
    } else {
        status = HALOGEN_MPI(MPI_Isend, channel->memory, bytes, MPI_BYTE, channel->peer,
                             channel->tag, channel->comm, &channel->passing_request);
    }
    channel->has_passing_request = status == HALOGEN_OK;
    return status;
}

/* The array may be another in every round. */
halogen_status halogen_mpi_start_in_place(halogen_channel *channel, uint64_t round, char *place)
{
    channel->memory = place;
    channel->pending = true;
    return start_once(channel, round);
}

static void drop_request(const halogen_channel *channel, MPI_Request *request)
{
    if (channel->pending && !channel->outgoing) MPI_Cancel(request);
    MPI_Request_free(request);
}

static void close_channel(halogen_channel *channel)
{
    /* Only a broken round leaves a request pending. MPI may still use its buffer, so that stays. */
    if (channel->request != MPI_REQUEST_NULL) drop_request(channel, &channel->request);
    if (channel->has_passing_request) drop_request(channel, &channel->passing_request);
    if (!channel->pending && !channel->borrows_memory && !channel->is_in_place)
        free(channel->memory);
}

static halogen_status start_request(halogen_channel *channel, uint64_t round)
{
    if (must_wait(channel, round)) return start_once(channel, round);
    return HALOGEN_MPI(MPI_Start, &channel->request);
}

static halogen_status poll_request(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)round;
    int complete = 0;
    MPI_Request *request =
        channel->has_passing_request ? &channel->passing_request : &channel->request;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Test, request, &complete, MPI_STATUS_IGNORE));
    if (complete) channel->has_passing_request = false;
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
