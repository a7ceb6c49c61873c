/* The jobs of a copy. A buffer holds the plain points and then the negated ones, each by
 * destination, since halos tend to be contiguous. */
#include "mesh/planner/planner.h"

static bool takes_sign(const halogen_lowering *field, const halogen_pair *transfer)
{
    return field->member->vector && halogen_is_negated(transfer);
}

/* Adds the jobs for the transfers of one sign, which start at `slot` in the buffer. */
static halogen_status add_signed(halogen_lowering *field, halogen_table_route *route,
                                 const halogen_pair *first, const halogen_pair *end, bool negated,
                                 ptrdiff_t slot, ptrdiff_t rows, uint32_t *packs)
{
    const halogen_context *context = field->context;
    uint32_t *copies = NULL;
    uint32_t *unpacks = NULL;
    const bool is_local =
        halogen_is_here(context, route->to) && halogen_is_here(context, route->from);
    if (is_local || context->transport->copies_directly) {
        const halogen_kind kind = negated ? HALOGEN_KIND_COPY_NEGATED : HALOGEN_KIND_COPY;
        HALOGEN_TRY(
            halogen_add_job(field, route, (halogen_table_job){kind, rows, .columns = 2}, &copies));
    }
    if (!is_local && halogen_is_here(context, route->to)) {
        const halogen_kind kind = negated ? HALOGEN_KIND_UNPACK_NEGATED : HALOGEN_KIND_UNPACK;
        HALOGEN_TRY(halogen_add_job(field, route,
                                    (halogen_table_job){kind, rows, 1, .first = {slot}}, &unpacks));
    }
    for (const halogen_pair *one = first; one < end; ++one) {
        if (takes_sign(field, one) != negated) continue;
        if (packs) packs[slot++] = halogen_htob(one);
        if (unpacks) *unpacks++ = halogen_btoh(one);
        if (copies) {
            *copies++ = halogen_btoh(one);
            *copies++ = halogen_htob(one);
        }
    }
    return HALOGEN_OK;
}

static halogen_status lower_copied_link(halogen_lowering *field, const halogen_pair *first,
                                        const halogen_pair *end)
{
    halogen_table_route *route = NULL;
    HALOGEN_TRY(halogen_add_route(field, first, &route));
    halogen_note_reach(route, first, end);
    const ptrdiff_t count = route->buffer_points = end - first;
    ptrdiff_t plain = 0;
    bool ascends_by_one = true;
    for (const halogen_pair *one = first; one < end; ++one) {
        plain += !takes_sign(field, one);
        ascends_by_one &= one == first || halogen_htob(one) == halogen_htob(one - 1) + 1;
    }
    route->from_is_run = plain == count && ascends_by_one;
    route->to_is_run = plain == count && route->to_reach - halogen_btoh(first) == count;
    uint32_t *packs = NULL;
    if (!halogen_is_here(field->context, route->to)) {
        HALOGEN_TRY(halogen_add_job(
            field, route, (halogen_table_job){HALOGEN_KIND_PACK, count, .columns = 1}, &packs));
    }
    HALOGEN_TRY(add_signed(field, route, first, end, false, 0, plain, packs));
    return add_signed(field, route, first, end, true, plain, count - plain, packs);
}

halogen_status halogen_lower_copy(halogen_lowering *field)
{
    for (size_t i = 0; i < field->transfers->count;) {
        const halogen_pair *first = &field->transfers->items[i];
        const halogen_pair *end = halogen_end_of_equals(field->transfers, first);
        HALOGEN_TRY(lower_copied_link(field, first, end));
        i += (size_t)(end - first);
    }
    return HALOGEN_OK;
}
