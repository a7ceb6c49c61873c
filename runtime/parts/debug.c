/* HALOGEN_DEBUG, for rounds on host arrays. A start keeps a copy of every source and poisons the
 * destinations of a copy, and the end of the round compares the sources with what was kept.
 *
 * Kernels have their points built in. To learn them, each one that only moves values is run on a
 * layer whose points hold their own numbers. A number that is too long for a value goes in several
 * runs, some bits at a time. */
#include "parts/parts.h"

#include "halogen_blocked.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The sources or the destinations of one kernel call. */
typedef struct footprint {
    size_t array;
    const ptrdiff_t *layer_points; /* an update may change them */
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

static size_t value_bytes(const halogen_layout *layout, bool in_field)
{
    return halogen_point_bytes(layout, in_field) / (size_t)layout->width;
}

/* In bytes, within a layer. */
static size_t place_of(const halogen_layout *layout, bool in_field, ptrdiff_t point,
                       ptrdiff_t value)
{
    const halogen_blocks blocks = {layout->nproma, layout->inner, (size_t)layout->width};
    ptrdiff_t place = point * layout->width + value;
    if (in_field && layout->nproma) place = halogen_at(blocks, point, value);
    if (in_field && layout->point_stride) {
        place = point * layout->point_stride +
                halogen_in_section(layout->value_stride, (ptrdiff_t)layout->inner, value);
    }
    return (size_t)place * value_bytes(layout, in_field);
}

/* ---- Learning the points ---- */

/* Where the lowest bytes of a uint64_t start. */
static size_t low_bytes_at(size_t bytes)
{
    const uint64_t one = 1;
    return *(const char *)&one ? 0 : sizeof one - bytes;
}

static void put_bits(char *place, size_t bytes, uint64_t bits)
{
    memcpy(place, (const char *)&bits + low_bytes_at(bytes), bytes);
}

/* How many bits of a number a value carries through a kernel, which may negate it. */
static size_t carried_bits(const halogen_layout *layout)
{
    return layout->wire_float32 ? FLT_MANT_DIG : 8 * halogen_value_bytes(layout) - 1;
}

/* A value that is rounded holds the number as a float, and any other as its bits. */
static void put_number(char *array, const halogen_layout *layout, bool in_field, ptrdiff_t point,
                       uint64_t number)
{
    char *place = array + place_of(layout, in_field, point, 0);
    number &= (UINT64_C(1) << carried_bits(layout)) - 1;
    if (!layout->wire_float32) {
        put_bits(place, halogen_value_bytes(layout), number);
    } else if (in_field) {
        memcpy(place, &(double){(double)number}, sizeof(double));
    } else {
        memcpy(place, &(float){(float)number}, sizeof(float));
    }
}

static uint64_t number_at(const char *array, const halogen_layout *layout, bool in_field,
                          ptrdiff_t point)
{
    const char *place = array + place_of(layout, in_field, point, 0);
    const size_t bytes = value_bytes(layout, in_field);
    if (layout->wire_float32) {
        union {
            double wide;
            float narrow;
        } value;
        memcpy(&value, place, bytes);
        return (uint64_t)llabs((long long)(in_field ? value.wide : value.narrow));
    }
    const uint64_t sign = UINT64_C(1) << carried_bits(layout);
    const bool is_float = layout->type == HALOGEN_FLOAT64 || layout->type == HALOGEN_FLOAT32;
    uint64_t bits = 0;
    memcpy((char *)&bits + low_bytes_at(bytes), place, bytes);
    if (!is_float && bits & sign) bits = 0 - bits;
    return bits & (sign - 1);
}

/* Gives each point that the kernel writes 1 + the point that it came from. `origins` is all 0. */
static halogen_status find_origins(const halogen_layout *layout, const halogen_task *task,
                                   ptrdiff_t *origins)
{
    const halogen_step *step = task->work.step;
    const bool reads_field = halogen_reads_field(step->role);
    const bool writes_field = halogen_writes_field(step->role);
    char *numbers = calloc(halogen_layer_bytes(layout, step->from_points, reads_field), 1);
    char *moved = calloc(halogen_layer_bytes(layout, step->to_points, writes_field), 1);
    const bool has_memory = numbers && moved;
    halogen_work one_layer = task->work;
    one_layer.layers = 1;
    /* A fill reads nothing, so it shows its points by a value that is the number 1. */
    halogen_layout filling = *layout;
    filling.fill = layout->wire_float32 ? UINT64_C(0x3FF) << 52 : 1;
    one_layer.layout = &filling;
    for (size_t shift = 0; has_memory && shift < 63 && (uint64_t)step->from_points >> shift;
         shift += carried_bits(layout)) {
        for (ptrdiff_t point = 0; point < step->from_points; ++point)
            put_number(numbers, layout, reads_field, point, ((uint64_t)point + 1) >> shift);
        task->kernel(moved, numbers, &one_layer);
        for (ptrdiff_t point = 0; point < step->to_points; ++point)
            origins[point] += (ptrdiff_t)(number_at(moved, layout, writes_field, point) << shift);
    }
    free(numbers);
    free(moved);
    return has_memory ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
}

static halogen_status add_footprint(halogen_exchange *exchange, const halogen_task *task,
                                    const ptrdiff_t *origins, bool of_sources)
{
    const halogen_step *step = task->work.step;
    const size_t array = of_sources ? task->from : task->to;
    const halogen_layout *layout = layout_of(exchange, array);
    const size_t point_bytes = halogen_point_bytes(layout, true);
    footprint *made = calloc(1, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    *made = (footprint){array, of_sources ? &task->work.from_points : &task->work.to_points,
                        .next = debug_of(exchange)->footprints};
    debug_of(exchange)->footprints = made;
    made->points = calloc((size_t)step->rows, sizeof *made->points);
    if (of_sources) made->kept = calloc((size_t)(step->rows * layout->layers), point_bytes);
    if (!made->points || (of_sources && !made->kept)) return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    for (ptrdiff_t point = 0; point < step->to_points; ++point) {
        if (origins[point]) made->points[made->count++] = of_sources ? origins[point] - 1 : point;
    }
    return HALOGEN_OK;
}

static halogen_status probe(halogen_exchange *exchange, const halogen_task *task)
{
    const halogen_step *step = task->work.step;
    const halogen_layout *layout = &exchange->layouts[task->link->shape->field];
    ptrdiff_t *origins = calloc((size_t)step->to_points, sizeof *origins);
    if (!origins) return HALOGEN_OUT_OF_MEMORY("HALOGEN_DEBUG");
    halogen_status status = find_origins(layout, task, origins);
    if (status == HALOGEN_OK && step->role != HALOGEN_BTOH && step->role != HALOGEN_ZTOH)
        status = add_footprint(exchange, task, origins, true);
    if (status == HALOGEN_OK && halogen_writes_field(step->role))
        status = add_footprint(exchange, task, origins, false);
    free(origins);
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
           layer * halogen_layer_bytes(layout, *one->layer_points, true) +
           place_of(layout, true, point_at(layout, one, index), (ptrdiff_t)index % layout->width);
}

/* Signalling NaNs, the most negative integers, and a logical that is none of 0, 1 and -1. */
static const uint64_t poisons[] = {[HALOGEN_FLOAT64] = UINT64_C(0x7FF4DEADDEADDEAD),
                                   [HALOGEN_FLOAT32] = 0x7FA0DEAD,
                                   [HALOGEN_INT64] = UINT64_C(1) << 63,
                                   [HALOGEN_INT32] = UINT64_C(1) << 31,
                                   [HALOGEN_INT16] = 1U << 15,
                                   [HALOGEN_INT8] = 1U << 7,
                                   [HALOGEN_LOGICAL] = 0xDEADDEAD};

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
