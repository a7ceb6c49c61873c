/* From the halves and ids of all ranks to the transfers of a pattern, which both ends then hold. */
#include "mesh/builder/builder.h"

static halogen_status check_ends(const halogen_context *context, const char *pattern,
                                 const halogen_pairs *halves)
{
    for (size_t i = 0; i < halves->count; ++i) {
        const int from = halogen_from(&halves->items[i]);
        const int to = halogen_to(&halves->items[i]);
        if (from < context->domain_count && to < context->domain_count) continue;
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "pattern %s has a link domain%d -> domain%d, but the domains are 0 to %d", pattern,
            from, to, context->domain_count - 1);
    }
    return HALOGEN_OK;
}

static ptrdiff_t length_of_link(const halogen_pairs *halves, uint64_t ends)
{
    ptrdiff_t length = 0;
    for (size_t i = 0; i < halves->count; ++i) length += halves->items[i].major == ends;
    return length;
}

static halogen_status refuse_link(const char *pattern, const halogen_given *given,
                                  const halogen_pair *link)
{
    const ptrdiff_t packed = length_of_link(&given->sends, link->major);
    const ptrdiff_t unpacked = length_of_link(&given->receives, link->major);
    const uint64_t other = link->major ^ HALOGEN_SWAPPED;
    const char *cause = packed == 0     ? ": its sending half is missing"
                        : unpacked == 0 ? ": its receiving half is missing"
                                        : "";
    if (packed + length_of_link(&given->sends, other) ==
        unpacked + length_of_link(&given->receives, other))
        cause = ": its two ends disagree on which points swap";
    return HALOGEN_FAIL(
        HALOGEN_ERROR_MISMATCH,
        "pattern %s: %slink domain%d -> domain%d packs %td point%s but unpacks %td%s", pattern,
        halogen_is_swapped(link) ? "swapped " : "", halogen_from(link), halogen_to(link), packed,
        packed == 1 ? "" : "s", unpacked, cause);
}

/* Makes whole transfers of the receiving halves. The sending halves have been brought here. */
static halogen_status join_halves(const char *pattern, halogen_given *given)
{
    const halogen_pairs *sends = &given->sends;
    halogen_pairs *receives = &given->receives;
    HALOGEN_TRY(halogen_pairs_sort(&given->sends, HALOGEN_BY_MAJOR));
    HALOGEN_TRY(halogen_pairs_sort(receives, HALOGEN_BY_MAJOR));
    for (size_t i = 0; i < sends->count || i < receives->count; ++i) {
        if (i == receives->count) return refuse_link(pattern, given, &sends->items[i]);
        halogen_pair *received = &receives->items[i];
        if (i == sends->count || received->major < sends->items[i].major)
            return refuse_link(pattern, given, received);
        if (received->major > sends->items[i].major)
            return refuse_link(pattern, given, &sends->items[i]);
        received->minor |= sends->items[i].minor;
    }
    return HALOGEN_OK;
}

halogen_status halogen_connect_pattern(const halogen_context *context, int pattern,
                                       halogen_given *given, halogen_pairs *transfers)
{
    const char *name = context->mesh->outline->patterns[pattern];
    halogen_status status = check_ends(context, name, &given->sends);
    if (status == HALOGEN_OK) status = check_ends(context, name, &given->receives);
    HALOGEN_TRY(halogen_deliver(context, status, &given->sends, HALOGEN_TO_RECEIVER));
    status = join_halves(name, given);
    halogen_pairs_free(&given->sends);
    *transfers = given->receives;
    given->receives = (halogen_pairs){0};

    HALOGEN_TRY(halogen_agree(context->comm, status, NULL, &given->has_owners));
    status = halogen_meet_ids(context, pattern, &given->ids, given->has_owners, transfers);
    halogen_pairs_free(&given->ids);
    HALOGEN_TRY(halogen_deliver(context, status, transfers, HALOGEN_TO_BOTH_ENDS));
    status = halogen_keep_distinct(name, halogen_topology_of(context)->index_base, transfers);
    return halogen_agree(context->comm, status, NULL, NULL);
}
