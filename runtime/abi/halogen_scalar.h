/* What host and device kernels share at the lowest level. It needs no MPI, and is also C++. */
#ifndef HALOGEN_SCALAR_H
#define HALOGEN_SCALAR_H

#include <stdint.h>

/* Device code gives this a meaning of its own first. */
#ifndef HALOGEN_INLINE
#define HALOGEN_INLINE static inline
#endif

/* An empty statement that the compiler cannot see through, and so leaves its loop or branch as
 * written. */
HALOGEN_INLINE void halogen_keep_as_written(void)
{
#ifdef __GNUC__
    __asm__("");
#endif
}

/* Integers wrap, so the most negative one is its own negation. */
HALOGEN_INLINE int8_t halogen_negate_int8(int8_t value)
{
    return (int8_t)(0U - (uint8_t)value);
}

HALOGEN_INLINE int16_t halogen_negate_int16(int16_t value)
{
    return (int16_t)(0U - (uint16_t)value);
}

HALOGEN_INLINE int32_t halogen_negate_int32(int32_t value)
{
    return (int32_t)(0U - (uint32_t)value);
}

HALOGEN_INLINE int64_t halogen_negate_int64(int64_t value)
{
    return (int64_t)(0U - (uint64_t)value);
}

#endif
