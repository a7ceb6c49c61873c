/* How device kernels reach memory, on CUDA, HIP and OpenMP target. */
#ifndef HALOGEN_DEVICE_ACCESS_H
#define HALOGEN_DEVICE_ACCESS_H

#ifdef __cplusplus
#include "halogen_vendor.h"
#define HALOGEN_INLINE __attribute__((unused)) static __device__ __forceinline__
#endif

#include "halogen_device_plan.h"
#include "halogen_scalar.h"

#define HALOGEN_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define HALOGEN_UNROLL HALOGEN_PRAGMA(unroll)
#else
#define HALOGEN_UNROLL
#endif

/* A loop over a thread's `most` turns, which lie `step` layers or rows apart, with `left` of those
 * from the first turn's on. Unrolled, it keeps its arrays in registers. */
#define HALOGEN_TURNS(turn, most, step, left)                                                      \
    HALOGEN_EACH (turn, most)                                                                      \
        if ((turn) == 0 || (uint32_t)(turn) * (step) < (left))
#define HALOGEN_EACH(turn, most) HALOGEN_UNROLL for (ptrdiff_t turn = 0; (turn) < (most); ++(turn))

/* AMD's compiler would keep an array of structs in memory. */
typedef uint32_t halogen_words __attribute__((vector_size(HALOGEN_WIDE_BYTES), may_alias));

/* HALOGEN_READ is for places that no thread of the launch writes. A pointer that was made by
 * HALOGEN_GLOBAL spares each access the test for which kind of memory it is in. */
#if defined(__cplusplus) && !defined(HALOGEN_HIP)
typedef uint4 halogen_wide;
#define HALOGEN_READ(place) __ldg(&(place))
#define HALOGEN_WRITE_WIDE(place, value) __stwb(&(place), value)
#define HALOGEN_GLOBAL(address) __cvta_global_to_generic(address)
#else
typedef halogen_words halogen_wide;
#define HALOGEN_READ(place) (place)
#define HALOGEN_WRITE_WIDE(place, value) ((place) = (value))
#ifdef __HIP_DEVICE_COMPILE__
#define HALOGEN_GLOBAL(address) ((void *)(__attribute__((address_space(1))) void *)(address))
#else
#define HALOGEN_GLOBAL(address) ((void *)(address))
#endif
#endif

/* The array of a type that starts some values after an address. */
#define HALOGEN_FROM(type, address, values)                                                        \
    ((type *)HALOGEN_GLOBAL((address) + sizeof(type) * (uintptr_t)(values)))

/* Reads a struct in wide accesses, all at once: a compiler would put off the load of each member
 * until the branch that needs it. */
#define HALOGEN_FETCH(to, address)                                                                 \
    HALOGEN_EACH (part, (ptrdiff_t)(sizeof(to) / HALOGEN_WIDE_BYTES)) {                            \
        const halogen_wide words =                                                                 \
            HALOGEN_READ(HALOGEN_FROM(const halogen_wide, address, 0)[part]);                      \
        __builtin_memcpy((halogen_wide *)&(to) + part, &words, sizeof words);                      \
    }

/* Where the turns of a thread write and read. The rest is as in HALOGEN_TURNS. */
typedef struct halogen_moves {
    int most;
    uint32_t step, left;
    void *to[HALOGEN_MOST_TURNS];
    const void *from[HALOGEN_MOST_TURNS];
} halogen_moves;

#define HALOGEN_EACH_MOVE(turn, moves)                                                             \
    HALOGEN_TURNS (turn, HALOGEN_MOST_TURNS, (moves)->step, (moves)->left)                         \
        if ((turn) < (moves)->most)

/* Moves `count` values in each turn. `stored` is what becomes of each `value`. */
#define HALOGEN_MOVE(moves, count, to_type, from_type, stored)                                     \
    do {                                                                                           \
        typedef to_type written;                                                                   \
        typedef from_type read;                                                                    \
        read held[HALOGEN_MOST_TURNS][count] = {{0}};                                              \
        HALOGEN_EACH_MOVE (turn, moves) {                                                          \
            HALOGEN_EACH (k, count)                                                                \
                held[turn][k] = HALOGEN_READ(((const read *)(moves)->from[turn])[k]);              \
        }                                                                                          \
        HALOGEN_EACH_MOVE (turn, moves) {                                                          \
            HALOGEN_EACH (k, count) {                                                              \
                const read value = held[turn][k];                                                  \
                ((written *)(moves)->to[turn])[k] = (written)(stored);                             \
            }                                                                                      \
        }                                                                                          \
    } while (0)

/* Moves HALOGEN_WIDE_BYTES in each turn, as values of 4 or 8 bytes. All turns have the alignment of
 * the first, which only the kernel can know: the model's arrays need only that of their values. */
HALOGEN_INLINE void halogen_move_wide(const halogen_moves *moves, size_t value_bytes)
{
    if (((uintptr_t)moves->to[0] | (uintptr_t)moves->from[0]) % HALOGEN_WIDE_BYTES == 0) {
        halogen_wide held[HALOGEN_MOST_TURNS] = {{0, 0, 0, 0}};
        HALOGEN_EACH_MOVE (turn, moves)
            held[turn] = HALOGEN_READ(*(const halogen_wide *)moves->from[turn]);
        HALOGEN_EACH_MOVE (turn, moves)
            HALOGEN_WRITE_WIDE(*(halogen_wide *)moves->to[turn], held[turn]);
    } else if (value_bytes == sizeof(uint64_t)) {
        HALOGEN_MOVE(moves, 2, uint64_t, uint64_t, value);
    } else {
        HALOGEN_MOVE(moves, 4, uint32_t, uint32_t, value);
    }
}

/* `target` and `source` are the first values of a turn. */
#define HALOGEN_MOVE_WIDE(turn, most, step, left, target, source)                                  \
    do {                                                                                           \
        halogen_moves moves = {most, step, left, {NULL}, {NULL}};                                  \
        size_t value_bytes = 0;                                                                    \
        HALOGEN_EACH (turn, most) {                                                                \
            moves.to[turn] = &(target);                                                            \
            moves.from[turn] = &(source);                                                          \
            value_bytes = sizeof(target);                                                          \
        }                                                                                          \
        halogen_move_wide(&moves, value_bytes);                                                    \
    } while (0)

#endif
