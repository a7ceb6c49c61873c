/* A pattern's transfers as a context keeps them, in one to five bytes each instead of sixteen. */
#include "mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

/* A step's low bits say how far the destination is from the last one, or else to take a jump. */
#define JUMP 127U
#define HAS_SOURCE 128U /* otherwise the source moves as far */

static void *shrunk(void *memory, size_t bytes)
{
    void *smaller = realloc(memory, bytes + 1);
    return smaller ? smaller : memory;
}

halogen_compacted halogen_keep_whole(halogen_pairs transfers)
{
    halogen_compacted kept = {transfers, .count = transfers.count};
    for (size_t i = 0; i < transfers.count; ++i)
        kept.has_swaps |= halogen_is_swapped(&transfers.items[i]);
    return kept;
}

void halogen_compact(halogen_compacted *kept)
{
    if (!kept->whole.items) return;
    const size_t count = kept->count;
    uint8_t *steps = malloc(count + 1);
    uint32_t *sources = malloc((count + 1) * sizeof *sources);
    if (!steps || !sources) {
        free(steps);
        free(sources);
        return;
    }
    halogen_pair *items = kept->whole.items;
    halogen_pair last = {0, 0};
    size_t jump_count = 0;
    size_t source_count = 0;
    for (size_t i = 0; i < count; last = items[i++]) {
        const halogen_pair one = items[i];
        const uint32_t step = halogen_btoh(&one) - halogen_btoh(&last);
        if (one.major != last.major || step >= JUMP) {
            steps[i] = JUMP;
            items[jump_count++] = one;
            continue;
        }
        const bool has_source = (uint32_t)one.minor != (uint32_t)last.minor + 2 * step;
        steps[i] = (uint8_t)(step | has_source * HAS_SOURCE);
        sources[source_count] = (uint32_t)one.minor;
        source_count += has_source;
    }
    sources[source_count] = 0;
    kept->steps = steps;
    kept->sources = shrunk(sources, (source_count + 1) * sizeof *sources);
    kept->jumps = shrunk(items, jump_count * sizeof *items);
    kept->whole = (halogen_pairs){0};
}

halogen_status halogen_expand(const halogen_compacted *kept, halogen_pairs *transfers)
{
    HALOGEN_TRY(halogen_pairs_reserve(transfers, kept->count));
    halogen_pair *next = transfers->items + transfers->count;
    transfers->count += kept->count;
    if (kept->whole.items) {
        memcpy(next, kept->whole.items, kept->count * sizeof *next);
        return HALOGEN_OK;
    }
    const halogen_pair *jump = kept->jumps;
    const uint32_t *source = kept->sources;
    halogen_pair last = {0, 0};
    for (size_t i = 0; i < kept->count; next[i++] = last) {
        const uint32_t step = kept->steps[i] & JUMP;
        if (step == JUMP) {
            last = *jump++;
            continue;
        }
        const bool has_source = kept->steps[i] & HAS_SOURCE;
        const uint32_t choices[] = {(uint32_t)last.minor + 2 * step, *source};
        last.minor = (uint64_t)(halogen_btoh(&last) + step) << 32 | choices[has_source];
        source += has_source;
    }
    return HALOGEN_OK;
}
