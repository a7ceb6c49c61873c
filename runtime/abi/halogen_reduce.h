/* The arithmetic of generated reductions. Each operation gives the same bits with its operands
 * swapped, once a NaN is made canonical, which lets a message be combined as it arrives. */
#ifndef HALOGEN_REDUCE_H
#define HALOGEN_REDUCE_H

#include "halogen_scalar.h"

#include <float.h>
#include <math.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__NO_SIGNED_ZEROS__) ||     \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "halogen's reductions need IEEE arithmetic: compile this file with -fno-fast-math"
#endif
/* Clang and Intel's compilers have relaxed modes that define none of those macros. A pragma ends
 * them for the rest of the file, except -fno-honor-nans, which shows where a test for NaN folds. */
#if defined(__clang__) && !defined(__NVCC__)
#if __has_attribute(error) && !defined(__HIP_DEVICE_COMPILE__)
void halogen_refuse_flags(void)
    __attribute__((error("halogen's reductions need IEEE arithmetic: add -fno-fast-math")));
__attribute__((used)) static void halogen_probe_flags(double value)
{
    if (__builtin_constant_p(value != value)) halogen_refuse_flags();
}
#endif
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic error "-Wnan-infinity-disabled"
#endif
#pragma clang diagnostic ignored "-Wignored-pragmas" /* some targets have only the second */
#pragma float_control(precise, on)
#if __clang_major__ >= 13
#pragma clang fp reassociate(off)
#endif
#elif defined(__INTEL_COMPILER)
#pragma float_control(precise, on)
#endif
#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "halogen's reductions must round each step to its own type: on x86, use -mfpmath=sse"
#endif

/* A mask is what lets gcc put short runs in vectors, unless x86 has nothing later than SSE2. */
#ifdef HALOGEN_MASKS_ARE_FAST
#elif defined(__SSE2__) && !defined(__SSE4_2__)
#define HALOGEN_MASKS_ARE_FAST 0
#else
#define HALOGEN_MASKS_ARE_FAST 1
#endif

/* Processors differ in which NaN they produce, so results are made canonical: by a branch that is
 * never taken in scalar code, and without one for a lane of a vector.
 *
 * min and max are IEEE 754's minimum and maximum: a NaN wins, and -0 is less than +0. */
#define HALOGEN_FLOAT_OPERATIONS(name, type, integer, quiet_nan)                                   \
    HALOGEN_INLINE type halogen_canonical_##name(type value)                                       \
    {                                                                                              \
        if (!isnan(value)) return value;                                                           \
        halogen_keep_as_written();                                                                 \
        return (type)NAN;                                                                          \
    }                                                                                              \
    HALOGEN_INLINE type halogen_canonical_lane_##name(type value)                                  \
    {                                                                                              \
        if (!HALOGEN_MASKS_ARE_FAST) return isnan(value) ? (type)NAN : value;                      \
        union {                                                                                    \
            type number;                                                                           \
            integer bits;                                                                          \
        } result = {value};                                                                        \
        const integer mask = -(integer)(value != value);                                           \
        result.bits = (result.bits & ~mask) | ((quiet_nan)&mask);                                  \
        return result.number;                                                                      \
    }                                                                                              \
    HALOGEN_INLINE type halogen_min_##name(type left, type right)                                  \
    {                                                                                              \
        return isnan(left) || left < right || (left == right && signbit(left)) ? left : right;     \
    }                                                                                              \
    HALOGEN_INLINE type halogen_max_##name(type left, type right)                                  \
    {                                                                                              \
        return isnan(left) || left > right || (left == right && signbit(right)) ? left : right;    \
    }

#define HALOGEN_INTEGER_OPERATIONS(name)                                                           \
    HALOGEN_INLINE name##_t halogen_add_##name(name##_t left, name##_t right)                      \
    {                                                                                              \
        return (name##_t)((u##name##_t)left + (u##name##_t)right);                                 \
    }                                                                                              \
    HALOGEN_INLINE name##_t halogen_mul_##name(name##_t left, name##_t right)                      \
    {                                                                                              \
        return (name##_t)((u##name##_t)left * (u##name##_t)right);                                 \
    }                                                                                              \
    HALOGEN_INLINE name##_t halogen_min_##name(name##_t left, name##_t right)                      \
    {                                                                                              \
        return left < right ? left : right;                                                        \
    }                                                                                              \
    HALOGEN_INLINE name##_t halogen_max_##name(name##_t left, name##_t right)                      \
    {                                                                                              \
        return left > right ? left : right;                                                        \
    }

HALOGEN_FLOAT_OPERATIONS(float32, float, uint32_t, UINT32_C(0x7FC) << 20)
HALOGEN_FLOAT_OPERATIONS(float64, double, uint64_t, UINT64_C(0x7FF8) << 48)
HALOGEN_INTEGER_OPERATIONS(int32)
HALOGEN_INTEGER_OPERATIONS(int64)

#endif
