/* Memory for the model's fields, which is in a window if the transport copies directly. */
#include "transports/transports.h"

#include "core/first_use.h"

#include "halogen_shared.h"

#include <stdlib.h>
#include <string.h>

typedef struct field_memory {
    char *start;
    halogen_block block; /* in no arena if the memory is private */
    struct field_memory *next;
} field_memory;

static void free_field_memory(field_memory *one)
{
    if (!one->block.arena) free(one->start);
    halogen_arena_give_back(&one->block);
    free(one);
}

static halogen_status free_all_field_memory(halogen_context *context);
static const halogen_extension field_memory_extension = {.close_context = free_all_field_memory};

/* NULL before the first allocation. */
static field_memory **allocations_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &field_memory_extension);
}

static halogen_status free_all_field_memory(halogen_context *context)
{
    for (field_memory **list = allocations_of(context); *list;)
        halogen_shared_free(context, (*list)->start);
    return HALOGEN_OK;
}

/* Collective. `windows` may be NULL. */
static halogen_status take_shared(halogen_context *context, halogen_windows *windows,
                                  field_memory *made)
{
    halogen_block none = {0};
    halogen_block *block = made->start ? &none : &made->block;
    bool any_lacking = !made->start && !halogen_arena_take(windows, block);
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, NULL, &any_lacking));
    if (windows) HALOGEN_TRY(halogen_arena_provide(context->comm, windows, block, any_lacking));
    if (block->arena) made->start = halogen_block_memory(block);
    if (made->start) memset(made->start, 0, made->block.bytes);
    return HALOGEN_OK;
}

halogen_status halogen_shared_allocate(halogen_context *context, size_t bytes, void **memory)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    HALOGEN_TRY(halogen_check_mpi_is_running());
    halogen_name_call(__func__, "");
    if (!memory)
        return halogen_agree(context->comm, HALOGEN_IS_NULL("the place for the memory"), NULL,
                             NULL);
    *memory = NULL;
    halogen_windows *windows = context->transport->copies_directly
                                   ? halogen_windows_of(context, HALOGEN_SHARED_WINDOW)
                                   : NULL;
    const bool shares = windows && windows->comm != MPI_COMM_NULL;
    field_memory **list = halogen_attach_once(context, &field_memory_extension, sizeof(void *));
    field_memory *made = list && bytes < PTRDIFF_MAX / 2 ? calloc(1, sizeof *made) : NULL;
    if (made) made->block.bytes = halogen_round_up(bytes + 1, HALOGEN_LINE);
    if (made && !shares) made->start = aligned_alloc(HALOGEN_LINE, made->block.bytes);
    if (!made || (!shares && !made->start)) {
        free(made);
        return halogen_agree(context->comm, HALOGEN_OUT_OF_MEMORY("a field"), NULL, NULL);
    }
    const halogen_status status = take_shared(context, windows, made);
    if (status != HALOGEN_OK) {
        free_field_memory(made);
        return status;
    }
    made->next = *list;
    *list = made;
    *memory = made->start;
    return HALOGEN_OK;
}

halogen_status halogen_shared_free(halogen_context *context, void *memory)
{
    if (!memory) return HALOGEN_OK;
    if (!context) return HALOGEN_IS_NULL("the context");
    field_memory **place = allocations_of(context);
    while (place && *place && (*place)->start != memory) place = &(*place)->next;
    field_memory *found = place ? *place : NULL;
    if (!found) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "this memory did not come from halogen_shared_allocate on this context");
    }
    *place = found->next;
    free_field_memory(found);
    return HALOGEN_OK;
}
