/* Payloads. The sizes are an ordinary message with one value for each link, on the peer's usual
 * transport. The parcels follow in one MPI message, unless all are empty.
 *
 * A receiver asks for the parcels only once it has seen the sizes, and it may be sitting in the
 * model's own MPI call. So a round does not wait for its parcels to be taken. The next round does,
 * and packs into the other of two buffers meanwhile. So do destroy and MPI_Finalize, which need not
 * deliver what is still under way. */
#include "core/core.h"
#include "core/finalizer.h"

#include "halogen_payload.h"

#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parcels for or from one peer, or those that stay on the rank. */
typedef struct parcel_batch {
    char *memory;
    size_t bytes, capacity;
    MPI_Request request;
    bool pending;
} parcel_batch;

typedef struct parcel {
    size_t place; /* its channel; or the count of channels if it stays on the rank */
    size_t slot;  /* among that channel's sizes */
    size_t offset, bytes;
} parcel;

typedef struct halogen_payload {
    halogen_plan plan;
    halogen_link *links;        /* those with an end on this rank */
    parcel *parcels;            /* by link */
    parcel_batch (*batches)[2]; /* by place. Senders alternate, and all others use the first. */
    halogen_payload_calls calls;
    void *data;
    halogen_finalizer finalizer;
    char name[];
} halogen_payload;

static void close_payload(halogen_exchange *exchange);
static const halogen_extension payload_extension = {.close_exchange = close_payload};

/* NULL for another kind of exchange. */
static halogen_payload *payload_of(const halogen_exchange *exchange)
{
    halogen_payload **own = halogen_attached(&exchange->attachments, &payload_extension);
    return own ? *own : NULL;
}

static const halogen_shape one_size = {.buffer_points = 1};

static size_t padded(size_t bytes)
{
    return halogen_round_up(bytes, alignof(max_align_t));
}

static parcel_batch *batch_at(const halogen_exchange *exchange, size_t place, uint64_t round)
{
    return &payload_of(exchange)->batches[place][place < exchange->send_count ? round % 2 : 0];
}

static bool is_incoming(const halogen_exchange *exchange, const parcel *one)
{
    return one->place >= exchange->send_count && one->place < exchange->channel_count;
}

static halogen_status make_room(parcel_batch *one)
{
    /* Never NULL, so that an empty parcel has an address too. */
    if (one->memory && one->bytes <= one->capacity) return HALOGEN_OK;
    free(one->memory);
    one->capacity = one->bytes + one->bytes / 2 + 1;
    one->memory = halogen_allocate_buffer(one->capacity);
    return one->memory ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("the parcels of a payload");
}

/* ---- A round ---- */

static halogen_status send_parcels(halogen_exchange *exchange)
{
    const halogen_payload *payload = payload_of(exchange);
    const uint64_t round = exchange->round;
    exchange->pending_count = exchange->channel_count;
    for (size_t i = exchange->send_count; i < exchange->channel_count; ++i)
        HALOGEN_TRY(halogen_expect(&exchange->channels[i], round));
    for (size_t i = 0; i < exchange->send_count; ++i) {
        halogen_channel *channel = &exchange->channels[i];
        parcel_batch *batch = batch_at(exchange, i, round);
        uint64_t *sizes = (uint64_t *)channel->ops->send_buffer(channel, round);
        for (size_t k = 0; k < payload->plan.link_count; ++k) {
            const parcel *one = &payload->parcels[k];
            if (one->place == i) sizes[one->slot] = one->bytes;
        }
        HALOGEN_TRY(halogen_send(channel, round));
        channel->extra_bytes += batch->bytes;
        if (batch->bytes == 0 || channel->ops->medium == HALOGEN_NOWHERE) continue;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Isend, batch->memory, (int)batch->bytes, MPI_BYTE,
                                channel->peer, exchange->tag, exchange->context->comm,
                                &batch->request));
        batch->pending = true;
    }
    return halogen_flush(exchange);
}

static halogen_status take_sizes(halogen_exchange *exchange, size_t place, const uint64_t *sizes)
{
    halogen_channel *channel = &exchange->channels[place];
    parcel_batch *batch = batch_at(exchange, place, exchange->round);
    batch->bytes = 0;
    for (size_t k = 0; k < exchange->plan->link_count; ++k) {
        parcel *one = &payload_of(exchange)->parcels[k];
        if (one->place != place) continue;
        one->offset = batch->bytes;
        one->bytes = (size_t)sizes[one->slot];
        batch->bytes += padded(one->bytes);
    }
    HALOGEN_TRY(halogen_release(channel, exchange->round));
    channel->pending = false;
    channel->extra_bytes += batch->bytes;
    HALOGEN_TRY(make_room(batch));
    if (batch->bytes == 0) return HALOGEN_OK;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Irecv, batch->memory, (int)batch->bytes, MPI_BYTE, channel->peer,
                            exchange->tag, exchange->context->comm, &batch->request));
    batch->pending = true;
    return HALOGEN_OK;
}

static halogen_status poll_place(halogen_exchange *exchange, size_t place)
{
    halogen_channel *channel = &exchange->channels[place];
    if (channel->pending && channel->outgoing) {
        bool done = false;
        HALOGEN_TRY(channel->ops->poll_send(channel, exchange->round, &done));
        channel->pending = !done;
    } else if (channel->pending) {
        const char *sizes = NULL;
        HALOGEN_TRY(channel->ops->poll_receive(channel, exchange->round, &sizes));
        if (sizes) HALOGEN_TRY(take_sizes(exchange, place, (const uint64_t *)sizes));
    }
    /* For a sender, this is the last round's. */
    parcel_batch *batch = batch_at(exchange, place, exchange->round + 1);
    int done = 1;
    if (batch->pending)
        HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &batch->request, &done, MPI_STATUS_IGNORE));
    batch->pending = !done;
    return HALOGEN_OK;
}

static bool has_parcels_under_way(const halogen_exchange *exchange, size_t place)
{
    return batch_at(exchange, place, exchange->round + 1)->pending;
}

static halogen_status poll_parcels(halogen_exchange *exchange)
{
    exchange->pending_count = 0;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        HALOGEN_TRY(poll_place(exchange, i));
        exchange->pending_count += halogen_is_pending(exchange, i);
    }
    return HALOGEN_OK;
}

static halogen_status unpack_parcels(halogen_exchange *exchange)
{
    const halogen_payload *payload = payload_of(exchange);
    halogen_begin_activity(exchange);
    for (size_t k = 0; k < payload->plan.link_count; ++k) {
        const parcel *one = &payload->parcels[k];
        if (one->place < exchange->send_count) continue;
        const char *memory = batch_at(exchange, one->place, exchange->round)->memory;
        payload->calls.unpack(payload->data, payload->links[k].from, payload->links[k].to,
                              memory + one->offset, one->bytes);
    }
    halogen_end_activity(exchange, HALOGEN_UNPACKING, NULL);
    return HALOGEN_OK;
}

/* Waits until the last round's parcels are taken. After a failure they may never be. */
static halogen_status settle_parcels(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    if (halogen_state_of(exchange) != HALOGEN_ENDED) return HALOGEN_OK;
    int64_t deadline = 0;
    for (size_t i = 0; i < exchange->send_count; ++i) {
        for (parcel_batch *batch = batch_at(exchange, i, exchange->round); batch->pending;) {
            int done = 0;
            HALOGEN_TRY(HALOGEN_MPI(MPI_Test, &batch->request, &done, MPI_STATUS_IGNORE));
            batch->pending = !done;
            if (done || !halogen_yield_until(&deadline, context->timeout)) continue;
            return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                                "%s: the destroy of rank %d has waited %g s for rank %d to take "
                                "its parcels",
                                exchange->plan->name, context->rank, context->timeout,
                                exchange->channels[i].peer);
        }
    }
    return HALOGEN_OK;
}

/* All that can fail comes before the first pack, which may take particles out of the model. */
static halogen_status measure(halogen_exchange *exchange, uint64_t round)
{
    const halogen_payload *payload = payload_of(exchange);
    for (size_t i = 0; i <= exchange->channel_count; ++i) batch_at(exchange, i, round)->bytes = 0;
    for (size_t k = 0; k < payload->plan.link_count; ++k) {
        parcel *one = &payload->parcels[k];
        if (is_incoming(exchange, one)) continue;
        const halogen_link *link = &payload->links[k];
        size_t *total = &batch_at(exchange, one->place, round)->bytes;
        one->offset = *total;
        one->bytes = payload->calls.size(payload->data, link->from, link->to);
        if (one->bytes > INT_MAX || (*total += padded(one->bytes)) > INT_MAX) {
            return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                                "%s: with the %zu bytes from domain %d to %d, the parcels for one "
                                "rank pass the limit of %d bytes",
                                payload->name, one->bytes, link->from, link->to, INT_MAX);
        }
    }
    for (size_t i = 0; i < exchange->send_count; ++i)
        HALOGEN_TRY(make_room(batch_at(exchange, i, round)));
    return make_room(batch_at(exchange, exchange->channel_count, round));
}

halogen_status halogen_payload_start(halogen_exchange *payload, const halogen_payload_calls *calls,
                                     void *data)
{
    static const halogen_driver driver = {.launch = send_parcels,
                                          .poll = poll_parcels,
                                          .hand_over = unpack_parcels,
                                          .settle = settle_parcels,
                                          .is_pending = has_parcels_under_way};
    if (!payload) return HALOGEN_IS_NULL("the payload");
    halogen_payload *own = payload_of(payload);
    if (!own) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s was not made by halogen_payload_create",
                            payload->plan->name);
    }
    if (!calls || !calls->size || !calls->pack || !calls->unpack)
        return HALOGEN_IS_NULL("one of size, pack and unpack");
    HALOGEN_TRY(halogen_check_idle(payload));
    own->calls = *calls;
    own->data = data;
    const uint64_t round = payload->round + 1;
    HALOGEN_TRY(measure(payload, round));

    halogen_begin_activity(payload);
    for (size_t k = 0; k < own->plan.link_count; ++k) {
        const parcel *one = &own->parcels[k];
        if (is_incoming(payload, one)) continue;
        char *memory = batch_at(payload, one->place, round)->memory;
        calls->pack(data, own->links[k].from, own->links[k].to, memory + one->offset, one->bytes);
    }
    halogen_end_activity(payload, HALOGEN_PACKING, NULL);
    return halogen_begin_round(payload, &driver, NULL, HALOGEN_TO_POLL);
}

/* ---- Making and freeing ---- */

static int by_ends(const void *left_link, const void *right_link)
{
    const halogen_link *left = left_link;
    const halogen_link *right = right_link;
    return left->to != right->to ? left->to - right->to : left->from - right->from;
}

/* A reduction gives a domain a link to itself for its other work too. */
static bool moves_points(const halogen_link *link)
{
    for (int i = 0; i < link->shape->step_count; ++i) {
        if (link->shape->steps[i].role <= HALOGEN_HTOH) return true;
    }
    return link->shape->buffer_points > 0;
}

static void free_payload(halogen_payload *payload)
{
    if (!payload) return;
    free(payload->links);
    free(payload->parcels);
    free(payload->batches);
    free(payload);
}

static halogen_payload *plan_payload(const halogen_exchange *like)
{
    const halogen_context *context = like->context;
    const halogen_plan *plan = like->plan;
    const size_t name_bytes = strlen(plan->name) + sizeof " payload";
    halogen_payload *made = calloc(1, sizeof *made + name_bytes);
    if (!made) return NULL;
    snprintf(made->name, name_bytes, "%s payload", plan->name);
    made->links = calloc(plan->link_count + 1, sizeof *made->links);
    made->batches = calloc(like->channel_count + 1, sizeof *made->batches);
    size_t count = 0;
    for (size_t i = 0; made->links && i < plan->link_count; ++i) {
        const halogen_link *link = &plan->links[i];
        const bool ends_here = context->domain_rank[link->from] == context->rank ||
                               context->domain_rank[link->to] == context->rank;
        if (ends_here && (payload_of(like) || moves_points(link)))
            made->links[count++] = (halogen_link){link->from, link->to, &one_size};
    }
    made->parcels = calloc(count + 1, sizeof *made->parcels);
    if (!made->links || !made->batches || !made->parcels) {
        free_payload(made);
        return NULL;
    }
    qsort(made->links, count, sizeof *made->links, by_ends);
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
        if (kept == 0 || by_ends(&made->links[kept - 1], &made->links[i]) != 0)
            made->links[kept++] = made->links[i];
    }
    made->plan = (halogen_plan){plan->mesh,
                                made->name,
                                halogen_digest(plan->signature, 1),
                                .field_count = 1,
                                .has_sizes_only = true,
                                .link_count = kept,
                                .links = made->links};
    return made;
}

static void place_parcels(const halogen_exchange *exchange)
{
    const halogen_payload *payload = payload_of(exchange);
    const int *rank_of = exchange->context->domain_rank;
    for (size_t k = 0; k < payload->plan.link_count; ++k)
        payload->parcels[k].place = exchange->channel_count;
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        const halogen_channel *channel = &exchange->channels[i];
        for (size_t k = 0, slot = 0; k < payload->plan.link_count; ++k) {
            const halogen_link *link = &payload->links[k];
            if (rank_of[channel->outgoing ? link->to : link->from] == channel->peer)
                payload->parcels[k] = (parcel){.place = i, .slot = slot++};
        }
    }
}

static void settle_at_the_end(void *exchange)
{
    settle_parcels(exchange);
}

/* Collective. Takes over the payload, and destroys the exchange if it fails. */
static halogen_status attach_payload(halogen_exchange **exchange, halogen_payload *payload)
{
    halogen_attachments *list = &(*exchange)->attachments;
    halogen_payload **place = halogen_attach(list, &payload_extension, sizeof(void *));
    if (place) *place = payload;
    halogen_status status =
        place ? halogen_set_finalizer(&payload->finalizer, settle_at_the_end, *exchange)
              : HALOGEN_OUT_OF_MEMORY("a payload");
    status = halogen_agree((*exchange)->context->comm, status, NULL, NULL);
    if (status == HALOGEN_OK && place) return HALOGEN_OK;
    halogen_free_exchange(*exchange);
    if (!place) free_payload(payload);
    *exchange = NULL;
    return place ? status : HALOGEN_ERROR_MEMORY;
}

halogen_status halogen_payload_create(const halogen_exchange *like, halogen_exchange **payload)
{
    static const halogen_layout sizes = {"sizes", HALOGEN_INT64, .width = 1, .layers = 1};
    if (payload) *payload = NULL;
    if (!like) return HALOGEN_IS_NULL("the exchange");
    halogen_name_call(__func__, "");
    halogen_payload *made = plan_payload(like);
    if (!made)
        return halogen_agree(like->context->comm, HALOGEN_OUT_OF_MEMORY("a payload"), NULL, NULL);
    const halogen_status status =
        halogen_exchange_create(like->context, &made->plan, NULL, &sizes, payload);
    if (status != HALOGEN_OK || !payload) {
        free_payload(made);
        return status;
    }
    HALOGEN_TRY(attach_payload(payload, made));
    place_parcels(*payload);
    return HALOGEN_OK;
}

/* The memory of parcels that were never taken stays with MPI. */
static void close_payload(halogen_exchange *exchange)
{
    halogen_clear_finalizer(&payload_of(exchange)->finalizer);
    settle_parcels(exchange);
    for (size_t i = 0; i <= exchange->channel_count; ++i) {
        for (int parity = 0; parity < 2; ++parity) {
            parcel_batch *batch = &payload_of(exchange)->batches[i][parity];
            if (!batch->pending) free(batch->memory);
        }
    }
    free_payload(payload_of(exchange));
}
