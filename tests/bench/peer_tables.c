/* A peer: table-driven packing, one persistent message per peer and direction, local copies while
 * they travel, and each unpacked as it arrives. */
#include "bench.h"

#include <stdlib.h>

typedef struct messages {
    int count;
    segments *parts;
    char **buffers;
    MPI_Request *requests;
} messages;

typedef struct tables {
    messages sends, receives;
    segments local;
} tables;

static messages open_messages(const problem *task, bool outgoing)
{
    const size_t most = (size_t)task->rank_count;
    messages list = {0, reference_allocate(most, sizeof(segments)),
                     reference_allocate(most, sizeof(char *)),
                     reference_allocate(most, sizeof(MPI_Request))};
    for (int peer = 0; peer < task->rank_count; ++peer) {
        if (peer == task->rank) continue;
        segments parts = outgoing ? segments_between(task, task->rank, peer)
                                  : segments_between(task, peer, task->rank);
        const size_t bytes = segments_bytes(&parts);
        if (bytes == 0) {
            segments_free(&parts);
            continue;
        }
        const int i = list.count++;
        list.parts[i] = parts;
        list.buffers[i] = aligned_alloc(64, (bytes + 63) / 64 * 64);
        if (outgoing) {
            MPI_Send_init(list.buffers[i], (int)bytes, MPI_BYTE, peer, 1, MPI_COMM_WORLD,
                          &list.requests[i]);
        } else {
            MPI_Recv_init(list.buffers[i], (int)bytes, MPI_BYTE, peer, 1, MPI_COMM_WORLD,
                          &list.requests[i]);
        }
    }
    return list;
}

static void close_messages(messages *list)
{
    for (int i = 0; i < list->count; ++i) {
        MPI_Request_free(&list->requests[i]);
        segments_free(&list->parts[i]);
        free(list->buffers[i]);
    }
    free(list->parts);
    free(list->buffers);
    free(list->requests);
}

static void *create(const problem *task)
{
    if (task->exchange->op != REFERENCE_COPY) return NULL;
    tables *peer = reference_allocate(1, sizeof *peer);
    *peer = (tables){open_messages(task, true), open_messages(task, false),
                     segments_between(task, task->rank, task->rank)};
    return peer;
}

static void exchange(void *state)
{
    tables *peer = state;
    MPI_Startall(peer->receives.count, peer->receives.requests);
    for (int i = 0; i < peer->sends.count; ++i) {
        segments_pack(&peer->sends.parts[i], peer->sends.buffers[i]);
        MPI_Start(&peer->sends.requests[i]);
    }
    segments_copy(&peer->local);
    for (int left = peer->receives.count; left > 0; --left) {
        int i = 0;
        MPI_Waitany(peer->receives.count, peer->receives.requests, &i, MPI_STATUS_IGNORE);
        segments_unpack(&peer->receives.parts[i], peer->receives.buffers[i]);
    }
    for (int i = 0; i < peer->sends.count; ++i)
        MPI_Wait(&peer->sends.requests[i], MPI_STATUS_IGNORE);
}

static void destroy(void *state)
{
    tables *peer = state;
    close_messages(&peer->sends);
    close_messages(&peer->receives);
    segments_free(&peer->local);
    free(peer);
}

const contender tables_peer = {"tables", create, exchange, destroy};
