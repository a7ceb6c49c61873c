/* The `mpi` transport: a buffer and a persistent request for each channel. A message that is one
 * run of a field travels from there, or to there. */
#include "core/core.h"

#include <stdlib.h>

/* MPI buffers small messages without limit, so a sender that hears nothing back could run ahead
 * until its receiver's memory is full. It waits for the receiver's start this often. */
#define LONGEST_LEAD 256
/* Below this, a persistent request saves more than the copy costs. */
#define FEWEST_IN_PLACE_BYTES 4096

typedef struct mpi_state {
    char *memory;
    MPI_Request persistent;
    MPI_Request single; /* of one round, in place of the persistent one */
    MPI_Comm comm;
    MPI_Datatype type;
    int count, tag;
    bool owns_memory, synchronous;
} mpi_state;

static bool must_wait(const halogen_channel *channel, uint64_t round)
{
    return channel->outgoing && !channel->opposite && round % LONGEST_LEAD == 0;
}

/* The parts for one peer share a tag. They match in order, since both ends start them in order. */
static mpi_state *address_channel(const halogen_exchange *exchange, const halogen_channel *channel)
{
    mpi_state *own = channel->state;
    *own = (mpi_state){.persistent = MPI_REQUEST_NULL,
                       .single = MPI_REQUEST_NULL,
                       .comm = exchange->context->comm,
                       .type = channel->type ? *channel->type : MPI_BYTE,
                       .count = channel->type ? 1 : (int)channel->bytes,
                       .tag = exchange->tag,
                       .synchronous = exchange->context->synchronous};
    return own;
}

static halogen_status make_request(const halogen_channel *channel)
{
    mpi_state *own = channel->state;
    if (!channel->outgoing) {
        return HALOGEN_MPI(MPI_Recv_init, own->memory, own->count, own->type, channel->peer,
                           own->tag, own->comm, &own->persistent);
    }
    if (own->synchronous) {
        return HALOGEN_MPI(MPI_Ssend_init, own->memory, own->count, own->type, channel->peer,
                           own->tag, own->comm, &own->persistent);
    }
    return HALOGEN_MPI(MPI_Send_init, own->memory, own->count, own->type, channel->peer, own->tag,
                       own->comm, &own->persistent);
}

static halogen_status open_copy(halogen_exchange *exchange, halogen_channel *copy, char *memory)
{
    copy->ops = &halogen_mpi_channel;
    copy->state = malloc(sizeof(mpi_state));
    if (!copy->state) return HALOGEN_OUT_OF_MEMORY("a channel");
    address_channel(exchange, copy)->memory = memory;
    return make_request(copy);
}

static void drop_request(const halogen_channel *channel, MPI_Request *request)
{
    if (*request == MPI_REQUEST_NULL) return;
    if (channel->pending && !channel->outgoing) MPI_Cancel(request);
    MPI_Request_free(request);
}

/* Only a broken round leaves a request pending. MPI may still use its buffer, so that stays. */
static void close_requests(halogen_channel *channel)
{
    mpi_state *own = channel->state;
    drop_request(channel, &own->persistent);
    drop_request(channel, &own->single);
    if (!channel->pending && own->owns_memory) free(own->memory);
}

static halogen_status start_once(const halogen_channel *channel, uint64_t round)
{
    mpi_state *own = channel->state;
    if (!channel->outgoing) {
        return HALOGEN_MPI(MPI_Irecv, own->memory, own->count, own->type, channel->peer, own->tag,
                           own->comm, &own->single);
    }
    if (own->synchronous || must_wait(channel, round)) {
        return HALOGEN_MPI(MPI_Issend, own->memory, own->count, own->type, channel->peer, own->tag,
                           own->comm, &own->single);
    }
    return HALOGEN_MPI(MPI_Isend, own->memory, own->count, own->type, channel->peer, own->tag,
                       own->comm, &own->single);
}

static halogen_status start_request(halogen_channel *channel, uint64_t round)
{
    mpi_state *own = channel->state;
    if (must_wait(channel, round)) return start_once(channel, round);
    return HALOGEN_MPI(MPI_Start, &own->persistent);
}

static halogen_status poll_request(halogen_channel *channel, uint64_t round, bool *done)
{
    (void)round;
    mpi_state *own = channel->state;
    int complete = 0;
    MPI_Request *request = own->single != MPI_REQUEST_NULL ? &own->single : &own->persistent;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Test, request, &complete, MPI_STATUS_IGNORE));
    *done = complete;
    return HALOGEN_OK;
}

/* ---- In place ---- */

/* The array may be another in every round. */
static halogen_status begin_in_place(halogen_exchange *exchange, halogen_channel *channel)
{
    mpi_state *own = channel->state;
    const halogen_task *task = channel->tasks.items;
    char *array = exchange->arrays[channel->outgoing ? task->from : task->to];
    own->memory = array + channel->run_offset;
    return start_once(channel, exchange->round);
}

static halogen_status poll_in_place(halogen_exchange *exchange, halogen_channel *channel,
                                    bool *done)
{
    return poll_request(channel, exchange->round, done);
}

static const halogen_channel_ops in_place_channel = {
    .name = "mpi",
    .close = close_requests,
    .open_copy = open_copy,
    .begin = begin_in_place,
    .poll = poll_in_place,
};

/* ---- Through a buffer ---- */

static halogen_status open_requests(halogen_exchange *exchange, halogen_channel *channel)
{
    mpi_state *own = address_channel(exchange, channel);
    if (channel->run_offset >= 0 && channel->bytes >= FEWEST_IN_PLACE_BYTES) {
        channel->ops = &in_place_channel;
        return HALOGEN_OK;
    }
    own->memory = halogen_allocate_buffer(channel->capacity);
    own->owns_memory = true;
    return own->memory ? make_request(channel) : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static char *request_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return ((mpi_state *)channel->state)->memory;
}

static halogen_status poll_arrival(halogen_channel *channel, uint64_t round, const char **message)
{
    bool arrived = false;
    HALOGEN_TRY(poll_request(channel, round, &arrived));
    if (arrived) *message = request_buffer(channel, round);
    return HALOGEN_OK;
}

const halogen_channel_ops halogen_mpi_channel = {
    .name = "mpi",
    .state_bytes = sizeof(mpi_state),
    .open = open_requests,
    .close = close_requests,
    .open_copy = open_copy,
    .send_buffer = request_buffer,
    .send = start_request,
    .poll_send = poll_request,
    .expect = start_request,
    .poll_receive = poll_arrival,
};

const halogen_transport_ops halogen_mpi_transport = {0};
