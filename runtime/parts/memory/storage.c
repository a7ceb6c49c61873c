/* Gets and releases the bytes of a region, from libc or from the device. */
#include "parts/memory/memory.h"

#include <stdlib.h>

static bool comes_from_libc(halogen_memory_mode mode)
{
    return mode == HALOGEN_MEMORY_HOST || mode == HALOGEN_MEMORY_MIRRORED;
}

static halogen_space space_of(halogen_memory_mode mode)
{
    if (mode == HALOGEN_MEMORY_PINNED) return HALOGEN_SPACE_PINNED;
    return mode == HALOGEN_MEMORY_MANAGED ? HALOGEN_SPACE_MANAGED : HALOGEN_SPACE_DEVICE;
}

halogen_status halogen_region_obtain(halogen_region *region)
{
    const halogen_device *device = region->device;
    const size_t extent = halogen_region_extent(region);
    void *start = NULL;
    if (extent > HALOGEN_MOST_BYTES) {
        return HALOGEN_FAIL(HALOGEN_ERROR_MEMORY, "no allocation can have %zu bytes", extent);
    }
    if (comes_from_libc(region->mode)) {
        start = aligned_alloc(HALOGEN_LINE, halogen_round_up(extent, HALOGEN_LINE));
        if (!start)
            return HALOGEN_FAIL(HALOGEN_ERROR_MEMORY, "out of memory for %zu bytes", extent);
    } else {
        HALOGEN_TRY(halogen_memory_enter_device(device));
        const char *failure = device->allocate(space_of(region->mode), extent, &start);
        HALOGEN_TRY(halogen_memory_check(device, failure, "allocate", extent));
    }
    region->start = start;
    return HALOGEN_OK;
}

halogen_status halogen_region_release(const halogen_region *region)
{
    if (comes_from_libc(region->mode)) {
        if (!region->attached) free(region->start);
        return HALOGEN_OK;
    }
    HALOGEN_TRY(halogen_memory_enter_device(region->device));
    const char *failure = region->device->release(space_of(region->mode), region->start);
    return halogen_memory_check(region->device, failure, "release", region->bytes);
}

halogen_region halogen_mirror_of(const halogen_region *owner)
{
    return (halogen_region){
        .start = owner->mirror,
        .bytes = owner->bytes,
        .mode = HALOGEN_MEMORY_DEVICE,
        .requested_mode = HALOGEN_MEMORY_DEVICE,
        .device = owner->device,
        .is_mirror = true,
    };
}

halogen_status halogen_region_need_mirror(halogen_region *region)
{
    if (region->mirror) return HALOGEN_OK;
    halogen_region mirror = halogen_mirror_of(region);
    HALOGEN_TRY(halogen_region_obtain(&mirror));
    const halogen_status status = halogen_region_add_mirror(region, &mirror);
    if (region->mirror != mirror.start) halogen_region_release(&mirror);
    return status;
}
