/* The work table: this rank's pieces of links, cut into an item for each block of threads.
 *
 * The table points into itself, so the links are walked first to measure it, and then, with its
 * address on the device known, to fill an image of it. */
#include "halogen_device_internal.h"

#include "mesh/planner/planner.h"
#include "parts/memory/memory.h"

#include <stdlib.h>
#include <string.h>

/* Layers, rows and values are counted in 31 bits, and HIP counts a launch's threads in 32. */
#define LONGEST_AXIS (INT32_MAX - HALOGEN_MOST_THREADS * HALOGEN_MOST_TURNS)
#define MOST_BLOCKS (UINT32_MAX / HALOGEN_MOST_THREADS)
/* For each multiprocessor. With one, a few extra blocks would double the time of a launch. */
#define WANTED_BLOCKS 2
#define CACHE_LINE 128

typedef struct builder {
    halogen_exchange *exchange;
    halogen_device_state *state;
    char *image; /* NULL while measuring */
    size_t bytes;
    size_t items[HALOGEN_PHASE_COUNT]; /* offsets, as are the next four */
    size_t layouts;
    size_t *tables;          /* 0 until a piece needs it */
    size_t *scratch, *stash; /* by array */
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
        /* A thread reads the rows of the turns that it does not take too, which needs no branch. */
        const size_t more_rows = (size_t)HALOGEN_ROW_STEP * (HALOGEN_MOST_TURNS - 1);
        *offset = reserve(table, points->bytes + more_rows * (points->bytes / (size_t)piece->rows));
        put(table, *offset, points->points, points->bytes);
    }
    return on_device(table, *offset);
}

/* As the members of an item. */
typedef struct operand {
    uint32_t array;
    uintptr_t offset;
    ptrdiff_t points;
} operand;

static operand operand_for(const builder *table, const halogen_link *link,
                           const halogen_piece *piece, bool is_source, char *buffer)
{
    const halogen_exchange *exchange = table->exchange;
    const halogen_side side = is_source ? piece->from : piece->to;
    ptrdiff_t points = is_source ? piece->from_points : piece->to_points;
    if (side == HALOGEN_SIDE_BUFFER) return (operand){0, (uintptr_t)buffer, points};
    const size_t array = is_source ? halogen_source_index(exchange, link)
                                   : halogen_array_index(exchange, link, link->to);
    if (side != HALOGEN_SIDE_FIELD) {
        const size_t *offsets = side == HALOGEN_SIDE_SCRATCH ? table->scratch : table->stash;
        return (operand){0, (uintptr_t)on_device(table, offsets[array]), points};
    }
    if (exchange->sizes) points = exchange->sizes[array];
    const size_t nproma = exchange->layouts[link->shape->field].nproma;
    if (nproma) points = halogen_padded((halogen_blocks){.nproma = nproma}, points);
    return (operand){(uint32_t)array + 1, 0, points};
}

static ptrdiff_t parts_of(ptrdiff_t whole, ptrdiff_t part)
{
    return (whole + part - 1) / part;
}

/* The values that a turn moves. If several, all places in an array have the same alignment. */
static ptrdiff_t span_for(const halogen_layout *layout, halogen_case its_case)
{
    const ptrdiff_t bytes = (ptrdiff_t)halogen_value_bytes(layout);
    const ptrdiff_t span = HALOGEN_WIDE_BYTES / bytes;
    const bool is_plain =
        !layout->wire_float32 && !layout->nproma &&
        (!layout->point_stride || layout->value_stride == (ptrdiff_t)layout->inner);
    const bool is_whole = layout->width % span == 0 && layout->point_stride % span == 0;
    return its_case.widens && bytes >= 4 && is_plain && is_whole ? span : 1;
}

/* Sets the members of an item that say how threads share the piece. */
static void share_out(halogen_item *item, const halogen_layout *layout, ptrdiff_t rows,
                      halogen_case its_case)
{
    if (its_case.turns == 0) its_case.turns = 1;
    const bool by_layers = its_case.turning == HALOGEN_BY_LAYERS ||
                           (its_case.turning == HALOGEN_BY_EITHER && layout->layers > 1);
    /* By rows, HALOGEN_ROW_STEP threads share a band of them. The last band may be short. */
    const ptrdiff_t band = (ptrdiff_t)HALOGEN_ROW_STEP * (by_layers ? 1 : its_case.turns);
    const ptrdiff_t in_last = rows % band < HALOGEN_ROW_STEP ? rows % band : HALOGEN_ROW_STEP;
    item->layers = (uint32_t)layout->layers;
    item->layer_step = (uint16_t)(by_layers ? its_case.turns : 1);
    item->rows = (uint32_t)rows;
    item->row_threads = (uint32_t)(rows / band * HALOGEN_ROW_STEP + in_last);
    item->by_row_threads = divisor_for(item->row_threads);
    item->span = (uint16_t)span_for(layout, its_case);
    item->units = (uint32_t)layout->width / item->span;
    item->by_units = divisor_for(item->units);
}

static halogen_status too_large(const builder *table, const halogen_layout *layout)
{
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "exchange %s is too large for one launch, at %s",
                        table->exchange->plan->name, layout->field);
}

static halogen_status add_piece(builder *table, const halogen_link *link,
                                const halogen_piece *piece, char *buffer)
{
    halogen_device_state *state = table->state;
    const size_t field = (size_t)link->shape->field;
    const halogen_layout *layout = &table->exchange->layouts[field];
    if (piece->rows == 0 || layout->width == 0 || layout->layers == 0) return HALOGEN_OK;
    if (piece->rows > LONGEST_AXIS || layout->width > LONGEST_AXIS || layout->layers > LONGEST_AXIS)
        return too_large(table, layout);
    const operand to = operand_for(table, link, piece, false, buffer);
    const operand from = operand_for(table, link, piece, true, buffer);
    halogen_item item = {
        .kind = (uint32_t)piece->kind,
        .to_offset = to.offset,
        .from_offset = from.offset,
        .to_array = to.array,
        .from_array = from.array,
        .table = (uintptr_t)points_of(table, piece),
        .layout =
            (uintptr_t)on_device(table, table->layouts + field * sizeof(halogen_device_layout)),
        .to_points = to.points,
        .from_points = from.points,
        .first = {piece->first[0], piece->first[1]},
    };
    share_out(&item, layout, piece->rows, state->plan->kernel_cases[piece->phase][piece->kind]);

    size_t *blocks = &state->block_counts[piece->phase];
    const ptrdiff_t threads = state->block_threads[piece->phase];
    const ptrdiff_t groups = parts_of(item.layers, item.layer_step);
    const double count = (double)groups * item.row_threads * item.units;
    if ((double)*blocks + count / (double)threads >= (double)MOST_BLOCKS)
        return too_large(table, layout);
    for (ptrdiff_t thread = 0; thread < (ptrdiff_t)count; thread += threads) {
        const ptrdiff_t row = thread / item.units;
        const ptrdiff_t left = (ptrdiff_t)count - thread;
        item.threads = (uint32_t)(left < threads ? left : threads);
        item.start_layer = (uint32_t)(row / item.row_threads) * item.layer_step;
        item.start_row = (uint32_t)(row % item.row_threads);
        item.start_unit = (uint32_t)(thread % item.units);
        put(table, table->items[piece->phase] + (*blocks)++ * sizeof item, &item, sizeof item);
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

static halogen_device_layout device_layout_of(const halogen_layout *of_host)
{
    const halogen_values values = halogen_values_of(of_host);
    const ptrdiff_t bytes = values.bytes, inner = values.inner ? values.inner : 1;
    const ptrdiff_t in_field = values.width * bytes, in_buffer = in_field >> values.wire_float32;
    halogen_device_layout layout = {values, .by_inner = divisor_for(inner),
                                    .in_field = {.point = in_field, .layer = in_field},
                                    .in_buffer = {.point = in_buffer, .layer = in_buffer}};
    if (values.point_stride) {
        layout.in_field.point = layout.in_field.layer = values.point_stride * bytes;
        layout.in_field.group = (values.value_stride - inner) * bytes;
    } else if (values.nproma) {
        layout.by_nproma = divisor_for(values.nproma);
        layout.in_field.point = inner * bytes;
        layout.in_field.block = (values.width - inner) * values.nproma * bytes;
        layout.in_field.group = (values.nproma - 1) * inner * bytes;
    }
    return layout;
}

static void add_layouts(builder *table)
{
    const size_t count = (size_t)table->exchange->plan->field_count;
    table->layouts = reserve(table, count * sizeof(halogen_device_layout));
    for (size_t i = 0; i < count; ++i) {
        const halogen_device_layout layout = device_layout_of(&table->exchange->layouts[i]);
        put(table, table->layouts + i * sizeof layout, &layout, sizeof layout);
    }
}

static halogen_status walk(builder *table)
{
    const halogen_exchange *exchange = table->exchange;
    halogen_device_state *state = table->state;
    memset(state->block_counts, 0, sizeof state->block_counts);
    for (int i = 0; i < state->plan->table_count; ++i) table->tables[i] = 0;
    table->bytes = (exchange->array_count + 1) * sizeof(void *);
    add_layouts(table);

    for (size_t i = 0; i < exchange->plan->link_count; ++i) {
        const halogen_link *link = &exchange->plan->links[i];
        if (halogen_is_local_link(exchange, link)) HALOGEN_TRY(add_local_link(table, link));
    }
    state->gather_blocks = state->block_counts[HALOGEN_PHASE_PACK];
    for (size_t i = 0; i < exchange->channel_count; ++i) {
        HALOGEN_TRY(add_message(table, &state->messages[i]));
    }
    for (int phase = 0; phase < HALOGEN_PHASE_COUNT; ++phase) {
        table->bytes = halogen_round_up(table->bytes, CACHE_LINE);
        table->items[phase] = reserve(table, state->block_counts[phase] * sizeof(halogen_item));
        state->items[phase] = on_device(table, table->items[phase]);
    }
    return HALOGEN_OK;
}

/* Halves the blocks of each phase until there are enough of them for the device. */
static halogen_status measure(builder *table)
{
    halogen_device_state *state = table->state;
    int multiprocessors = 0;
    if (state->device->count_multiprocessors)
        HALOGEN_TRY(HALOGEN_DEVICE(state, count_multiprocessors, &multiprocessors));
    const unsigned warp = state->device->backend == HALOGEN_BACKEND_HIP ? 64 : 32;
    unsigned *threads = state->block_threads;
    for (int phase = 0; phase < HALOGEN_PHASE_COUNT; ++phase) threads[phase] = HALOGEN_MOST_THREADS;
    for (bool has_changed = true; has_changed;) {
        HALOGEN_TRY(walk(table));
        has_changed = false;
        for (int phase = 0; phase < HALOGEN_PHASE_COUNT; ++phase) {
            const size_t blocks = state->block_counts[phase];
            if (blocks == 0 || blocks >= WANTED_BLOCKS * (size_t)multiprocessors ||
                threads[phase] == warp)
                continue;
            threads[phase] /= 2;
            has_changed = true;
        }
    }
    return HALOGEN_OK;
}

/* A vendor's runtime may load a kernel at its first launch, and wait for all work on the device to
 * do so. In a round, that work may itself be waiting for a peer that waits for this rank. */
static halogen_status load_kernels(const halogen_device_plan *plan)
{
    for (int phase = 0; phase < HALOGEN_PHASE_COUNT; ++phase) {
        if (!plan->launchers[phase]) continue;
        HALOGEN_TRY(halogen_device_status(plan->launchers[phase](NULL, 0, 0, NULL), "load"));
    }
    return HALOGEN_OK;
}

static halogen_status build(builder *table)
{
    halogen_device_state *state = table->state;
    HALOGEN_TRY(load_kernels(state->plan));
    HALOGEN_TRY(measure(table));
    HALOGEN_TRY(halogen_pool_take(table->exchange, false, table->bytes, &state->table));
    if (halogen_device_lists_arrays(table->exchange)) state->arrays.listed = (void **)state->table;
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
