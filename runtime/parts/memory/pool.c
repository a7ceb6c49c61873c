/* Device and pinned buffers, which are slow to allocate and may stall the device when freed. A
 * context keeps them until it is destroyed, and lends them to its exchanges. */
#include "parts/memory/memory.h"

#include "core/first_use.h"

#include <stdio.h>
#include <stdlib.h>

#define LEAST_BYTES ((size_t)256)

typedef struct halogen_pooled {
    void *memory;
    size_t bytes;
    bool pinned;
    const halogen_exchange *holder; /* NULL while it is free */
    struct halogen_pooled *next;
} halogen_pooled;

static halogen_status free_pool(halogen_context *context);
static void describe_pool(const halogen_context *context, char *text, size_t room);
static const halogen_extension pool_extension = {.close_context = free_pool,
                                                 .describe = describe_pool};

/* NULL before the first buffer. The context's lock guards the list. */
static halogen_pooled **pool_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &pool_extension);
}

/* The smallest that fits, unless it would be more than half empty. */
static halogen_pooled *find_free(const halogen_context *context, bool pinned, size_t bytes)
{
    halogen_pooled *best = NULL;
    for (halogen_pooled *buffer = *pool_of(context); buffer; buffer = buffer->next) {
        const bool fits = buffer->bytes >= bytes && buffer->bytes / 2 <= bytes;
        if (buffer->holder || buffer->pinned != pinned || !fits) continue;
        if (!best || buffer->bytes < best->bytes) best = buffer;
    }
    return best;
}

halogen_status halogen_pool_take(const halogen_exchange *exchange, bool pinned, size_t bytes,
                                 char **memory)
{
    halogen_context *context = exchange->context;
    halogen_pooled **pool = halogen_attach_once(context, &pool_extension, sizeof(void *));
    if (!pool) return HALOGEN_OUT_OF_MEMORY("the pool of device buffers");
    bytes = halogen_round_up(bytes, LEAST_BYTES);
    halogen_lock_context(context);
    halogen_pooled *buffer = find_free(context, pinned, bytes);
    if (buffer) buffer->holder = exchange;
    halogen_unlock_context(context);

    if (!buffer) {
        void *fresh = NULL;
        HALOGEN_TRY(halogen_memory_allocate(pinned ? HALOGEN_MEMORY_PINNED : HALOGEN_MEMORY_DEVICE,
                                            bytes, &fresh));
        buffer = malloc(sizeof *buffer);
        if (!buffer) {
            halogen_memory_free(fresh);
            return HALOGEN_OUT_OF_MEMORY("the pool of device buffers");
        }
        halogen_lock_context(context);
        *buffer = (halogen_pooled){fresh, bytes, pinned, exchange, *pool};
        *pool = buffer;
        halogen_unlock_context(context);
    }
    *memory = buffer->memory;
    return HALOGEN_OK;
}

void halogen_pool_give_back(const halogen_exchange *exchange, bool reusable)
{
    halogen_lock_context(exchange->context);
    for (halogen_pooled **place = pool_of(exchange->context); place && *place;) {
        halogen_pooled *buffer = *place;
        if (buffer->holder == exchange && !reusable) {
            *place = buffer->next;
            free(buffer);
            continue;
        }
        if (buffer->holder == exchange) buffer->holder = NULL;
        place = &buffer->next;
    }
    halogen_unlock_context(exchange->context);
}

static void describe_pool(const halogen_context *context, char *text, size_t room)
{
    size_t count = 0;
    size_t bytes = 0;
    for (const halogen_pooled *buffer = *pool_of(context); buffer; buffer = buffer->next) {
        count += buffer->holder != NULL;
        bytes += buffer->holder ? buffer->bytes : 0;
    }
    snprintf(text, room, ", and %zu pooled buffers of %zu bytes are held", count, bytes);
}

static halogen_status free_pool(halogen_context *context)
{
    for (halogen_pooled **pool = pool_of(context); *pool;) {
        halogen_pooled *buffer = *pool;
        *pool = buffer->next;
        halogen_memory_free(buffer->memory);
        free(buffer);
    }
    return HALOGEN_OK;
}
