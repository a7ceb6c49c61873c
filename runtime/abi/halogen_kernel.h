/* The moves that generated kernels are written in. All of them keep NaN payloads. */
#ifndef HALOGEN_KERNEL_H
#define HALOGEN_KERNEL_H

#include "halogen_plan.h"
#include "halogen_scalar.h"

#include <string.h>

static inline ptrdiff_t halogen_cut(ptrdiff_t count, int place)
{
    return (ptrdiff_t)((uint64_t)count * (uint64_t)place >> HALOGEN_PART_BITS);
}

#define HALOGEN_PART_BOUNDS(i, count, part)                                                        \
    ptrdiff_t i = halogen_cut(count, (part).begin), i##_end = halogen_cut(count, (part).end)

/* One thread's part of a loop. */
#define HALOGEN_PART_FOR(i, count, part)                                                           \
    for (HALOGEN_PART_BOUNDS(i, count, part); (i) < i##_end; ++(i))

/* Loops over scattered values. Vector gathers and scatters are slower than plain moves. */
#define HALOGEN_SCALAR_FOR(i, count)                                                               \
    HALOGEN_UNROLLED for (ptrdiff_t i = 0; (i) < (count); halogen_keep_as_written(), ++(i))
#define HALOGEN_SCALAR_PART_FOR(i, count, part)                                                    \
    HALOGEN_UNROLLED for (HALOGEN_PART_BOUNDS(i, count, part); (i) < i##_end;                      \
                          halogen_keep_as_written(), ++(i))

#ifdef __GNUC__
#define HALOGEN_UNROLLED _Pragma("GCC unroll 4")

static inline void halogen_prefetch(const void *place, ptrdiff_t bytes_ahead, size_t bytes)
{
    /* As an integer, since the address may lie outside the array. */
    const uintptr_t start = (uintptr_t)place + (uintptr_t)bytes_ahead;
    for (size_t offset = 0; offset < bytes; offset += 64) {
        __builtin_prefetch((const void *)(start + offset));
    }
}

/* Asks for `count` values, starting `ahead` values after `value`. */
#define HALOGEN_PREFETCH(value, ahead, count)                                                      \
    halogen_prefetch(&(value), (ahead) * (ptrdiff_t)sizeof(value), (count) * sizeof(value))
#else
#define HALOGEN_UNROLLED
#define HALOGEN_PREFETCH(value, ahead, count) ((void)0)
#endif

/* A table kernel looks one layer ahead, or if those lines would not stay cached, by `first[1]`. */
static inline ptrdiff_t halogen_ahead(halogen_step step, ptrdiff_t layer_points)
{
    return step.rows <= 512 ? layer_points : step.first[1];
}

/* memcpy, except that a column of levels is moved in place: a call or a string instruction takes
 * longer to start than the move takes. The last piece may overlap the one before. */
static inline void halogen_move(void *restrict to, const void *restrict from, size_t bytes)
{
    enum {
        PIECE = 32,
        LONGEST = 2048
    };
    /* On Zen 3, a long memcpy is several times slower if `to` is just ahead of `from` in a page. */
    if (bytes < PIECE ||
        (bytes > LONGEST && ((uintptr_t)to - (uintptr_t)from - 1) % 4096 >= PIECE)) {
        memcpy(to, from, bytes);
        return;
    }
    size_t offset = 0;
    for (; offset + 2 * PIECE < bytes; offset += 2 * PIECE, halogen_keep_as_written()) {
        memcpy((char *)to + offset, (const char *)from + offset, PIECE);
        halogen_keep_as_written();
        memcpy((char *)to + offset + PIECE, (const char *)from + offset + PIECE, PIECE);
    }
    if (offset + PIECE < bytes) memcpy((char *)to + offset, (const char *)from + offset, PIECE);
    memcpy((char *)to + bytes - PIECE, (const char *)from + bytes - PIECE, PIECE);
}

static inline void halogen_move_part(void *restrict to, const void *restrict from, size_t bytes,
                                     halogen_part part)
{
    const ptrdiff_t begin = halogen_cut((ptrdiff_t)bytes, part.begin);
    const ptrdiff_t end = halogen_cut((ptrdiff_t)bytes, part.end);
    halogen_move((char *)to + begin, (const char *)from + begin, (size_t)(end - begin));
}

#endif
