/* The calls that a group keeps. All ranks start the same ones in the same order, so all set up and
 * drop the same ones, without talking. */
#include "update/update.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static halogen_call **bucket_of(halogen_group *group, uint64_t key)
{
    return &group->buckets[key >> (64 - HALOGEN_BUCKET_BITS)];
}

/* ---- Dropping ---- */

static void discard(halogen_call *call)
{
    if (call->lender && call->lender != call) --call->lender->borrower_count;
    if (call->exchange) halogen_free_exchange(call->exchange);
    halogen_free_call(call);
}

/* The one that has been idle for longest, of those whose buffers no other uses. */
static void drop_stalest(halogen_group *group)
{
    halogen_call **calls = group->calls;
    int stalest = 0;
    for (int i = 1; i < group->call_count; ++i) {
        if (calls[stalest]->borrower_count > 0 ||
            (calls[i]->borrower_count == 0 && calls[i]->last_use < calls[stalest]->last_use))
            stalest = i;
    }
    halogen_call *call = calls[stalest];
    halogen_call **place = bucket_of(group, call->key);
    while (*place != call) place = &(*place)->next_in_bucket;
    *place = call->next_in_bucket;
    for (--group->call_count; stalest < group->call_count; ++stalest)
        calls[stalest] = calls[stalest + 1];
    if (group->current == call) group->current = NULL;
    discard(call);
}

void halogen_empty_group(halogen_group *group, bool with_exchanges)
{
    /* A borrower comes after its lender. */
    while (group->call_count > 0) {
        halogen_call *call = group->calls[--group->call_count];
        if (!with_exchanges) call->exchange = NULL;
        discard(call);
    }
    free(group->shapes);
    free((void *)group->lists);
}

/* ---- Setting up ---- */

/* Collective. */
static halogen_status agree_on_call(const halogen_group *group, halogen_status status,
                                    const halogen_field *fields, int count, bool is_on_device)
{
    uint64_t digest = is_on_device;
    for (size_t i = 0; i < (size_t)count * sizeof *group->shapes; ++i)
        digest = halogen_digest(digest, ((const unsigned char *)group->shapes)[i]);
    for (int i = 0; is_on_device && i < count; ++i)
        digest = halogen_digest(digest, halogen_fill_bits(&fields[i]));
    char name[HALOGEN_MESSAGE_LENGTH / 2] = "no fields";
    if (count > 0) halogen_describe_call(fields, group->shapes, count, name, sizeof name);
    halogen_name_call("the agreement on ", name);
    char complaint[HALOGEN_MESSAGE_LENGTH];
    snprintf(complaint, sizeof complaint,
             "the ranks are making different updates: rank %d has %s, on %s arrays",
             group->context->rank, name, is_on_device ? "device" : "host");
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {digest, complaint},
        {group->number, "the ranks are starting different groups"},
        {group->start_count, "the ranks have made different numbers of updates"},
    };
    return halogen_agree(group->context->comm, status, facts, NULL);
}

/* Collective. */
static halogen_status set_up_call(halogen_group *group, const halogen_field *fields, int count,
                                  bool is_on_device, halogen_call **call)
{
    const halogen_status planned = halogen_plan_call(group, fields, count, is_on_device, call);
    HALOGEN_TRY(agree_on_call(group, planned, fields, count, is_on_device));
    HALOGEN_TRY(planned);
    const halogen_transport_ops *transport = group->context->transport;
    if (transport->reconsider && !is_on_device)
        HALOGEN_TRY(transport->reconsider((*call)->exchange));
    halogen_lend_barrier((*call)->exchange, &group->barrier);
    if (group->call_count == HALOGEN_MOST_KEPT) drop_stalest(group);
    const halogen_status shared = halogen_share_buffers(group, *call);
    if (shared != HALOGEN_OK) return halogen_agree(group->context->comm, shared, NULL, NULL);
    return halogen_connect_exchange((*call)->exchange, NULL);
}

static halogen_status add_call(halogen_group *group, const halogen_field *fields, int count,
                               bool is_on_device, uint64_t key, halogen_call **found)
{
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("set up an update"));
    halogen_call *call = NULL;
    const halogen_status status = set_up_call(group, fields, count, is_on_device, &call);
    if (status != HALOGEN_OK) {
        if (call) discard(call);
        return status;
    }
    call->key = key;
    call->next_in_bucket = *bucket_of(group, key);
    *found = *bucket_of(group, key) = group->calls[group->call_count++] = call;
    return HALOGEN_OK;
}

/* ---- Starting ---- */

static halogen_status make_room(halogen_group *group, int count)
{
    free(group->shapes);
    free((void *)group->lists);
    group->shapes = calloc((size_t)count, sizeof *group->shapes);
    group->lists = (const void **)calloc((size_t)count, sizeof *group->lists);
    group->capacity = group->shapes && group->lists ? count : 0;
    return group->capacity ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("an update");
}

/* A memcmp of constant length needs no call. */
static bool has_shapes(const halogen_call *call, const halogen_field_shape *shapes, int count)
{
    bool are_equal = call->count == count;
    for (int i = 0; are_equal && i < count; ++i)
        are_equal = memcmp(&call->shapes[i], &shapes[i], sizeof *shapes) == 0;
    return are_equal;
}

halogen_status halogen_prepare_call(halogen_group *group, const halogen_field *fields, int count,
                                    bool is_on_device, halogen_call **call)
{
    if (!group) return HALOGEN_IS_NULL("the group");
    if (count == HALOGEN_REFUSED) {
        if (!group->context->debugs) return HALOGEN_ERROR_ARGUMENT;
        return halogen_agree(group->context->comm, HALOGEN_ERROR_ARGUMENT, NULL, NULL);
    }
    if (count < 0) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "an update has %d fields", count);
    if (count > 0 && !fields) return HALOGEN_IS_NULL("the list of fields");
    if (group->current) HALOGEN_TRY(halogen_check_idle(group->current->exchange));
    if (count > 0 && count > group->capacity) HALOGEN_TRY(make_room(group, count));
    const halogen_context *context = group->context;
    const uint64_t key = halogen_read_shapes(context->mesh->updates, fields, count, group->shapes);
    if (context->debugs) HALOGEN_TRY(agree_on_call(group, HALOGEN_OK, fields, count, is_on_device));
    *call = NULL;
    if (count == 0) return HALOGEN_OK;

    halogen_call *found = *bucket_of(group, key);
    while (found &&
           !(found->is_on_device == is_on_device && has_shapes(found, group->shapes, count) &&
             (!is_on_device || !found->fills || halogen_has_fills(found, fields))))
        found = found->next_in_bucket;
    if (!found) HALOGEN_TRY(add_call(group, fields, count, is_on_device, key, &found));
    HALOGEN_TRY(halogen_take_sizes(found, fields));
    if (found->fills) HALOGEN_TRY(halogen_take_fills(found, fields));
    for (int i = 0; i < count; ++i) group->lists[i] = (const void *)fields[i].arrays;
    found->exchange->skipped_rounds += found->lender->last_round - found->exchange->round;
    found->exchange->round = found->lender->last_round;
    *call = found;
    return HALOGEN_OK;
}

/* A start that was refused leaves no trace, so that a rank may correct it and try again. */
halogen_status halogen_note_start(halogen_group *group, halogen_call *call, halogen_status status)
{
    if (call && call->exchange->round == call->lender->last_round) return status;
    group->current = call;
    group->was_started = true;
    if (!call) return status;
    call->last_use = ++group->start_count;
    ++call->lender->last_round;
    return status;
}
