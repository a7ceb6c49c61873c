/* What generated device code hands to the runtime, and the work table that its kernels walk. It
 * needs no MPI, and is also C++. Any change here raises HALOGEN_ABI.
 *
 * A round has three phases, and each is one launch over a table that the runtime builds for this
 * rank's links. The table has an *item* for each block of threads: a stretch of one piece of a
 * link. Threads are counted as array[layer][row][value], like the buffer, so that neighbouring
 * threads touch neighbouring addresses. A thread takes several *turns*: the same place in the next
 * layers, or else the same value of rows that lie HALOGEN_ROW_STEP apart. */
#ifndef HALOGEN_DEVICE_PLAN_H
#define HALOGEN_DEVICE_PLAN_H

#include "halogen_blocked.h"
#include "halogen_device.h"
#include "halogen_kinds.h"

#include <stdint.h>

#define HALOGEN_MOST_THREADS 256 /* in a block */
#define HALOGEN_MOST_TURNS 4
#define HALOGEN_ROW_STEP 8 /* so that neighbouring threads fill whole sectors of memory */
#define HALOGEN_WIDE_BYTES 16
#define HALOGEN_PASSED_ARRAYS 63

/* No piece reads what another piece of its phase writes. */
typedef enum halogen_phase {
    HALOGEN_PHASE_PACK,
    HALOGEN_PHASE_LOCAL,
    HALOGEN_PHASE_UNPACK,
    HALOGEN_PHASE_COUNT
} halogen_phase;

typedef enum halogen_side {
    HALOGEN_SIDE_FIELD,
    HALOGEN_SIDE_BUFFER,
    HALOGEN_SIDE_SCRATCH,
    HALOGEN_SIDE_STASH /* a `halogen_stashed` for each scratch point */
} halogen_side;

/* ---- Generated ---- */

typedef enum halogen_turning {
    HALOGEN_BY_ROWS,
    HALOGEN_BY_LAYERS,
    HALOGEN_BY_EITHER /* by layers if there are several */
} halogen_turning;

/* How the threads of one case of a kernel share their work. */
typedef struct halogen_case {
    int turns; /* 0 stands for 1 */
    halogen_turning turning;
    bool widens; /* a turn moves HALOGEN_WIDE_BYTES, if a point's values are whole ones of those */
} halogen_case;

typedef struct halogen_piece {
    halogen_phase phase;
    int kind; /* the case in its phase's kernel */
    halogen_side to, from;
    ptrdiff_t rows;
    int table; /* -1 if there is none */
    ptrdiff_t first[2], to_points, from_points;
} halogen_piece;

typedef struct halogen_table {
    const void *points;
    size_t bytes;
} halogen_table;

typedef struct halogen_device_shape {
    int piece_count;
    const halogen_piece *pieces;
    ptrdiff_t stash_count;
    const ptrdiff_t (*stash)[2]; /* a scratch point, and the buffer point that it stands for */
} halogen_device_shape;

/* ---- In device memory ---- */

/* n / d is (n * factor) >> shift for every n below 2^31. */
typedef struct halogen_divisor {
    uint32_t factor, shift;
} halogen_divisor;

/* The bytes that each of these adds to the place of a value. A block, and a group of `inner`
 * values, add theirs to those of the points and values in them. */
typedef struct __attribute__((aligned(HALOGEN_WIDE_BYTES))) halogen_strides {
    ptrdiff_t point, block, group;
    ptrdiff_t layer; /* for each point that it has */
} halogen_strides;

/* What only blocked fields, fills and the kernel of updates need to know of a field. */
typedef struct __attribute__((aligned(HALOGEN_WIDE_BYTES))) halogen_device_layout {
    halogen_values values;
    halogen_divisor by_nproma, by_inner;
    halogen_strides in_field, in_buffer;
} halogen_device_layout;

/* All that a block needs to find its points, in one cache line. Members that are used together
 * share a wide access. Threads lie as [layers / layer_step][row_threads][units], and the block's
 * first is at the three starts. */
typedef struct __attribute__((aligned(HALOGEN_WIDE_BYTES))) halogen_item {
    uint32_t kind, threads; /* the others are idle */
    /* An operand lies at its offset from an array of the launch. */
    uint32_t to_array, from_array;
    uintptr_t to_offset, from_offset;

    uint32_t start_unit, units;
    halogen_divisor by_units;
    uint32_t start_row, rows;
    uintptr_t table;

    uint32_t start_layer, row_threads;
    halogen_divisor by_row_threads;
    uint32_t layers;
    uint16_t layer_step, span; /* the values in a unit */
    uintptr_t layout;          /* the address of a `halogen_device_layout` */

    ptrdiff_t to_points, from_points; /* in a layer, with those that pad its last block */
    ptrdiff_t first[2];
} halogen_item;

/* Array 0 is NULL, for operands at fixed addresses. The model's follow. */
typedef struct halogen_arrays {
    void *const *listed; /* in device memory, or NULL if they are passed */
    void *passed[1 + HALOGEN_PASSED_ARRAYS];
} halogen_arrays;

typedef struct halogen_launch {
    const halogen_item *items; /* one for each block */
    halogen_arrays arrays;
} halogen_launch;

/* Returns NULL, or why it failed. Given no launch, it only loads the kernel. */
typedef const char *halogen_launcher(const halogen_launch *launch, unsigned blocks,
                                     unsigned threads, void *stream);

typedef struct halogen_device_plan {
    uint64_t signature; /* that of the host's plan */
    const halogen_device *(*device)(void);
    halogen_launcher *launchers[HALOGEN_PHASE_COUNT];
    const halogen_case *kernel_cases[HALOGEN_PHASE_COUNT]; /* by a piece's `kind` */
    int table_count;
    const halogen_table *tables;
    const halogen_device_shape *const *shapes; /* one for each link of the host's plan */
    const int (*cases)[HALOGEN_KIND_COUNT];    /* by field, for a mesh that a builder gives */
} halogen_device_plan;

/* That of all updates, from whichever back end is linked. Its cases are the kinds themselves. */
#ifdef __cplusplus
extern "C"
#endif
    const halogen_device_plan *
    halogen_update_device_plan(void);

#endif
