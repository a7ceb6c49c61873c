/* A pattern's transfers as a context keeps them, in about five bytes each instead of sixteen. */
#include "mesh/mesh.h"

#include <stdlib.h>

#define JUMP UINT8_MAX

halogen_status halogen_compact(halogen_pairs *transfers, halogen_compacted *kept)
{
    const size_t count = transfers->count;
    const size_t bytes = count * (sizeof *kept->sources + sizeof *kept->steps) + 1;
    uint32_t *sources = halogen_in_huge_pages(malloc(bytes), bytes);
    if (!sources) return HALOGEN_OUT_OF_MEMORY("the transfers of a pattern");
    uint8_t *steps = (uint8_t *)(sources + count);
    halogen_pair *items = transfers->items;
    halogen_pair last = {0, 0};
    size_t jumps = 0;
    for (size_t i = 0; i < count; ++i) {
        const halogen_pair one = items[i];
        const uint32_t step = halogen_btoh(&one) - halogen_btoh(&last);
        const bool is_near = one.major == last.major && step < JUMP;
        if (!is_near) items[jumps++] = one;
        sources[i] = (uint32_t)one.minor;
        steps[i] = is_near ? (uint8_t)step : JUMP;
        last = one;
    }
    bool has_swaps = false;
    for (size_t i = 0; i < jumps; ++i) has_swaps |= halogen_is_swapped(&items[i]);
    halogen_pair *shrunk = realloc(items, (jumps + 1) * sizeof *items);
    *kept = (halogen_compacted){count, sources, steps, shrunk ? shrunk : items, has_swaps};
    *transfers = (halogen_pairs){0};
    return HALOGEN_OK;
}

halogen_status halogen_expand(const halogen_compacted *kept, halogen_pairs *transfers)
{
    HALOGEN_TRY(halogen_pairs_reserve(transfers, kept->count));
    halogen_pair *next = transfers->items + transfers->count;
    const halogen_pair *jump = kept->jumps;
    halogen_pair last = {0, 0};
    for (size_t i = 0; i < kept->count; ++i) {
        if (kept->steps[i] == JUMP) {
            last = *jump++;
        } else {
            last.minor = (uint64_t)(halogen_btoh(&last) + kept->steps[i]) << 32 | kept->sources[i];
        }
        next[i] = last;
    }
    transfers->count += kept->count;
    return HALOGEN_OK;
}
