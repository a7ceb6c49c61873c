/* The state machine of a round: start, test and wait. Nothing here allocates.
 *
 *   UNUSED or ENDED --start--> IN_FLIGHT <--> DRIVEN --> COMPLETE --test or wait--> ENDED
 *
 * A wait also advances the context's other exchanges, which other threads may own. So only the
 * thread that took an exchange from IN_FLIGHT to DRIVEN touches its channels, and it publishes its
 * work with the release store that leaves DRIVEN. */
#include "halogen_float_mode.h"
#include "halogen_internal.h"

#include <sched.h>
#include <string.h>

/* Some tens of microseconds: long enough for a peer that has a core of its own. */
#define SPINS_BEFORE_YIELDING 1000

static halogen_state state_of(halogen_exchange *exchange)
{
    return atomic_load_explicit(&exchange->state, memory_order_acquire);
}

static void set_state(halogen_exchange *exchange, halogen_state state)
{
    atomic_store_explicit(&exchange->state, state, memory_order_release);
}

static void run_local(const halogen_tasks *tasks, void *const *arrays)
{
    for (size_t i = 0; i < tasks->count; ++i) {
        const halogen_task *task = &tasks->items[i];
        task->kernel(arrays[task->to], arrays[task->from], &task->work);
    }
}

static halogen_status pack_and_send(halogen_exchange *exchange, halogen_channel *channel)
{
    char *message = channel->transport->send_buffer(channel, exchange->round);
    for (size_t i = 0; i < channel->tasks.count; ++i) {
        const halogen_task *task = &channel->tasks.items[i];
        task->kernel(message + task->offset, exchange->arrays[task->from], &task->work);
    }
    return channel->transport->send ? channel->transport->send(channel, exchange->round)
                                    : HALOGEN_OK;
}

static halogen_status unpack_if_arrived(halogen_exchange *exchange, halogen_channel *channel,
                                        bool *done)
{
    const char *message = NULL;
    HALOGEN_TRY(channel->transport->poll_receive(channel, exchange->round, &message));
    if (!message) return HALOGEN_OK;
    /* Backwards, to begin with the domains that start touched last and the cache still has. */
    for (size_t i = channel->tasks.count; i-- > 0;) {
        const halogen_task *task = &channel->tasks.items[i];
        task->kernel(exchange->arrays[task->to], message + task->offset, &task->work);
    }
    if (channel->transport->release) channel->transport->release(channel, exchange->round);
    *done = true;
    return HALOGEN_OK;
}

static halogen_status launch(halogen_exchange *exchange)
{
    exchange->pending_count = exchange->channel_count;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->transport->expect) HALOGEN_TRY(channel->transport->expect(channel));
        channel->pending = true;
    }
    for (size_t i = 0; i < exchange->send_count; ++i) {
        HALOGEN_TRY(pack_and_send(exchange, &exchange->channels[i]));
        exchange->channels[i].pending = true;
    }
    run_local(&exchange->local_tasks, exchange->arrays);
    return HALOGEN_OK;
}

/* Receives come first, since they hold the work. */
static halogen_status poll_channels(halogen_exchange *exchange)
{
    for (size_t i = exchange->channel_count; i-- > 0;) {
        halogen_channel *channel = &exchange->channels[i];
        if (!channel->pending) continue;
        bool done = false;
        HALOGEN_TRY(channel->outgoing
                        ? channel->transport->poll_send(channel, exchange->round, &done)
                        : unpack_if_arrived(exchange, channel, &done));
        channel->pending = !done;
        exchange->pending_count -= done;
    }
    return HALOGEN_OK;
}

static halogen_status poll_and_fold(halogen_exchange *exchange)
{
    HALOGEN_TRY(poll_channels(exchange));
    if (exchange->pending_count == 0) run_local(&exchange->fold_tasks, exchange->arrays);
    return HALOGEN_OK;
}

static halogen_status run_phase(halogen_exchange *exchange,
                                halogen_status (*phase)(halogen_exchange *))
{
    if (!exchange->plan->reduces) return phase(exchange);
    halogen_float_mode mode;
    halogen_enter_default_mode(&mode);
    const halogen_status status = phase(exchange);
    halogen_restore_mode(&mode);
    return status;
}

static bool claim(halogen_exchange *exchange)
{
    halogen_state expected = HALOGEN_IN_FLIGHT;
    /* A locked instruction would wait for the packed bytes to leave this core. */
    if (!exchange->context->threaded) return state_of(exchange) == expected;
    return atomic_compare_exchange_strong_explicit(&exchange->state, &expected, HALOGEN_DRIVEN,
                                                   memory_order_acquire, memory_order_relaxed);
}

static void advance(halogen_exchange *exchange, bool by_its_owner)
{
    if (!claim(exchange)) return;
    if (exchange->driver->needs_its_own_thread && !by_its_owner) {
        set_state(exchange, HALOGEN_IN_FLIGHT);
    } else if (run_phase(exchange, exchange->driver->poll) != HALOGEN_OK) {
        set_state(exchange, HALOGEN_BROKEN);
    } else {
        set_state(exchange, exchange->pending_count > 0 ? HALOGEN_IN_FLIGHT : HALOGEN_COMPLETE);
    }
}

/* A peer may be blocked in the model's own MPI call to this rank, and `shm` never enters MPI. */
static void advance_everything(halogen_context *context)
{
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, HALOGEN_SETUP_TAG, context->comm, &found, MPI_STATUS_IGNORE);
    if (!halogen_try_lock_context(context)) return;
    for (halogen_exchange *other = context->exchanges; other; other = other->next)
        advance(other, false);
    halogen_unlock_context(context);
}

static halogen_status broken(const halogen_exchange *exchange)
{
    char cause[HALOGEN_MESSAGE_LENGTH];
    memcpy(cause, halogen_last_error(), sizeof cause);
    return HALOGEN_FAIL(HALOGEN_ERROR_MPI, "exchange %s failed and can only be destroyed: %s",
                        exchange->plan->name, cause);
}

static halogen_status try_to_end(halogen_exchange *exchange, bool *done)
{
    if (!exchange) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the exchange is NULL");
    advance(exchange, true);
    const halogen_state state = state_of(exchange);
    if (state == HALOGEN_BROKEN) return broken(exchange);
    if (state == HALOGEN_UNUSED) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "exchange %s has not been started",
                            exchange->plan->name);
    }
    if (state == HALOGEN_COMPLETE) set_state(exchange, HALOGEN_ENDED);
    *done = state == HALOGEN_COMPLETE || state == HALOGEN_ENDED;
    return HALOGEN_OK;
}

/* Copies the lists, which the caller may reuse as soon as start returns. */
static halogen_status take_arrays(halogen_exchange *exchange, const void *const *lists)
{
    const halogen_context *context = exchange->context;
    size_t index = 0;
    for (int field = 0; field < exchange->plan->field_count; ++field) {
        for (int local = 0; local < context->local_count; ++local, ++index) {
            void *array = NULL;
            /* By bytes, since the list's pointers have the field's type. */
            if (lists[field]) {
                memcpy(&array, (const char *)lists[field] + local * sizeof array, sizeof array);
            }
            if (!array && exchange->array_used[index]) {
                return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                    "exchange %s: the array of field %s for domain %d is NULL",
                                    exchange->plan->name, exchange->layouts[field].field,
                                    context->local_domains[local]);
            }
            exchange->arrays[index] = array;
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_check_idle(halogen_exchange *exchange)
{
    const halogen_state state = state_of(exchange);
    if (state == HALOGEN_BROKEN) return broken(exchange);
    if (state == HALOGEN_UNUSED || state == HALOGEN_ENDED) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "exchange %s is in flight: wait for it before starting it again",
                        exchange->plan->name);
}

halogen_status halogen_begin_round(halogen_exchange *exchange, const halogen_driver *driver,
                                   const void *const *lists)
{
    HALOGEN_TRY(take_arrays(exchange, lists));
    exchange->driver = driver;
    ++exchange->round;
    const halogen_status status = run_phase(exchange, driver->launch);
    set_state(exchange, status == HALOGEN_OK ? HALOGEN_IN_FLIGHT : HALOGEN_BROKEN);
    return status;
}

halogen_status halogen_exchange_start(halogen_exchange *exchange, const halogen_plan *plan,
                                      const void *const *lists)
{
    static const halogen_driver on_host = {launch, poll_and_fold, .needs_its_own_thread = false};
    if (!exchange) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the exchange is NULL");
    if (exchange->plan != plan) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s_%s_start was given the exchange %s",
                            plan->mesh->name, plan->name, exchange->plan->name);
    }
    HALOGEN_TRY(halogen_check_idle(exchange));
    return halogen_begin_round(exchange, &on_host, lists);
}

halogen_status halogen_test(halogen_exchange *exchange, bool *done)
{
    if (!done) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the place for the answer is NULL");
    HALOGEN_TRY(try_to_end(exchange, done));
    if (!*done) advance_everything(exchange->context);
    return HALOGEN_OK;
}

halogen_status halogen_wait(halogen_exchange *exchange)
{
    for (int spins = 0;;) {
        bool done = false;
        HALOGEN_TRY(try_to_end(exchange, &done));
        if (done) return HALOGEN_OK;
        if (spins < SPINS_BEFORE_YIELDING) {
            ++spins;
        } else {
            advance_everything(exchange->context);
            sched_yield();
        }
    }
}
