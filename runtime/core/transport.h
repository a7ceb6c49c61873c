/* The interface of a transport, and the channels that it carries. */
#ifndef HALOGEN_TRANSPORT_H
#define HALOGEN_TRANSPORT_H

#include "core/base.h"

/* One call of a kernel. `to` and `from` index the exchange's arrays; where one side is a message,
 * `offset` locates it instead. */
typedef struct halogen_task {
    halogen_kernel *kernel;
    halogen_work work;
    size_t to, from, offset;
    const halogen_link *link;
} halogen_task;

typedef struct halogen_tasks {
    halogen_task *items;
    size_t count, capacity;
    size_t bytes; /* that they write */
} halogen_tasks;

typedef struct halogen_channel_ops halogen_channel_ops;

/* A message of each round that goes to a peer, or comes from it. */
typedef struct halogen_channel {
    const halogen_channel_ops *ops;
    void *state; /* the transport's own */
    int peer;
    int part; /* counts the messages in this direction with this peer */
    bool outgoing, pending;
    bool is_borrowed; /* `state` is that of another exchange, whose rounds take turns with these */
    size_t bytes, capacity;   /* of the message, and of its buffers */
    const MPI_Datatype *type; /* optional: the whole message, as MPI is to see it */
    uint64_t stamp; /* added to the round, it tells apart the exchanges that share a buffer */
    halogen_tasks tasks;
    struct halogen_channel *opposite; /* the other direction with this peer, if there is one */
    ptrdiff_t run_offset; /* in its one task's array, if the message is a run of that; or -1 */
    uint64_t extra_bytes; /* that drivers have moved to or from the peer beside its messages */
} halogen_channel;

/* Where a message is left for its receiver. */
typedef enum halogen_medium {
    HALOGEN_PRIVATE_MEMORY,
    HALOGEN_WINDOW,
    HALOGEN_SHARED_WINDOW, /* that both ends can load from and store to */
    HALOGEN_NOWHERE
} halogen_medium;

/* How one channel moves its bytes. Only the opens may allocate. An operation with nothing to do is
 * NULL. */
struct halogen_channel_ops {
    const char *name;
    halogen_medium medium;
    bool copies_directly; /* its tasks are those of a local link, and there is no message */
    size_t state_bytes;
    halogen_status (*open)(halogen_exchange *exchange, halogen_channel *channel);
    void (*close)(halogen_channel *channel); /* also after an `open` that failed */
    /* Opens a copy of the channel, which sends from `memory` or receives there. */
    halogen_status (*open_copy)(halogen_exchange *exchange, halogen_channel *copy, char *memory);

    /* A channel that reaches the arrays itself has these two, and none of those below. */
    halogen_status (*begin)(halogen_exchange *exchange, halogen_channel *channel);
    halogen_status (*poll)(halogen_exchange *exchange, halogen_channel *channel, bool *done);

    char *(*send_buffer)(halogen_channel *channel, uint64_t round);
    halogen_status (*send)(halogen_channel *channel, uint64_t round);
    /* `*done` means that the next round's send buffer is free once this round has ended. */
    halogen_status (*poll_send)(halogen_channel *channel, uint64_t round, bool *done);

    halogen_status (*expect)(halogen_channel *channel, uint64_t round);
    /* Leaves `*message` alone until the message has arrived. */
    halogen_status (*poll_receive)(halogen_channel *channel, uint64_t round, const char **message);
    halogen_status (*release)(halogen_channel *channel, uint64_t round);
};

/* What HALOGEN_TRANSPORT names. Any operation may be NULL, and with none it is plain MPI. A prepare
 * may fail on one rank alone. The operation after it is collective, and fails on all or none. */
typedef struct halogen_transport_ops {
    bool copies_directly; /* some of its channels may */
    bool is_on_streams;   /* it has further operations, for rounds that are queued on streams */
    halogen_status (*prepare_context)(halogen_context *context);
    halogen_status (*open_context)(halogen_context *context);

    /* For another rank. NULL leaves that peer to MPI. */
    const halogen_channel_ops *(*choose)(const halogen_exchange *exchange, int peer);
    /* Collective. May give the channels other operations, before they are opened. */
    halogen_status (*reconsider)(halogen_exchange *exchange);
    /* With the channels open. `any` is true if some rank's prepare set it. */
    halogen_status (*prepare_exchange)(halogen_exchange *exchange, bool *any);
    halogen_status (*connect)(halogen_exchange *exchange, bool any);

    /* In each start, if a channel copies directly. */
    halogen_status (*check_arrays)(const halogen_exchange *exchange);
    /* After the last send of a round. It may wait until the peers are inside MPI. */
    halogen_status (*flush)(halogen_exchange *exchange);
} halogen_transport_ops;

extern const halogen_transport_ops halogen_mpi_transport;
extern const halogen_channel_ops halogen_mpi_channel, halogen_self_channel;

/* ---- channel.c ---- */

/* Gives a channel that has its `ops` the state for them, and opens it. */
halogen_status halogen_open_channel(halogen_exchange *exchange, halogen_channel *channel);
void halogen_close_channel(halogen_channel *channel);

static inline halogen_status halogen_send(halogen_channel *channel, uint64_t round)
{
    if (channel->ops->send) HALOGEN_TRY(channel->ops->send(channel, round));
    channel->pending = true;
    return HALOGEN_OK;
}

static inline halogen_status halogen_expect(halogen_channel *channel, uint64_t round)
{
    if (channel->ops->expect) HALOGEN_TRY(channel->ops->expect(channel, round));
    channel->pending = true;
    return HALOGEN_OK;
}

static inline halogen_status halogen_release(halogen_channel *channel, uint64_t round)
{
    return channel->ops->release ? channel->ops->release(channel, round) : HALOGEN_OK;
}

#endif
