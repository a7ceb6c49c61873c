/* The live regions, by address. They never overlap, so a search tree can order them. */
#include "parts/memory/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t regions_lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static size_t live_count;

/* Regions that overlap are equal, so a search for one byte finds the region around it. */
static int compare(const void *first, const void *second)
{
    const halogen_region *a = first, *b = second;
    const uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start) return b_start - a_start >= halogen_region_extent(a) ? -1 : 0;
    return a_start - b_start >= halogen_region_extent(b) ? 1 : 0;
}

/* ---- With the lock held ---- */

static halogen_region *around(const void *address)
{
    const halogen_region key = {.start = (char *)address};
    halogen_region **node = tfind(&key, &tree, compare);
    return node ? *node : NULL;
}

static halogen_status insert(const halogen_region *region)
{
    halogen_region **node = tfind(region, &tree, compare);
    if (node) {
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "the %zu bytes at %p overlap %s at %p",
                            region->bytes, (void *)region->start,
                            (*node)->attached ? "an array that is still attached" : "an allocation",
                            (void *)(*node)->start);
    }
    halogen_region *entry = malloc(sizeof *entry);
    if (entry) *entry = *region;
    if (!entry || !tsearch(entry, &tree, compare)) {
        free(entry);
        return HALOGEN_OUT_OF_MEMORY("the table of allocations");
    }
    live_count += !region->is_mirror;
    return HALOGEN_OK;
}

static void erase(halogen_region *entry)
{
    live_count -= !entry->is_mirror;
    tdelete(entry, &tree, compare);
    free(entry);
}

static halogen_status insert_mirror(halogen_region *owner, const halogen_region *mirror)
{
    halogen_region *entry = around(owner->start);
    if (!entry) return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "another thread freed the allocation");
    if (!entry->mirror) {
        HALOGEN_TRY(insert(mirror));
        entry->mirror = mirror->start;
    }
    owner->mirror = entry->mirror;
    return HALOGEN_OK;
}

/* ---- Taking the lock ---- */

halogen_status halogen_region_add(const halogen_region *region)
{
    pthread_mutex_lock(&regions_lock);
    const halogen_status status = insert(region);
    pthread_mutex_unlock(&regions_lock);
    return status;
}

halogen_status halogen_region_add_mirror(halogen_region *owner, const halogen_region *mirror)
{
    pthread_mutex_lock(&regions_lock);
    const halogen_status status = insert_mirror(owner, mirror);
    pthread_mutex_unlock(&regions_lock);
    return status;
}

bool halogen_region_remove(const void *start, halogen_region *removed)
{
    pthread_mutex_lock(&regions_lock);
    halogen_region *entry = around(start);
    const bool found = entry != NULL;
    if (found) {
        *removed = *entry;
        erase(entry);
        halogen_region *mirror = removed->mirror ? around(removed->mirror) : NULL;
        if (mirror) erase(mirror);
    }
    pthread_mutex_unlock(&regions_lock);
    return found;
}

bool halogen_region_find(const void *address, halogen_region *region)
{
    pthread_mutex_lock(&regions_lock);
    const halogen_region *entry = around(address);
    if (entry) *region = *entry;
    pthread_mutex_unlock(&regions_lock);
    return entry != NULL;
}

halogen_status halogen_region_require(const void *address, halogen_region *region)
{
    if (halogen_region_find(address, region)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%p is in no live allocation or attached array",
                        address);
}

size_t halogen_memory_live_count(void)
{
    pthread_mutex_lock(&regions_lock);
    const size_t count = live_count;
    pthread_mutex_unlock(&regions_lock);
    return count;
}
