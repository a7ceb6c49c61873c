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
    return HALOGEN_FAIL(HALOGEN_ERROR_MISMATCH,
                        "pattern %s: link domain%d -> domain%d packs %td point%s but unpacks %td%s",
                        pattern, halogen_from(link), halogen_to(link), packed,
                        packed == 1 ? "" : "s", unpacked,
                        packed == 0     ? ": its sending half is missing"
                        : unpacked == 0 ? ": its receiving half is missing"
                                        : "");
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

/* A transfer that is listed twice counts once, and a point sent to itself unchanged is dropped. */
static halogen_status keep_distinct(const char *pattern, int base, halogen_pairs *transfers)
{
    HALOGEN_TRY(halogen_pairs_sort(transfers, HALOGEN_BY_BOTH));
    size_t kept = 0;
    halogen_pair last = {UINT64_MAX, 0};
    for (size_t i = 0; i < transfers->count; ++i) {
        const halogen_pair one = transfers->items[i];
        const bool repeats = one.major == last.major && one.minor >> 1 == last.minor >> 1;
        if (repeats && one.minor != last.minor) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "pattern %s lists domain%d[%u] -> domain%d[%u] with both signs",
                                pattern, halogen_from(&one), halogen_htob(&one) + (unsigned)base,
                                halogen_to(&one), halogen_btoh(&one) + (unsigned)base);
        }
        const bool is_idle = halogen_from(&one) == halogen_to(&one) &&
                             halogen_htob(&one) == halogen_btoh(&one) && !halogen_is_negated(&one);
        if (!repeats && !is_idle) transfers->items[kept++] = one;
        last = one;
    }
    transfers->count = kept;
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
    status = keep_distinct(name, halogen_topology_of(context)->index_base, transfers);
    return halogen_agree(context->comm, status, NULL, NULL);
}
