/* What the runtime's own files share. */
#ifndef HALOGEN_INTERNAL_H
#define HALOGEN_INTERNAL_H

#include "halogen_plan.h"
#include "halogen_progress.h"

#include <sched.h>
#include <stdatomic.h>

/* Two lines of 64 bytes: processors fetch lines in pairs, and some have lines of 128. */
#define HALOGEN_LINE ((size_t)128)
#define HALOGEN_MESSAGE_LENGTH 512
#define HALOGEN_SETUP_TAG 0
#define HALOGEN_MOST_ARENAS 40 /* each is twice the last */
/* Where round counters begin. A test sets it, to see them wrap. */
#ifndef HALOGEN_FIRST_ROUND
#define HALOGEN_FIRST_ROUND 0
#endif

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

static inline size_t halogen_value_bytes(const halogen_layout *layout)
{
    return layout->type == HALOGEN_FLOAT32 || layout->type == HALOGEN_INT32 ? 4 : 8;
}

/* In one layer. */
static inline size_t halogen_point_bytes(const halogen_layout *layout)
{
    return (size_t)layout->width * halogen_value_bytes(layout);
}

/* Whether a step's sides are a field's array, and not a buffer or a scratch array. */
static inline bool halogen_writes_field(halogen_role role)
{
    return role != HALOGEN_HTOB && role != HALOGEN_HTOS && role != HALOGEN_BTOS &&
           role != HALOGEN_HTOW;
}

static inline bool halogen_reads_field(halogen_role role)
{
    return role != HALOGEN_STOH && role != HALOGEN_FOLD && role != HALOGEN_BTOH &&
           role != HALOGEN_BTOS;
}

/* The bytes of a layer. That of a blocked field has whole blocks. */
static inline size_t halogen_layer_bytes(const halogen_layout *layout, ptrdiff_t points,
                                         bool of_field)
{
    const size_t block = of_field && layout->nproma ? layout->nproma : 1;
    return halogen_round_up((size_t)points, block) * halogen_point_bytes(layout);
}

/* What halogen knows of a thread. Its address tells threads apart. */
typedef struct halogen_thread {
    struct halogen_calling *calling; /* the innermost callback that it is running */
    bool is_progress_thread;
    int number; /* in traces; 0 until it has one */
} halogen_thread;

extern _Thread_local halogen_thread halogen_this_thread;

/* ---- Contexts ---- */

typedef struct halogen_arena halogen_arena;
typedef struct halogen_pooled halogen_pooled;
typedef struct halogen_progress_thread halogen_progress_thread;
typedef struct halogen_insight halogen_insight;
typedef struct halogen_built halogen_built;
typedef struct halogen_field_memory halogen_field_memory;
typedef struct halogen_stream_transport halogen_stream_transport;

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
    halogen_built *built; /* NULL unless a builder gave the mesh */
    int domain_count;
    MPI_Comm comm; /* private, so the model's messages are never matched */
    MPI_Comm node; /* the ranks that share windows, which under `rma` is all; or MPI_COMM_NULL */
    int rank, rank_count, max_tag;
    halogen_transport transport;
    const halogen_stream_transport *on_streams; /* carries device rounds, or is NULL */
    void *stream_session;
    halogen_messages messages;
    halogen_device_mode device_mode;
    unsigned mpi_backends;             /* those whose device memory goes straight to MPI */
    bool threaded;                     /* several threads may be inside halogen at once */
    const halogen_thread *main_thread; /* NULL unless MPI is funneled through it */
    int threads;                       /* in the regions that halogen opens */
    bool synchronous, timed, prints_stats, debugs, prefers_tables;
    const char *trace_path; /* NULL if there is no trace; only valid during create */
    double timeout;         /* in seconds; 0 is none */
    halogen_insight *insight;
    halogen_progress_thread *progress_thread;
    int *domain_rank;
    int local_count;
    int *local_domains;
    halogen_local *locals_by_domain;
    halogen_arena *arenas[HALOGEN_MOST_ARENAS];
    atomic_int arena_count;
    halogen_field_memory *field_memory;
    halogen_exchange *exchanges;   /* the live ones, by ascending tag */
    halogen_exchange *most_urgent; /* the same, by descending priority */
    halogen_pooled *pool;
    atomic_bool locked; /* guards those three lists */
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
    size_t bytes; /* that they write */
} halogen_tasks;

/* The tasks of a list that have a role from `first` to `last`, for threads to share. */
typedef struct halogen_job {
    const halogen_exchange *exchange;
    const halogen_tasks *tasks;
    char *message; /* NULL for local tasks */
    halogen_role first, last;
} halogen_job;

/* Where the threads of a team call meet; see halogen_team.c. */
typedef struct halogen_meeting {
    atomic_uint entered, finished;
    char apart[HALOGEN_LINE];
    atomic_uint posted;
    const halogen_job *job; /* NULL ends the call */
    halogen_status status;
    const char *message;
    bool awaits_team; /* the team has started a round, and not yet waited for it */
} halogen_meeting;

typedef struct halogen_channel halogen_channel;

/* How bytes reach a peer. Only `open` may allocate, and nothing blocks. A transport with nothing
 * to do in `close`, `send`, `expect` or `release` leaves it NULL, and so for `send_buffer` if that
 * is the channel's memory. */
typedef struct halogen_transport_ops {
    const char *name;
    halogen_status (*open)(halogen_exchange *exchange, halogen_channel *channel);
    void (*close)(halogen_channel *channel); /* also after an `open` that failed */

    char *(*send_buffer)(halogen_channel *channel, uint64_t round);
    halogen_status (*send)(halogen_channel *channel, uint64_t round);
    /* `*done` means that the next round's send buffer is free once this round has ended. */
    halogen_status (*poll_send)(halogen_channel *channel, uint64_t round, bool *done);

    halogen_status (*expect)(halogen_channel *channel, uint64_t round);
    /* Leaves `*message` alone until the message has arrived. */
    halogen_status (*poll_receive)(halogen_channel *channel, uint64_t round, const char **message);
    halogen_status (*release)(halogen_channel *channel, uint64_t round);
} halogen_transport_ops;

/* How device rounds reach their peers with no help from the host. The first five are collective
 * but for `probe`, and fail on all ranks or none. The last three queue work on streams. */
struct halogen_stream_transport {
    halogen_status (*probe)(const halogen_context *context);
    halogen_status (*open)(halogen_context *context);
    void (*close)(halogen_context *context); /* also after an `open` that failed, or none */
    halogen_status (*connect)(halogen_exchange *exchange);
    void (*disconnect)(halogen_exchange *exchange); /* if `connect` left `stream_links` */
    char *(*memory)(const halogen_exchange *exchange,
                    size_t channel);                       /* NULL leaves it to the pool */
    halogen_status (*send)(halogen_exchange *exchange);    /* after the event `packed` */
    halogen_status (*await)(halogen_exchange *exchange);   /* before the unpack */
    halogen_status (*release)(halogen_exchange *exchange); /* after it; optional */
};

/* A message of each round that goes to a peer, or comes from it. */
struct halogen_channel {
    const halogen_transport_ops *transport;
    int peer, peer_on_node;
    int part; /* counts the messages in this direction with this peer */
    bool outgoing, pending, synchronous, is_listening;
    size_t bytes;
    halogen_tasks tasks;
    halogen_channel *opposite; /* the other direction with this peer, if there is one */
    char *memory;
    bool borrows_memory; /* it was set before `open`, and `close` leaves it */
    MPI_Request request;
    MPI_Request passing_request; /* of one round, in place of `request` */
    bool has_passing_request;
    MPI_Comm comm;
    int tag;
    /* If the message is one run of a field, it travels from there or to there. */
    bool is_in_place;
    size_t run_offset;
    size_t window_bytes; /* that it needs in the receiver's window */
    MPI_Win window;
    int64_t address[2];          /* the arena, and the offset there */
    int holder;                  /* the receiver's rank */
    uint64_t counted;            /* a counter that is on its way */
    const halogen_channel *twin; /* carries its device messages, or the data of a payload */
    uint64_t payload_bytes;
    int64_t working_time, waiting_time; /* in nanoseconds, if the exchange is timed */
};

extern const halogen_transport_ops halogen_transport_mpi, halogen_transport_shm,
    halogen_transport_direct, halogen_transport_rma, halogen_transport_self, halogen_transport_mock;

static inline bool halogen_is_direct(const halogen_channel *channel)
{
    return channel->transport == &halogen_transport_direct;
}

static inline char *halogen_send_buffer(halogen_channel *channel, uint64_t round)
{
    const halogen_transport_ops *transport = channel->transport;
    return transport->send_buffer ? transport->send_buffer(channel, round) : channel->memory;
}

static inline halogen_status halogen_send(halogen_channel *channel, uint64_t round)
{
    if (channel->transport->send) HALOGEN_TRY(channel->transport->send(channel, round));
    channel->pending = true;
    return HALOGEN_OK;
}

static inline halogen_status halogen_release(halogen_channel *channel, uint64_t round)
{
    return channel->transport->release ? channel->transport->release(channel, round) : HALOGEN_OK;
}

static inline halogen_status halogen_expect(halogen_channel *channel, uint64_t round)
{
    if (channel->transport->expect) HALOGEN_TRY(channel->transport->expect(channel, round));
    channel->pending = true;
    return HALOGEN_OK;
}

static inline bool halogen_is_pending(const halogen_channel *channel)
{
    return channel->pending || (channel->twin && channel->twin->pending);
}

typedef enum halogen_state {
    HALOGEN_UNUSED,
    HALOGEN_IN_FLIGHT,
    HALOGEN_DRIVEN,   /* in flight, and one thread is advancing it */
    HALOGEN_CALLING,  /* its callback is running */
    HALOGEN_COMPLETE, /* all work is done, but the caller has not been told */
    HALOGEN_ENDED,
    HALOGEN_BROKEN /* the round failed; only destroy is left */
} halogen_state;

/* The steps of a round: on host arrays, on device arrays, or of a payload. */
typedef struct halogen_driver {
    halogen_status (*launch)(halogen_exchange *exchange);
    halogen_status (*poll)(halogen_exchange *exchange); /* done when it leaves nothing pending */
    /* Optional. Runs just before the model learns that the round is done, and calls no MPI. */
    halogen_status (*hand_over)(halogen_exchange *exchange);
    bool needs_its_own_thread; /* another's current device may differ */
} halogen_driver;

/* The driver's next step. */
typedef enum halogen_stage {
    HALOGEN_TO_LAUNCH,
    HALOGEN_TO_POLL,
    HALOGEN_TO_HAND_OVER,
    HALOGEN_HANDED_OVER
} halogen_stage;

typedef struct halogen_device_state halogen_device_state;
typedef struct halogen_timers halogen_timers;
typedef struct halogen_debug halogen_debug;
typedef struct halogen_payload halogen_payload;
typedef struct halogen_tables halogen_tables;

struct halogen_exchange {
    halogen_context *context;
    const halogen_plan *generated, *plan; /* the same, unless `tables` has the second */
    _Atomic halogen_state state;
    uint64_t round;
    int tag;

    /* The caller's arrays, by field and then local domain, then as many scratch arrays, and then
     * the peer's array for each task of a `direct` channel. */
    void **arrays;
    size_t array_count, peer_array_count;
    size_t *array_needs; /* the bytes of each that a round reaches into; 0 if it is not used */
    halogen_layout *layouts;

    halogen_channel *channels; /* sends, then receives */
    size_t send_count, channel_count, pending_count;
    halogen_tasks local_tasks, fold_tasks, watch_tasks;
    halogen_block shared_block;

    /* Of the last round. */
    const halogen_driver *driver;
    halogen_stage stage;
    int idle_polls;
    const halogen_thread *starter; /* NULL for a plain start on host arrays */
    int crew;                      /* the threads of the team call that is driving it, or 0 */
    halogen_callback *callback;
    void *callback_data;
    atomic_bool detached;

    /* Each is NULL unless it is in use. */
    void *stream_links;
    halogen_tables *tables;
    halogen_timers *timers;
    halogen_debug *debug;
    halogen_payload *payload;
    halogen_device_state *device;
    void (*detach_device)(halogen_exchange *exchange);

    int priority;
    halogen_exchange *next, *less_urgent;
    halogen_meeting meeting;
    halogen_status failure; /* with its message, since another thread may have met it */
    char failure_message[HALOGEN_MESSAGE_LENGTH];
};

static inline halogen_state halogen_state_of(const halogen_exchange *exchange)
{
    return atomic_load_explicit(&exchange->state, memory_order_acquire);
}

static inline void halogen_set_state(halogen_exchange *exchange, halogen_state state)
{
    atomic_store_explicit(&exchange->state, state, memory_order_release);
}

/* Started, and not yet ended. */
static inline bool halogen_is_open(halogen_state state)
{
    return state >= HALOGEN_IN_FLIGHT && state <= HALOGEN_COMPLETE;
}

/* ---- halogen_error.c ---- */

#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
void halogen_set_error(const char *format, ...);
void halogen_set_mpi_error(int code, const char *function);

#define HALOGEN_FAIL(status, ...) (halogen_set_error(__VA_ARGS__), (status))
#define HALOGEN_IS_NULL(what) HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is NULL", what)
#define HALOGEN_OUT_OF_MEMORY(what) HALOGEN_FAIL(HALOGEN_ERROR_MEMORY, "out of memory for %s", what)

static inline halogen_status halogen_mpi_status(int code, const char *function)
{
    if (code == MPI_SUCCESS) return HALOGEN_OK;
    halogen_set_mpi_error(code, function);
    return HALOGEN_ERROR_MPI;
}

/* ---- halogen_agree.c ---- */

#define HALOGEN_FACT_COUNT 4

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
halogen_status halogen_reduce_in_place(MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                                       MPI_Op op);
halogen_status halogen_broadcast(MPI_Comm comm, void *data, size_t bytes, int root);
uint64_t halogen_digest(uint64_t digest, uint64_t value);

/* ---- halogen_context.c ---- */

halogen_status halogen_check_mpi_is_running(void);
halogen_status halogen_check_mesh(const halogen_mesh *mesh);
/* Collective, as are the next two. */
halogen_status halogen_duplicate(MPI_Comm comm, MPI_Comm *copy);
/* Takes over `comm`, also when it fails. */
halogen_status halogen_open_context(const halogen_mesh *mesh, int domain_count, MPI_Comm comm,
                                    const halogen_options *options, halogen_context **context);
halogen_status halogen_free_context(halogen_context *context);

/* ---- halogen_built.c, halogen_tables.c ---- */

void halogen_built_free(halogen_built *built, const halogen_mesh *mesh);
/* Replaces the exchange's plan by one from tables, unless the generated one suits the mesh. */
halogen_status halogen_choose_plan(halogen_exchange *exchange, const halogen_layout *layouts);
void halogen_tables_free(halogen_tables *tables);

/* ---- halogen_map.c ---- */

halogen_status halogen_map_domains(halogen_context *context, const halogen_options *options);
int halogen_local_index(const halogen_context *context, int domain);

/* ---- halogen_route.c ---- */

/* Turns the plan's links into this rank's channels and tasks. Its only MPI calls are local. */
halogen_status halogen_route(halogen_exchange *exchange);

size_t halogen_array_index(const halogen_exchange *exchange, const halogen_link *link, int domain);
size_t halogen_source_index(const halogen_exchange *exchange, const halogen_link *link);
/* True if the link ends on this rank and needs no buffer. */
bool halogen_is_local_link(const halogen_exchange *exchange, const halogen_link *link);

/* ---- halogen_exchange.c ---- */

void halogen_free_exchange(halogen_exchange *exchange);
/* For a channel that has its peer. */
halogen_status halogen_choose_transport(const halogen_exchange *exchange, halogen_channel *channel);

/* ---- halogen_round.c ---- */

/* Who advances a round. It matters on a device, since each thread has its own current one. */
typedef enum halogen_caller {
    HALOGEN_OWNER,   /* tests or waits for this very round */
    HALOGEN_HELPER,  /* serves all rounds, and on a device those that it started */
    HALOGEN_STRANGER /* serves those on the host */
} halogen_caller;

/* Fails unless a round may be started. */
halogen_status halogen_check_idle(halogen_exchange *exchange);
/* Copies the lists, which the caller may reuse as soon as start returns. */
halogen_status halogen_take_arrays(halogen_exchange *exchange, const void *const *lists);
/* With HALOGEN_TO_LAUNCH, the launch is left to whoever advances the round first. */
halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const halogen_thread *starter, halogen_stage stage);
/* Does what can be done now, unless another thread is at it. Returns true if there may be more for
 * this caller to do. */
bool halogen_advance(halogen_exchange *exchange, halogen_caller caller);
halogen_status halogen_end_if_complete(halogen_exchange *exchange, bool *done);
halogen_status halogen_check_may_wait(const halogen_exchange *exchange);
halogen_status halogen_wait_with(halogen_exchange *exchange, int crew);
/* Keeps every other thread from advancing or ending the round, and returns its state. If that is
 * open, the caller must set a state again. */
halogen_state halogen_seize(halogen_exchange *exchange);
halogen_status halogen_hand_over(halogen_exchange *exchange);
void halogen_keep_failure(halogen_exchange *exchange, halogen_status status);
halogen_status halogen_report_failure(const halogen_exchange *exchange);
/* True if only another thread may call MPI for this round. */
bool halogen_is_onlooker(const halogen_exchange *exchange);

/* ---- halogen_host.c ---- */

halogen_status halogen_host_start(halogen_exchange *exchange, const halogen_plan *plan,
                                  const void *const *lists, int crew);
halogen_status halogen_host_send(halogen_exchange *exchange);
void halogen_host_run_locals(halogen_exchange *exchange);
halogen_status halogen_host_poll(halogen_exchange *exchange);

/* ---- halogen_waiting.c ---- */

/* The pauses of one wait. Start from {0}. */
typedef struct halogen_patience {
    int spins;
    int64_t deadline;
} halogen_patience;

/* Some tens of microseconds: long enough for a peer that has a core of its own. */
#define HALOGEN_SPINS_BEFORE_YIELDING 1000

/* Between two looks at `exchange`. Fails if the wait cannot or may not go on. */
halogen_status halogen_keep_waiting(halogen_exchange *exchange, halogen_patience *patience);
/* In nanoseconds, from any thread. */
int64_t halogen_now(void);

/* ---- halogen_share.c ---- */

/* True if the tasks were large enough to share between threads, and have been run. */
bool halogen_run_shared(halogen_exchange *exchange, const halogen_tasks *tasks, char *message);
void halogen_run_part(const halogen_job *job, int thread, int threads);
/* The threads that `wanted` comes to, or 0 if several are wanted without OpenMP. */
int halogen_region_size(int wanted);

/* ---- halogen_team.c ---- */

/* For the master. Returns when the whole crew has done its parts. */
void halogen_run_in_team(halogen_exchange *exchange, const halogen_job *job);

/* ---- halogen_callback.c ---- */

/* For the thread that has driven the round to its end, or to a failure. Sets the next state. */
void halogen_call_back(halogen_exchange *exchange, halogen_status status);
/* For a start that finds the state CALLING. Returns the state that counts for it. */
halogen_state halogen_state_past_callback(halogen_exchange *exchange);
void halogen_note_restart(const halogen_exchange *exchange);
halogen_status halogen_check_outside_callback(const char *action);
/* Waits for the context's detached rounds, and for those that their callbacks detach; or for
 * those of `only`, unless that is NULL. */
halogen_status halogen_drain(halogen_context *context, const halogen_exchange *only);

/* ---- halogen_progress.c ---- */

/* Advances MPI and every exchange. Returns false if no round is left that it could advance. */
bool halogen_advance_everything(halogen_context *context, halogen_caller caller);
/* The caller holds the context's lock for these two. */
void halogen_queue_by_priority(halogen_exchange *exchange);
void halogen_leave_queue(halogen_exchange *exchange);

/* ---- halogen_progress_thread.c ---- */

void halogen_wake(halogen_progress_thread *thread);

/* ---- halogen_payload.c ---- */

void halogen_payload_free(halogen_exchange *exchange);

/* ---- halogen_debug.c ---- */

extern const halogen_driver halogen_debug_driver;
halogen_status halogen_debug_attach(halogen_exchange *exchange);
void halogen_debug_free(halogen_debug *debug);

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
/* Returns `memory`, which may be NULL. On small pages, a list's first touch costs more than its
 * use. */
void *halogen_in_huge_pages(void *memory, size_t bytes);

/* ---- halogen_arena.c ---- */

/* The same on all ranks, unlike whether this one has any. */
static inline bool halogen_may_have_windows(const halogen_context *context)
{
    return !context->on_streams && context->rank_count > 1 &&
           context->transport != HALOGEN_TRANSPORT_MPI &&
           context->transport != HALOGEN_TRANSPORT_MOCK;
}

/* Finds room for `block->bytes`, or returns false. */
bool halogen_arena_take(halogen_context *context, halogen_block *block);
void halogen_arena_give_back(halogen_block *block);
/* Collective, once each rank has tried to take its block, which may be empty. It adds an arena if
 * any lacks one, and makes the block's pages real. If a node lacks the room, all get
 * HALOGEN_ERROR_LIMIT. */
halogen_status halogen_arena_provide(halogen_context *context, halogen_block *block,
                                     bool any_lacking);
char *halogen_block_memory(const halogen_block *block);
/* For a peer: the arena, and the displacement in its window of the block's byte `offset`. */
void halogen_block_address(const halogen_block *block, size_t offset, int64_t address[2]);
MPI_Win halogen_arena_window(const halogen_context *context, int number);
halogen_status halogen_arena_free_all(halogen_context *context);

/* Such an address in one word, which is never 0. */
#define HALOGEN_OFFSET_BITS 56

static inline uint64_t halogen_place_of(int64_t arena, int64_t displacement)
{
    return (uint64_t)(arena + 1) << HALOGEN_OFFSET_BITS | (uint64_t)displacement;
}

/* The place of this rank's memory, or 0 unless all its bytes are in one arena. */
uint64_t halogen_arena_place(const halogen_context *context, const void *memory, size_t bytes);
char *halogen_arena_address(const halogen_context *context, int rank_on_node, uint64_t place);

/* ---- halogen_shared.c ---- */

void halogen_shared_free_all(halogen_context *context);

/* ---- halogen_connect.c ---- */

/* Collective. Gives the channels that need a window their parts of the exchange's shared block.
 * Their senders are listening. */
halogen_status halogen_connect_windows(halogen_exchange *exchange);
/* These pass an address into the `address` of the channel's other end. */
halogen_status halogen_listen(const halogen_context *context, halogen_channel *channel);
halogen_status halogen_tell(const halogen_context *context, int peer, const int64_t address[2]);
halogen_status halogen_stop_listening(halogen_channel *channel, bool was_told);

/* ---- halogen_transport_*.c ---- */

/* Sends or receives at `place` in a field, in place of `send` or `expect`. */
halogen_status halogen_mpi_start_in_place(halogen_channel *channel, uint64_t round, char *place);

halogen_status halogen_rma_announce(halogen_exchange *exchange);

/* After the last `send` of a round. */
static inline halogen_status halogen_complete_sends(halogen_exchange *exchange)
{
    const bool uses_rma = exchange->context->transport == HALOGEN_TRANSPORT_RMA;
    return uses_rma ? halogen_rma_announce(exchange) : HALOGEN_OK;
}

/* Fails unless the peers can reach the round's arrays. */
halogen_status halogen_direct_check(const halogen_exchange *exchange);
void halogen_direct_offer(halogen_exchange *exchange, halogen_channel *channel);
/* True if this rank is to run the channel's tasks now, and then to release it. */
bool halogen_direct_claim(halogen_exchange *exchange, halogen_channel *channel);

/* ---- halogen_stream_transports.c ---- */

void halogen_register(halogen_transport which, const halogen_stream_transport *transport);
halogen_status halogen_find_stream_transport(halogen_context *context);

#endif
