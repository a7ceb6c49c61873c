/* The distinct transfers of a mesh that a builder gave, and a context's hold on them. */
#include "mesh/mesh.h"

#include <stdlib.h>

halogen_status halogen_keep_distinct(const char *pattern, int index_base, halogen_pairs *transfers)
{
    const unsigned base = (unsigned)index_base;
    HALOGEN_TRY(halogen_pairs_sort(transfers, HALOGEN_BY_BOTH));
    size_t kept = 0;
    halogen_pair last = {UINT64_MAX, 0};
    for (size_t i = 0; i < transfers->count; ++i) {
        const halogen_pair one = transfers->items[i];
        const bool repeats = one.major == last.major && one.minor >> 1 == last.minor >> 1;
        if (repeats && one.minor != last.minor) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "pattern %s lists domain%d[%u] -> domain%d[%u] with both signs",
                                pattern, halogen_from(&one), halogen_htob(&one) + base,
                                halogen_to(&one), halogen_btoh(&one) + base);
        }
        const bool is_idle = halogen_from(&one) == halogen_to(&one) &&
                             halogen_htob(&one) == halogen_btoh(&one) &&
                             !halogen_is_negated(&one) && !halogen_is_swapped(&one);
        if (!repeats && !is_idle) transfers->items[kept++] = one;
        last = one;
    }
    transfers->count = kept;
    return HALOGEN_OK;
}

static void free_by_pattern(const halogen_topology *topology, halogen_compacted *lists)
{
    for (int i = 0; lists && i < topology->outline->pattern_count; ++i) {
        halogen_pairs_free(&lists[i].whole);
        free(lists[i].steps);
        free(lists[i].sources);
        free(lists[i].jumps);
    }
    free(lists);
}

void halogen_topology_free(halogen_topology *topology)
{
    free_by_pattern(topology, topology->transfers);
    free_by_pattern(topology, topology->unreached);
    free(topology->shapes);
    free(topology->digests);
    free(topology->points);
    *topology = (halogen_topology){0};
}

/* Only now, so that the first exchange need not expand them again. */
static void compact_patterns(halogen_exchange *exchange)
{
    const halogen_topology *topology = halogen_topology_of(exchange->context);
    for (int i = 0; i < topology->outline->pattern_count; ++i) {
        halogen_compact(&topology->transfers[i]);
        if (topology->unreached) halogen_compact(&topology->unreached[i]);
    }
}

static halogen_status close_topology(halogen_context *context);
static const halogen_extension topology_extension = {.close_context = close_topology,
                                                     .exchange_made = compact_patterns};

static halogen_status close_topology(halogen_context *context)
{
    halogen_topology_free(halogen_attached(&context->attachments, &topology_extension));
    return HALOGEN_OK;
}

halogen_status halogen_give_topology(halogen_context *context, halogen_topology *topology)
{
    halogen_topology *kept =
        halogen_attach(&context->attachments, &topology_extension, sizeof *kept);
    if (kept) {
        *kept = *topology;
        return HALOGEN_OK;
    }
    halogen_topology_free(topology);
    return HALOGEN_OUT_OF_MEMORY("the mesh");
}

const halogen_topology *halogen_topology_of(const halogen_context *context)
{
    return halogen_attached(&context->attachments, &topology_extension);
}
