/* The model's allocations in a context. */
#include "halogen_shared.h"
#include "halogen_internal.h"

#include <stdlib.h>
#include <string.h>

struct halogen_field_memory {
    char *start;
    halogen_block block; /* in no arena if the memory is private */
    halogen_field_memory *next;
};

static halogen_status take_shared(halogen_context *context, halogen_field_memory *made)
{
    halogen_block none = {0};
    halogen_block *block = made->start ? &none : &made->block;
    bool any_lacking = !made->start && !halogen_arena_take(context, block);
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, NULL, &any_lacking));
    HALOGEN_TRY(halogen_arena_provide(context, block, any_lacking));
    if (block->arena) made->start = halogen_block_memory(block);
    if (made->start) memset(made->start, 0, made->block.bytes);
    return HALOGEN_OK;
}

static void free_memory(halogen_field_memory *one)
{
    if (!one->block.arena) free(one->start);
    halogen_arena_give_back(&one->block);
    free(one);
}

halogen_status halogen_shared_allocate(halogen_context *context, size_t bytes, void **memory)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    if (!memory)
        return halogen_agree(context->comm, HALOGEN_IS_NULL("the place for the memory"), NULL,
                             NULL);
    *memory = NULL;
    const bool shares =
        context->transport == HALOGEN_TRANSPORT_DIRECT && context->node != MPI_COMM_NULL;
    halogen_field_memory *made = bytes < PTRDIFF_MAX / 2 ? calloc(1, sizeof *made) : NULL;
    if (made) made->block.bytes = halogen_round_up(bytes + 1, HALOGEN_LINE);
    if (made && !shares) made->start = aligned_alloc(HALOGEN_LINE, made->block.bytes);
    if (!made || (!shares && !made->start)) {
        free(made);
        return halogen_agree(context->comm, HALOGEN_OUT_OF_MEMORY("a field"), NULL, NULL);
    }
    const halogen_status status = take_shared(context, made);
    if (status != HALOGEN_OK) {
        free_memory(made);
        return status;
    }
    made->next = context->field_memory;
    context->field_memory = made;
    *memory = made->start;
    return HALOGEN_OK;
}

halogen_status halogen_shared_free(halogen_context *context, void *memory)
{
    if (!memory) return HALOGEN_OK;
    if (!context) return HALOGEN_IS_NULL("the context");
    halogen_field_memory **place = &context->field_memory;
    while (*place && (*place)->start != memory) place = &(*place)->next;
    halogen_field_memory *found = *place;
    if (!found) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "this memory did not come from halogen_shared_allocate on this context");
    }
    *place = found->next;
    free_memory(found);
    return HALOGEN_OK;
}

void halogen_shared_free_all(halogen_context *context)
{
    while (context->field_memory) halogen_shared_free(context, context->field_memory->start);
}
