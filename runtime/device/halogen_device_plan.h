/* What generated device code hands to the runtime, and the work table that its kernels walk. It
 * needs no MPI, and is also C++. Any change here raises HALOGEN_ABI.
 *
 * A round has three phases, and each is one launch over a table that the runtime builds for this
 * rank's links. A block of threads serves a stretch of one *item*, which is a piece of one link.
 * Its values are counted as array[layer][row][value], like the buffer, so that neighbouring threads
 * touch neighbouring addresses. */
#ifndef HALOGEN_DEVICE_PLAN_H
#define HALOGEN_DEVICE_PLAN_H

#include "halogen_blocked.h"
#include "halogen_device.h"
#include "halogen_kinds.h"

#include <stdint.h>

#define HALOGEN_BLOCK_THREADS 256
#define HALOGEN_BLOCK_VALUES (4 * HALOGEN_BLOCK_THREADS)

/* No item reads what another item of its phase writes. */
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

/* One of the model's arrays, which may change every round, or else a fixed address. */
typedef struct halogen_operand {
    ptrdiff_t array; /* -1 for the address */
    void *address;
} halogen_operand;

typedef struct halogen_item {
    int kind;
    uint32_t rows, width;
    halogen_divisor by_rows, by_width;
    ptrdiff_t layers;
    uint32_t nproma, inner; /* of a blocked field */
    halogen_operand to, from;
    const void *table;
    ptrdiff_t first[2], to_points, from_points;
    halogen_values values; /* for the general kernel */
} halogen_item;

typedef struct halogen_place {
    ptrdiff_t layer;
    uint32_t row, value;
} halogen_place;

typedef struct halogen_stretch {
    const halogen_item *item;
    halogen_place start;
} halogen_stretch;

typedef struct halogen_launch {
    const halogen_stretch *stretches; /* one for each block */
    void *const *arrays;
} halogen_launch;

/* Returns NULL, or why the launch failed. */
typedef const char *halogen_launcher(halogen_launch launch, unsigned blocks, void *stream);

typedef struct halogen_device_plan {
    uint64_t signature; /* that of the host's plan */
    const halogen_device *(*device)(void);
    halogen_launcher *launchers[HALOGEN_PHASE_COUNT];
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
