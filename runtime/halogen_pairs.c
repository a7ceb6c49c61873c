/* Lists of pairs: growing them, sorting them, and sending them to the ranks that need them. */
#include "halogen_built.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)

halogen_status halogen_pairs_reserve(halogen_pairs *pairs, size_t more)
{
    if (pairs->items && more <= pairs->capacity - pairs->count) return HALOGEN_OK;
    if (more >= (size_t)INT_MAX - pairs->count) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "a pattern has %zu entries on one rank, and the "
                            "limit is %d", pairs->count + more, INT_MAX - 1);
    }
    const size_t capacity = 2 * pairs->count + more + 1;
    halogen_pair *items = halogen_allocate_pages(capacity * sizeof *items);
    if (!items) return HALOGEN_OUT_OF_MEMORY("a list of points");
    if (pairs->items) memcpy(items, pairs->items, pairs->count * sizeof *items);
    free(pairs->items);
    *pairs = (halogen_pairs){items, pairs->count, capacity};
    return HALOGEN_OK;
}

void halogen_pairs_free(halogen_pairs *pairs)
{
    free(pairs->items);
    *pairs = (halogen_pairs){0};
}

const halogen_pair *halogen_group_end(const halogen_pairs *pairs, const halogen_pair *first)
{
    const halogen_pair *end = first;
    while (end < pairs->items + pairs->count && end->major == first->major) ++end;
    return end;
}

/* ---- Sorting ---- */

static size_t digit_of(const halogen_pair *pair, bool of_major, int shift, uint64_t mask)
{
    return ((of_major ? pair->major : pair->minor) & mask) >> shift & (DIGITS - 1);
}

/* A radix sort on the bits that vary. The result ends in `pairs`, by swapping the two lists. */
static void sort_by_word(halogen_pairs *pairs, halogen_pairs *spare, bool of_major, uint64_t varying)
{
    for (int shift = 0; shift < 64; ++shift) {
        if (!(varying >> shift & 1)) continue;
        const halogen_pair *items = pairs->items;
        const size_t count = pairs->count;
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; ++i) ++starts[digit_of(&items[i], of_major, shift, varying) + 1];
        for (int digit = 1; digit < DIGITS; ++digit) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; ++i)
            spare->items[starts[digit_of(&items[i], of_major, shift, varying)]++] = items[i];
        const halogen_pairs sorted = {spare->items, count, spare->capacity};
        *spare = *pairs;
        *pairs = sorted;
        shift += DIGIT_BITS - 1;
    }
}

halogen_status halogen_pairs_sort(halogen_pairs *pairs, uint64_t minor_mask)
{
    halogen_pair varying = {0, 0};
    bool is_sorted = true;
    for (size_t i = 1; i < pairs->count; ++i) {
        const halogen_pair left = {pairs->items[i - 1].major, pairs->items[i - 1].minor & minor_mask};
        const halogen_pair right = {pairs->items[i].major, pairs->items[i].minor & minor_mask};
        varying.major |= left.major ^ right.major;
        varying.minor |= left.minor ^ right.minor;
        is_sorted &= left.major == right.major ? left.minor <= right.minor : left.major < right.major;
    }
    if (is_sorted) return HALOGEN_OK;
    halogen_pairs spare = {0};
    HALOGEN_TRY(halogen_pairs_reserve(&spare, pairs->count));
    sort_by_word(pairs, &spare, false, varying.minor);
    sort_by_word(pairs, &spare, true, varying.major);
    halogen_pairs_free(&spare);
    return HALOGEN_OK;
}

/* ---- Delivering ---- */

typedef struct delivery {
    const halogen_context *context;
    halogen_addresser *address;
    int *send_counts, *send_starts, *receive_counts, *receive_starts; /* one allocation */
    halogen_pairs leaving;
    MPI_Datatype type;
} delivery;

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

    for (size_t i = 0; i < pairs->count; ++i) {
        const halogen_addressees to = post->address(context, pairs->items[i]);
        ++counts[to.first];
        if (to.second != to.first) ++counts[to.second];
    }
    counts[context->rank] = 0;
    size_t total = 0;
    for (size_t rank = 0; rank < ranks; ++rank) total += (size_t)counts[rank];
    HALOGEN_TRY(halogen_pairs_reserve(&post->leaving, total));
    for (size_t rank = 1; rank < ranks; ++rank) starts[rank] = starts[rank - 1] + counts[rank - 1];

    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; ++i) {
        const halogen_pair pair = pairs->items[i];
        const halogen_addressees to = post->address(context, pair);
        if (to.first == context->rank || to.second == context->rank) pairs->items[kept++] = pair;
        if (to.first != context->rank) post->leaving.items[starts[to.first]++] = pair;
        if (to.second != context->rank && to.second != to.first)
            post->leaving.items[starts[to.second]++] = pair;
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
                               halogen_pairs *pairs, halogen_addresser *address)
{
    if (context->rank_count == 1) return status;
    delivery post = {context, address, .type = MPI_DATATYPE_NULL};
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
