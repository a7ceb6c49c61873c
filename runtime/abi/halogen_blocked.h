/* Where values lie in a blocked field. It needs no MPI, and is also C++.
 *
 * A layer of such a field is array[blocks][width / inner][nproma][inner], and the last block is
 * padded. A point has `width` values as in any field, but they are not adjacent. Buffers, scratch
 * arrays and point numbers know nothing of blocks. */
#ifndef HALOGEN_BLOCKED_H
#define HALOGEN_BLOCKED_H

#include "halogen_scalar.h"

#include <stddef.h>

typedef struct halogen_blocks {
    size_t nproma, inner, width; /* unsigned, which divides faster */
} halogen_blocks;

/* The place in its layer of a point's value, from 0 to width - 1. */
HALOGEN_INLINE ptrdiff_t halogen_at(halogen_blocks blocks, ptrdiff_t point, ptrdiff_t value)
{
    const size_t in_block = (size_t)point % blocks.nproma;
    const size_t in_inner = (size_t)value % blocks.inner;
    return (ptrdiff_t)(((size_t)point - in_block) * blocks.width + in_block * blocks.inner +
                       ((size_t)value - in_inner) * blocks.nproma + in_inner);
}

/* The points with those that pad the last block. */
HALOGEN_INLINE ptrdiff_t halogen_padded(halogen_blocks blocks, ptrdiff_t points)
{
    return (ptrdiff_t)(((size_t)points + blocks.nproma - 1) / blocks.nproma * blocks.nproma);
}

#endif
