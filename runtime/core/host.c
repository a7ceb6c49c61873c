/* A round on host arrays: pack and send, copy within the rank, and unpack what arrives. */
#include "core/core.h"

/* Smaller work is done before a sleeping thread would be awake. */
#define FEWEST_BACKGROUND_BYTES ((size_t)64 << 10)

static bool ran_in_parallel(halogen_exchange *exchange, const halogen_tasks *tasks,
                            const char *message)
{
    const halogen_context *context = exchange->context;
    /* Only packing writes to the message. */
    return (exchange->team_size > 1 || context->threads > 1) &&
           context->run_in_parallel(exchange, tasks, (char *)message);
}

void halogen_run_tasks(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    if (ran_in_parallel(exchange, tasks, NULL)) return;
    for (size_t i = 0; i < tasks->count; ++i) {
        const halogen_task *task = &tasks->items[i];
        task->kernel(exchange->arrays[task->to], exchange->arrays[task->from], &task->work);
    }
}

static void run_local(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    if (tasks->count == 0) return;
    halogen_begin_activity(exchange);
    halogen_run_tasks(exchange, tasks);
    halogen_end_activity(exchange, HALOGEN_COPYING, NULL);
}

static halogen_status pack_and_send(halogen_exchange *exchange, halogen_channel *channel)
{
    halogen_begin_activity(exchange);
    char *message = channel->ops->send_buffer(channel, exchange->round);
    if (!ran_in_parallel(exchange, &channel->tasks, message)) {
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
    HALOGEN_TRY(channel->ops->poll_receive(channel, exchange->round, &message));
    *done = message != NULL;
    if (!message) return HALOGEN_OK;
    halogen_begin_activity(exchange);
    if (!ran_in_parallel(exchange, &channel->tasks, message)) {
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
    if (channel->ops->begin) {
        channel->pending = true;
        return channel->ops->begin(exchange, channel);
    }
    return channel->outgoing ? pack_and_send(exchange, channel)
                             : halogen_expect(channel, exchange->round);
}

static halogen_status poll_channel(halogen_exchange *exchange, halogen_channel *channel, bool *done)
{
    if (channel->ops->poll) return channel->ops->poll(exchange, channel, done);
    return channel->outgoing ? channel->ops->poll_send(channel, exchange->round, done)
                             : unpack_if_arrived(exchange, channel, done);
}

halogen_status halogen_host_send(halogen_exchange *exchange)
{
    exchange->pending_count = exchange->channel_count;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i)
        HALOGEN_TRY(begin_channel(exchange, &exchange->channels[i]));
    for (size_t i = 0; i < exchange->send_count; ++i)
        HALOGEN_TRY(begin_channel(exchange, &exchange->channels[i]));
    return halogen_flush(exchange);
}

void halogen_host_run_locals(halogen_exchange *exchange)
{
    run_local(exchange, &exchange->local_tasks);
}

static halogen_status launch_on_host(halogen_exchange *exchange)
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
        HALOGEN_TRY(poll_channel(exchange, channel, &done));
        channel->pending = !done;
        exchange->pending_count -= done;
    }
    if (exchange->pending_count == 0) run_local(exchange, &exchange->fold_tasks);
    return HALOGEN_OK;
}

static bool suits_background(const halogen_exchange *exchange)
{
    if (!exchange->context->wake || exchange->host_driver) return false;
    size_t bytes = exchange->local_tasks.bytes;
    for (size_t i = 0; i < exchange->send_count; ++i) bytes += exchange->channels[i].bytes;
    return bytes >= FEWEST_BACKGROUND_BYTES;
}

halogen_status halogen_host_start(halogen_exchange *exchange, const halogen_plan *plan,
                                  const void *const *lists, int team_size)
{
    static const halogen_driver on_host = {.launch = launch_on_host, .poll = halogen_host_poll};
    if (exchange->generated != plan) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s_%s_start was given the exchange %s",
                            plan->mesh->name, plan->name, exchange->plan->name);
    }
    HALOGEN_TRY(halogen_check_idle(exchange));
    HALOGEN_TRY(halogen_take_arrays(exchange, lists));
    if (exchange->peer_array_count > 0)
        HALOGEN_TRY(exchange->context->transport->check_arrays(exchange));
    exchange->team_size = team_size;
    return halogen_begin_round(exchange, exchange->host_driver ? exchange->host_driver : &on_host,
                               team_size > 0 ? &halogen_this_thread : NULL,
                               team_size <= 1 && suits_background(exchange) ? HALOGEN_TO_LAUNCH
                                                                            : HALOGEN_TO_POLL);
}

halogen_status halogen_exchange_start(halogen_exchange *exchange, const halogen_plan *plan,
                                      const void *const *lists)
{
    if (!exchange) return HALOGEN_IS_NULL("the exchange");
    return halogen_host_start(exchange, plan, lists, 0);
}
