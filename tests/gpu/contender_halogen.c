/* halogen on device arrays, through its public interface. */
#include "gpu_bench.h"

#include <stdlib.h>

typedef struct generated {
    const reference_exchange *reference;
    halogen_context *context;
    halogen_exchange *exchange;
    void ***lists;
} generated;

static void *create(const problem *task)
{
    generated *own = reference_allocate(1, sizeof *own);
    own->reference = task->exchange;
    reference_require(
        halogen_context_create(halogen_reference.mesh, MPI_COMM_WORLD, NULL, &own->context));
    reference_require(task->exchange->create(own->context, task->extents, &own->exchange));

    const int count = halogen_local_count(own->context);
    own->lists = reference_allocate((size_t)task->exchange->field_count, sizeof *own->lists);
    for (int i = 0; i < task->exchange->field_count; ++i) {
        own->lists[i] = reference_allocate((size_t)count, sizeof **own->lists);
        for (int k = 0; k < count; ++k) {
            own->lists[i][k] = array_of(&task->fields[i], halogen_local_domain(own->context, k));
        }
    }
    return own;
}

static void enqueue(void *state, void *stream)
{
    const generated *own = state;
    reference_require(own->reference->start_device(own->exchange, stream, own->lists));
    reference_require(halogen_wait(own->exchange));
}

static void destroy(void *state)
{
    generated *own = state;
    reference_require(halogen_exchange_destroy(own->exchange));
    reference_require(halogen_context_destroy(own->context));
    for (int i = 0; i < own->reference->field_count; ++i) free(own->lists[i]);
    free(own->lists);
    free(own);
}

const gpu_contender halogen_on_device = {"halogen", true, create, enqueue, destroy};
