/* The table-driven peers: one launch for everything, or one for each field and pair of domains. */
#include "gpu_bench.h"

#include <stdlib.h>

typedef struct tables {
    table *items;
    size_t count;
    table *on_device;
    table_block *blocks;
    unsigned block_count;
} tables;

static table make_table(const problem_field *field, const transfer *first, size_t count)
{
    table_entry *entries = reference_allocate(count, sizeof *entries);
    for (size_t k = 0; k < count; ++k) {
        const int to = (int)first[k].btoh;
        entries[k] = (table_entry){first[k].negated ? ~to : to, (int)first[k].htob};
    }
    table_entry *on_device = device_allocate(count * sizeof *entries);
    device_copy(on_device, entries, count * sizeof *entries, HALOGEN_HOST_TO_DEVICE);
    free(entries);

    const reference_field *reference = field->reference;
    return (table){
        .to = array_of(field, first->to),
        .from = array_of(field, first->from),
        .entries = on_device,
        .count = (unsigned)count,
        .width = (unsigned)field->width,
        .layers = (unsigned)field->layers,
        .to_layer_values = (size_t)(reference->size[first->to] * field->width),
        .from_layer_values = (size_t)(reference->size[first->from] * field->width),
        .value_bytes = reference_value_bytes(reference),
        .floating = reference->type == REFERENCE_FLOAT64 || reference->type == REFERENCE_FLOAT32,
    };
}

/* Returns how many tables there are, and makes them unless `items` is NULL. */
static size_t find_tables(const problem *task, table *items)
{
    size_t count = 0;
    for (int i = 0; i < task->exchange->field_count; ++i) {
        const problem_field *field = &task->fields[i];
        const transfer *last = field->transfers + field->transfer_count;
        for (const transfer *first = field->transfers, *end = first; first < last; first = end) {
            while (end < last && end->from == first->from && end->to == first->to) ++end;
            if (items) items[count] = make_table(field, first, (size_t)(end - first));
            ++count;
        }
    }
    return count;
}

/* Returns how many blocks there are, and lists them unless `blocks` is NULL. */
static unsigned list_blocks(const tables *own, table_block *blocks)
{
    unsigned count = 0;
    for (size_t i = 0; i < own->count; ++i) {
        const table *part = &own->items[i];
        for (unsigned y = 0; y * TABLE_BLOCK_LAYERS < part->layers; ++y) {
            for (unsigned x = 0; x * TABLE_BLOCK_THREADS < part->count * part->width;
                 ++x, ++count) {
                if (blocks) blocks[count] = (table_block){&own->on_device[i], x, y};
            }
        }
    }
    return count;
}

static void *upload(const void *data, size_t bytes)
{
    void *on_device = device_allocate(bytes);
    device_copy(on_device, data, bytes, HALOGEN_HOST_TO_DEVICE);
    return on_device;
}

static bool is_plain(const reference_field *field)
{
    for (const reference_link *link = reference_list(field->links); link->count; ++link) {
        if (link->swap) return false;
    }
    return field->type <= REFERENCE_INT64 && !field->wire_float32 && !field->fill &&
           !field->component_links;
}

static void *create(const problem *task)
{
    if (task->exchange->op != REFERENCE_COPY || task->rank_count > 1) return NULL;
    for (int i = 0; i < task->exchange->field_count; ++i) {
        if (!is_plain(task->fields[i].reference)) return NULL;
    }
    tables *own = reference_allocate(1, sizeof *own);
    own->items = reference_allocate(find_tables(task, NULL), sizeof *own->items);
    own->count = find_tables(task, own->items);
    own->on_device = upload(own->items, own->count * sizeof *own->items);
    table_block *blocks = reference_allocate(list_blocks(own, NULL), sizeof *blocks);
    own->block_count = list_blocks(own, blocks);
    own->blocks = upload(blocks, own->block_count * sizeof *blocks);
    free(blocks);
    return own;
}

static void enqueue_all(void *state, void *stream)
{
    const tables *own = state;
    require_device(table_launch_all(own->blocks, own->block_count, stream));
}

static void enqueue_each(void *state, void *stream)
{
    const tables *own = state;
    for (size_t i = 0; i < own->count; ++i) require_device(table_launch(&own->items[i], stream));
}

static void destroy(void *state)
{
    tables *own = state;
    for (size_t i = 0; i < own->count; ++i) device_free((void *)own->items[i].entries);
    device_free(own->on_device);
    device_free(own->blocks);
    free(own->items);
    free(own);
}

const gpu_contender tables_on_device = {"tables", true, create, enqueue_all, destroy};
const gpu_contender launches_on_device = {"launches", true, create, enqueue_each, destroy};
