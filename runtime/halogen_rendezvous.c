/* Finds the points that hold the same global id. Each id has a home, a rank that follows from the
 * id alone. All its copies go there, so every rank sees about its share of the mesh. */
#include "halogen_built.h"

#include <inttypes.h>

/* Neighbouring ids share a home, which keeps a rank's messages few and its branches predictable. */
#define NEIGHBOURHOOD_BITS 8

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

static halogen_pair link_copies(const halogen_pair *from, const halogen_pair *to)
{
    return halogen_transfer(domain_of(from), point_of(from), domain_of(to), point_of(to),
                            (from->minor ^ to->minor) & 1);
}

static halogen_addressees to_home(const halogen_context *context, halogen_pair copy)
{
    const uint64_t spread = (copy.major >> NEIGHBOURHOOD_BITS) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    const int rank = (int)(spread * (uint64_t)context->rank_count >> 32);
    return (halogen_addressees){rank, rank};
}

static halogen_status link_from_owner(const halogen_context *context, const char *pattern,
                                      const halogen_pair *first, const halogen_pair *end,
                                      halogen_pairs *transfers)
{
    const unsigned base = (unsigned)context->built->index_base;
    const halogen_pair *owner = NULL;
    for (const halogen_pair *copy = first; copy < end; ++copy) {
        if (!is_owned(copy)) continue;
        if (owner) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "pattern %s: the id %" PRIu64 " has two owners, domain%d[%u] and "
                                "domain%d[%u]",
                                pattern, copy->major, domain_of(owner), point_of(owner) + base,
                                domain_of(copy), point_of(copy) + base);
        }
        owner = copy;
    }
    if (!owner) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "pattern %s: the id %" PRIu64 " has no owner; domain%d[%u] holds it",
                            pattern, first->major, domain_of(first), point_of(first) + base);
    }
    if (end - first > 1) HALOGEN_TRY(halogen_pairs_reserve(transfers, (size_t)(end - first)));
    for (const halogen_pair *copy = first; copy < end; ++copy) {
        if (copy != owner) transfers->items[transfers->count++] = link_copies(owner, copy);
    }
    return HALOGEN_OK;
}

static halogen_status link_each_with_each(const char *pattern, const halogen_pair *first,
                                          const halogen_pair *end, halogen_pairs *transfers)
{
    enum {
        MOST_COPIES = 10000
    };
    const size_t count = (size_t)(end - first);
    if (count > MOST_COPIES) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                            "pattern %s: the id %" PRIu64 " has %zu copies, and the limit is %d: "
                            "give points that are to stay apart the id -1",
                            pattern, first->major, count, MOST_COPIES);
    }
    if (count > 1) HALOGEN_TRY(halogen_pairs_reserve(transfers, count * (count - 1)));
    for (const halogen_pair *to = first; to < end; ++to) {
        for (const halogen_pair *from = first; from < end; ++from) {
            if (from != to) transfers->items[transfers->count++] = link_copies(from, to);
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_meet_ids(const halogen_context *context, int pattern, halogen_pairs *ids,
                                bool has_owners, halogen_pairs *transfers)
{
    const char *name = context->mesh->outline->patterns[pattern];
    HALOGEN_TRY(halogen_deliver(context, HALOGEN_OK, ids, to_home));
    HALOGEN_TRY(halogen_pairs_sort(ids, HALOGEN_BY_MAJOR));
    for (size_t i = 0; i < ids->count;) {
        const halogen_pair *first = &ids->items[i];
        while (i < ids->count && ids->items[i].major == first->major) ++i;
        const halogen_pair *end = &ids->items[i];
        HALOGEN_TRY(has_owners ? link_from_owner(context, name, first, end, transfers)
                               : link_each_with_each(name, first, end, transfers));
    }
    return HALOGEN_OK;
}
