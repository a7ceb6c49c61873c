/* HALOGEN_DEBUG, for rounds on host arrays. A start keeps a copy of every source and poisons the
 * destinations of a copy, and the end of the round compares the sources with what was kept.
 *
 * Kernels have their points built in. To learn them, each one that only moves values is run once
 * on a layer whose points hold their own numbers. */
#include "parts/parts.h"

#include "halogen_blocked.h"

#include <stdlib.h>
#include <string.h>

/* The sources or the destinations of one kernel call. */
typedef struct footprint {
    size_t array;
    ptrdiff_t layer_points;
    ptrdiff_t *points;
    size_t count;
    char *kept; /* NULL for destinations */
    struct footprint *next;
} footprint;

typedef struct debug_state {
    footprint *footprints;
    bool copies_are_due;
} debug_state;

static halogen_status open_debugging(halogen_exchange *exchange, const halogen_extent *extents);
static void close_debugging(halogen_exchange *exchange);
static const halogen_extension debug_extension = {.open_exchange = open_debugging,
                                                  .close_exchange = close_debugging};

static debug_state *debug_of(const halogen_exchange *exchange)
{
    return halogen_attached(&exchange->attachments, &debug_extension);
}

static const halogen_layout *layout_of(const halogen_exchange *exchange, size_t array)
{
    return &exchange->layouts[array / (size_t)exchange->context->local_count];
}

/* In bytes, within a layer. */
static size_t place_of(const halogen_layout *layout, bool in_field, ptrdiff_t point,
                       ptrdiff_t value)
{
    const halogen_blocks blocks = {layout->nproma, layout->inner, (size_t)layout->width};
    const ptrdiff_t place = in_field && layout->nproma ? halogen_at(blocks, point, value)
                                                       : point * layout->width + value;
    return (size_t)place * halogen_value_bytes(layout);
}

/* ---- Learning the points ---- */

static void put_bits(char *place, size_t bytes, uint64_t bits)
{
    const uint32_t narrow = (uint32_t)bits;
    memcpy(place, bytes == sizeof bits ? (const void *)&bits : &narrow, bytes);
}

/* The number that a value held before the kernel moved it, and perhaps negated it. */
static ptrdiff_t number_in(const char *place, halogen_type type)
{
    if (type == HALOGEN_FLOAT32 || type == HALOGEN_INT32) {
        int32_t bits = 0;
        memcpy(&bits, place, sizeof bits);
        return type == HALOGEN_FLOAT32 ? bits & INT32_MAX : abs(bits);
    }
    int64_t bits = 0;
    memcpy(&bits, place, sizeof bits);
    return (ptrdiff_t)(type == HALOGEN_FLOAT64 ? bits & INT64_MAX : llabs(bits));
}

static halogen_status add_footprint(halogen_exchange *exchange, const halogen_task *task,
                                    const char *moved, bool of_sources)
{
    const halogen_step *step = task->work.step;
    const size_t array = of_sources ? task->from : task->to;
    const halogen_layout *layout = layout_of(exchange, array);
    const size_t point_bytes = halogen_point_bytes(layout);
    footprint *made = calloc(1, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    *made = (footprint){array, of_sources ? step->from_points : step->to_points,
                        .next = debug_of(exchange)->footprints};
    debug_of(exchange)->footprints = made;
    made->points = calloc((size_t)step->rows, sizeof *made->points);
    if (of_sources) made->kept = calloc((size_t)(step->rows * layout->layers), point_bytes);
    if (!made->points || (of_sources && !made->kept)) return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    for (ptrdiff_t point = 0; point < step->to_points; ++point) {
        const size_t place = place_of(layout, halogen_writes_field(step->role), point, 0);
        const ptrdiff_t number = number_in(moved + place, layout->type);
        if (number > 0) made->points[made->count++] = of_sources ? number - 1 : point;
    }
    return HALOGEN_OK;
}

static halogen_status probe(halogen_exchange *exchange, const halogen_task *task)
{
    const halogen_step *step = task->work.step;
    const halogen_layout *layout = &exchange->layouts[task->link->shape->field];
    if (halogen_value_bytes(layout) == 4 && step->from_points >= INT32_MAX) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "HALOGEN_DEBUG cannot number the %td points of %s",
                            step->from_points, layout->field);
    }
    const bool reads_field = halogen_reads_field(step->role);
    char *numbers = calloc(halogen_layer_bytes(layout, step->from_points, reads_field), 1);
    char *moved =
        calloc(halogen_layer_bytes(layout, step->to_points, halogen_writes_field(step->role)), 1);
    halogen_status status = numbers && moved ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    if (status == HALOGEN_OK) {
        for (ptrdiff_t point = 0; point < step->from_points; ++point) {
            put_bits(numbers + place_of(layout, reads_field, point, 0), halogen_value_bytes(layout),
                     (uint64_t)point + 1);
        }
        halogen_work one_layer = task->work;
        one_layer.layers = 1;
        task->kernel(moved, numbers, &one_layer);
    }
    if (status == HALOGEN_OK && step->role != HALOGEN_BTOH)
        status = add_footprint(exchange, task, moved, true);
    if (status == HALOGEN_OK && (step->role == HALOGEN_HTOH || step->role == HALOGEN_BTOH))
        status = add_footprint(exchange, task, moved, false);
    free(numbers);
    free(moved);
    return status;
}

static halogen_status probe_all(halogen_exchange *exchange, const halogen_tasks *tasks)
{
    for (size_t i = 0; i < tasks->count; ++i) HALOGEN_TRY(probe(exchange, &tasks->items[i]));
    return HALOGEN_OK;
}

/* ---- A round ---- */

static size_t value_count(const halogen_layout *layout, const footprint *one)
{
    return (size_t)layout->layers * one->count * (size_t)layout->width;
}

/* `index` counts as in a buffer. */
static ptrdiff_t point_at(const halogen_layout *layout, const footprint *one, size_t index)
{
    return one->points[index / (size_t)layout->width % one->count];
}

static char *value_at(const halogen_exchange *exchange, const footprint *one, size_t index)
{
    const halogen_layout *layout = layout_of(exchange, one->array);
    const size_t layer = index / (size_t)layout->width / one->count;
    return (char *)exchange->arrays[one->array] +
           layer * halogen_layer_bytes(layout, one->layer_points, true) +
           place_of(layout, true, point_at(layout, one, index), (ptrdiff_t)index % layout->width);
}

/* Signalling NaNs, and the most negative integers. */
static const uint64_t poisons[] = {[HALOGEN_FLOAT64] = UINT64_C(0x7FF4DEADDEADDEAD),
                                   [HALOGEN_FLOAT32] = 0x7FA0DEAD,
                                   [HALOGEN_INT64] = UINT64_C(1) << 63,
                                   [HALOGEN_INT32] = UINT64_C(1) << 31};

/* Copies within the rank are put off, so that a halo read too early shows on any rank count. */
static halogen_status launch_poisoned(halogen_exchange *exchange)
{
    for (const footprint *one = debug_of(exchange)->footprints; one; one = one->next) {
        const halogen_layout *layout = layout_of(exchange, one->array);
        const size_t bytes = halogen_value_bytes(layout);
        for (size_t i = 0; i < value_count(layout, one); ++i) {
            if (one->kept) {
                memcpy(one->kept + i * bytes, value_at(exchange, one, i), bytes);
            } else {
                put_bits(value_at(exchange, one, i), bytes, poisons[layout->type]);
            }
        }
    }
    debug_of(exchange)->copies_are_due = true;
    return halogen_host_send(exchange);
}

static halogen_status poll_after_copies(halogen_exchange *exchange)
{
    if (debug_of(exchange)->copies_are_due) halogen_host_run_locals(exchange);
    debug_of(exchange)->copies_are_due = false;
    return halogen_host_poll(exchange);
}

static halogen_status check_sources(halogen_exchange *exchange)
{
    const halogen_context *context = exchange->context;
    for (const footprint *one = debug_of(exchange)->footprints; one; one = one->next) {
        const halogen_layout *layout = layout_of(exchange, one->array);
        const size_t bytes = halogen_value_bytes(layout);
        for (size_t i = 0; one->kept && i < value_count(layout, one); ++i) {
            if (memcmp(one->kept + i * bytes, value_at(exchange, one, i), bytes) == 0) continue;
            return HALOGEN_FAIL(HALOGEN_ERROR_SOURCE_WRITTEN,
                                "a source was written between start and wait: field %s, domain %d, "
                                "point %td, counting from 0",
                                layout->field,
                                context->local_domains[one->array % (size_t)context->local_count],
                                point_at(layout, one, i));
        }
    }
    return HALOGEN_OK;
}

/* ---- Attaching ---- */

/* A reduction's destinations hold terms, so they are not poisoned. */
static halogen_status open_debugging(halogen_exchange *exchange, const halogen_extent *extents)
{
    static const halogen_driver driver = {
        .launch = launch_poisoned, .poll = poll_after_copies, .hand_over = check_sources};
    (void)extents;
    if (!halogen_attach(&exchange->attachments, &debug_extension, sizeof(debug_state)))
        return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    exchange->host_driver = &driver;
    if (exchange->plan->reduces) return probe_all(exchange, &exchange->watch_tasks);
    for (size_t i = 0; i < exchange->channel_count; ++i)
        HALOGEN_TRY(probe_all(exchange, &exchange->channels[i].tasks));
    return probe_all(exchange, &exchange->local_tasks);
}

static void close_debugging(halogen_exchange *exchange)
{
    for (debug_state *debug = debug_of(exchange); debug->footprints;) {
        footprint *first = debug->footprints;
        debug->footprints = first->next;
        free(first->points);
        free(first->kept);
        free(first);
    }
}

halogen_status halogen_use_debugging(halogen_context *context)
{
    const bool is_attached = halogen_attach(&context->attachments, &debug_extension, 0);
    return is_attached ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
}
