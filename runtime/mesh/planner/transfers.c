/* From a pattern's transfers to those that write one field of an exchange. */
#include "mesh/planner/planner.h"

void halogen_keep_selected(const halogen_lowering *field, halogen_pairs *transfers, size_t first)
{
    const halogen_member *member = field->member;
    if (halogen_is_whole(member->selection)) return;
    halogen_select(field->topology->frame,
                   field->topology->outline->pattern_locations[member->pattern], member->selection,
                   transfers, first);
}

/* Appends those of a pattern's transfers that are swapped, or those that are not. */
static halogen_status take_transfers(const halogen_lowering *field, bool swapped,
                                     halogen_pairs *made)
{
    const size_t first = made->count;
    HALOGEN_TRY(halogen_expand(&field->topology->transfers[field->member->pattern], made));
    halogen_keep_selected(field, made, first);
    const size_t end = made->count;
    made->count = first;
    for (size_t i = first; i < end; ++i) {
        halogen_pair one = made->items[i];
        if (halogen_is_swapped(&one) != swapped) continue;
        if (field->plan->recipe->reverse) {
            one = halogen_transfer(halogen_to(&one), halogen_btoh(&one), halogen_from(&one),
                                   halogen_htob(&one), halogen_is_negated(&one));
        }
        made->items[made->count++] = halogen_with_swap(one, swapped && field->partner != field);
    }
    return HALOGEN_OK;
}

/* In reverse, the swapped links of the partner's pattern are those that write this field. Without
 * a partner a swapped link reads the field itself, and so may repeat a plain one. */
static halogen_status direct_transfers(const halogen_lowering *field, halogen_pairs *made)
{
    HALOGEN_TRY(take_transfers(field, false, made));
    const size_t plain = made->count;
    HALOGEN_TRY(take_transfers(field->plan->recipe->reverse ? field->partner : field, true, made));
    if (field->partner != field || made->count == plain)
        return halogen_pairs_sort(made, HALOGEN_BY_BOTH);
    if (field->member->partner < 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "pattern %s makes field %s read its partner, which is not in exchange "
                            "%s: add it to the fields of this exchange",
                            halogen_pattern_of(field), field->field, field->plan->name);
    }
    return halogen_keep_distinct(halogen_pattern_of(field), field->topology->index_base, made);
}

/* Packed transfers are in the exchange's direction already. */
halogen_status halogen_find_transfers(halogen_lowering *field, halogen_pairs *made)
{
    field->transfers = made;
    if (!field->topology)
        return halogen_unpack_transfers(field->context, field->member->packed, made);
    halogen_pattern_maker *make = field->topology->make_pattern;
    if (make) HALOGEN_TRY(make(field->context, field->member, field->field));
    const halogen_compacted *listed = &field->topology->transfers[field->member->pattern];
    if (field->plan->recipe->reverse || (field->partner == field && listed->has_swaps) ||
        !halogen_is_whole(field->member->selection))
        return direct_transfers(field, made);
    if (!listed->whole.items) return halogen_expand(listed, made);
    field->transfers = &listed->whole;
    return HALOGEN_OK;
}

/* Both links ascend by destination. */
static void flag_shared(halogen_pair *link, const halogen_pair *end, const halogen_pair *other,
                        const halogen_pair *other_end)
{
    for (; link < end; ++link) {
        while (other < other_end && halogen_btoh(other) < halogen_btoh(link)) ++other;
        const bool is_shared = other < other_end && halogen_btoh(other) == halogen_btoh(link);
        const bool meets_old_value =
            halogen_is_swapped(link) && halogen_from(link) == halogen_to(link);
        if (is_shared || meets_old_value) link->major |= HALOGEN_UNFOLDED;
    }
}

halogen_status halogen_flag_unfolded(const halogen_pairs *transfers, halogen_pairs *flagged)
{
    HALOGEN_TRY(halogen_pairs_reserve(flagged, transfers->count));
    const halogen_pair *items = transfers->items;
    for (size_t plain = 0, end = 0; plain < transfers->count; plain = end) {
        const uint64_t ends = items[plain].major | HALOGEN_SWAPPED;
        size_t swapped = plain;
        for (; end < transfers->count && (items[end].major | HALOGEN_SWAPPED) == ends; ++end) {
            flagged->items[flagged->count++] = items[end];
            swapped += !halogen_is_swapped(&items[end]);
        }
        flag_shared(flagged->items + plain, flagged->items + swapped, items + swapped, items + end);
        flag_shared(flagged->items + swapped, flagged->items + end, items + plain, items + swapped);
    }
    return halogen_pairs_sort(flagged, HALOGEN_BY_BOTH);
}
