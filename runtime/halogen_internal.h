/* What the runtime's own files share. */
#ifndef HALOGEN_INTERNAL_H
#define HALOGEN_INTERNAL_H

#include "halogen_plan.h"

#include <sched.h>
#include <stdatomic.h>

/* Two lines of 64 bytes: processors fetch lines in pairs, and some have lines of 128. */
#define HALOGEN_LINE ((size_t)128)
#define HALOGEN_MESSAGE_LENGTH 512
#define HALOGEN_SETUP_TAG 0

#define HALOGEN_TRY(call)                                                                          \
    do {                                                                                           \
        const halogen_status tried = (call);                                                       \
        if (tried != HALOGEN_OK) return tried;                                                     \
    } while (0)

#define HALOGEN_MPI(function, ...) halogen_mpi_status(function(__VA_ARGS__), #function)

static inline size_t halogen_round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* ---- Contexts ---- */

typedef struct halogen_arena halogen_arena;
typedef struct halogen_pooled halogen_pooled;

/* A part of this rank's shared memory. */
typedef struct halogen_block {
    halogen_arena *arena; /* NULL if nothing is held */
    size_t offset, bytes;
    struct halogen_block *next;
} halogen_block;

typedef struct halogen_local {
    int domain, index;
} halogen_local;

struct halogen_context {
    const halogen_mesh *mesh;
    MPI_Comm comm; /* private, so the model's messages are never matched */
    MPI_Comm node; /* MPI_COMM_NULL unless shared memory is in use on this node */
    int rank, rank_count, max_tag;
    halogen_transport transport;
    halogen_device_mode device_mode;
    unsigned mpi_backends; /* those whose device memory goes straight to MPI */
    bool threaded;         /* several threads may be inside halogen at once */
    int *domain_rank;
    int local_count;
    int *local_domains;
    halogen_local *locals_by_domain;
    halogen_arena *arenas;
    halogen_exchange *exchanges; /* the live ones, by ascending tag */
    halogen_pooled *pool;
    atomic_bool locked; /* guards those two lists */
};

static inline bool halogen_try_lock_context(halogen_context *context)
{
    return !atomic_exchange_explicit(&context->locked, true, memory_order_acquire);
}

static inline void halogen_lock_context(halogen_context *context)
{
    while (!halogen_try_lock_context(context)) sched_yield();
}

static inline void halogen_unlock_context(halogen_context *context)
{
    atomic_store_explicit(&context->locked, false, memory_order_release);
}

/* ---- Exchanges ---- */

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
} halogen_tasks;

typedef struct halogen_channel halogen_channel;

/* How bytes reach a peer. Only `open` may allocate, and nothing blocks. A transport with nothing
 * to do in `close`, `send`, `expect` or `release` leaves it NULL. */
typedef struct halogen_transport_ops {
    halogen_status (*open)(halogen_exchange *exchange, halogen_channel *channel);
    void (*close)(halogen_channel *channel); /* also after an `open` that failed */

    char *(*send_buffer)(halogen_channel *channel, uint64_t round);
    halogen_status (*send)(halogen_channel *channel, uint64_t round);
    /* `*done` means that the next round's send buffer is free once this round has ended. */
    halogen_status (*poll_send)(halogen_channel *channel, uint64_t round, bool *done);

    halogen_status (*expect)(halogen_channel *channel);
    /* Leaves `*message` alone until the message has arrived. */
    halogen_status (*poll_receive)(halogen_channel *channel, uint64_t round, const char **message);
    void (*release)(halogen_channel *channel, uint64_t round);
} halogen_transport_ops;

/* The one message per round that goes to a peer, or comes from it. */
struct halogen_channel {
    const halogen_transport_ops *transport;
    int peer, peer_on_node;
    bool outgoing, pending;
    size_t bytes;
    halogen_tasks tasks;
    halogen_channel *opposite; /* the other direction with this peer, if there is one */
    char *memory;
    bool borrows_memory; /* it was set before `open`, and `close` leaves it */
    MPI_Request request;
    int64_t address[2]; /* the arena and the offset of an `shm` channel */
};

typedef enum halogen_state {
    HALOGEN_UNUSED,
    HALOGEN_IN_FLIGHT,
    HALOGEN_DRIVEN,   /* in flight, and one thread is advancing it */
    HALOGEN_COMPLETE, /* all work is done, but the caller has not been told */
    HALOGEN_ENDED,
    HALOGEN_BROKEN /* a transport failed; only destroy is left */
} halogen_state;

/* The two halves of a round, on host arrays or on device arrays. */
typedef struct halogen_driver {
    halogen_status (*launch)(halogen_exchange *exchange);
    halogen_status (*poll)(halogen_exchange *exchange); /* done when it leaves nothing pending */
    bool needs_its_own_thread;                          /* another's current device may differ */
} halogen_driver;

typedef struct halogen_device_state halogen_device_state;

struct halogen_exchange {
    halogen_context *context;
    const halogen_plan *plan;
    _Atomic halogen_state state;
    uint64_t round;
    int tag;

    /* The caller's arrays, by field and then local domain, and then as many scratch arrays. */
    void **arrays;
    size_t array_count;
    bool *array_used;
    halogen_layout *layouts;

    halogen_channel *channels; /* sends, then receives */
    size_t send_count, channel_count, pending_count;
    halogen_tasks local_tasks, fold_tasks;
    halogen_block shared_block;
    const halogen_driver *driver; /* of the last round */
    halogen_device_state *device; /* NULL until device arrays are used */
    void (*detach_device)(halogen_exchange *exchange);
    halogen_exchange *next;
};

/* ---- halogen_error.c ---- */

#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
void halogen_set_error(const char *format, ...);
void halogen_set_mpi_error(int code, const char *function);

#define HALOGEN_FAIL(status, ...) (halogen_set_error(__VA_ARGS__), (status))
#define HALOGEN_OUT_OF_MEMORY(what) HALOGEN_FAIL(HALOGEN_ERROR_MEMORY, "out of memory for %s", what)

static inline halogen_status halogen_mpi_status(int code, const char *function)
{
    if (code == MPI_SUCCESS) return HALOGEN_OK;
    halogen_set_mpi_error(code, function);
    return HALOGEN_ERROR_MPI;
}

/* ---- halogen_agree.c ---- */

#define HALOGEN_FACT_COUNT 3

/* Something that must be equal on all ranks, and what to say if it is not. */
typedef struct halogen_fact {
    uint64_t value;
    const char *complaint;
} halogen_fact;

/* Collective. Fails on all ranks if `status` is a failure on any, or if a fact differs. `*any`
 * becomes true where it was true on some rank. `facts` and `any` may be NULL. */
halogen_status halogen_agree(MPI_Comm comm, halogen_status status, const halogen_fact *facts,
                             bool *any);
halogen_status halogen_await(MPI_Request *request);
uint64_t halogen_digest(uint64_t digest, uint64_t value);

/* ---- halogen_context.c ---- */

halogen_status halogen_check_mpi_is_running(void);

/* ---- halogen_map.c ---- */

halogen_status halogen_map_domains(halogen_context *context, const halogen_options *options);
int halogen_local_index(const halogen_context *context, int domain);

/* ---- halogen_route.c ---- */

/* Turns the plan's links into this rank's channels and tasks. Makes no MPI call. */
halogen_status halogen_route(halogen_exchange *exchange);

size_t halogen_array_index(const halogen_exchange *exchange, const halogen_link *link, int domain);
size_t halogen_source_index(const halogen_exchange *exchange, const halogen_link *link);
/* True if the link ends on this rank and needs no buffer. */
bool halogen_is_local_link(const halogen_exchange *exchange, const halogen_link *link);

/* ---- halogen_round.c ---- */

/* Fails unless a round may be started. */
halogen_status halogen_check_idle(halogen_exchange *exchange);
halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const void *const *lists);

/* ---- halogen_settings.c ---- */

halogen_status halogen_choose_settings(halogen_context *context, const halogen_options *options);

/* ---- halogen_pool.c ---- */

/* Device or pinned memory, which the exchange holds until it gives all of it back. */
halogen_status halogen_pool_take(const halogen_exchange *exchange, bool pinned, size_t bytes,
                                 char **memory);
/* Buffers that are not `reusable` are never lent or freed again. */
void halogen_pool_give_back(const halogen_exchange *exchange, bool reusable);
void halogen_pool_held(const halogen_context *context, size_t *count, size_t *bytes);
void halogen_pool_free_all(halogen_context *context);

/* ---- halogen_buffer.c ---- */

/* Zeroed memory that starts a cache line, for `free`; or NULL. */
char *halogen_allocate_buffer(size_t bytes);

/* ---- halogen_arena.c ---- */

/* Finds room for `block->bytes`, or returns false. */
bool halogen_arena_take(halogen_context *context, halogen_block *block);
void halogen_arena_give_back(halogen_block *block);
/* Collective. Adds an arena in which this rank has at least `bytes`. If any node lacks the room,
 * all ranks get HALOGEN_ERROR_LIMIT. */
halogen_status halogen_arena_grow(halogen_context *context, size_t bytes);
int halogen_arena_number(const halogen_arena *arena);
halogen_status halogen_arena_base(const halogen_context *context, int number, int rank_on_node,
                                  char **base);
halogen_status halogen_arena_free_all(halogen_context *context);

/* ---- halogen_transport_*.c ---- */

extern const halogen_transport_ops halogen_transport_mpi, halogen_transport_shm,
    halogen_transport_self;

/* Collective. Gives the opened `shm` channels their slabs in the exchange's shared block. */
halogen_status halogen_shm_connect(halogen_exchange *exchange);

#endif
