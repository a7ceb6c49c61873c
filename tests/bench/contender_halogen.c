/* halogen, through its public interface. */
#include "bench.h"

#include "halogen_plan.h"
#include "halogen_shared.h"

#include <stdlib.h>

static void *create_default(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_AUTO});
}

static void *create_over_mpi(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_MPI});
}

static void *create_in_chunks(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_MPI,
                                                    .messages = HALOGEN_MESSAGES_CHUNK});
}

static void *create_over_rma(const problem *task)
{
    return generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_RMA});
}

static void *create_tuned(const problem *task)
{
    return generated_create(task, (halogen_options){.tune = true});
}

static void *create_tuned_mpi(const problem *task)
{
    return generated_create(task,
                            (halogen_options){.transport = HALOGEN_TRANSPORT_MPI, .tune = true});
}

static void *create_built(const problem *task)
{
    if (!halogen_reference.patterns) return NULL;
    return generated_create(task, (halogen_options){.tables = true});
}

/* Moves the problem's arrays into the node's shared memory, where they last as long as it does. */
static void *create_direct(const problem *task)
{
    generated *own =
        generated_create(task, (halogen_options){.transport = HALOGEN_TRANSPORT_DIRECT});
    for (int i = 0; i < task->exchange->field_count; ++i) {
        void *memory = NULL;
        reference_require(halogen_shared_allocate(own->context, task->fields[i].bytes, &memory));
        free(task->fields[i].values);
        task->fields[i].values = memory;
    }
    generated_list_arrays(own, task);
    return own;
}

static void exchange(void *state)
{
    const generated *own = state;
    reference_require(own->reference->start(own->exchange, own->lists));
    reference_require(halogen_wait(own->exchange));
}

static void *create_on_grid(const problem *task)
{
    return generated_create_on_grid(task);
}

static generated *with_fields(generated *own, const problem *task)
{
    if (!own) return NULL;
    own->fields = reference_update_fields(
        (reference_array){task->exchange, .extents = task->extents}, own->lists);
    return own;
}

static void *create_update(const problem *task)
{
    return halogen_reference.mesh->updates ? with_fields(create_default(task), task) : NULL;
}

static void *create_update_on_grid(const problem *task)
{
    return halogen_reference.mesh->updates ? with_fields(create_on_grid(task), task) : NULL;
}

static void update(void *state)
{
    const generated *own = state;
    reference_require(halogen_update(own->context, own->fields, own->reference->field_count));
}

const contender halogen_by_update = {"update", create_update, update, generated_destroy};
const contender halogen_on_grid = {"grid", create_on_grid, exchange, generated_destroy};
const contender halogen_by_update_on_grid = {"grid-update", create_update_on_grid, update,
                                             generated_destroy};
const contender halogen_default = {"default", create_default, exchange, generated_destroy};
const contender halogen_over_mpi = {"mpi", create_over_mpi, exchange, generated_destroy};
const contender halogen_in_chunks = {"chunks", create_in_chunks, exchange, generated_destroy};
const contender halogen_over_rma = {"rma", create_over_rma, exchange, generated_destroy};
const contender halogen_tuned = {"tuned", create_tuned, exchange, generated_destroy};
const contender halogen_tuned_mpi = {"mpi-tuned", create_tuned_mpi, exchange, generated_destroy};
const contender halogen_from_tables = {"run-time", create_built, exchange, generated_destroy};
const contender halogen_direct = {"direct", create_direct, exchange, generated_destroy};
