/* What the files behind halogen_memory.h share. No lock is held during a call of the device, since
 * one may wait for all of the device's work. */
#ifndef HALOGEN_MEMORY_INTERNAL_H
#define HALOGEN_MEMORY_INTERNAL_H

#include "core/core.h"

#include "halogen_memory.h"

/* An allocation, an attached array, or the mirror of either. */
typedef struct halogen_region {
    char *start;
    size_t bytes;
    halogen_memory_mode mode, requested_mode;
    const halogen_device *device; /* NULL exactly if the mode is HOST */
    char *mirror;
    bool attached, is_mirror;
} halogen_region;

/* An empty region takes one byte, to have an address of its own. */
static inline size_t halogen_region_extent(const halogen_region *region)
{
    return region->bytes ? region->bytes : 1;
}

/* ---- regions.c. Regions go in and out by value. ---- */

halogen_status halogen_region_add(const halogen_region *region);
/* Adds the mirror unless another thread was first. `owner->mirror` tells which won. */
halogen_status halogen_region_add_mirror(halogen_region *owner, const halogen_region *mirror);
/* Removes its mirror too. Returns false if nothing is there. */
bool halogen_region_remove(const void *start, halogen_region *removed);
bool halogen_region_find(const void *address, halogen_region *region);
/* The same, but an unknown address is an error. */
halogen_status halogen_region_require(const void *address, halogen_region *region);

/* ---- selection.c ---- */

/* The device in use, or NULL. One that is returned stays in use until it is dropped. */
const halogen_device *halogen_memory_hold_device(void);
void halogen_memory_drop_device(void);
/* Brings the calling thread to the selected device. */
halogen_status halogen_memory_enter_device(const halogen_device *device);
/* Turns the answer of a device's call into a status. */
halogen_status halogen_memory_check(const halogen_device *device, const char *failure,
                                    const char *action, size_t bytes);

/* ---- storage.c ---- */

/* No object is larger, and sizes up to this can be rounded up. */
#define HALOGEN_MOST_BYTES ((size_t)PTRDIFF_MAX)

halogen_status halogen_region_obtain(halogen_region *region);
halogen_status halogen_region_release(const halogen_region *region);
halogen_region halogen_mirror_of(const halogen_region *owner);
/* Gives a MIRRORED or PINNED region its mirror, if it has none. */
halogen_status halogen_region_need_mirror(halogen_region *region);

/* ---- pool.c ---- */

/* Device or pinned memory, which the exchange holds until it gives all of it back. */
halogen_status halogen_pool_take(const halogen_exchange *exchange, bool pinned, size_t bytes,
                                 char **memory);
/* Buffers that are not `reusable` are never lent or freed again. */
void halogen_pool_give_back(const halogen_exchange *exchange, bool reusable);

#endif
