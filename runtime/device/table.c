/* The work table: this rank's pieces of links, and the stretch of them that each block serves.
 *
 * The table points into itself, so the links are walked twice: to measure it, and then, with its
 * address on the device known, to fill an image of it. */
#include "halogen_device_internal.h"

#include "mesh/planner/planner.h"
#include "parts/memory/memory.h"

#include <stdlib.h>
#include <string.h>

/* Rows and values are counted in 31 bits, and HIP counts a launch's threads in 32. */
#define LONGEST_AXIS (INT32_MAX - HALOGEN_BLOCK_VALUES)
#define MOST_BLOCKS (UINT32_MAX / HALOGEN_BLOCK_THREADS)

typedef struct builder {
    halogen_exchange *exchange;
    halogen_device_state *state;
    char *image; /* NULL while measuring */
    size_t bytes;
    size_t stretches[HALOGEN_PHASE_COUNT]; /* offsets, as are the next three */
    size_t *tables;                        /* 0 until a piece needs it */
    size_t *scratch, *stash;               /* by array */
} builder;

static size_t reserve(builder *table, size_t bytes)
{
    const size_t offset = halogen_round_up(table->bytes, 32);
    table->bytes = offset + bytes;
    return offset;
}

static void put(builder *table, size_t offset, const void *data, size_t bytes)
{
    if (table->image) memcpy(table->image + offset, data, bytes);
}

static void *on_device(const builder *table, size_t offset)
{
    return table->image ? table->state->table + offset : NULL;
}

/* With 2^(s - 32) < d <= 2^(s - 31), the factor is above 2^s / d by less than 1. For n below 2^31
 * the quotient is then too large by less than 1 / d, which never reaches the next integer. */
static halogen_divisor divisor_for(ptrdiff_t d)
{
    uint32_t shift = 31;
    while ((ptrdiff_t)1 << (shift - 31) < d) ++shift;
    return (halogen_divisor){(uint32_t)(((UINT64_C(1) << shift) - 1) / (uint64_t)d + 1), shift};
}

static const void *points_of(builder *table, const halogen_piece *piece)
{
    if (piece->table < 0) return NULL;
    size_t *offset = &table->tables[piece->table];
    if (*offset == 0) {
        const halogen_table *points = &table->state->plan->tables[piece->table];
        *offset = reserve(table, points->bytes);
        put(table, *offset, points->points, points->bytes);
    }
    return on_device(table, *offset);
}

static halogen_operand operand_for(const builder *table, halogen_side side,
                                   const halogen_link *link, bool is_source, char *buffer)
{
    if (side == HALOGEN_SIDE_BUFFER) return (halogen_operand){-1, buffer};
    const size_t array = is_source ? halogen_source_index(table->exchange, link)
                                   : halogen_array_index(table->exchange, link, link->to);
    if (side == HALOGEN_SIDE_FIELD) return (halogen_operand){(ptrdiff_t)array, NULL};
    const size_t *offsets = side == HALOGEN_SIDE_SCRATCH ? table->scratch : table->stash;
    return (halogen_operand){-1, on_device(table, offsets[array])};
}

static halogen_status add_piece(builder *table, const halogen_link *link,
                                const halogen_piece *piece, char *buffer)
{
    const halogen_layout *layout = &table->exchange->layouts[link->shape->field];
    size_t *blocks = &table->state->block_counts[piece->phase];
    const double count = (double)piece->rows * (double)layout->width * (double)layout->layers;
    if (piece->rows > LONGEST_AXIS || layout->width > LONGEST_AXIS ||
        (double)*blocks + count / HALOGEN_BLOCK_VALUES >= (double)MOST_BLOCKS) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "exchange %s is too large for one launch, at %s",
                            table->exchange->plan->name, layout->field);
    }
    const halogen_operand to = operand_for(table, piece->to, link, false, buffer);
    const halogen_operand from = operand_for(table, piece->from, link, true, buffer);
    const ptrdiff_t *sizes = table->exchange->sizes;
    const halogen_item item = {
        .kind = piece->kind,
        .rows = (uint32_t)piece->rows,
        .width = (uint32_t)layout->width,
        .by_rows = divisor_for(piece->rows),
        .by_width = divisor_for(layout->width),
        .layers = layout->layers,
        .nproma = (uint32_t)layout->nproma,
        .inner = (uint32_t)layout->inner,
        .to = to,
        .from = from,
        .table = points_of(table, piece),
        .first = {piece->first[0], piece->first[1]},
        .to_points = sizes && to.array >= 0 ? sizes[to.array] : piece->to_points,
        .from_points = sizes && from.array >= 0 ? sizes[from.array] : piece->from_points,
        .values = halogen_values_of(layout),
    };
    const size_t offset = reserve(table, sizeof item);
    put(table, offset, &item, sizeof item);

    for (ptrdiff_t value = 0; value < (ptrdiff_t)count; value += HALOGEN_BLOCK_VALUES) {
        const ptrdiff_t row = value / layout->width;
        const halogen_stretch stretch = {
            on_device(table, offset),
            {row / piece->rows, (uint32_t)(row % piece->rows), (uint32_t)(value % layout->width)}};
        put(table, table->stretches[piece->phase] + (*blocks)++ * sizeof stretch, &stretch,
            sizeof stretch);
    }
    return HALOGEN_OK;
}

static const halogen_device_shape *shape_of(const builder *table, const halogen_link *link)
{
    return table->state->plan->shapes[link - table->exchange->plan->links];
}

/* Adds the pieces that write the buffer, or read it, or do neither. */
static halogen_status add_pieces(builder *table, const halogen_link *link, bool writes, bool reads,
                                 char *buffer)
{
    const halogen_device_shape *shape = shape_of(table, link);
    for (int i = 0; i < shape->piece_count; ++i) {
        const halogen_piece *piece = &shape->pieces[i];
        if ((piece->to == HALOGEN_SIDE_BUFFER) != writes) continue;
        if ((piece->from == HALOGEN_SIDE_BUFFER) != reads) continue;
        HALOGEN_TRY(add_piece(table, link, piece, buffer));
    }
    return HALOGEN_OK;
}

static size_t point_bytes(const builder *table, const halogen_link *link)
{
    return halogen_point_bytes(&table->exchange->layouts[link->shape->field], false);
}

static halogen_status add_local_link(builder *table, const halogen_link *link)
{
    const size_t points = (size_t)link->shape->scratch_points;
    if (points > 0) {
        const size_t array = halogen_array_index(table->exchange, link, link->to);
        const size_t layers = (size_t)table->exchange->layouts[link->shape->field].layers;
        table->scratch[array] = reserve(table, points * layers * point_bytes(table, link));
        table->stash[array] = reserve(table, points * sizeof(halogen_stashed));
    }
    return add_pieces(table, link, false, false, NULL);
}

static void add_stash(builder *table, const halogen_link *link, const char *buffer)
{
    const halogen_device_shape *shape = shape_of(table, link);
    const size_t offset = table->stash[halogen_array_index(table->exchange, link, link->to)];
    const ptrdiff_t bytes = (ptrdiff_t)point_bytes(table, link);
    for (ptrdiff_t i = 0; i < shape->stash_count; ++i) {
        const halogen_stashed stashed = {buffer + shape->stash[i][1] * bytes,
                                         link->shape->buffer_points * bytes};
        put(table, offset + (size_t)shape->stash[i][0] * sizeof stashed, &stashed, sizeof stashed);
    }
}

/* The host's tasks say which links the message has, and where. */
static halogen_status add_message(builder *table, halogen_message *message)
{
    const halogen_channel *channel = message->channel;
    const size_t *packing = &table->state->block_counts[HALOGEN_PHASE_PACK];
    message->blocks.first = *packing;
    for (size_t i = 0; i < channel->tasks.count; ++i) {
        const halogen_task *task = &channel->tasks.items[i];
        if (i > 0 && task[-1].link == task->link) continue;
        char *buffer = message->on_device + task->offset;
        HALOGEN_TRY(add_pieces(table, task->link, channel->outgoing, !channel->outgoing, buffer));
        if (!channel->outgoing) add_stash(table, task->link, buffer);
    }
    message->blocks.count = *packing - message->blocks.first;
    return HALOGEN_OK;
}

static halogen_status walk(builder *table)
{
    const halogen_exchange *exchange = table->exchange;
    halogen_device_state *state = table->state;
    memset(state->block_counts, 0, sizeof state->block_counts);
    for (int i = 0; i < state->plan->table_count; ++i) table->tables[i] = 0;
    table->bytes = (exchange->array_count + 1) * sizeof(void *);

    for (size_t i = 0; i < exchange->plan->link_count; ++i) {
        const halogen_link *link = &exchange->plan->links[i];
        if (halogen_is_local_link(exchange, link)) HALOGEN_TRY(add_local_link(table, link));
    }
    state->gather_blocks = state->block_counts[HALOGEN_PHASE_PACK];
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        HALOGEN_TRY(add_message(table, &state->messages[i]));
    }
    for (int phase = 0; phase < HALOGEN_PHASE_COUNT; ++phase) {
        table->stretches[phase] =
            reserve(table, state->block_counts[phase] * sizeof(halogen_stretch));
        state->stretches[phase] = on_device(table, table->stretches[phase]);
    }
    state->arrays = on_device(table, 0);
    return HALOGEN_OK;
}

static halogen_status build(builder *table)
{
    halogen_device_state *state = table->state;
    HALOGEN_TRY(walk(table));
    HALOGEN_TRY(halogen_pool_take(table->exchange, false, table->bytes, &state->table));
    table->image = calloc(table->bytes, 1);
    if (!table->image) return HALOGEN_OUT_OF_MEMORY("the device's work table");
    HALOGEN_TRY(walk(table));
    HALOGEN_TRY(HALOGEN_DEVICE(state, copy, state->table, table->image, table->bytes,
                               HALOGEN_HOST_TO_DEVICE, state->own_stream));
    return HALOGEN_DEVICE(state, stream_finish, state->own_stream);
}

halogen_status halogen_device_build_table(halogen_exchange *exchange)
{
    const size_t arrays = exchange->array_count;
    halogen_device_state *state = halogen_device_of(exchange);
    size_t *offsets = calloc(2 * arrays + (size_t)state->plan->table_count + 1, sizeof *offsets);
    if (!offsets) return HALOGEN_OUT_OF_MEMORY("the device's work table");
    builder table = {exchange, state, .scratch = offsets, .stash = offsets + arrays,
                     .tables = offsets + 2 * arrays};
    const halogen_status status = build(&table);
    free(table.image);
    free(offsets);
    return status;
}
