/* A round on host arrays: pack and send, copy within the rank, and unpack what arrives. */
#include "halogen_insight.h"

/* Smaller work is done before a sleeping thread would be awake. */
#define FEWEST_BACKGROUND_BYTES ((size_t)64 << 10)
/* A `direct` copy is better made by its receiver, which will read the halo next. */
#define POLLS_BEFORE_PUSHING 200

static bool ran_shared(halogen_exchange *exchange, const halogen_tasks *tasks, const char *message)
{
    /* Only packing writes to the message. */
    return (exchange->crew > 1 || exchange->context->threads > 1) &&
           halogen_run_shared(exchange, tasks, (char *)message);
}

static void run_between_arrays(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    if (ran_shared(exchange, tasks, NULL)) return;
    for (size_t i = 0; i < tasks->count; ++i) {
        const halogen_task *task = &tasks->items[i];
        task->kernel(exchange->arrays[task->to], exchange->arrays[task->from], &task->work);
    }
}

static void run_local(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    if (tasks->count == 0) return;
    halogen_begin_activity(exchange);
    run_between_arrays(exchange, tasks);
    halogen_end_activity(exchange, HALOGEN_COPYING, NULL);
}

static halogen_status copy_if_unclaimed(halogen_exchange *exchange, halogen_channel *channel)
{
    if (!halogen_direct_claim(exchange, channel)) return HALOGEN_OK;
    halogen_begin_activity(exchange);
    run_between_arrays(exchange, &channel->tasks);
    halogen_end_activity(exchange, channel->outgoing ? HALOGEN_PACKING : HALOGEN_UNPACKING,
                         channel);
    return halogen_release(channel, exchange->round);
}

static halogen_status pack_and_send(halogen_exchange *exchange, halogen_channel *channel)
{
    halogen_begin_activity(exchange);
    char *message = halogen_send_buffer(channel, exchange->round);
    if (!ran_shared(exchange, &channel->tasks, message)) {
        for (size_t i = 0; i < channel->tasks.count; ++i) {
            const halogen_task *task = &channel->tasks.items[i];
            task->kernel(message + task->offset, exchange->arrays[task->from], &task->work);
        }
    }
    HALOGEN_TRY(halogen_send(channel, exchange->round));
    halogen_end_activity(exchange, HALOGEN_PACKING, channel);
    return HALOGEN_OK;
}

static halogen_status unpack_if_arrived(halogen_exchange *exchange, halogen_channel *channel,
                                        bool *done)
{
    const char *message = NULL;
    HALOGEN_TRY(channel->transport->poll_receive(channel, exchange->round, &message));
    *done = message != NULL;
    if (!message || channel->is_in_place) return HALOGEN_OK;
    halogen_begin_activity(exchange);
    if (!ran_shared(exchange, &channel->tasks, message)) {
        /* Backwards, to begin with the domains that start touched last and the cache still has. */
        for (size_t i = channel->tasks.count; i-- > 0;) {
            const halogen_task *task = &channel->tasks.items[i];
            task->kernel(exchange->arrays[task->to], message + task->offset, &task->work);
        }
    }
    HALOGEN_TRY(halogen_release(channel, exchange->round));
    halogen_end_activity(exchange, HALOGEN_UNPACKING, channel);
    return HALOGEN_OK;
}

static halogen_status begin_channel(halogen_exchange *exchange, halogen_channel *channel)
{
    if (channel->is_in_place) {
        const halogen_task *task = channel->tasks.items;
        char *array = exchange->arrays[channel->outgoing ? task->from : task->to];
        return halogen_mpi_start_in_place(channel, exchange->round, array + channel->run_offset);
    }
    if (!halogen_is_direct(channel))
        return channel->outgoing ? pack_and_send(exchange, channel)
                                 : halogen_expect(channel, exchange->round);
    halogen_direct_offer(exchange, channel);
    return HALOGEN_OK;
}

halogen_status halogen_host_send(halogen_exchange *exchange)
{
    exchange->pending_count = exchange->channel_count;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i)
        HALOGEN_TRY(begin_channel(exchange, &exchange->channels[i]));
    for (size_t i = 0; i < exchange->send_count; ++i)
        HALOGEN_TRY(begin_channel(exchange, &exchange->channels[i]));
    exchange->idle_polls = 0;
    return halogen_complete_sends(exchange);
}

void halogen_host_run_locals(halogen_exchange *exchange)
{
    run_local(exchange, &exchange->local_tasks);
}

static halogen_status launch(halogen_exchange *exchange)
{
    HALOGEN_TRY(halogen_host_send(exchange));
    halogen_host_run_locals(exchange);
    return HALOGEN_OK;
}

/* Receives come first, since they hold the work. */
halogen_status halogen_host_poll(halogen_exchange *exchange)
{
    for (size_t i = exchange->channel_count; i-- > 0;) {
        halogen_channel *channel = &exchange->channels[i];
        if (!channel->pending) continue;
        bool done = false;
        if (halogen_is_direct(channel) &&
            (!channel->outgoing || exchange->idle_polls >= POLLS_BEFORE_PUSHING))
            HALOGEN_TRY(copy_if_unclaimed(exchange, channel));
        HALOGEN_TRY(channel->outgoing || halogen_is_direct(channel)
                        ? channel->transport->poll_send(channel, exchange->round, &done)
                        : unpack_if_arrived(exchange, channel, &done));
        channel->pending = !done;
        exchange->pending_count -= done;
    }
    exchange->idle_polls += exchange->idle_polls < POLLS_BEFORE_PUSHING;
    if (exchange->pending_count == 0) run_local(exchange, &exchange->fold_tasks);
    return HALOGEN_OK;
}

static bool suits_background(const halogen_exchange *exchange)
{
    if (!exchange->context->progress_thread || exchange->debug) return false;
    size_t bytes = exchange->local_tasks.bytes;
    for (size_t i = 0; i < exchange->send_count; ++i) bytes += exchange->channels[i].bytes;
    return bytes >= FEWEST_BACKGROUND_BYTES;
}

halogen_status halogen_host_start(halogen_exchange *exchange, const halogen_plan *plan,
                                  const void *const *lists, int crew)
{
    static const halogen_driver on_host = {.launch = launch, .poll = halogen_host_poll};
    if (exchange->generated != plan) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s_%s_start was given the exchange %s",
                            plan->mesh->name, plan->name, exchange->plan->name);
    }
    HALOGEN_TRY(halogen_check_idle(exchange));
    HALOGEN_TRY(halogen_take_arrays(exchange, lists));
    if (exchange->peer_array_count > 0) HALOGEN_TRY(halogen_direct_check(exchange));
    exchange->crew = crew;
    return halogen_begin_round(exchange, exchange->debug ? &halogen_debug_driver : &on_host,
                               crew > 0 ? &halogen_this_thread : NULL,
                               crew <= 1 && suits_background(exchange) ? HALOGEN_TO_LAUNCH
                                                                       : HALOGEN_TO_POLL);
}

halogen_status halogen_exchange_start(halogen_exchange *exchange, const halogen_plan *plan,
                                      const void *const *lists)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    return halogen_host_start(exchange, plan, lists, 0);
}
