/* The moves that generated kernels are written in. All of them keep NaN payloads. */
#ifndef HALOGEN_KERNEL_H
#define HALOGEN_KERNEL_H

#include "halogen_plan.h"

#include <string.h>

static inline void halogen_move(void *restrict to, const void *restrict from, size_t bytes)
{
    memcpy(to, from, bytes);
}

/* Integers wrap, so the most negative one is its own negation. */
static inline int32_t halogen_negate_int32(int32_t value)
{
    return (int32_t)(0U - (uint32_t)value);
}

static inline int64_t halogen_negate_int64(int64_t value)
{
    return (int64_t)(0U - (uint64_t)value);
}

#endif
