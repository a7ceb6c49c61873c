/* One contiguous device-to-device copy of as many bytes as the exchange delivers. */
#include "gpu_bench.h"

#include <stdlib.h>

typedef struct plain_copy {
    void *to, *from;
    size_t bytes;
} plain_copy;

size_t delivered_bytes(const problem *task)
{
    if (task->exchange->op != REFERENCE_COPY) return 0;
    size_t bytes = 0;
    for (int i = 0; i < task->exchange->field_count; ++i) {
        const problem_field *field = &task->fields[i];
        bytes += field->transfer_count * (size_t)field->layers * field->unit_bytes;
    }
    return bytes;
}

static void *create(const problem *task)
{
    const size_t bytes = delivered_bytes(task);
    if (bytes == 0 || task->rank_count > 1) return NULL;
    plain_copy *own = reference_allocate(1, sizeof *own);
    *own = (plain_copy){device_allocate(bytes), device_allocate(bytes), bytes};
    return own;
}

static void enqueue(void *state, void *stream)
{
    const plain_copy *own = state;
    require_device(
        bench_device()->copy(own->to, own->from, own->bytes, HALOGEN_DEVICE_TO_DEVICE, stream));
}

static void destroy(void *state)
{
    plain_copy *own = state;
    device_free(own->to);
    device_free(own->from);
    free(own);
}

const gpu_contender copy_on_device = {"copy", false, create, enqueue, destroy};
