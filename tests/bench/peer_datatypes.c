/* A peer: MPI derived datatypes over the arrays themselves, with one persistent message per peer
 * and direction. Local copies and signs use tables, which is faster than messages to oneself. */
#include "bench.h"

#include <stdlib.h>

typedef struct datatypes {
    int count;
    MPI_Request *requests;
    segments local, remote;
} datatypes;

/* Adjacent points make one block, and layers repeat the blocks at a stride. */
static MPI_Datatype segment_type(const segment *part, const int *points, int domain)
{
    const problem_field *field = part->field;
    int *lengths = reference_allocate((size_t)part->count, sizeof *lengths);
    int *starts = reference_allocate((size_t)part->count, sizeof *starts);
    int blocks = 0;
    for (int k = 0; k < part->count; ++k) {
        if (k == 0 || points[k] != points[k - 1] + 1)
            starts[blocks++] = points[k] * (int)field->width;
        lengths[blocks - 1] += (int)field->width;
    }
    MPI_Datatype value = reference_value_bytes(field->reference) == 8 ? MPI_DOUBLE : MPI_FLOAT;
    MPI_Datatype layer = MPI_DATATYPE_NULL;
    MPI_Datatype layers = MPI_DATATYPE_NULL;
    if (blocks == part->count) {
        MPI_Type_create_indexed_block(blocks, (int)field->width, starts, value, &layer);
    } else {
        MPI_Type_indexed(blocks, lengths, starts, value, &layer);
    }
    const MPI_Aint stride = field->reference->size[domain] * (MPI_Aint)field->unit_bytes;
    MPI_Type_create_hvector((int)field->layers, 1, stride, layer, &layers);
    MPI_Type_free(&layer);
    free(lengths);
    free(starts);
    return layers;
}

static MPI_Datatype message_type(const segments *parts, bool outgoing)
{
    int *ones = reference_allocate(parts->count, sizeof *ones);
    MPI_Aint *addresses = reference_allocate(parts->count, sizeof *addresses);
    MPI_Datatype *types = reference_allocate(parts->count, sizeof(MPI_Datatype));
    for (size_t i = 0; i < parts->count; ++i) {
        const segment *part = &parts->items[i];
        const int domain = outgoing ? part->from : part->to;
        ones[i] = 1;
        MPI_Get_address(array_of(part->field, domain), &addresses[i]);
        types[i] = segment_type(part, outgoing ? part->htob : part->btoh, domain);
    }
    MPI_Datatype message = MPI_DATATYPE_NULL;
    MPI_Type_create_struct((int)parts->count, ones, addresses, types, &message);
    MPI_Type_commit(&message);
    for (size_t i = 0; i < parts->count; ++i) MPI_Type_free(&types[i]);
    free(ones);
    free(addresses);
    free(types);
    return message;
}

static void add_message(datatypes *peer, const problem *task, int other, bool outgoing)
{
    segments parts = outgoing ? segments_between(task, task->rank, other)
                              : segments_between(task, other, task->rank);
    if (parts.count > 0) {
        MPI_Datatype type = message_type(&parts, outgoing);
        MPI_Request *request = &peer->requests[peer->count++];
        if (outgoing) {
            MPI_Send_init(MPI_BOTTOM, 1, type, other, 2, MPI_COMM_WORLD, request);
        } else {
            MPI_Recv_init(MPI_BOTTOM, 1, type, other, 2, MPI_COMM_WORLD, request);
        }
        MPI_Type_free(&type);
    }
    segments_free(&parts);
}

static void *create(const problem *task)
{
    if (task->exchange->op != REFERENCE_COPY) return NULL;
    datatypes *peer = reference_allocate(1, sizeof *peer);
    peer->requests = reference_allocate(2 * (size_t)task->rank_count, sizeof(MPI_Request));
    for (int outgoing = 0; outgoing < 2; ++outgoing) {
        for (int other = 0; other < task->rank_count; ++other) {
            if (other != task->rank) add_message(peer, task, other, outgoing);
        }
    }
    peer->local = segments_between(task, task->rank, task->rank);
    peer->remote = segments_between(task, OTHER_RANKS, task->rank);
    return peer;
}

static void exchange(void *state)
{
    datatypes *peer = state;
    MPI_Startall(peer->count, peer->requests);
    segments_copy(&peer->local);
    for (int i = 0; i < peer->count; ++i) MPI_Wait(&peer->requests[i], MPI_STATUS_IGNORE);
    segments_apply_signs(&peer->remote);
}

static void destroy(void *state)
{
    datatypes *peer = state;
    for (int i = 0; i < peer->count; ++i) MPI_Request_free(&peer->requests[i]);
    segments_free(&peer->local);
    segments_free(&peer->remote);
    free(peer->requests);
    free(peer);
}

const contender datatypes_peer = {"datatypes", create, exchange, destroy};
