/* halogen, through its public interface. */
#include "bench.h"

static void *create_default(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_AUTO});
}

static void *create_over_mpi(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_MPI});
}

static void *create_built(const problem *task)
{
    if (!halogen_reference.patterns) return NULL;
    return generated_create(task, (halogen_options){.tables = true});
}

static void exchange(void *state)
{
    const generated *own = state;
    reference_require(own->reference->start(own->exchange, own->lists));
    reference_require(halogen_wait(own->exchange));
}

const contender halogen_default = {"default", create_default, exchange, generated_destroy};
const contender halogen_over_mpi = {"mpi", create_over_mpi, exchange, generated_destroy};
const contender halogen_built = {"run-time", create_built, exchange, generated_destroy};
