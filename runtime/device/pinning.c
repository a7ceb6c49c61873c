/* Pins shared windows, so that the device copies to and from their slabs with no help from the
 * host.
 *
 * Pinning is slow, ranges may not overlap, and exchanges share slabs. So a rank's whole part of a
 * window is pinned at its first use, and stays so until the context is destroyed. */
#include "halogen_device_internal.h"

#include "core/first_use.h"
#include "transports/transports.h"

#include <stdlib.h>

typedef struct window_part {
    void *start;
    const halogen_device *pinned_by; /* NULL if that was refused: copies are then only slower */
    struct window_part *next;
} window_part;

static halogen_status unpin_parts(halogen_context *context);
/* Attached after the windows, and so closed before them. The context's lock guards its list. */
static const halogen_extension pinning_extension = {.close_context = unpin_parts};

static halogen_status unpin_parts(halogen_context *context)
{
    for (window_part **parts = halogen_attached(&context->attachments, &pinning_extension);
         *parts;) {
        window_part *part = *parts;
        *parts = part->next;
        if (part->pinned_by) part->pinned_by->unpin(part->start);
        free(part);
    }
    return HALOGEN_OK;
}

static halogen_status pin_once(window_part **parts, const halogen_device *device, void *start,
                               size_t bytes)
{
    for (const window_part *known = *parts; known; known = known->next) {
        if (known->start == start) return HALOGEN_OK;
    }
    window_part *part = malloc(sizeof *part);
    if (!part) return HALOGEN_OUT_OF_MEMORY("the list of pinned windows");
    *part = (window_part){start, device->pin(start, bytes) ? NULL : device, *parts};
    *parts = part;
    return HALOGEN_OK;
}

halogen_status halogen_pin_slabs(const halogen_exchange *exchange, const halogen_channel *channel)
{
    halogen_context *context = exchange->context;
    const halogen_device *device = halogen_device_of(exchange)->device;
    if (channel->ops->medium != HALOGEN_SHARED_WINDOW || !device->pin) return HALOGEN_OK;
    const halogen_window_end *end = channel->state;
    const int receiver = channel->outgoing ? channel->peer : context->rank;
    void *start = NULL;
    MPI_Aint bytes = 0;
    int unit = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Win_shared_query, end->window,
                            halogen_member_of_node(context, receiver), &bytes, &unit, &start));
    window_part **parts = halogen_attach_once(context, &pinning_extension, sizeof(void *));
    if (!parts) return HALOGEN_OUT_OF_MEMORY("the list of pinned windows");
    halogen_lock_context(context);
    const halogen_status status = pin_once(parts, device, start, (size_t)bytes);
    halogen_unlock_context(context);
    return status;
}
