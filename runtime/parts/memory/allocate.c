/* The lifetimes of allocations, attached arrays and mirrors. */
#include "parts/memory/memory.h"

static bool takes_mirror(halogen_memory_mode mode)
{
    return mode == HALOGEN_MEMORY_MIRRORED || mode == HALOGEN_MEMORY_PINNED;
}

static halogen_status check_mode(halogen_memory_mode mode)
{
    if ((unsigned)mode <= HALOGEN_MEMORY_DEVICE) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%d is not a memory mode", (int)mode);
}

/* ---- Regions ---- */

/* Settles the mode, and holds the device if that needs one. */
static halogen_region plan_region(halogen_memory_mode mode, size_t bytes)
{
    halogen_region region = {.bytes = bytes, .mode = mode, .requested_mode = mode};
    if (mode != HALOGEN_MEMORY_HOST) region.device = halogen_memory_hold_device();
    if (!region.device) {
        region.mode = HALOGEN_MEMORY_HOST;
    } else if (mode == HALOGEN_MEMORY_MANAGED && !region.device->has_managed_memory) {
        region.mode = HALOGEN_MEMORY_MIRRORED;
    }
    return region;
}

/* Makes a planned region live, or drops its device. */
static halogen_status create(halogen_region *region)
{
    halogen_status status = region->attached ? HALOGEN_OK : halogen_region_obtain(region);
    if (status == HALOGEN_OK) {
        status = halogen_region_add(region);
        if (status != HALOGEN_OK) halogen_region_release(region);
    }
    if (status != HALOGEN_OK && region->device) halogen_memory_drop_device();
    return status;
}

static halogen_status destroy(const void *start)
{
    /* It leaves the table first: once released, its address may be given to another thread. */
    halogen_region region;
    if (!halogen_region_remove(start, &region)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "another thread freed the allocation");
    }
    const halogen_region mirror = halogen_mirror_of(&region);
    const halogen_status mirror_status =
        region.mirror ? halogen_region_release(&mirror) : HALOGEN_OK;
    const halogen_status status = halogen_region_release(&region);
    if (region.device) halogen_memory_drop_device();
    return status != HALOGEN_OK ? status : mirror_status;
}

static halogen_status find_whole(const void *start, bool attached, halogen_region *region)
{
    HALOGEN_TRY(halogen_region_require(start, region));
    const char *complaint = NULL;
    if (region->is_mirror) {
        complaint = "is in a mirror; pass the host array";
    } else if (region->start != start) {
        complaint = "is not the start of its array";
    } else if (region->attached != attached) {
        complaint = attached ? "was allocated, not attached; free it instead"
                             : "is the model's own array, which can only be detached";
    }
    return complaint ? HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%p %s", start, complaint) : HALOGEN_OK;
}

static halogen_status carry_contents(halogen_region *to, const halogen_region *from)
{
    const size_t bytes = to->bytes < from->bytes ? to->bytes : from->bytes;
    HALOGEN_TRY(halogen_memory_copy(to->start, from->start, bytes));
    if (!from->mirror || !takes_mirror(to->mode)) return HALOGEN_OK;
    HALOGEN_TRY(halogen_region_need_mirror(to));
    return halogen_memory_copy(to->mirror, from->mirror, bytes);
}

/* The old region goes only when the new one is complete, so a failure loses nothing. */
static halogen_status replace(const halogen_region *old, halogen_region *planned, void **memory)
{
    HALOGEN_TRY(create(planned));
    const halogen_status status = carry_contents(planned, old);
    if (status != HALOGEN_OK) {
        destroy(planned->start);
        return status;
    }
    *memory = planned->start;
    return destroy(old->start);
}

/* ---- The public calls ---- */

halogen_status halogen_memory_allocate(halogen_memory_mode mode, size_t bytes, void **memory)
{
    if (!memory) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`memory` is NULL");
    HALOGEN_TRY(check_mode(mode));
    halogen_region region = plan_region(mode, bytes);
    HALOGEN_TRY(create(&region));
    *memory = region.start;
    return HALOGEN_OK;
}

halogen_status halogen_memory_reallocate(void **memory, size_t bytes)
{
    if (!memory) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`memory` is NULL");
    halogen_region old;
    HALOGEN_TRY(find_whole(*memory, false, &old));
    if (bytes == old.bytes) return HALOGEN_OK;
    /* What fell back to the host stays there, even if a device has been named since. */
    halogen_region planned = plan_region(old.mode, bytes);
    planned.requested_mode = old.requested_mode;
    return replace(&old, &planned, memory);
}

halogen_status halogen_memory_change_mode(void **memory, halogen_memory_mode mode)
{
    if (!memory) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`memory` is NULL");
    HALOGEN_TRY(check_mode(mode));
    halogen_region old;
    HALOGEN_TRY(find_whole(*memory, false, &old));
    halogen_region planned = plan_region(mode, old.bytes);
    if (planned.mode != old.mode || mode != old.requested_mode)
        return replace(&old, &planned, memory);
    if (planned.device) halogen_memory_drop_device();
    return HALOGEN_OK;
}

halogen_status halogen_memory_free(void *memory)
{
    if (!memory) return HALOGEN_OK;
    halogen_region region;
    HALOGEN_TRY(find_whole(memory, false, &region));
    return destroy(memory);
}

halogen_status halogen_memory_attach(void *array, size_t bytes)
{
    if (!array) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`array` is NULL");
    if (bytes == 0 || bytes > HALOGEN_MOST_BYTES) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "cannot attach an array of %zu bytes", bytes);
    }
    halogen_region region = plan_region(HALOGEN_MEMORY_MIRRORED, bytes);
    region.start = array;
    region.attached = true;
    return create(&region);
}

halogen_status halogen_memory_detach(void *array)
{
    halogen_region region;
    HALOGEN_TRY(find_whole(array, true, &region));
    return destroy(array);
}
