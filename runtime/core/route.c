/* From the plan's links and the domain map to this rank's messages and kernel calls. */
#include "core/core.h"

#include <limits.h>
#include <stdlib.h>

#define CHUNK_BYTES 65536

/* A link that travels in a message of this rank. */
typedef struct passage {
    bool outgoing;
    int peer;
    int part;
    int turn; /* peers are served from this rank upwards, so that none is everyone's first */
    const halogen_link *link;
} passage;

/* As a double, which cannot wrap and is exact far beyond what may be allocated. */
static double bytes_of(const halogen_exchange *exchange, int field, ptrdiff_t points)
{
    const halogen_layout *layout = &exchange->layouts[field];
    return (double)points * (double)layout->layers * (double)halogen_point_bytes(layout, false);
}

size_t halogen_array_index(const halogen_exchange *exchange, const halogen_link *link, int domain)
{
    const halogen_context *context = exchange->context;
    return (size_t)link->shape->field * (size_t)context->local_count +
           (size_t)halogen_local_index(context, domain);
}

size_t halogen_source_index(const halogen_exchange *exchange, const halogen_link *link)
{
    const halogen_context *context = exchange->context;
    return (size_t)link->shape->source_field * (size_t)context->local_count +
           (size_t)halogen_local_index(context, link->from);
}

size_t halogen_use_array(halogen_exchange *exchange, size_t index, ptrdiff_t points,
                         ptrdiff_t reach)
{
    const halogen_layout *layout =
        &exchange->layouts[index / (size_t)exchange->context->local_count];
    const size_t bytes = (size_t)(layout->layers - 1) * halogen_layer_bytes(layout, points, true) +
                         halogen_layer_bytes(layout, reach, true);
    if (bytes > exchange->array_needs[index]) exchange->array_needs[index] = bytes;
    return index;
}

static size_t scratch_array(const halogen_exchange *exchange, const halogen_link *link)
{
    return exchange->array_count + halogen_array_index(exchange, link, link->to);
}

static size_t peer_array(halogen_exchange *exchange)
{
    return 2 * exchange->array_count + exchange->peer_array_count++;
}

static halogen_status add_task(halogen_exchange *exchange, halogen_tasks *tasks,
                               const halogen_link *link, const halogen_step *step, size_t offset)
{
    if (tasks->count == tasks->capacity) {
        const size_t capacity = 2 * tasks->capacity + 4;
        halogen_task *items = realloc(tasks->items, capacity * sizeof *items);
        if (!items) return HALOGEN_OUT_OF_MEMORY("a list of kernel calls");
        tasks->items = items;
        tasks->capacity = capacity;
    }
    const halogen_layout *layout = &exchange->layouts[link->shape->field];
    const halogen_role role = step->role;
    const halogen_work work = {
        step,          layout->width,      layout->layers,  layout->nproma,
        layout->inner, {0, HALOGEN_WHOLE}, step->to_points, step->from_points,
        layout};
    halogen_task task = {step->kernel, work, 0, 0, offset, link};
    tasks->bytes += (size_t)step->rows * (size_t)layout->layers * halogen_point_bytes(layout, true);
    if (role == HALOGEN_HTOS || role == HALOGEN_BTOS) {
        task.to = scratch_array(exchange, link);
    } else if (halogen_writes_field(role) && !halogen_is_here(exchange->context, link->to)) {
        task.to = peer_array(exchange);
    } else if (halogen_writes_field(role)) {
        task.to = halogen_use_array(exchange, halogen_array_index(exchange, link, link->to),
                                    step->to_points, link->shape->to_reach);
    }
    if (role == HALOGEN_STOH || role == HALOGEN_FOLD) {
        task.from = scratch_array(exchange, link);
    } else if (halogen_reads_field(role) && !halogen_is_here(exchange->context, link->from)) {
        task.from = peer_array(exchange);
    } else if (halogen_reads_field(role)) {
        task.from = halogen_use_array(exchange, halogen_source_index(exchange, link),
                                      step->from_points, link->shape->from_reach);
    }
    tasks->items[tasks->count++] = task;
    return HALOGEN_OK;
}

/* Adds the link's steps whose role is between `first` and `last`. */
static halogen_status add_tasks(halogen_exchange *exchange, halogen_tasks *tasks,
                                const halogen_link *link, halogen_role first, halogen_role last,
                                size_t offset)
{
    for (int i = 0; i < link->shape->step_count; ++i) {
        const halogen_step *step = &link->shape->steps[i];
        if (step->role < first || step->role > last) continue;
        HALOGEN_TRY(add_task(exchange, tasks, link, step, offset));
    }
    return HALOGEN_OK;
}

static halogen_status add_local_link(halogen_exchange *exchange, const halogen_link *link)
{
    const double scratch = bytes_of(exchange, link->shape->field, link->shape->scratch_points);
    if (scratch > 0) {
        char *memory =
            scratch < (double)PTRDIFF_MAX ? halogen_allocate_buffer((size_t)scratch) : NULL;
        if (!memory) return HALOGEN_OUT_OF_MEMORY("the partial results of a reduction");
        exchange->arrays[scratch_array(exchange, link)] = memory;
    }
    HALOGEN_TRY(add_tasks(exchange, &exchange->local_tasks, link, HALOGEN_HTOS, HALOGEN_ZTOH, 0));
    HALOGEN_TRY(add_tasks(exchange, &exchange->watch_tasks, link, HALOGEN_HTOW, HALOGEN_HTOW, 0));
    return add_tasks(exchange, &exchange->fold_tasks, link, HALOGEN_FOLD, HALOGEN_FOLD, 0);
}

static bool needs_buffer(const halogen_exchange *exchange, const halogen_link *link)
{
    const int *rank_of = exchange->context->domain_rank;
    return exchange->plan->reduces ? link->shape->buffer_points > 0
                                   : rank_of[link->from] != rank_of[link->to];
}

bool halogen_is_local_link(const halogen_exchange *exchange, const halogen_link *link)
{
    const halogen_context *context = exchange->context;
    return context->domain_rank[link->to] == context->rank && !needs_buffer(exchange, link);
}

static int turn_of(const halogen_context *context, int peer)
{
    return peer - context->rank + (peer > context->rank ? 0 : context->rank_count);
}

/* Returns how many passages there are, and lists them unless `passages` is NULL. */
static size_t list_passages(const halogen_exchange *exchange, passage *passages)
{
    const halogen_context *context = exchange->context;
    size_t count = 0;
    for (size_t i = 0; i < exchange->plan->link_count; ++i) {
        const halogen_link *link = &exchange->plan->links[i];
        if (!needs_buffer(exchange, link)) continue;
        const int ends[2] = {context->domain_rank[link->from], context->domain_rank[link->to]};
        for (int end = 0; end < 2; ++end) {
            if (ends[end] != context->rank) continue;
            const int peer = ends[1 - end];
            if (passages)
                passages[count] = (passage){end == 0, peer, 0, turn_of(context, peer), link};
            ++count;
        }
    }
    return count;
}

static int by_message(const passage *left, const passage *right)
{
    if (left->outgoing != right->outgoing) return left->outgoing ? -1 : 1;
    return left->turn != right->turn ? left->turn - right->turn : left->part - right->part;
}

static int by_message_and_link(const void *left_passage, const void *right_passage)
{
    const passage *left = left_passage;
    const passage *right = right_passage;
    const int order = by_message(left, right);
    return order ? order : (left->link > right->link) - (left->link < right->link);
}

/* Numbers the messages of each peer and direction. The passages are in order. */
static void cut_into_parts(const halogen_exchange *exchange, passage *passages, size_t count)
{
    const halogen_context *context = exchange->context;
    if (context->messages == HALOGEN_MESSAGES_PEER || exchange->plan->has_sizes_only) return;
    double bytes = 0;
    for (size_t i = 1; i < count; ++i) {
        const passage *last = &passages[i - 1];
        const halogen_shape *shape = last->link->shape;
        const bool goes_on =
            last->peer == passages[i].peer && last->outgoing == passages[i].outgoing;
        bytes += bytes_of(exchange, shape->field, shape->buffer_points);
        const bool is_full = context->messages == HALOGEN_MESSAGES_FIELD
                                 ? shape->field != passages[i].link->shape->field
                                 : bytes >= CHUNK_BYTES;
        passages[i].part = goes_on ? last->part + is_full : 0;
        if (!goes_on || is_full) bytes = 0;
    }
}

static void look_for_run(const halogen_exchange *exchange, halogen_channel *channel,
                         const halogen_shape *shape)
{
    const halogen_layout *layout = &exchange->layouts[shape->field];
    const ptrdiff_t reach = channel->outgoing ? shape->from_reach : shape->to_reach;
    const bool is_run = channel->outgoing ? shape->from_is_run : shape->to_is_run;
    if (is_run && layout->layers == 1 && !layout->nproma && !layout->point_stride &&
        !layout->wire_float32)
        channel->run_offset =
            (ptrdiff_t)((size_t)reach * halogen_point_bytes(layout, true) - channel->bytes);
}

/* Both ends see the same links in the same order, so they agree on the layout without talking. */
static halogen_status fill_channel(halogen_exchange *exchange, halogen_channel *channel,
                                   const passage *passages, size_t count)
{
    const halogen_role first = channel->outgoing ? HALOGEN_HTOB : HALOGEN_BTOH;
    const halogen_role last = channel->outgoing ? HALOGEN_HTOB : HALOGEN_BTOS;
    const bool is_direct = channel->ops->copies_directly;
    double total = 0;
    for (size_t i = 0; i < count; ++i) {
        const halogen_shape *shape = passages[i].link->shape;
        total += bytes_of(exchange, shape->field, shape->buffer_points);
    }
    for (size_t i = 0; i < count && total <= INT_MAX; ++i) {
        const halogen_link *link = passages[i].link;
        const size_t bytes =
            (size_t)bytes_of(exchange, link->shape->field, link->shape->buffer_points);
        /* Long parts start a cache line. Short ones stay close, to fill few lines. */
        const size_t offset = halogen_round_up(channel->bytes, bytes >= 1024 ? 64 : 8);
        channel->capacity = channel->bytes = offset + bytes;
        HALOGEN_TRY(add_tasks(exchange, &channel->tasks, link, is_direct ? HALOGEN_HTOH : first,
                              is_direct ? HALOGEN_HTOH : last, offset));
    }
    if (count == 1) look_for_run(exchange, channel, passages->link->shape);
    if (total <= INT_MAX && channel->bytes <= INT_MAX) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                        "exchange %s: the message %s rank %d has %.0f bytes, and the limit is %d: "
                        "split the exchange",
                        exchange->plan->name, channel->outgoing ? "to" : "from", channel->peer,
                        total > INT_MAX ? total : (double)channel->bytes, INT_MAX);
}

static const halogen_channel_ops *choose_ops(const halogen_exchange *exchange, int peer)
{
    const halogen_context *context = exchange->context;
    if (peer == context->rank) return &halogen_self_channel;
    const halogen_channel_ops *chosen =
        context->transport->choose ? context->transport->choose(exchange, peer) : NULL;
    return chosen ? chosen : &halogen_mpi_channel;
}

static halogen_status make_channels(halogen_exchange *exchange, const passage *passages,
                                    size_t count)
{
    size_t channel_count = 1;
    for (size_t i = 1; i < count; ++i)
        channel_count += !!by_message(&passages[i - 1], &passages[i]);
    exchange->channels = calloc(channel_count, sizeof *exchange->channels);
    if (!exchange->channels) return HALOGEN_OUT_OF_MEMORY("the list of peers");

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_message(&passages[first], &passages[end]) == 0) ++end;
        halogen_channel *channel = &exchange->channels[exchange->channel_count++];
        channel->peer = passages[first].peer;
        channel->outgoing = passages[first].outgoing;
        channel->part = passages[first].part;
        channel->run_offset = -1;
        channel->stamp = (uint64_t)exchange->tag << 32;
        exchange->send_count += channel->outgoing;
        channel->ops = choose_ops(exchange, channel->peer);
        HALOGEN_TRY(fill_channel(exchange, channel, &passages[first], end - first));
    }
    return HALOGEN_OK;
}

/* Sends and receives both ascend by turn and part. */
static void pair_channels(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    halogen_channel *send = exchange->channels;
    halogen_channel *const first_receive = send + exchange->send_count;
    for (halogen_channel *receive = first_receive;
         send < first_receive && receive < exchange->channels + exchange->channel_count;) {
        const int order = send->peer == receive->peer
                              ? send->part - receive->part
                              : turn_of(context, send->peer) - turn_of(context, receive->peer);
        if (order == 0) {
            send->opposite = receive;
            receive->opposite = send;
        }
        send += order <= 0;
        receive += order >= 0;
    }
}

static halogen_status make_room_for_peers(halogen_exchange *exchange)
{
    if (exchange->peer_array_count == 0) return HALOGEN_OK;
    void **arrays =
        realloc(exchange->arrays,
                (2 * exchange->array_count + exchange->peer_array_count) * sizeof *arrays);
    if (!arrays) return HALOGEN_OUT_OF_MEMORY("the list of arrays");
    exchange->arrays = arrays;
    return HALOGEN_OK;
}

halogen_status halogen_route(halogen_exchange *exchange)
{
    for (size_t i = 0; i < exchange->plan->link_count; ++i) {
        const halogen_link *link = &exchange->plan->links[i];
        if (halogen_is_local_link(exchange, link)) HALOGEN_TRY(add_local_link(exchange, link));
    }

    const size_t count = list_passages(exchange, NULL);
    if (count == 0) return HALOGEN_OK;
    passage *passages = calloc(count, sizeof *passages);
    if (!passages) return HALOGEN_OUT_OF_MEMORY("the list of links");
    list_passages(exchange, passages);
    qsort(passages, count, sizeof *passages, by_message_and_link);
    cut_into_parts(exchange, passages, count);
    const halogen_status status = make_channels(exchange, passages, count);
    free(passages);
    HALOGEN_TRY(status);
    pair_channels(exchange);
    return make_room_for_peers(exchange);
}
