/* Which rank holds each domain, and in which order this rank lists its own. */
#include "core/core.h"

#include <stdlib.h>

static int by_domain(const void *left, const void *right)
{
    return ((const halogen_local *)left)->domain - ((const halogen_local *)right)->domain;
}

static halogen_local *find_local(const halogen_context *context, int domain)
{
    const halogen_local key = {domain, 0};
    return bsearch(&key, context->locals_by_domain, (size_t)context->local_count, sizeof key,
                   by_domain);
}

int halogen_local_index(const halogen_context *context, int domain)
{
    return find_local(context, domain)->index;
}

/* Consecutive domains share a rank, and the first ranks take one more than the rest. */
static int balanced_rank(int domain, int domain_count, int rank_count)
{
    const int share = domain_count / rank_count;
    const int larger_ranks = domain_count % rank_count;
    if (domain < larger_ranks * (share + 1)) return domain / (share + 1);
    return (domain - larger_ranks) / share;
}

static halogen_status assign_ranks(halogen_context *context, const int *given)
{
    const int domain_count = context->domain_count;
    if (context->domain_rank) given = context->domain_rank; /* a part has chosen it */
    if (!context->domain_rank) context->domain_rank = calloc((size_t)domain_count, sizeof *given);
    if (!context->domain_rank) return HALOGEN_OUT_OF_MEMORY("the domain map");

    for (int domain = 0; domain < domain_count; ++domain) {
        const int rank =
            given ? given[domain] : balanced_rank(domain, domain_count, context->rank_count);
        if (rank < 0 || rank >= context->rank_count) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "domain_rank[%d] is %d, but the communicator has ranks 0 to %d",
                                domain, rank, context->rank_count - 1);
        }
        context->domain_rank[domain] = rank;
        context->local_count += rank == context->rank;
    }
    return HALOGEN_OK;
}

static halogen_status order_locals(halogen_context *context, const int *given)
{
    const size_t room = (size_t)context->local_count + 1;
    context->local_domains = calloc(room, sizeof *context->local_domains);
    context->locals_by_domain = calloc(room, sizeof *context->locals_by_domain);
    if (!context->local_domains || !context->locals_by_domain)
        return HALOGEN_OUT_OF_MEMORY("the list of local domains");
    halogen_local *next = context->locals_by_domain;
    for (int domain = 0; domain < context->domain_count; ++domain) {
        if (context->domain_rank[domain] == context->rank) *next++ = (halogen_local){domain, -1};
    }

    for (int index = 0; index < context->local_count; ++index) {
        const int domain = given ? given[index] : context->locals_by_domain[index].domain;
        halogen_local *local = domain < 0 ? NULL : find_local(context, domain);
        if (!local || local->index >= 0) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "local_domains[%d] is %d, which %s", index,
                                domain,
                                local ? "is listed twice" : "the map does not give to this rank");
        }
        local->index = index;
        context->local_domains[index] = domain;
    }
    return HALOGEN_OK;
}

halogen_status halogen_map_domains(halogen_context *context, const halogen_options *options)
{
    HALOGEN_TRY(assign_ranks(context, options->domain_rank));
    return order_locals(context, options->local_domains);
}

int halogen_local_count(const halogen_context *context)
{
    return context ? context->local_count : 0;
}

int halogen_local_domain(const halogen_context *context, int index)
{
    return index >= 0 && index < halogen_local_count(context) ? context->local_domains[index] : -1;
}
