/* Finds the points that hold the same global id. Each id has a home, a rank that all can work out.
 * All its copies go there, so every rank sees about its share of the mesh. */
#include "mesh/builder/builder.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_COPIES 4096

static int domain_of(const halogen_pair *copy)
{
    return (int)(copy->minor >> 33);
}

static uint32_t point_of(const halogen_pair *copy)
{
    return (uint32_t)(copy->minor >> 2) & INT32_MAX;
}

static bool is_owned(const halogen_pair *copy)
{
    return copy->minor & 2;
}

/* A table from an id to 1 + the number of a copy of it. */
typedef struct meeting {
    const char *pattern;
    unsigned index_base;
    const halogen_pairs *copies;
    uint32_t *slots;
    uint64_t lowest; /* of the ids */
    size_t mask;     /* 0 if they are so dense that each has a slot of its own */
    halogen_pairs *transfers;
} meeting;

/* Consecutive ids have consecutive slots, also after a collision, which spares the cache. */
static inline uint32_t *slot_of(const meeting *home, uint64_t id)
{
    if (home->mask == 0) return &home->slots[id - home->lowest];
    const uint64_t spread = (id >> 6) * UINT64_C(0xD6E8FEB86659FD93);
    for (uint64_t place = (spread >> 32) + id % 64;; place += spread >> 20 | 1) {
        uint32_t *slot = &home->slots[place & home->mask];
        if (*slot == 0 || home->copies->items[*slot - 1].major == id) return slot;
    }
}

static inline halogen_status link_copies(const meeting *home, const halogen_pair *from,
                                         const halogen_pair *to)
{
    halogen_pairs *transfers = home->transfers;
    if (transfers->count == transfers->capacity)
        HALOGEN_TRY(halogen_pairs_reserve(transfers, 1024));
    transfers->items[transfers->count++] =
        halogen_transfer(domain_of(from), point_of(from), domain_of(to), point_of(to),
                         (from->minor ^ to->minor) & 1);
    return HALOGEN_OK;
}

static halogen_status link_from_owners(const meeting *home)
{
    const halogen_pair *copies = home->copies->items;
    const size_t count = home->copies->count;
    for (size_t i = 0; i < count; ++i) {
        if (!is_owned(&copies[i])) continue;
        uint32_t *slot = slot_of(home, copies[i].major);
        if (*slot) {
            const halogen_pair *other = &copies[*slot - 1];
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "pattern %s: the id %" PRIu64 " has two owners, domain%d[%u] and "
                                "domain%d[%u]",
                                home->pattern, other->major, domain_of(other),
                                point_of(other) + home->index_base, domain_of(&copies[i]),
                                point_of(&copies[i]) + home->index_base);
        }
        *slot = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < count; ++i) {
        if (is_owned(&copies[i])) continue;
        const uint32_t owner = *slot_of(home, copies[i].major);
        if (!owner) {
            return HALOGEN_FAIL(
                HALOGEN_ERROR_ARGUMENT,
                "pattern %s: the id %" PRIu64 " has no owner; domain%d[%u] holds it", home->pattern,
                copies[i].major, domain_of(&copies[i]), point_of(&copies[i]) + home->index_base);
        }
        HALOGEN_TRY(link_copies(home, &copies[owner - 1], &copies[i]));
    }
    return HALOGEN_OK;
}

/* `earlier` chains the copies of each id. */
static halogen_status link_each_with_each(const meeting *home, uint32_t *earlier)
{
    /* Spectral elements have about as many transfers as points. */
    HALOGEN_TRY(halogen_pairs_reserve(home->transfers, home->copies->count));
    const halogen_pair *copies = home->copies->items;
    for (size_t i = 0; i < home->copies->count; ++i) {
        uint32_t *slot = slot_of(home, copies[i].major);
        earlier[i] = *slot;
        *slot = (uint32_t)i + 1;
        int count = 1;
        for (uint32_t other = earlier[i]; other; other = earlier[other - 1], ++count) {
            HALOGEN_TRY(link_copies(home, &copies[other - 1], &copies[i]));
            HALOGEN_TRY(link_copies(home, &copies[i], &copies[other - 1]));
        }
        if (count <= MOST_COPIES) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                            "pattern %s: the id %" PRIu64 " has more than %d copies: give points "
                            "that are to stay apart the id -1",
                            home->pattern, copies[i].major, MOST_COPIES);
    }
    return HALOGEN_OK;
}

/* Returns how many slots there are. */
static size_t choose_slots(meeting *home)
{
    const halogen_pairs *ids = home->copies;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (size_t i = 0; i < ids->count; ++i) {
        lowest = ids->items[i].major < lowest ? ids->items[i].major : lowest;
        highest = ids->items[i].major > highest ? ids->items[i].major : highest;
    }
    home->lowest = lowest;
    size_t size = 2;
    while (size <= ids->count + ids->count / 2) size *= 2;
    if (highest - lowest < size) return (size_t)(highest - lowest) + 1;
    home->mask = size - 1;
    return size;
}

halogen_status halogen_meet_ids(const halogen_context *context, int pattern, halogen_pairs *ids,
                                bool has_owners, halogen_pairs *transfers)
{
    HALOGEN_TRY(halogen_deliver(context, HALOGEN_OK, ids, HALOGEN_TO_HOME));
    meeting home = {context->mesh->outline->patterns[pattern],
                    (unsigned)halogen_topology_of(context)->index_base, ids,
                    .transfers = transfers};
    const size_t size = choose_slots(&home);
    const size_t count = size + (has_owners ? 0 : ids->count);
    home.slots =
        halogen_in_huge_pages(calloc(count, sizeof *home.slots), count * sizeof *home.slots);
    if (!home.slots) return HALOGEN_OUT_OF_MEMORY("the table of ids");
    const halogen_status status =
        has_owners ? link_from_owners(&home) : link_each_with_each(&home, home.slots + size);
    free(home.slots);
    return status;
}
