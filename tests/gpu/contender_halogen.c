/* halogen on device arrays, through its public interface. */
#include "gpu_bench.h"

static void *create(const problem *task)
{
    return generated_create(task, (halogen_options){.tables = halogen_reference.is_a_sample});
}

static void enqueue(void *state, void *stream)
{
    const generated *own = state;
    reference_require(own->reference->start_device(own->exchange, stream, own->lists));
    reference_require(halogen_wait(own->exchange));
}

const gpu_contender halogen_on_device = {"halogen", true, create, enqueue, generated_destroy};
