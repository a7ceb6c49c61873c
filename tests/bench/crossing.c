/* The floor, with what it leaves out: the messages' bytes must also cross between the ranks.
 * Nothing is packed, copied or unpacked. */
#include "bench.h"
#include "halogen_internal.h"

#include <stdatomic.h>
#include <stdlib.h>

#define LINE 64

/* A message is followed by the number of its round. */
typedef struct message {
    size_t bytes;
    volatile char *memory;
} message;

typedef struct crossing {
    void *floor;
    int peers, request_count;
    message *sends, *receives;
    MPI_Request *requests;
    MPI_Win window;
    unsigned long long round;
} crossing;

static size_t bytes_between(const problem *task, int from_rank, int to_rank)
{
    if (from_rank == to_rank) return 0;
    segments parts = segments_between(task, from_rank, to_rank);
    const size_t bytes = segments_bytes(&parts);
    segments_free(&parts);
    return (bytes + 7) / 8 * 8;
}

static crossing *create(const problem *task)
{
    if (task->exchange->op != REFERENCE_COPY) return NULL;
    const size_t ranks = (size_t)task->rank_count;
    crossing *made = reference_allocate(1, sizeof *made);
    *made = (crossing){memory_floor.create(task),
                       task->rank_count,
                       .sends = reference_allocate(ranks, sizeof(message)),
                       .receives = reference_allocate(ranks, sizeof(message)),
                       .requests = reference_allocate(2 * ranks, sizeof(MPI_Request)),
                       .window = MPI_WIN_NULL};
    for (int peer = 0; peer < made->peers; ++peer) {
        made->sends[peer].bytes = bytes_between(task, task->rank, peer);
        made->receives[peer].bytes = bytes_between(task, peer, task->rank);
    }
    return made;
}

static void write_lines(const message *one)
{
    for (size_t offset = 0; offset < one->bytes; offset += LINE) one->memory[offset] = 0;
}

static void read_lines(const message *one)
{
    for (size_t offset = 0; offset < one->bytes; offset += LINE) (void)one->memory[offset];
}

static void destroy(void *state)
{
    crossing *own = state;
    memory_floor.destroy(own->floor);
    for (int i = 0; i < own->request_count; ++i) MPI_Request_free(&own->requests[i]);
    for (int peer = 0; own->window == MPI_WIN_NULL && peer < own->peers; ++peer) {
        free((void *)own->sends[peer].memory);
        free((void *)own->receives[peer].memory);
    }
    if (own->window != MPI_WIN_NULL) MPI_Win_free(&own->window);
    free(own->sends);
    free(own->receives);
    free(own->requests);
    free(own);
}

/* ---- By MPI ---- */

static void *create_by_mpi(const problem *task)
{
    crossing *made = create(task);
    for (int i = 0; made && i < 2 * made->peers; ++i) {
        const int peer = i % made->peers;
        message *one = i < made->peers ? &made->receives[peer] : &made->sends[peer];
        if (one->bytes == 0) continue;
        void *memory = halogen_allocate_buffer(one->bytes);
        MPI_Request *request = &made->requests[made->request_count++];
        one->memory = memory;
        if (i < made->peers) {
            MPI_Recv_init(memory, (int)one->bytes, MPI_BYTE, peer, 2, MPI_COMM_WORLD, request);
        } else {
            MPI_Send_init(memory, (int)one->bytes, MPI_BYTE, peer, 2, MPI_COMM_WORLD, request);
        }
    }
    return made;
}

static void cross_by_mpi(void *state)
{
    crossing *own = state;
    for (int peer = 0; peer < own->peers; ++peer) write_lines(&own->sends[peer]);
    for (int i = 0; i < own->request_count; ++i) MPI_Start(&own->requests[i]);
    memory_floor.exchange(own->floor);
    for (int i = 0; i < own->request_count; ++i) {
        for (int done = 0; !done;) MPI_Test(&own->requests[i], &done, MPI_STATUS_IGNORE);
    }
    for (int peer = 0; peer < own->peers; ++peer) read_lines(&own->receives[peer]);
}

/* ---- By shared memory, between two ranks. They swap their slabs, as under `shm` ---- */

static atomic_ullong *round_of(const crossing *own, const message *one)
{
    const size_t bytes = own->sends[0].bytes + own->sends[1].bytes;
    const size_t back = own->receives[0].bytes + own->receives[1].bytes;
    return (atomic_ullong *)(one->memory + (bytes > back ? bytes : back));
}

static void *create_by_shm(const problem *task)
{
    MPI_Comm node = MPI_COMM_NULL;
    int ranks = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks);
    MPI_Comm_free(&node);
    crossing *made = ranks == 2 && task->rank_count == 2 ? create(task) : NULL;
    if (!made) return NULL;
    const int peer = 1 - task->rank;
    message *ends[2] = {&made->sends[peer], &made->receives[peer]};
    MPI_Aint bytes = (MPI_Aint)((ends[0]->bytes + ends[1]->bytes) / LINE + 2) * LINE;
    char *memory = NULL;
    int unit = 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &made->window);
    for (int i = 0; i < 2; ++i) {
        MPI_Win_shared_query(made->window, i ? peer : task->rank, &bytes, &unit, &memory);
        ends[i]->memory = memory + -(uintptr_t)memory % LINE;
    }
    atomic_store(round_of(made, ends[0]), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    return made;
}

static void cross_by_shm(void *state)
{
    crossing *own = state;
    const int peer = own->sends[1].memory != NULL;
    message *send = &own->sends[peer];
    message *receive = &own->receives[peer];
    write_lines(send);
    atomic_store_explicit(round_of(own, send), ++own->round, memory_order_release);
    memory_floor.exchange(own->floor);
    while (atomic_load_explicit(round_of(own, receive), memory_order_acquire) != own->round) {
    }
    read_lines(receive);
    volatile char *const read = receive->memory;
    receive->memory = send->memory;
    send->memory = read;
}

const contender floor_with_mpi = {"floor+MPI", create_by_mpi, cross_by_mpi, destroy};
const contender floor_with_shm = {"floor+shm", create_by_shm, cross_by_shm, destroy};
