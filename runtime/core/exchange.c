/* Making and destroying an exchange. */
#include "core/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The caller holds the context's lock for these two. */
static void join_queue(halogen_exchange *exchange)
{
    halogen_exchange **place = &exchange->context->most_urgent;
    while (*place && (*place)->priority >= exchange->priority) place = &(*place)->less_urgent;
    exchange->less_urgent = *place;
    *place = exchange;
}

static void leave_queue(halogen_exchange *exchange)
{
    halogen_exchange **place = &exchange->context->most_urgent;
    while (*place != exchange) place = &(*place)->less_urgent;
    *place = exchange->less_urgent;
}

void halogen_queue_by_priority(halogen_exchange *exchange, int priority)
{
    halogen_lock_context(exchange->context);
    leave_queue(exchange);
    exchange->priority = priority;
    join_queue(exchange);
    halogen_unlock_context(exchange->context);
}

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
    join_queue(exchange);
    halogen_unlock_context(context);
    if (exchange->tag <= context->max_tag) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "this MPI has tags for only %d live exchanges",
                        context->max_tag);
}

void halogen_disconnect_exchange(halogen_exchange *exchange)
{
    while (exchange->attachments) {
        const halogen_extension *last = exchange->attachments->extension;
        if (last->close_exchange) last->close_exchange(exchange);
        halogen_remove_attachment(&exchange->attachments, last);
    }
    for (size_t i = 0; i < exchange->channel_count; ++i)
        halogen_close_channel(&exchange->channels[i]);
}

void halogen_free_exchange(halogen_exchange *exchange)
{
    halogen_context *context = exchange->context;
    halogen_lock_context(context);
    halogen_exchange **place = &context->exchanges;
    while (*place != exchange) place = &(*place)->next;
    *place = exchange->next;
    leave_queue(exchange);
    halogen_unlock_context(context);

    halogen_disconnect_exchange(exchange);
    for (size_t i = 0; i < exchange->channel_count; ++i) free(exchange->channels[i].tasks.items);
    for (size_t i = 0; exchange->arrays && i < exchange->array_count; ++i)
        free(exchange->arrays[exchange->array_count + i]);
    free(exchange->channels);
    free(exchange->local_tasks.items);
    free(exchange->fold_tasks.items);
    free(exchange->watch_tasks.items);
    free(exchange->arrays);
    free(exchange->array_needs);
    free(exchange->layouts);
    free(exchange);
}

halogen_status halogen_open_channels(halogen_exchange *exchange, bool *any)
{
    const halogen_transport_ops *transport = exchange->context->transport;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        if (!exchange->channels[i].state)
            HALOGEN_TRY(halogen_open_channel(exchange, &exchange->channels[i]));
    }
    return transport->prepare_exchange ? transport->prepare_exchange(exchange, any) : HALOGEN_OK;
}

halogen_status halogen_plan_exchange(halogen_context *context, const halogen_plan *plan,
                                     const halogen_extent *extents, const halogen_layout *layouts,
                                     halogen_exchange **made)
{
    halogen_exchange *exchange = *made = calloc(1, sizeof *exchange);
    if (!exchange) return HALOGEN_OUT_OF_MEMORY("an exchange");
    exchange->context = context;
    exchange->generated = exchange->plan = plan;
    exchange->round = HALOGEN_FIRST_ROUND;
    atomic_init(&exchange->state, HALOGEN_UNUSED);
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
    if (!exchange->arrays || !exchange->array_needs || !exchange->layouts)
        return HALOGEN_OUT_OF_MEMORY("the list of arrays");
    memcpy(exchange->layouts, layouts, field_count * sizeof *layouts);
    exchange->rounds_floats = plan->reduces;
    for (size_t i = 0; i < field_count; ++i) exchange->rounds_floats |= layouts[i].wire_float32;

    if (plan->recipe) HALOGEN_TRY(plan->recipe->planner(exchange));
    HALOGEN_TRY(halogen_route(exchange));
    for (const halogen_attachment *one = context->attachments; one; one = one->next) {
        if (one->extension->open_exchange)
            HALOGEN_TRY(one->extension->open_exchange(exchange, extents));
    }
    return HALOGEN_OK;
}

static halogen_status agree_on_exchange(const halogen_exchange *exchange,
                                        const halogen_extent *extents, bool *any)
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
    return halogen_agree(exchange->context->comm, HALOGEN_OK, facts, any);
}

halogen_status halogen_connect_exchange(halogen_exchange *exchange, const halogen_extent *extents)
{
    const halogen_context *context = exchange->context;
    bool any = false;
    const halogen_status status = halogen_open_channels(exchange, &any);
    if (status != HALOGEN_OK) return halogen_agree(context->comm, status, NULL, NULL);
    HALOGEN_TRY(agree_on_exchange(exchange, extents, &any));
    if (context->transport->connect) HALOGEN_TRY(context->transport->connect(exchange, any));
    for (const halogen_attachment *one = context->attachments; one; one = one->next) {
        if (one->extension->exchange_made) one->extension->exchange_made(exchange);
    }
    return HALOGEN_OK;
}

halogen_status halogen_exchange_create(halogen_context *context, const halogen_plan *plan,
                                       const halogen_extent *extents, const halogen_layout *layouts,
                                       halogen_exchange **exchange)
{
    if (exchange) *exchange = NULL;
    if (!context) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the context is NULL");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("create an exchange"));
    halogen_name_call("the create of exchange ", plan->name);

    halogen_exchange *made = NULL;
    halogen_status status = exchange ? halogen_plan_exchange(context, plan, extents, layouts, &made)
                                     : HALOGEN_IS_NULL("the place for the exchange");
    if (status != HALOGEN_OK) {
        status = halogen_agree(context->comm, status, NULL, NULL);
    } else if (context->transport->reconsider) {
        status = agree_on_exchange(made, extents, NULL);
        if (status == HALOGEN_OK) status = context->transport->reconsider(made);
    }
    if (status == HALOGEN_OK && made) status = halogen_connect_exchange(made, extents);
    if (status == HALOGEN_OK && exchange) {
        *exchange = made;
    } else if (made) {
        halogen_free_exchange(made);
    }
    return status;
}

/* Sends nothing. A slower peer may still read this exchange's part of a window, but that is not
 * written again before the next create has heard from every rank. */
halogen_status halogen_exchange_destroy(halogen_exchange *exchange)
{
    if (!exchange) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("destroy an exchange"));
    if (exchange->context->drain)
        HALOGEN_TRY(exchange->context->drain(exchange->context, exchange));
    if (halogen_is_open(halogen_state_of(exchange))) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "exchange %s is in flight: wait for it before destroying it",
                            exchange->plan->name);
    }
    if (exchange->driver && exchange->driver->settle)
        HALOGEN_TRY(exchange->driver->settle(exchange));
    halogen_free_exchange(exchange);
    return HALOGEN_OK;
}
