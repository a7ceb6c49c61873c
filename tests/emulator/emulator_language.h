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
    return noted(launch(vendor, grid, block, stream, new_job([=] { kernel(arguments...); })));
}

} // namespace emulator

#endif
