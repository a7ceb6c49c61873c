/* Reads this rank's transfers from the text that generator/plan/packing.py makes. */
#include "mesh/planner/planner.h"

static uint64_t read_number(const halogen_packed *packed, size_t *place)
{
    uint64_t number = 0;
    for (int shift = 0;; shift += 4) {
        const char letter = packed->text[*place / HALOGEN_PACKED_ROW][*place % HALOGEN_PACKED_ROW];
        ++*place;
        number |= (uint64_t)(letter - (letter < 'a' ? 'A' : 'a')) << shift;
        if (letter < 'a') return number;
    }
}

static uint32_t step_of(uint64_t number)
{
    return (uint32_t)(number >> 1 ^ (0 - (number & 1)));
}

halogen_status halogen_unpack_transfers(const halogen_context *context,
                                        const halogen_packed *packed, halogen_pairs *transfers)
{
    for (size_t i = 0; i < packed->link_count; ++i) {
        const halogen_packed_link *link = &packed->links[i];
        if (!halogen_is_here(context, link->from) && !halogen_is_here(context, link->to)) continue;
        HALOGEN_TRY(halogen_pairs_reserve(transfers, link->count));
        size_t place = link->offset;
        uint32_t btoh = 0;
        uint32_t htob = 0;
        for (size_t k = 0; k < link->count; ++k) {
            btoh += step_of(read_number(packed, &place));
            const uint64_t source = read_number(packed, &place);
            htob += step_of(source >> 1);
            transfers->items[transfers->count++] = halogen_with_swap(
                halogen_transfer(link->from, htob, link->to, btoh, source & 1), link->swap);
        }
    }
    return HALOGEN_OK;
}
