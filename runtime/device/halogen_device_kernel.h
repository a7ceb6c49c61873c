/* The frame of generated device kernels, for CUDA, HIP and OpenMP target.
 *
 * A thread waits for memory three times: for its block's item, for its points if they are in a
 * table, and for its values. */
#ifndef HALOGEN_DEVICE_KERNEL_H
#define HALOGEN_DEVICE_KERNEL_H

#ifdef __cplusplus
#define HALOGEN_EXPORT extern "C"
#else
#define HALOGEN_EXPORT
#endif
#define HALOGEN_MASKS_ARE_FAST 1

#include "halogen_device_access.h"

/* A float that only moves is handled as an integer: a GPU's negation need not keep a NaN's bits. */
HALOGEN_INLINE uint32_t halogen_negate_float32(uint32_t bits)
{
    return bits ^ UINT32_C(1) << 31;
}

HALOGEN_INLINE uint64_t halogen_negate_float64(uint64_t bits)
{
    return bits ^ UINT64_C(1) << 63;
}

/* ---- Places ---- */

/* What any piece of a kernel has. The kernel spends nothing on the rest. */
enum {
    HALOGEN_HAS_WIDTH = 1,
    HALOGEN_HAS_LAYERS = 2,
    HALOGEN_WRITES_FIELDS = 4,
    HALOGEN_READS_FIELDS = 8,
    HALOGEN_HAS_EVERYTHING = 15
};

/* A thread's first layer, its number along the rows, and its value or group of `span` values. */
typedef struct halogen_place {
    uint32_t layer, row, unit;
} halogen_place;

HALOGEN_INLINE uint32_t halogen_divide(uint32_t number, halogen_divisor divisor)
{
    return (uint32_t)((uint64_t)number * divisor.factor >> divisor.shift);
}

HALOGEN_INLINE halogen_place halogen_place_of(const halogen_item *item, uint32_t thread, int needs)
{
    halogen_place at = {0, thread, 0};
    if (needs & HALOGEN_HAS_WIDTH) {
        at.unit = item->start_unit + thread;
        at.row = halogen_divide(at.unit, item->by_units);
        at.unit -= at.row * item->units;
    }
    at.row += item->start_row;
    if (needs & HALOGEN_HAS_LAYERS) {
        const uint32_t steps = halogen_divide(at.row, item->by_row_threads);
        at.row -= steps * item->row_threads;
        at.layer = item->start_layer + steps * item->layer_step;
    }
    return at;
}

/* Where threads take `turns` rows each. */
HALOGEN_INLINE uint32_t halogen_first_row(halogen_place at, uint32_t turns)
{
    return at.row + (turns - 1) * (at.row & ~(HALOGEN_ROW_STEP - 1U));
}

HALOGEN_INLINE halogen_device_layout halogen_layout_of(const halogen_item *item)
{
    halogen_device_layout layout;
    HALOGEN_FETCH(layout, item->layout);
    return layout;
}

/* `halogen_at` with no division, for points below 2^31. */
HALOGEN_INLINE ptrdiff_t halogen_in_blocks(halogen_blocks blocks, halogen_device_layout layout,
                                           ptrdiff_t point, uint32_t value)
{
    const uint32_t nproma = (uint32_t)blocks.nproma, inner = (uint32_t)blocks.inner;
    const uint32_t earlier_points = halogen_divide((uint32_t)point, layout.by_nproma) * nproma;
    const uint32_t earlier_values = halogen_divide(value, layout.by_inner) * inner;
    return (ptrdiff_t)(earlier_points * blocks.width +
                       ((uint32_t)point - earlier_points) * blocks.inner +
                       earlier_values * blocks.nproma + (value - earlier_values));
}

#define HALOGEN_STASHED(type, stashed, layer, value)                                               \
    ((const type *)HALOGEN_GLOBAL((uintptr_t)(stashed).first_layer +                               \
                                  (uintptr_t)((stashed).layer_bytes * (layer))))[value]

/* ---- Kernels ---- */

/* A function that does one thread's share of an item. Not all need every parameter. */
#define HALOGEN_PIECE(name)                                                                        \
    HALOGEN_INLINE void name(uintptr_t to, __attribute__((unused)) uintptr_t from,                 \
                             __attribute__((unused)) const halogen_item *item,                     \
                             __attribute__((unused)) halogen_place at)

/* What one thread does. Only where there is no list does it look at `passed`. */
#define HALOGEN_THREAD(phase, needs, its_item, listed, passed, thread)                             \
    do {                                                                                           \
        halogen_item item;                                                                         \
        HALOGEN_FETCH(item, (uintptr_t)(its_item));                                                \
        uintptr_t to = 0, from = 0;                                                                \
        if (listed) {                                                                              \
            const uintptr_t *list = HALOGEN_FROM(const uintptr_t, (uintptr_t)(listed), 0);         \
            if ((needs)&HALOGEN_WRITES_FIELDS) to = HALOGEN_READ(list[item.to_array]);             \
            if ((needs)&HALOGEN_READS_FIELDS) from = HALOGEN_READ(list[item.from_array]);          \
        } else {                                                                                   \
            if ((needs)&HALOGEN_WRITES_FIELDS) to = (uintptr_t)(passed)[item.to_array];            \
            if ((needs)&HALOGEN_READS_FIELDS) from = (uintptr_t)(passed)[item.from_array];         \
        }                                                                                          \
        const halogen_place at = halogen_place_of(&item, thread, needs);                           \
        if ((thread) < item.threads)                                                               \
            phase(to + item.to_offset, from + item.from_offset, &item, at);                        \
    } while (0)

/* Defines the kernel of a phase, and its launcher `launch_PHASE`. */
#ifdef __cplusplus
#define HALOGEN_KERNEL(phase, needs)                                                               \
    static __global__ void __launch_bounds__(HALOGEN_MOST_THREADS)                                 \
        phase##_kernel(const halogen_launch launch)                                                \
    {                                                                                              \
        HALOGEN_THREAD(phase, needs, &launch.items[blockIdx.x], launch.arrays.listed,              \
                       launch.arrays.passed, threadIdx.x);                                         \
    }                                                                                              \
    static const char *launch_##phase(const halogen_launch *launch, unsigned blocks,               \
                                      unsigned threads, void *stream)                              \
    {                                                                                              \
        if (!launch) return halogen_gpu_load(phase##_kernel);                                      \
        return HALOGEN_GPU_LAUNCH(phase##_kernel, blocks, threads, stream, *launch);               \
    }
#else
/* Cray's compilers and gcc give the lanes of a GPU only to `simd`. For a processor, clang warns
 * that it makes no vectors of such a loop. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
// clang-format off
#define HALOGEN_KERNEL(phase, needs)                                                               \
    static const char *launch_##phase(const halogen_launch *launch, unsigned blocks,               \
                                      unsigned threads, void *stream)                              \
    {                                                                                              \
        (void)stream;                                                                              \
        if (!launch) return NULL;                                                                  \
        const halogen_item *items = launch->items;                                                 \
        void *const *listed = launch->arrays.listed;                                               \
        HALOGEN_PRAGMA(omp target teams distribute parallel for simd collapse(2)                   \
                       is_device_ptr(items, listed))                                               \
        for (unsigned block = 0; block < blocks; ++block) {                                        \
            for (unsigned thread = 0; thread < threads; ++thread) {                                \
                HALOGEN_THREAD(phase, needs, &items[block], listed, listed, thread);               \
            }                                                                                      \
        }                                                                                          \
        return NULL;                                                                               \
    }
// clang-format on
#endif

#endif
