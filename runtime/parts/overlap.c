/* Refuses arrays on which a reduction would write one value twice, as with one array for two
 * fields: the second write would fold the first one's result.
 *
 * A start with the arrays of the last one costs a comparison, and any other a sort. Arrays whose
 * spans overlap may still be apart, as sections of one array are, so for those the written values
 * decide. Kernels have their points built in, and are run once on a spare layer to show them. */
#include "parts/parts.h"

#include "core/float_mode.h"

#include <stdlib.h>

typedef struct written_array {
    size_t index; /* among the exchange's arrays */
    uintptr_t start;
    size_t layer_bytes, reach; /* a round writes below `reach` in each layer */
    size_t source_bytes;       /* enough for a layer of whatever its kernels read */
    size_t *offsets, count;    /* of the written values in a layer, once they were needed */
} written_array;

typedef struct overlap_state {
    written_array *arrays; /* by ascending start */
    size_t count;
    bool is_checked; /* for their starts */
} overlap_state;

static halogen_status open_overlap(halogen_exchange *exchange, const halogen_extent *extents);
static void close_overlap(halogen_exchange *exchange);
static const halogen_extension overlap_extension = {.open_exchange = open_overlap,
                                                    .close_exchange = close_overlap};

static const halogen_layout *layout_at(const halogen_exchange *exchange, size_t index)
{
    return &exchange->layouts[index / (size_t)exchange->context->local_count];
}

/* The lists that may write a field, in turn, and then NULL. */
static const halogen_tasks *writing_tasks(const halogen_exchange *exchange, size_t turn)
{
    if (turn < 2) return turn ? &exchange->fold_tasks : &exchange->local_tasks;
    const size_t channel = exchange->send_count + turn - 2;
    return channel < exchange->channel_count ? &exchange->channels[channel].tasks : NULL;
}

/* ---- Which values are written ---- */

/* Any reduction changes these floats, which are NaNs but not canonical. Integers are random, and
 * the second pass reverses their order, so that `min` and `max` change each in one of the two. */
static unsigned char spare_byte(const halogen_layout *layout, size_t place, int pass,
                                bool is_target)
{
    if (layout->type == HALOGEN_FLOAT64 || layout->type == HALOGEN_FLOAT32)
        return is_target ? UINT8_MAX : 0;
    const uint64_t random = halogen_digest(halogen_digest(is_target, place), 0);
    return (unsigned char)(pass ? ~random : random);
}

static void run_on_spare_layer(const halogen_exchange *exchange, size_t index, void *to,
                               const void *from)
{
    halogen_float_mode mode;
    halogen_enter_default_mode(&mode);
    const halogen_tasks *tasks = NULL;
    for (size_t turn = 0; (tasks = writing_tasks(exchange, turn)); ++turn) {
        for (size_t i = 0; i < tasks->count; ++i) {
            if (tasks->items[i].to != index) continue;
            halogen_work work = tasks->items[i].work;
            work.layers = 1;
            tasks->items[i].kernel(to, from, &work);
        }
    }
    halogen_restore_mode(&mode);
}

static void mark_written(const halogen_exchange *exchange, const written_array *array,
                         unsigned char *to, unsigned char *from, bool *marks)
{
    const halogen_layout *layout = layout_at(exchange, array->index);
    for (int pass = 0; pass < 2; ++pass) {
        for (size_t i = 0; i < array->reach; ++i) to[i] = spare_byte(layout, i, pass, true);
        for (size_t i = 0; i < array->source_bytes; ++i)
            from[i] = spare_byte(layout, i, pass, false);
        run_on_spare_layer(exchange, array->index, to, from);
        for (size_t i = 0; i < array->reach; ++i)
            marks[i / halogen_value_bytes(layout)] |= to[i] != spare_byte(layout, i, pass, true);
    }
}

static halogen_status find_written(const halogen_exchange *exchange, written_array *array)
{
    if (array->offsets) return HALOGEN_OK;
    const size_t bytes = halogen_value_bytes(layout_at(exchange, array->index));
    const size_t values = array->reach / bytes;
    unsigned char *to = malloc(array->reach);
    unsigned char *from = malloc(array->source_bytes + 1);
    bool *marks = calloc(values, sizeof *marks);
    if (to && from && marks) {
        mark_written(exchange, array, to, from, marks);
        size_t count = 0;
        for (size_t i = 0; i < values; ++i) count += marks[i];
        array->offsets = calloc(count + 1, sizeof *array->offsets);
        for (size_t i = 0; array->offsets && i < values; ++i) {
            if (marks[i]) array->offsets[array->count++] = i * bytes;
        }
    }
    free(to);
    free(from);
    free(marks);
    return array->offsets ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("comparing arrays that overlap");
}

/* ---- Comparing ---- */

/* Walks through the written values of both, by ascending address. */
static bool share_a_value(const halogen_exchange *exchange, written_array *const pair[2])
{
    size_t layers[2] = {0, 0};
    size_t places[2] = {0, 0};
    for (;;) {
        uintptr_t starts[2];
        uintptr_t ends[2];
        for (int k = 0; k < 2; ++k) {
            const halogen_layout *layout = layout_at(exchange, pair[k]->index);
            if (pair[k]->count == 0 || layers[k] == (size_t)layout->layers) return false;
            starts[k] =
                pair[k]->start + layers[k] * pair[k]->layer_bytes + pair[k]->offsets[places[k]];
            ends[k] = starts[k] + halogen_value_bytes(layout);
        }
        if (starts[0] < ends[1] && starts[1] < ends[0]) return true;
        const int lower = starts[1] < starts[0];
        if (++places[lower] < pair[lower]->count) continue;
        places[lower] = 0;
        ++layers[lower];
    }
}

static halogen_status check_pair(const halogen_exchange *exchange, written_array *const pair[2])
{
    HALOGEN_TRY(find_written(exchange, pair[0]));
    HALOGEN_TRY(find_written(exchange, pair[1]));
    if (!share_a_value(exchange, pair)) return HALOGEN_OK;
    const halogen_context *context = exchange->context;
    const bool is_reversed = pair[0]->index > pair[1]->index;
    const size_t first = pair[is_reversed]->index;
    const size_t second = pair[!is_reversed]->index;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "exchange %s: field %s of domain %d and field %s of domain %d %s, so the "
                        "reduction would write some values twice: give each its own memory",
                        exchange->plan->name, layout_at(exchange, first)->field,
                        context->local_domains[first % (size_t)context->local_count],
                        layout_at(exchange, second)->field,
                        context->local_domains[second % (size_t)context->local_count],
                        pair[0]->start == pair[1]->start ? "have one array" : "overlap");
}

/* Shell's sort, since qsort may allocate. */
static void sort_by_start(written_array *arrays, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; ++i) {
            const written_array moved = arrays[i];
            size_t k = i;
            for (; k >= gap && arrays[k - gap].start > moved.start; k -= gap)
                arrays[k] = arrays[k - gap];
            arrays[k] = moved;
        }
    }
}

static halogen_status check_overlap(const halogen_exchange *exchange)
{
    overlap_state *state = halogen_attached(&exchange->attachments, &overlap_extension);
    written_array *const arrays = state->arrays;
    for (size_t i = 0; i < state->count; ++i) {
        const uintptr_t start = (uintptr_t)exchange->arrays[arrays[i].index];
        const size_t layer_bytes = exchange->sizes
                                       ? halogen_layer_bytes(layout_at(exchange, arrays[i].index),
                                                             exchange->sizes[arrays[i].index], true)
                                       : arrays[i].layer_bytes;
        if (start == arrays[i].start && layer_bytes == arrays[i].layer_bytes) continue;
        arrays[i].start = start;
        arrays[i].layer_bytes = layer_bytes;
        state->is_checked = false;
    }
    if (state->is_checked) return HALOGEN_OK;
    sort_by_start(arrays, state->count);
    for (size_t i = 0; i < state->count; ++i) {
        const uintptr_t end = arrays[i].start + exchange->array_needs[arrays[i].index];
        for (size_t k = i + 1; k < state->count && arrays[k].start < end; ++k)
            HALOGEN_TRY(check_pair(exchange, (written_array *const[]){&arrays[i], &arrays[k]}));
    }
    state->is_checked = true;
    return HALOGEN_OK;
}

/* ---- Attaching ---- */

static void note_task(const halogen_exchange *exchange, const halogen_task *task,
                      written_array *array)
{
    const halogen_layout *layout = layout_at(exchange, task->to);
    const halogen_step *step = task->work.step;
    const halogen_shape *shape = task->link->shape;
    const size_t reach = halogen_layer_bytes(layout, shape->to_reach, true);
    const size_t source_bytes = halogen_reads_field(step->role)
                                    ? halogen_layer_bytes(layout, shape->from_reach, true)
                                    : halogen_layer_bytes(layout, step->from_points, false);
    array->index = task->to;
    array->layer_bytes = halogen_layer_bytes(layout, step->to_points, true);
    if (reach > array->reach) array->reach = reach;
    if (source_bytes > array->source_bytes) array->source_bytes = source_bytes;
}

static halogen_status open_overlap(halogen_exchange *exchange, const halogen_extent *extents)
{
    (void)extents;
    if (!exchange->plan->reduces || exchange->array_count < 2) return HALOGEN_OK;
    overlap_state *state =
        halogen_attach(&exchange->attachments, &overlap_extension, sizeof *state);
    if (state) state->arrays = calloc(exchange->array_count, sizeof *state->arrays);
    if (!state || !state->arrays) return HALOGEN_OUT_OF_MEMORY("the list of arrays");
    const halogen_tasks *tasks = NULL;
    for (size_t turn = 0; (tasks = writing_tasks(exchange, turn)); ++turn) {
        for (size_t i = 0; i < tasks->count; ++i) {
            const halogen_task *task = &tasks->items[i];
            if (halogen_writes_field(task->work.step->role))
                note_task(exchange, task, &state->arrays[task->to]);
        }
    }
    for (size_t i = 0; i < exchange->array_count; ++i) {
        if (state->arrays[i].reach > 0) state->arrays[state->count++] = state->arrays[i];
    }
    if (state->count > 1) exchange->check_arrays = check_overlap;
    return HALOGEN_OK;
}

static void close_overlap(halogen_exchange *exchange)
{
    overlap_state *state = halogen_attached(&exchange->attachments, &overlap_extension);
    for (size_t i = 0; i < state->count; ++i) free(state->arrays[i].offsets);
    free(state->arrays);
}

halogen_status halogen_use_overlap_check(halogen_context *context)
{
    const bool is_attached = halogen_attach(&context->attachments, &overlap_extension, 0);
    return is_attached ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a context");
}
