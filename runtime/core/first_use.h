/* A part that the model calls attaches itself to a context on first use. */
#ifndef HALOGEN_FIRST_USE_H
#define HALOGEN_FIRST_USE_H

#include "core/core.h"

/* Its state in the context, or NULL if there is no memory. */
static inline void *halogen_attach_once(halogen_context *context,
                                        const halogen_extension *extension, size_t bytes)
{
    void *state = halogen_attached(&context->attachments, extension);
    if (state) return state;
    halogen_lock_context(context);
    state = halogen_attached(&context->attachments, extension);
    if (!state) state = halogen_attach(&context->attachments, extension, bytes);
    halogen_unlock_context(context);
    return state;
}

#endif
