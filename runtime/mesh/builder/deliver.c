/* Sends pairs to the ranks that need them. */
#include "mesh/builder/builder.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Neighbouring ids share a home, which lets them be handled in bundles. */
#define NEIGHBOURHOOD_BITS 10

typedef struct delivery {
    const halogen_context *context;
    halogen_address address;
    uint64_t neighbourhoods; /* how many there are if the ids are dense, or else 0 */
    int *send_counts, *send_starts, *receive_counts, *receive_starts; /* one allocation */
    halogen_pairs leaving;
    MPI_Datatype type;
} delivery;

/* Collective. Dense ids are dealt out in ranges, so that most of a well-numbered mesh is at home
 * already. Others are scattered, since ranges might give one rank nearly all. */
static halogen_status survey_ids(delivery *post, const halogen_pairs *ids)
{
    MPI_Comm comm = post->context->comm;
    uint64_t count = ids->count;
    uint64_t highest = 0;
    for (size_t i = 0; i < ids->count; ++i)
        highest = ids->items[i].major > highest ? ids->items[i].major : highest;
    HALOGEN_TRY(halogen_reduce_in_place(comm, &count, 1, MPI_UINT64_T, MPI_SUM));
    HALOGEN_TRY(halogen_reduce_in_place(comm, &highest, 1, MPI_INT64_T, MPI_MAX));
    if (highest / 2 < count) post->neighbourhoods = (highest >> NEIGHBOURHOOD_BITS) + 1;
    return HALOGEN_OK;
}

static int home_of(const delivery *post, uint64_t neighbourhood)
{
    const uint64_t ranks = (uint64_t)post->context->rank_count;
    if (post->neighbourhoods) return (int)(neighbourhood * ranks / post->neighbourhoods);
    return (int)((neighbourhood * UINT64_C(0x9E3779B97F4A7C15) >> 32) * ranks >> 32);
}

/* Consecutive pairs that go to the same one or two ranks. */
typedef struct bundle {
    int ranks[2];
    size_t count;
} bundle;

static inline bundle bundle_at(const delivery *post, const halogen_pairs *pairs, size_t start)
{
    const int *rank_of = post->context->domain_rank;
    const halogen_pair *first = &pairs->items[start];
    const int shift = post->address == HALOGEN_TO_HOME ? NEIGHBOURHOOD_BITS : 0;
    const uint64_t key = first->major >> shift;
    size_t count = 1;
    while (start + count < pairs->count && first[count].major >> shift == key) ++count;
    const int rank = shift ? home_of(post, key) : rank_of[halogen_to(first)];
    const bool has_two = post->address == HALOGEN_TO_BOTH_ENDS;
    return (bundle){{rank, has_two ? rank_of[halogen_from(first)] : rank}, count};
}

/* Moves the pairs for other ranks to `leaving`, and closes the gaps. */
static halogen_status sort_out(delivery *post, halogen_pairs *pairs)
{
    const halogen_context *context = post->context;
    const size_t ranks = (size_t)context->rank_count;
    int *counts = post->send_counts = calloc(4 * ranks, sizeof *counts);
    if (!counts) return HALOGEN_OUT_OF_MEMORY("the sizes of messages");
    int *starts = post->send_starts = counts + ranks;
    post->receive_counts = counts + 2 * ranks;
    post->receive_starts = counts + 3 * ranks;

    for (size_t i = 0; i < pairs->count;) {
        const bundle next = bundle_at(post, pairs, i);
        counts[next.ranks[0]] += (int)next.count;
        if (next.ranks[1] != next.ranks[0]) counts[next.ranks[1]] += (int)next.count;
        i += next.count;
    }
    counts[context->rank] = 0;
    size_t total = 0;
    for (size_t rank = 0; rank < ranks; ++rank) total += (size_t)counts[rank];
    HALOGEN_TRY(halogen_pairs_reserve(&post->leaving, total));
    for (size_t rank = 1; rank < ranks; ++rank) starts[rank] = starts[rank - 1] + counts[rank - 1];

    size_t kept = 0;
    for (size_t i = 0; i < pairs->count;) {
        const bundle next = bundle_at(post, pairs, i);
        const size_t bytes = next.count * sizeof *pairs->items;
        for (int end = next.ranks[0] == next.ranks[1]; end < 2; ++end) {
            if (next.ranks[end] == context->rank) continue;
            memcpy(&post->leaving.items[starts[next.ranks[end]]], &pairs->items[i], bytes);
            starts[next.ranks[end]] += (int)next.count;
        }
        if (next.ranks[0] == context->rank || next.ranks[1] == context->rank) {
            if (kept < i) memmove(&pairs->items[kept], &pairs->items[i], bytes);
            kept += next.count;
        }
        i += next.count;
    }
    pairs->count = kept;
    post->leaving.count = total;
    for (size_t rank = 0; rank < ranks; ++rank) starts[rank] -= counts[rank];
    HALOGEN_TRY(HALOGEN_MPI(MPI_Type_contiguous, 2, MPI_UINT64_T, &post->type));
    return HALOGEN_MPI(MPI_Type_commit, &post->type);
}

static halogen_status send_off(delivery *post, halogen_pairs *pairs)
{
    const halogen_context *context = post->context;
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Ialltoall, post->send_counts, 1, MPI_INT, post->receive_counts, 1,
                            MPI_INT, context->comm, &request));
    HALOGEN_TRY(halogen_await(&request));
    size_t total = 0;
    for (int rank = 0; rank < context->rank_count; ++rank) {
        post->receive_starts[rank] = (int)(total & INT_MAX);
        total += (size_t)post->receive_counts[rank];
    }
    HALOGEN_TRY(halogen_agree(context->comm, halogen_pairs_reserve(pairs, total), NULL, NULL));
    HALOGEN_TRY(HALOGEN_MPI(MPI_Ialltoallv, post->leaving.items, post->send_counts,
                            post->send_starts, post->type, pairs->items + pairs->count,
                            post->receive_counts, post->receive_starts, post->type, context->comm,
                            &request));
    pairs->count += total;
    return halogen_await(&request);
}

halogen_status halogen_deliver(const halogen_context *context, halogen_status status,
                               halogen_pairs *pairs, halogen_address address)
{
    if (context->rank_count == 1) return status;
    delivery post = {context, address, .type = MPI_DATATYPE_NULL};
    if (address == HALOGEN_TO_HOME) HALOGEN_TRY(survey_ids(&post, pairs));
    if (status == HALOGEN_OK) status = sort_out(&post, pairs);
    bool any_leaves = post.leaving.count > 0;
    const halogen_status agreed = halogen_agree(context->comm, status, NULL, &any_leaves);
    if (status == HALOGEN_OK)
        status = agreed == HALOGEN_OK && any_leaves ? send_off(&post, pairs) : agreed;
    if (post.type != MPI_DATATYPE_NULL) MPI_Type_free(&post.type);
    halogen_pairs_free(&post.leaving);
    free(post.send_counts);
    return status;
}
