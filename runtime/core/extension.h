/* How a higher layer takes part in a context or an exchange that knows nothing of it. */
#ifndef HALOGEN_EXTENSION_H
#define HALOGEN_EXTENSION_H

#include "core/base.h"

/* Any member may be NULL. The closes also run after a create that failed, and in the reverse order
 * of attaching. */
typedef struct halogen_extension {
    /* Where it is attached to a context. */
    halogen_status (*open_context)(halogen_context *context); /* collective, at the end of create */
    halogen_status (*close_context)(halogen_context *context);
    halogen_status (*open_exchange)(halogen_exchange *exchange, const halogen_extent *extents);
    void (*exchange_made)(halogen_exchange *exchange); /* on all ranks */
    /* Adds what it holds for live exchanges to the message of a destroy that is refused. */
    void (*describe)(const halogen_context *context, char *text, size_t room);

    /* Where it is attached to an exchange. */
    void (*close_exchange)(halogen_exchange *exchange);
} halogen_extension;

typedef struct halogen_attachment {
    const halogen_extension *extension;
    struct halogen_attachment *next;
    max_align_t state[];
} halogen_attachment;

/* One thread may attach while others look. */
typedef halogen_attachment *_Atomic halogen_attachments;

/* Returns zeroed state, which is freed after the extension's close; or NULL. */
void *halogen_attach(halogen_attachments *list, const halogen_extension *extension, size_t bytes);
/* Frees the state, and calls no close. */
void halogen_remove_attachment(halogen_attachments *list, const halogen_extension *extension);

/* The extension's state, or NULL if it is not attached. */
static inline void *halogen_attached(const halogen_attachments *list,
                                     const halogen_extension *extension)
{
    halogen_attachment *one = *list;
    while (one && one->extension != extension) one = one->next;
    return one ? one->state : NULL;
}

typedef enum halogen_activity {
    HALOGEN_PACKING,
    HALOGEN_COPYING,
    HALOGEN_WAITING,
    HALOGEN_UNPACKING,
    HALOGEN_ACTIVITY_COUNT
} halogen_activity;

extern const char *const halogen_activity_names[HALOGEN_ACTIVITY_COUNT];

struct halogen_channel;

/* Is told what the rounds of an exchange do. An exchange without one pays a branch for each. */
typedef struct halogen_observer {
    void (*begin_activity)(halogen_exchange *exchange);
    void (*end_activity)(halogen_exchange *exchange, halogen_activity activity,
                         const struct halogen_channel *channel); /* which may be NULL */
    void (*before_poll)(halogen_exchange *exchange);
    int64_t (*begin_wait)(halogen_exchange *exchange);
    void (*end_wait)(halogen_exchange *exchange, int64_t began);
} halogen_observer;

#endif
