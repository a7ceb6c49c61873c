/* What generated code hands to the runtime. Any change here raises HALOGEN_ABI. */
#ifndef HALOGEN_PLAN_H
#define HALOGEN_PLAN_H

#include "halogen.h"
#include "halogen_team.h"

#include <stdint.h>

struct halogen_fact;

/* Reads the settings that choose a context's transport and optional parts, and attaches those. It
 * gives two facts about them that all ranks must share. */
typedef halogen_status halogen_assembler(halogen_context *context, const halogen_options *options,
                                         struct halogen_fact *settings);
halogen_assembler halogen_assemble;

/* What a builder may fill in. */
typedef struct halogen_outline {
    int location_count, pattern_count;
    const char *const *locations, *const *patterns;
    const int *pattern_locations;
    const char *const *declarations; /* the text of the fields and exchanges; ends with NULL */
    halogen_assembler *assemble;
    const struct halogen_frame *frame; /* NULL unless the mesh is structured */
} halogen_outline;

struct halogen_mesh {
    int abi;
    const char *name;
    int domain_count;               /* 0 if only a builder gives domains */
    uint64_t signature;             /* a digest of the domains, which all ranks must share */
    unsigned backends;              /* the sum of the `halogen_backend`s that were generated */
    const halogen_outline *outline; /* NULL if the mesh is fixed */
    const struct halogen_updates *updates; /* NULL unless the description has them */
};

/* Every memory order comes down to array[layers][points][width]: `width` is the product of the
 * axes that are faster than the point, and `layers` of the slower ones. Buffers look the same. */
typedef struct halogen_layout {
    const char *field;
    halogen_type type; /* never complex: such a field has floats, and twice the width */
    bool is_complex;
    ptrdiff_t width, layers;
    size_t nproma, inner; /* 0 unless a layer of the field is in blocks: see halogen_blocked.h */
    /* Of an update. The strides count values, and are 0 unless the field is a section of an array.
     * `value_stride` leads from one group of `inner` values to the next. */
    ptrdiff_t point_stride, value_stride;
    int op; /* a `halogen_op` */
    /* Of a component that starts after some layers of its array, with these points by domain. */
    ptrdiff_t skipped_layers;
    const ptrdiff_t *skipped_points;
    bool wire_float32; /* a copy of float64 rounds its values, and its buffers hold float32 */
    uint64_t fill;     /* the bits of the value that a copy's HALOGEN_ZTOH sets, as the lowest */
} halogen_layout;

typedef struct halogen_extent {
    const char *name;
    int value;
} halogen_extent;

/* What a step reads and writes: H is a field's array, B a message buffer, and S the scratch array
 * that a reduction keeps for each field and domain. */
typedef enum halogen_role {
    HALOGEN_HTOB, /* before the message is sent */
    HALOGEN_HTOS, /* these four after every HtoB, and in this order */
    HALOGEN_HTOH,
    HALOGEN_STOH,
    HALOGEN_ZTOH, /* a copy fills its unreached points, and an adjoint sets points to zero */
    HALOGEN_BTOH, /* these two when the message has arrived */
    HALOGEN_BTOS,
    HALOGEN_FOLD, /* S to H, when all messages have arrived */
    HALOGEN_HTOW  /* shows HALOGEN_DEBUG the sources that a reduction only reads; not in a round */
} halogen_role;

#define HALOGEN_PART_BITS 16
#define HALOGEN_WHOLE (1 << HALOGEN_PART_BITS)

/* A thread's part of each loop over points, on a scale from 0 to HALOGEN_WHOLE. */
typedef struct halogen_part {
    int begin, end;
} halogen_part;

typedef struct halogen_step halogen_step;

typedef struct halogen_work {
    const halogen_step *step;
    ptrdiff_t width, layers; /* a thread may get some of the layers, as arrays that start later */
    size_t nproma, inner;
    halogen_part part;
    ptrdiff_t to_points, from_points; /* the step's, unless an update gives its arrays others */
    const halogen_layout *layout;
} halogen_work;

typedef void halogen_kernel(void *restrict to, const void *restrict from, const halogen_work *work);

struct halogen_step {
    halogen_role role;
    bool by_point; /* the kernel heeds `work->part` */
    halogen_kernel *kernel;
    ptrdiff_t rows;
    ptrdiff_t to_points, from_points; /* in a layer of each array */
    /* For table kernels. A specialised kernel has its points built in. */
    const void *table;
    ptrdiff_t first[2]; /* where the columns start that count up by one, and so need no table */
};

/* What a link does to one field. Equal links share one shape. */
typedef struct halogen_shape {
    int field;        /* the one that it writes */
    int source_field; /* the one that it reads: the same, or a partner with the same layout */
    ptrdiff_t to_reach, from_reach; /* 1 + the highest point that it touches in each */
    bool to_is_run, from_is_run;    /* the buffer is a copy of the points just below that reach */
    ptrdiff_t buffer_points;
    ptrdiff_t scratch_points; /* on a domain's link to itself only */
    int step_count;
    const halogen_step *steps;
} halogen_shape;

typedef struct halogen_link {
    int from, to;
    const halogen_shape *shape;
} halogen_link;

/* Replaces the exchange's plan by one from tables, unless the generated one suits the mesh. */
typedef halogen_status halogen_planner(halogen_exchange *exchange);
halogen_planner halogen_plan_tables;

typedef struct halogen_recipe {
    halogen_planner *planner; /* so that only programs with a recipe link it */
    bool reverse, clears_sources;
    const char *unsigned_op;              /* the op's name, if signs have no meaning for it */
    const struct halogen_member *members; /* see halogen_kinds.h */
    bool only_fills;                      /* another plan has the transfers */
} halogen_recipe;

typedef struct halogen_plan {
    const halogen_mesh *mesh;
    const char *name;
    uint64_t signature; /* a digest of the fields and transfers, which all ranks must share */
    int field_count, extent_count;
    /* In a reduction every source is read before any destination is written, so a link with
     * buffer points goes through a buffer even within a rank, or within a domain. */
    bool reduces;
    bool has_sizes_only; /* of a payload, whose links have no kernels */
    size_t link_count;
    const halogen_link *links;    /* a message holds its links in this order */
    const halogen_recipe *recipe; /* NULL if those links are all that it can run */
} halogen_plan;

/* Objects that were compiled against another runtime fail to link, and the name says what to do. */
#define HALOGEN_PASTE_ABI(abi)                                                                     \
    halogen_abi_##abi##_generate_all_code_and_the_runtime_with_one_halogen
#define HALOGEN_NAME_ABI(abi) HALOGEN_PASTE_ABI(abi)
#define halogen_exchange_create HALOGEN_NAME_ABI(HALOGEN_ABI)

halogen_status halogen_exchange_create(halogen_context *context, const halogen_plan *plan,
                                       const halogen_extent *extents, const halogen_layout *layouts,
                                       halogen_exchange **exchange);

/* `lists` holds, for each field, the caller's list of one array per local domain. */
halogen_status halogen_exchange_start(halogen_exchange *exchange, const halogen_plan *plan,
                                      const void *const *lists);
halogen_status halogen_exchange_start_team(halogen_exchange *exchange, const halogen_plan *plan,
                                           const void *const *lists, halogen_team team);

#endif
