/* Where values lie in a blocked field. It needs no MPI, and is also C++.
 *
 * A layer of such a field is array[blocks][width / inner][nproma][inner], and the last block is
 * padded. A point has `width` values as in any field, but they are not adjacent. Buffers, scratch
 * arrays and point numbers know nothing of blocks. */
#ifndef HALOGEN_BLOCKED_H
#define HALOGEN_BLOCKED_H

#include "halogen_scalar.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct halogen_blocks {
    size_t nproma, inner, width; /* unsigned, which divides faster */
} halogen_blocks;

/* What the values of an update's field are, and how they lie; see `halogen_layout`. */
typedef struct halogen_values {
    int bytes, op;
    bool is_float, wire_float32;
    ptrdiff_t width, inner, nproma, point_stride, value_stride;
    uint64_t fill;
} halogen_values;

/* On a device, a reduction's last fold reads its terms where they arrived, which saves a launch. */
typedef struct halogen_stashed {
    const char *first_layer;
    ptrdiff_t layer_bytes;
} halogen_stashed;

/* The place in its layer of a point's value, from 0 to width - 1. */
HALOGEN_INLINE ptrdiff_t halogen_at(halogen_blocks blocks, ptrdiff_t point, ptrdiff_t value)
{
    const size_t in_block = (size_t)point % blocks.nproma;
    const size_t in_inner = (size_t)value % blocks.inner;
    return (ptrdiff_t)(((size_t)point - in_block) * blocks.width + in_block * blocks.inner +
                       ((size_t)value - in_inner) * blocks.nproma + in_inner);
}

/* In a section of an array, the place of a point's value after its first. `inner` is 1 or 2. */
HALOGEN_INLINE ptrdiff_t halogen_in_section(ptrdiff_t value_stride, ptrdiff_t inner,
                                            ptrdiff_t value)
{
    return inner == 1 ? value * value_stride : value / 2 * value_stride + value % 2;
}

/* The points with those that pad the last block. */
HALOGEN_INLINE ptrdiff_t halogen_padded(halogen_blocks blocks, ptrdiff_t points)
{
    return (ptrdiff_t)(((size_t)points + blocks.nproma - 1) / blocks.nproma * blocks.nproma);
}

#endif
