/* halogen, through its public interface. */
#include "bench.h"

#include <stdlib.h>

typedef struct generated {
    const reference_exchange *reference;
    halogen_context *context;
    halogen_exchange *exchange;
    void ***lists;
} generated;

static void *create_with(const problem *task, halogen_transport transport)
{
    generated *own = reference_allocate(1, sizeof *own);
    halogen_options options = {0};
    options.domain_rank = task->domain_rank;
    options.transport = transport;
    own->reference = task->exchange;
    reference_require(
        halogen_context_create(halogen_reference.mesh, MPI_COMM_WORLD, &options, &own->context));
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

static void *create_default(const problem *task)
{
    return create_with(task, HALOGEN_TRANSPORT_AUTO);
}

static void *create_over_mpi(const problem *task)
{
    return create_with(task, HALOGEN_TRANSPORT_MPI);
}

static void exchange(void *state)
{
    const generated *own = state;
    reference_require(own->reference->start(own->exchange, own->lists));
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

const contender halogen_default = {"default", create_default, exchange, destroy};
const contender halogen_over_mpi = {"mpi", create_over_mpi, exchange, destroy};
