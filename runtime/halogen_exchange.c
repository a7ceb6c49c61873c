/* Making and destroying an exchange. */
#include "halogen_insight.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Takes the lowest free tag. All ranks make and destroy in one order, so all take the same. */
static halogen_status enlist(halogen_exchange *exchange)
{
    halogen_context *context = exchange->context;
    halogen_lock_context(context);
    halogen_exchange **place = &context->exchanges;
    exchange->tag = HALOGEN_SETUP_TAG + 1;
    for (; *place && (*place)->tag == exchange->tag; place = &(*place)->next) ++exchange->tag;
    exchange->next = *place;
    *place = exchange;
    halogen_queue_by_priority(exchange);
    halogen_unlock_context(context);
    if (exchange->tag <= context->max_tag) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "this MPI has tags for only %d live exchanges",
                        context->max_tag);
}

void halogen_free_exchange(halogen_exchange *exchange)
{
    halogen_context *context = exchange->context;
    halogen_lock_context(context);
    halogen_exchange **place = &context->exchanges;
    while (*place != exchange) place = &(*place)->next;
    *place = exchange->next;
    halogen_leave_queue(exchange);
    halogen_unlock_context(context);

    halogen_timers_free(exchange);
    halogen_debug_free(exchange->debug);
    if (exchange->payload) halogen_payload_free(exchange);
    if (exchange->device) exchange->detach_device(exchange);
    if (exchange->stream_links) context->on_streams->disconnect(exchange);
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        halogen_stop_listening(channel, false);
        if (channel->transport && channel->transport->close) channel->transport->close(channel);
        free(channel->tasks.items);
    }
    for (size_t i = 0; exchange->arrays && i < exchange->array_count; ++i) {
        free(exchange->arrays[exchange->array_count + i]);
    }
    halogen_arena_give_back(&exchange->shared_block);
    halogen_tables_free(exchange->tables);
    free(exchange->channels);
    free(exchange->local_tasks.items);
    free(exchange->fold_tasks.items);
    free(exchange->watch_tasks.items);
    free(exchange->arrays);
    free(exchange->array_needs);
    free(exchange->layouts);
    free(exchange);
}

static halogen_status locate_on_node(const halogen_context *context, halogen_channel *channel)
{
    channel->peer_on_node = MPI_UNDEFINED;
    if (context->node == MPI_COMM_NULL) return HALOGEN_OK;
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group node = MPI_GROUP_NULL;
    halogen_status status = HALOGEN_MPI(MPI_Comm_group, context->comm, &all);
    if (status == HALOGEN_OK) status = HALOGEN_MPI(MPI_Comm_group, context->node, &node);
    if (status == HALOGEN_OK) {
        status = HALOGEN_MPI(MPI_Group_translate_ranks, all, 1, &channel->peer, node,
                             &channel->peer_on_node);
    }
    if (all != MPI_GROUP_NULL) MPI_Group_free(&all);
    if (node != MPI_GROUP_NULL) MPI_Group_free(&node);
    return status;
}

halogen_status halogen_choose_transport(const halogen_exchange *exchange, halogen_channel *channel)
{
    const halogen_context *context = exchange->context;
    const bool copies = !exchange->plan->reduces && !exchange->plan->has_sizes_only;
    HALOGEN_TRY(locate_on_node(context, channel));
    if (channel->peer == context->rank) {
        channel->transport = &halogen_transport_self;
    } else if (context->transport == HALOGEN_TRANSPORT_MOCK) {
        channel->transport = &halogen_transport_mock;
    } else if (channel->peer_on_node == MPI_UNDEFINED) {
        channel->transport = &halogen_transport_mpi;
    } else if (context->transport == HALOGEN_TRANSPORT_RMA) {
        channel->transport = &halogen_transport_rma;
    } else if (context->transport == HALOGEN_TRANSPORT_DIRECT && copies) {
        channel->transport = &halogen_transport_direct;
    } else {
        channel->transport = &halogen_transport_shm;
    }
    return HALOGEN_OK;
}

static halogen_status open_channels(halogen_exchange *exchange)
{
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        HALOGEN_TRY(channel->transport->open(exchange, channel));
        if (channel->outgoing && channel->window_bytes > 0)
            HALOGEN_TRY(halogen_listen(exchange->context, channel));
        if (!channel->outgoing) exchange->shared_block.bytes += channel->window_bytes;
    }
    return HALOGEN_OK;
}

/* All that can fail on one rank alone. */
static halogen_status prepare(halogen_exchange *exchange, const halogen_extent *extents,
                              const halogen_layout *layouts)
{
    const halogen_context *context = exchange->context;
    const halogen_plan *plan = exchange->plan;
    HALOGEN_TRY(enlist(exchange));
    if (plan->mesh != context->mesh) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s belongs to the mesh %s, but the context was made for %s",
                            plan->name, plan->mesh->name, context->mesh->name);
    }
    for (int i = 0; i < plan->extent_count; ++i) {
        if (extents[i].value >= 1) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "exchange %s: %s is %d, but must be at least 1",
                            plan->name, extents[i].name, extents[i].value);
    }

    const size_t field_count = (size_t)plan->field_count;
    exchange->array_count = field_count * (size_t)context->local_count;
    exchange->arrays = calloc(2 * exchange->array_count + 1, sizeof *exchange->arrays);
    exchange->array_needs = calloc(exchange->array_count + 1, sizeof *exchange->array_needs);
    exchange->layouts = calloc(field_count, sizeof *layouts);
    if (!exchange->arrays || !exchange->array_needs || !exchange->layouts) {
        return HALOGEN_OUT_OF_MEMORY("the list of arrays");
    }
    memcpy(exchange->layouts, layouts, field_count * sizeof *layouts);

    HALOGEN_TRY(halogen_choose_plan(exchange, layouts));
    HALOGEN_TRY(halogen_route(exchange));
    if (context->debugs) HALOGEN_TRY(halogen_debug_attach(exchange));
    if (context->timed) HALOGEN_TRY(halogen_timers_attach(exchange, extents));
    return open_channels(exchange);
}

static halogen_status agree_on_exchange(const halogen_exchange *exchange,
                                        const halogen_extent *extents, bool *lacks_shared_memory)
{
    char complaint[HALOGEN_MESSAGE_LENGTH];
    snprintf(complaint, sizeof complaint,
             "exchange %s: the ranks passed different extents; this rank has",
             exchange->plan->name);
    uint64_t digest = 0;
    for (int i = 0; i < exchange->plan->extent_count; ++i) {
        const size_t length = strlen(complaint);
        snprintf(complaint + length, sizeof complaint - length, "%s %s = %d", i ? "," : "",
                 extents[i].name, extents[i].value);
        digest = halogen_digest(digest, (uint64_t)extents[i].value);
    }
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {exchange->plan->signature, "the ranks are making different exchanges: check their order, "
                                    "and that all were built from one description"},
        {digest, complaint},
        {(uint64_t)exchange->tag, "an exchange was destroyed on some ranks only"},
    };
    return halogen_agree(exchange->context->comm, HALOGEN_OK, facts, lacks_shared_memory);
}

static halogen_status fall_back_to_mpi(halogen_exchange *exchange)
{
    halogen_arena_give_back(&exchange->shared_block);
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        if (channel->transport != &halogen_transport_shm) continue;
        channel->transport = &halogen_transport_mpi;
        channel->window_bytes = 0;
        HALOGEN_TRY(halogen_stop_listening(channel, false));
        HALOGEN_TRY(channel->transport->open(exchange, channel));
    }
    return HALOGEN_OK;
}

/* The collective part, for a rank on which `prepare` succeeded. */
static halogen_status connect_ranks(halogen_exchange *exchange, const halogen_extent *extents)
{
    halogen_context *context = exchange->context;
    halogen_block *block = &exchange->shared_block;
    bool any_lacking = block->bytes > 0 && !halogen_arena_take(context, block);
    HALOGEN_TRY(agree_on_exchange(exchange, extents, &any_lacking));
    if (context->on_streams && !exchange->plan->has_sizes_only)
        return context->on_streams->connect(exchange);
    if (!halogen_may_have_windows(context)) return HALOGEN_OK;
    const halogen_status status = halogen_arena_provide(context, block, any_lacking);
    if (status == HALOGEN_ERROR_LIMIT && context->transport == HALOGEN_TRANSPORT_AUTO)
        return halogen_agree(context->comm, fall_back_to_mpi(exchange), NULL, NULL);
    return status == HALOGEN_OK ? halogen_connect_windows(exchange) : status;
}

halogen_status halogen_exchange_create(halogen_context *context, const halogen_plan *plan,
                                       const halogen_extent *extents, const halogen_layout *layouts,
                                       halogen_exchange **exchange)
{
    if (exchange) *exchange = NULL;
    if (!context) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the context is NULL");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("create an exchange"));

    halogen_exchange *made = exchange ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        const halogen_status status =
            exchange ? HALOGEN_OUT_OF_MEMORY("an exchange")
                     : HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the place for the exchange is NULL");
        return halogen_agree(context->comm, status, NULL, NULL);
    }
    made->context = context;
    made->generated = made->plan = plan;
    made->round = HALOGEN_FIRST_ROUND;
    atomic_init(&made->state, HALOGEN_UNUSED);

    halogen_status status = prepare(made, extents, layouts);
    status = status == HALOGEN_OK ? connect_ranks(made, extents)
                                  : halogen_agree(context->comm, status, NULL, NULL);
    if (status == HALOGEN_OK) {
        if (made->timers) halogen_timers_enlist(made);
        *exchange = made;
    } else {
        halogen_free_exchange(made);
    }
    return status;
}

/* Sends nothing. A slower peer may still read this exchange's shared block, but the block is not
 * written again before the next create has heard from every rank. */
halogen_status halogen_exchange_destroy(halogen_exchange *exchange)
{
    if (!exchange) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("destroy an exchange"));
    HALOGEN_TRY(halogen_drain(exchange->context, exchange));
    if (halogen_is_open(halogen_state_of(exchange))) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "exchange %s is in flight: wait for it before destroying it",
                            exchange->plan->name);
    }
    halogen_free_exchange(exchange);
    return HALOGEN_OK;
}
