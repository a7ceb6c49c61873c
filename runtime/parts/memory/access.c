/* Using live memory: device pointers, copies, syncs and queries. */
#include "parts/memory/memory.h"

#include <string.h>

static bool is_on_device(const halogen_region *region)
{
    return region->mode == HALOGEN_MEMORY_DEVICE || region->mode == HALOGEN_MEMORY_MANAGED;
}

static size_t offset_in(const halogen_region *region, const void *address)
{
    return (uintptr_t)address - (uintptr_t)region->start;
}

static halogen_status check_range(const halogen_region *region, const void *address, size_t bytes)
{
    const size_t offset = offset_in(region, address);
    if (bytes <= region->bytes - offset) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "%zu bytes from offset %zu run past the end of an array of %zu", bytes,
                        offset, region->bytes);
}

/* An empty range may start at the end of an array, so it is not looked up, and gives HOST. */
static halogen_status find_range(const void *address, size_t bytes, halogen_region *region)
{
    *region = (halogen_region){0};
    if (bytes == 0) return HALOGEN_OK;
    HALOGEN_TRY(halogen_region_require(address, region));
    return check_range(region, address, bytes);
}

static halogen_status transfer(const halogen_device *device, void *to, const void *from,
                               size_t bytes, halogen_direction direction)
{
    HALOGEN_TRY(halogen_memory_enter_device(device));
    const char *failure = device->copy(to, from, bytes, direction, NULL);
    if (!failure) failure = device->stream_finish(NULL);
    return halogen_memory_check(device, failure, "copy", bytes);
}

static halogen_status prefetch(const halogen_device *device, const void *managed, size_t bytes,
                               bool to_device, void *stream)
{
    HALOGEN_TRY(halogen_memory_enter_device(device));
    const char *failure = device->prefetch(managed, bytes, to_device, stream);
    return halogen_memory_check(device, failure, "prefetch", bytes);
}

static halogen_status synchronize(void *memory, size_t bytes, bool to_device)
{
    halogen_region region;
    HALOGEN_TRY(find_range(memory, bytes, &region));
    if (region.is_mirror) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%p is in a mirror; pass the host array",
                            memory);
    }
    const halogen_device *device = region.device;
    if (!device || region.mode == HALOGEN_MEMORY_DEVICE) return HALOGEN_OK;
    if (region.mode == HALOGEN_MEMORY_MANAGED) {
        HALOGEN_TRY(prefetch(device, memory, bytes, to_device, NULL));
        return halogen_memory_check(device, device->stream_finish(NULL), "move", bytes);
    }
    if (to_device) HALOGEN_TRY(halogen_region_need_mirror(&region));
    if (!region.mirror) return HALOGEN_OK;
    char *mirrored = region.mirror + offset_in(&region, memory);
    return to_device ? transfer(device, mirrored, memory, bytes, HALOGEN_HOST_TO_DEVICE)
                     : transfer(device, memory, mirrored, bytes, HALOGEN_DEVICE_TO_HOST);
}

halogen_status halogen_memory_sync_to_device(const void *memory, size_t bytes)
{
    return synchronize((void *)memory, bytes, true);
}

halogen_status halogen_memory_sync_to_host(void *memory, size_t bytes)
{
    return synchronize(memory, bytes, false);
}

halogen_status halogen_memory_prefetch(const void *memory, size_t bytes, bool to_device,
                                       void *stream)
{
    halogen_region region;
    HALOGEN_TRY(find_range(memory, bytes, &region));
    if (region.mode != HALOGEN_MEMORY_MANAGED) return HALOGEN_OK;
    return prefetch(region.device, memory, bytes, to_device, stream);
}

halogen_status halogen_memory_device_pointer(const void *memory, void **on_device)
{
    if (!on_device) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`on_device` is NULL");
    halogen_region region;
    HALOGEN_TRY(halogen_region_require(memory, &region));
    if (region.requested_mode == HALOGEN_MEMORY_HOST) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%p is host-only memory; change its mode first",
                            memory);
    }
    if (!region.device && halogen_memory_hold_device()) {
        halogen_memory_drop_device();
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "%p fell back to the host before there was a device; change its mode "
                            "or attach it again",
                            memory);
    }
    if (!region.device || is_on_device(&region)) {
        *on_device = (void *)memory;
        return HALOGEN_OK;
    }
    HALOGEN_TRY(halogen_region_need_mirror(&region));
    *on_device = region.mirror + offset_in(&region, memory);
    return HALOGEN_OK;
}

/* `*device` becomes NULL for host memory. */
static halogen_status locate(const void *address, size_t bytes, const halogen_device **device)
{
    halogen_region region;
    *device = NULL;
    if (!halogen_region_find(address, &region)) return HALOGEN_OK;
    if (is_on_device(&region)) *device = region.device;
    return check_range(&region, address, bytes);
}

halogen_status halogen_memory_copy(void *to, const void *from, size_t bytes)
{
    if (bytes == 0) return HALOGEN_OK;
    if (!to || !from) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "cannot copy to or from NULL");
    const halogen_device *target = NULL, *source = NULL;
    HALOGEN_TRY(locate(to, bytes, &target));
    HALOGEN_TRY(locate(from, bytes, &source));
    if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the two ranges of a copy overlap");
    }
    if (target && source) return transfer(target, to, from, bytes, HALOGEN_DEVICE_TO_DEVICE);
    if (target) return transfer(target, to, from, bytes, HALOGEN_HOST_TO_DEVICE);
    if (source) return transfer(source, to, from, bytes, HALOGEN_DEVICE_TO_HOST);
    memcpy(to, from, bytes);
    return HALOGEN_OK;
}

halogen_status halogen_memory_query(const void *memory, halogen_memory_info *info)
{
    if (!info) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`info` is NULL");
    halogen_region region;
    HALOGEN_TRY(halogen_region_require(memory, &region));
    *info = (halogen_memory_info){
        .start = region.start,
        .bytes = region.bytes,
        .mode = region.mode,
        .requested_mode = region.requested_mode,
        .mirror = region.mirror,
        .attached = region.attached,
    };
    return HALOGEN_OK;
}
