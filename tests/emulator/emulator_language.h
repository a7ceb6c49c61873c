/* The part of the kernel language that CUDA and HIP share, as plain C++. There is no shared memory
 * and no barrier, since threads run one after another. */
#ifndef EMULATOR_LANGUAGE_H
#define EMULATOR_LANGUAGE_H

#include "emulator_engine.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the vendors chose these names
#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
// NOLINTEND(bugprone-reserved-identifier)

#define blockIdx (::emulator::position.block)
#define threadIdx (::emulator::position.thread)

/* Not macros, since a launch configuration has members of the same names. */
static const dim3 &gridDim = emulator::position.grid_size;
static const dim3 &blockDim = emulator::position.block_size;

namespace emulator
{

/* A kernel is loaded on each device by a question about its attributes, or else by its first launch
 * there. Such a launch may synchronise the device, so it counts as a wait of the host. */
Error load_kernel(const void *kernel, bool by_launch);

/* Ends the process unless `place` is a multiple of `bytes`, as a device's access would. */
void check_alignment(const void *place, size_t bytes);

/* Keeps a template's parameters from being deduced, so that arguments convert as in a call. */
template <typename T> struct Exactly {
    using Type = T;
};

template <Vendor vendor, typename... Parameters>
Error launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                    Stream *stream, typename Exactly<Parameters>::Type... arguments)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer parameter takes a pointer's size */
    static_assert((sizeof(Parameters) + ... + 0) <= (vendor == Vendor::cuda ? 32764 : 4096),
                  "the kernel's parameters are too large");
    static_assert((__is_trivially_copyable(Parameters) && ...), "arguments are copied as bytes");
    if (shared_bytes != 0) return noted(not_supported);
    load_kernel(reinterpret_cast<const void *>(kernel), true);
    return noted(launch(vendor, grid, block, stream, new_job([=] { kernel(arguments...); })));
}

} // namespace emulator

struct uint4 {
    unsigned x, y, z, w;
};

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA chose these names
template <typename T> T __ldg(const T *place)
{
    emulator::check_alignment(place, sizeof(T));
    T value;
    memcpy(&value, place, sizeof value);
    return value;
}

inline void __stwb(uint4 *place, uint4 value)
{
    emulator::check_alignment(place, sizeof value);
    memcpy(place, &value, sizeof value);
}

inline void *__cvta_global_to_generic(size_t address)
{
    return reinterpret_cast<void *>(address);
}
// NOLINTEND(bugprone-reserved-identifier)

#endif
