/* The frame of generated device kernels, for CUDA, HIP and OpenMP target. */
#ifndef HALOGEN_DEVICE_KERNEL_H
#define HALOGEN_DEVICE_KERNEL_H

#ifdef __cplusplus
#include "halogen_vendor.h"
#define HALOGEN_INLINE __attribute__((unused)) static __device__ __forceinline__
#define HALOGEN_EXPORT extern "C"
#else
#define HALOGEN_EXPORT
#endif
#define HALOGEN_MASKS_ARE_FAST 1

#include "halogen_device_plan.h"
#include "halogen_scalar.h"

/* A float that only moves is handled as an integer: a GPU's negation need not keep a NaN's bits. */
HALOGEN_INLINE uint32_t halogen_negate_float32(uint32_t bits)
{
    return bits ^ UINT32_C(1) << 31;
}

HALOGEN_INLINE uint64_t halogen_negate_float64(uint64_t bits)
{
    return bits ^ UINT64_C(1) << 63;
}

#define HALOGEN_STASHED(type, stashed, at)                                                         \
    ((const type *)((stashed).first_layer + (stashed).layer_bytes * (at).layer))[(at).value]

HALOGEN_INLINE uint32_t halogen_divide(uint32_t number, halogen_divisor divisor)
{
    return (uint32_t)((uint64_t)number * divisor.factor >> divisor.shift);
}

/* The place `offset` values after `start`. Its layer may lie beyond the item's last. */
HALOGEN_INLINE halogen_place halogen_advance(const halogen_item *item, halogen_place start,
                                             uint32_t offset)
{
    const uint32_t values = start.value + offset;
    const uint32_t whole_rows = halogen_divide(values, item->by_width);
    const uint32_t rows = start.row + whole_rows;
    const uint32_t whole_layers = halogen_divide(rows, item->by_rows);
    const halogen_place place = {start.layer + whole_layers, rows - whole_layers * item->rows,
                                 values - whole_rows * item->width};
    return place;
}

HALOGEN_INLINE void *halogen_resolve(halogen_operand operand, void *const *arrays)
{
    return operand.array < 0 ? operand.address : arrays[operand.array];
}

/* A function that does one thread's share of an item. Not all need every parameter. */
#define HALOGEN_PIECE(name)                                                                        \
    HALOGEN_INLINE void name(void *to, __attribute__((unused)) const void *from,                   \
                             __attribute__((unused)) const halogen_item *item,                     \
                             __attribute__((unused)) halogen_place at)

/* What one thread does: `phase` for each of its values. */
#define HALOGEN_THREAD(phase, stretch, arrays, thread)                                             \
    do {                                                                                           \
        const halogen_item item = *(stretch).item;                                                 \
        const halogen_place start = (stretch).start;                                               \
        void *to = halogen_resolve(item.to, arrays);                                               \
        const void *from = halogen_resolve(item.from, arrays);                                     \
        for (uint32_t k = thread; k < HALOGEN_BLOCK_VALUES; k += HALOGEN_BLOCK_THREADS) {          \
            const halogen_place at = halogen_advance(&item, start, k);                             \
            if (at.layer >= item.layers) break;                                                    \
            phase(to, from, &item, at);                                                            \
        }                                                                                          \
    } while (0)

/* Defines the kernel of a phase, and its launcher `launch_PHASE`. */
#ifdef __cplusplus
#define HALOGEN_KERNEL(phase)                                                                      \
    static __global__ void __launch_bounds__(HALOGEN_BLOCK_THREADS)                                \
        phase##_kernel(halogen_launch launch)                                                      \
    {                                                                                              \
        HALOGEN_THREAD(phase, launch.stretches[blockIdx.x], launch.arrays, threadIdx.x);           \
    }                                                                                              \
    static const char *launch_##phase(halogen_launch launch, unsigned blocks, void *stream)        \
    {                                                                                              \
        return HALOGEN_GPU_LAUNCH(phase##_kernel, blocks, HALOGEN_BLOCK_THREADS, stream, launch);  \
    }
#else
#define HALOGEN_PRAGMA(text) _Pragma(#text)
#define HALOGEN_KERNEL(phase)                                                                                 \
    static const char *launch_##phase(halogen_launch launch, unsigned blocks, void *stream)                   \
    {                                                                                                         \
        const halogen_stretch *stretches = launch.stretches;                                                  \
        void *const *arrays = launch.arrays;                                                                  \
        (void)stream;                                                                                         \
        HALOGEN_PRAGMA(omp target teams distribute parallel for collapse(2) is_device_ptr(stretches, arrays)) \
        for (unsigned block = 0; block < blocks; ++block) {                                                   \
            for (unsigned thread = 0; thread < HALOGEN_BLOCK_THREADS; ++thread) {                             \
                HALOGEN_THREAD(phase, stretches[block], arrays, thread);                                      \
            }                                                                                                 \
        }                                                                                                     \
        return NULL;                                                                                          \
    }
#endif

#endif
