/* halogen's context, exchange and lists of arrays for a problem, through its public interface. */
#include "bench.h"

#include "halogen_plan.h"

#include <stdlib.h>

static generated *create_in(halogen_context *context, const problem *task)
{
    generated *own = reference_allocate(1, sizeof *own);
    own->reference = task->exchange;
    own->context = context;
    reference_require(task->exchange->create(own->context, task->extents, &own->exchange));

    const int count = halogen_local_count(own->context);
    own->lists = reference_allocate((size_t)task->exchange->field_count, sizeof *own->lists);
    for (int i = 0; i < task->exchange->field_count; ++i) {
        own->lists[i] = reference_allocate((size_t)count, sizeof **own->lists);
    }
    generated_list_arrays(own, task);
    return own;
}

generated *generated_create(const problem *task, halogen_options options)
{
    options.domain_rank = task->domain_rank;
    reference_giver *give = options.tables ? reference_give_halves : NULL;
    return create_in(reference_create_context(options, give), task);
}

generated *generated_create_on_grid(const problem *task)
{
    const halogen_outline *outline = halogen_reference.mesh->outline;
    const halogen_frame *frame = outline ? outline->frame : NULL;
    if (!frame || !frame->grid || !frame->grid->size[0]) return NULL;
    const halogen_options options = {.domain_rank = task->domain_rank, .tables = true};
    return create_in(reference_create_on_grid(options, frame), task);
}

void generated_list_arrays(const generated *own, const problem *task)
{
    for (int i = 0; i < task->exchange->field_count; ++i) {
        for (int k = 0; k < halogen_local_count(own->context); ++k)
            own->lists[i][k] = array_of(&task->fields[i], halogen_local_domain(own->context, k));
    }
}

void generated_destroy(void *state)
{
    generated *own = state;
    reference_require(halogen_exchange_destroy(own->exchange));
    reference_require(halogen_context_destroy(own->context));
    for (int i = 0; i < own->reference->field_count; ++i) free(own->lists[i]);
    free(own->lists);
    free(own->fields);
    free(own);
}
