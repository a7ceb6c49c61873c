/* The core: contexts, exchanges and rounds. It names no optional part, and links alone. */
#ifndef HALOGEN_CORE_H
#define HALOGEN_CORE_H

#include "core/base.h"
#include "core/extension.h"
#include "core/transport.h"

#include <sched.h>

#define HALOGEN_SETUP_TAG 0
/* Where round counters begin. A test sets it, to see them wrap. */
#ifndef HALOGEN_FIRST_ROUND
#define HALOGEN_FIRST_ROUND 0
#endif

/* What halogen knows of a thread. Its address tells threads apart. */
typedef struct halogen_thread {
    struct halogen_calling *calling; /* the innermost callback that it is running */
    bool is_background;              /* it is halogen's own, and opens no parallel region */
} halogen_thread;

extern _Thread_local halogen_thread halogen_this_thread;

/* ---- Contexts ---- */

typedef struct halogen_local {
    int domain, index;
} halogen_local;

struct halogen_context {
    const halogen_mesh *mesh;
    MPI_Comm comm; /* private, so the model's messages are never matched */
    int rank, rank_count, max_tag;
    bool threaded;                     /* several threads may be inside halogen at once */
    const halogen_thread *main_thread; /* NULL unless MPI is funneled through it */

    int domain_count, local_count;
    int *domain_rank, *local_domains;
    halogen_local *locals_by_domain;

    const halogen_transport_ops *transport;
    halogen_messages messages;
    halogen_device_mode device_mode;
    unsigned mpi_backends; /* those whose device memory goes straight to MPI */
    int threads;           /* in the regions that halogen opens */
    bool synchronous, debugs, prefers_tables;
    double timeout; /* in seconds; 0 is none */

    halogen_attachments attachments;
    /* Optional. Runs the tasks on several threads and returns true, if they are worth it. */
    bool (*run_in_parallel)(halogen_exchange *exchange, const halogen_tasks *tasks, char *message);
    /* NULL unless a background thread advances the rounds. */
    void (*wake)(const halogen_context *context);
    /* NULL until a round is detached. Waits for those of `only`, or for all if that is NULL. */
    halogen_status (*_Atomic drain)(halogen_context *context, const halogen_exchange *only);

    halogen_exchange *exchanges;   /* the live ones, by ascending tag */
    halogen_exchange *most_urgent; /* the same, by descending priority */
    atomic_bool locked;            /* guards those two lists */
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

static inline bool halogen_is_here(const halogen_context *context, int domain)
{
    return context->domain_rank[domain] == context->rank;
}

/* ---- Exchanges ---- */

typedef enum halogen_state {
    HALOGEN_UNUSED,
    HALOGEN_IN_FLIGHT,
    HALOGEN_DRIVEN,   /* in flight, and one thread is advancing it */
    HALOGEN_CALLING,  /* its callback is running */
    HALOGEN_COMPLETE, /* all work is done, but the caller has not been told */
    HALOGEN_ENDED,
    HALOGEN_BROKEN /* the round failed; only destroy is left */
} halogen_state;

/* The steps of one kind of round. host.c has those for host arrays. */
typedef struct halogen_driver {
    halogen_status (*launch)(halogen_exchange *exchange);
    halogen_status (*poll)(halogen_exchange *exchange); /* done when `pending_count` is 0 */
    /* Optional. Runs just before the model learns that the round is done, and calls no MPI. */
    halogen_status (*hand_over)(halogen_exchange *exchange);
    /* Optional. Waits for what the last round left under way, before a destroy. */
    halogen_status (*settle)(halogen_exchange *exchange);
    /* Optional, if the channel's own `pending` is not the whole answer. */
    bool (*is_pending)(const halogen_exchange *exchange, size_t channel);
    bool needs_its_own_thread; /* its calls depend on a setting of the calling thread */
} halogen_driver;

/* The driver's next step. */
typedef enum halogen_stage {
    HALOGEN_TO_LAUNCH,
    HALOGEN_TO_POLL,
    HALOGEN_TO_HAND_OVER,
    HALOGEN_HANDED_OVER
} halogen_stage;

struct halogen_exchange {
    halogen_context *context;
    const halogen_plan *generated, *plan; /* the same, unless the recipe's planner made another */
    bool uses_tables;                     /* its kernels are not specialised on its points */
    bool rounds_floats;                   /* so its kernels need the default floating-point mode */
    _Atomic halogen_state state;
    uint64_t round, skipped_rounds; /* others had those, on buffers that it shares */
    const char *ways[2];            /* that timing chose for peers on and off the node, or NULL */
    double tuning_seconds;
    int tag;
    bool is_internal; /* halogen made it, and it ends with the context */

    /* The caller's arrays, by field and then local domain, then as many scratch arrays, and then
     * the peer's array for each task that copies directly. */
    void **arrays;
    size_t array_count, peer_array_count;
    size_t *array_needs; /* the bytes of each that a round reaches into; 0 if it is not used */
    halogen_layout *layouts;
    const ptrdiff_t *sizes; /* optional: the points of each array, in place of the plan's */

    halogen_channel *channels; /* sends, then receives */
    size_t send_count, channel_count, pending_count;
    halogen_tasks local_tasks, fold_tasks, watch_tasks;

    /* Of the last round. */
    const halogen_driver *driver;
    halogen_stage stage;
    const halogen_thread *starter; /* NULL for a plain start on host arrays */
    int team_size;                 /* of the team call that is driving it, or 0 */
    void (*callback)(halogen_exchange *exchange, halogen_status status, void *data);
    void *callback_data;
    atomic_bool detached;

    halogen_attachments attachments;
    halogen_observer *observer;        /* optional */
    const halogen_driver *host_driver; /* optional, in place of that of host.c */
    halogen_status (*check_arrays)(const halogen_exchange *exchange); /* optional, in each start */

    int priority;
    halogen_exchange *next, *less_urgent;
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

static inline bool halogen_change_state(halogen_exchange *exchange, halogen_state from,
                                        halogen_state to)
{
    return atomic_compare_exchange_strong_explicit(&exchange->state, &from, to,
                                                   memory_order_acq_rel, memory_order_relaxed);
}

/* Started, and not yet ended. */
static inline bool halogen_is_open(halogen_state state)
{
    return state >= HALOGEN_IN_FLIGHT && state <= HALOGEN_COMPLETE;
}

static inline bool halogen_is_pending(const halogen_exchange *exchange, size_t channel)
{
    const halogen_driver *driver = exchange->driver;
    return exchange->channels[channel].pending ||
           (driver && driver->is_pending && driver->is_pending(exchange, channel));
}

/* True of one channel for each other rank. */
static inline bool halogen_stands_for_peer(const halogen_exchange *exchange,
                                           const halogen_channel *channel)
{
    return channel->peer != exchange->context->rank && channel->part == 0 &&
           (channel->outgoing || !channel->opposite);
}

/* After the last send of a round. */
static inline halogen_status halogen_flush(halogen_exchange *exchange)
{
    const halogen_transport_ops *transport = exchange->context->transport;
    return transport->flush ? transport->flush(exchange) : HALOGEN_OK;
}

static inline void halogen_begin_activity(halogen_exchange *exchange)
{
    if (exchange->observer) exchange->observer->begin_activity(exchange);
}

static inline void halogen_end_activity(halogen_exchange *exchange, halogen_activity activity,
                                        const halogen_channel *channel)
{
    if (exchange->observer) exchange->observer->end_activity(exchange, activity, channel);
}

/* ---- settings.c ---- */

/* Values are numbered as their names, which end with NULL. The variable overrides the option. */
halogen_status halogen_read_choice(const char *variable, const char *option,
                                   const char *const *names, unsigned *value);
halogen_status halogen_read_switch(const char *variable, bool *value);
/* Those that the core itself acts on. */
halogen_status halogen_read_settings(halogen_context *context, const halogen_options *options);

/* ---- map.c ---- */

halogen_status halogen_map_domains(halogen_context *context, const halogen_options *options);
int halogen_local_index(const halogen_context *context, int domain);

/* ---- state.c ---- */

/* Keeps every other thread from advancing or ending the round, and gives its state. If that is
 * open, the caller must set a state again. Fails if another thread holds it past the time-out. */
halogen_status halogen_lock_round(halogen_exchange *exchange, halogen_state *state);
halogen_status halogen_hand_over(halogen_exchange *exchange);
void halogen_keep_failure(halogen_exchange *exchange, halogen_status status);
halogen_status halogen_report_failure(const halogen_exchange *exchange);

/* ---- callback.c ---- */

/* For the thread that has driven the round to its end, or to a failure. Sets the next state. */
void halogen_call_back(halogen_exchange *exchange, halogen_status status);
bool halogen_is_inside_callback_of(const halogen_exchange *exchange);
/* For a start that finds the state CALLING. Gives the state that counts for it. */
halogen_status halogen_state_past_callback(halogen_exchange *exchange, halogen_state *state);
void halogen_note_restart(const halogen_exchange *exchange);
halogen_status halogen_check_outside_callback(const char *action);

/* ---- round.c ---- */

/* Which rounds a caller may advance, of those whose driver needs its own thread. */
typedef enum halogen_scope {
    HALOGEN_ANY_ROUND,    /* the caller tests or waits for this very round */
    HALOGEN_OWN_ROUNDS,   /* those that this thread started */
    HALOGEN_SHARED_ROUNDS /* none of them */
} halogen_scope;

/* Fails unless a round may be started. */
halogen_status halogen_check_idle(halogen_exchange *exchange);

/* From the caller's array to the component that a field of the plan stands for. */
static inline size_t halogen_skipped_bytes(const halogen_exchange *exchange, int field, int local)
{
    const halogen_layout *layout = &exchange->layouts[field];
    if (!layout->skipped_layers) return 0;
    const ptrdiff_t points = layout->skipped_points[exchange->context->local_domains[local]];
    return (size_t)layout->skipped_layers * halogen_layer_bytes(layout, points, true);
}

/* Copies the lists, which the caller may reuse as soon as start returns. */
halogen_status halogen_take_arrays(halogen_exchange *exchange, const void *const *lists);
/* With HALOGEN_TO_LAUNCH, the launch is left to whoever advances the round first. */
halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const halogen_thread *starter, halogen_stage stage);
/* For a test or a wait. Does what can be done now, and returns true if that ended the round. */
bool halogen_advance_to_end(halogen_exchange *exchange, int team_size);
/* Does what can be done now, unless another thread is at it. Returns true if there may be more for
 * this caller to do. */
bool halogen_advance(halogen_exchange *exchange, halogen_scope scope);
/* The same for MPI and every exchange, by priority. */
bool halogen_advance_all(halogen_context *context, halogen_scope scope);

/* ---- wait.c ---- */

/* The pauses of one wait. Start from {0}. */
typedef struct halogen_backoff {
    int spins;
    int64_t deadline;
} halogen_backoff;

/* Some tens of microseconds: long enough for a peer that has a core of its own. */
#define HALOGEN_SPINS_BEFORE_YIELDING 1000

/* Between two looks at `exchange`. Fails if the wait has timed out. */
halogen_status halogen_back_off(halogen_exchange *exchange, halogen_backoff *backoff);
/* False if only another thread may call MPI for this round. */
bool halogen_may_call_mpi(const halogen_exchange *exchange);
halogen_status halogen_check_may_wait(const halogen_exchange *exchange);
halogen_status halogen_end_if_complete(halogen_exchange *exchange, bool *done);
halogen_status halogen_wait_with(halogen_exchange *exchange, int team_size);

/* ---- route.c ---- */

/* Turns the plan's links into this rank's channels and tasks. It calls no MPI. */
halogen_status halogen_route(halogen_exchange *exchange);
size_t halogen_array_index(const halogen_exchange *exchange, const halogen_link *link, int domain);
size_t halogen_source_index(const halogen_exchange *exchange, const halogen_link *link);
/* Notes that a step with layers of `points` touches an array up to `reach`. Returns `index`. */
size_t halogen_use_array(halogen_exchange *exchange, size_t index, ptrdiff_t points,
                         ptrdiff_t reach);
/* True if the link ends on this rank and needs no buffer. */
bool halogen_is_local_link(const halogen_exchange *exchange, const halogen_link *link);

/* ---- host.c ---- */

halogen_status halogen_host_start(halogen_exchange *exchange, const halogen_plan *plan,
                                  const void *const *lists, int team_size);
/* The steps of its driver, for another one to call. */
halogen_status halogen_host_send(halogen_exchange *exchange);
void halogen_host_run_locals(halogen_exchange *exchange);
halogen_status halogen_host_poll(halogen_exchange *exchange);
/* For tasks that have an array on both sides. */
void halogen_run_tasks(halogen_exchange *exchange, const halogen_tasks *tasks);

/* ---- exchange.c ---- */

/* Takes its place among the context's exchanges. The caller holds no lock. */
void halogen_queue_by_priority(halogen_exchange *exchange, int priority);
/* The halves of a create. The first calls no MPI, and leaves an exchange to free even if it fails.
 * The second is collective, and opens each channel that has no state yet. */
halogen_status halogen_plan_exchange(halogen_context *context, const halogen_plan *plan,
                                     const halogen_extent *extents, const halogen_layout *layouts,
                                     halogen_exchange **made);
halogen_status halogen_connect_exchange(halogen_exchange *exchange, const halogen_extent *extents);
halogen_status halogen_open_channels(halogen_exchange *exchange, bool *any); /* and prepares */
void halogen_disconnect_exchange(halogen_exchange *exchange); /* also closes its attachments */
void halogen_free_exchange(halogen_exchange *exchange);

/* ---- context.c ---- */

halogen_status halogen_check_mesh(const halogen_mesh *mesh);
/* Collective. Takes over `comm`, also when it fails. */
halogen_status halogen_open_context(const halogen_mesh *mesh, int domain_count, MPI_Comm comm,
                                    const halogen_options *options, halogen_assembler *assemble,
                                    halogen_context **context);
halogen_status halogen_free_context(halogen_context *context);

#endif
