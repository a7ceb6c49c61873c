/* Lists of pairs: growing and sorting them. */
#include "mesh/mesh.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WIDEST_DIGIT 11
#define MOST_INSERTED 16

halogen_status halogen_pairs_reserve(halogen_pairs *pairs, size_t more)
{
    if (pairs->items && more <= pairs->capacity - pairs->count) return HALOGEN_OK;
    if (more >= (size_t)INT_MAX - pairs->count) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT,
                            "a pattern has %zu entries on one rank, and the "
                            "limit is %d",
                            pairs->count + more, INT_MAX - 1);
    }
    /* Spare room costs nothing until it is touched, and a move costs a fault for each page. */
    const size_t capacity = pairs->count + more + pairs->count / 2 + more / 8 + 1;
    const size_t bytes = capacity * sizeof *pairs->items;
    halogen_pair *items = halogen_in_huge_pages(realloc(pairs->items, bytes), bytes);
    if (!items) return HALOGEN_OUT_OF_MEMORY("a list of points");
    *pairs = (halogen_pairs){items, pairs->count, capacity};
    return HALOGEN_OK;
}

void halogen_pairs_free(halogen_pairs *pairs)
{
    free(pairs->items);
    *pairs = (halogen_pairs){0};
}

const halogen_pair *halogen_end_of_equals(const halogen_pairs *pairs, const halogen_pair *first)
{
    const halogen_pair *end = first;
    while (end < pairs->items + pairs->count && end->major == first->major) ++end;
    return end;
}

static bool precedes(halogen_pair left, halogen_pair right, uint64_t minor_mask)
{
    if (left.major != right.major) return left.major < right.major;
    return (left.minor & minor_mask) < (right.minor & minor_mask);
}

static void insertion_sort(halogen_pair *items, size_t count, uint64_t minor_mask)
{
    for (size_t i = 1; i < count; ++i) {
        const halogen_pair moved = items[i];
        size_t place = i;
        for (; place > 0 && precedes(moved, items[place - 1], minor_mask); --place)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

static int bit_length(uint64_t value)
{
    int length = 0;
    while (length < 64 && value >> length) ++length;
    return length;
}

/* Some bits of one of a pair's words. */
typedef struct digit {
    bool of_major;
    int shift;
    uint64_t mask;
} digit;

static size_t digit_of(const halogen_pair *pair, digit bits)
{
    return (bits.of_major ? pair->major : pair->minor) >> bits.shift & bits.mask;
}

/* The highest bits that vary. Its mask is 0 if the pairs are in order. */
static digit choose_digit(const halogen_pair *items, size_t count, uint64_t minor_mask)
{
    size_t ordered = 1;
    while (ordered < count && !precedes(items[ordered], items[ordered - 1], minor_mask)) ++ordered;
    if (ordered == count) return (digit){0};
    halogen_pair varying = {0, 0};
    for (size_t i = 1; i < count; ++i) {
        varying.major |= items[i].major ^ items[0].major;
        varying.minor |= items[i].minor ^ items[0].minor;
    }
    const uint64_t word = varying.major ? varying.major : varying.minor & minor_mask;
    const int width = bit_length(count) < WIDEST_DIGIT ? bit_length(count) : WIDEST_DIGIT;
    const int shift = bit_length(word) > width ? bit_length(word) - width : 0;
    return (digit){varying.major != 0, shift, word >> shift};
}

/* A radix sort from the top, so that all passes but the first stay in the cache. Each level takes
 * at least five bits or a whole word, which bounds the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void radix_sort(halogen_pair *items, halogen_pair *spare, size_t count, uint64_t minor_mask)
{
    const digit bits = choose_digit(items, count, minor_mask);
    if (bits.mask == 0) return;
    uint32_t starts[(1 << WIDEST_DIGIT) + 1];
    memset(starts, 0, (bits.mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; ++i) ++starts[digit_of(&items[i], bits) + 1];
    for (size_t value = 1; value <= bits.mask; ++value) starts[value] += starts[value - 1];
    for (size_t i = 0; i < count; ++i) spare[starts[digit_of(&items[i], bits)]++] = items[i];
    memcpy(items, spare, count * sizeof *items);
    if (bits.shift == 0 && !(bits.of_major && minor_mask)) return;
    for (size_t value = 0, first = 0; value <= bits.mask; first = starts[value++]) {
        if (starts[value] - first > MOST_INSERTED) {
            radix_sort(items + first, spare, starts[value] - first, minor_mask);
        } else {
            insertion_sort(items + first, starts[value] - first, minor_mask);
        }
    }
}

halogen_status halogen_pairs_sort(halogen_pairs *pairs, uint64_t minor_mask)
{
    if (pairs->count <= MOST_INSERTED) {
        insertion_sort(pairs->items, pairs->count, minor_mask);
        return HALOGEN_OK;
    }
    halogen_pairs spare = {0};
    HALOGEN_TRY(halogen_pairs_reserve(&spare, pairs->count));
    radix_sort(pairs->items, spare.items, pairs->count, minor_mask);
    halogen_pairs_free(&spare);
    return HALOGEN_OK;
}
