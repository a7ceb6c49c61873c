/* The kernels and transfers from which the runtime plans. It needs no MPI, and is also C++.
 *
 * A kernel reads a table of uint32_t, and a column that counts up starts at `first[0]`. A list has
 * `first[1]` points. generator/plan/recipes.py has the statement of each kind. */
#ifndef HALOGEN_KINDS_H
#define HALOGEN_KINDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum halogen_kind {
    HALOGEN_KIND_PACK,           /* a row is the source */
    HALOGEN_KIND_COPY,           /* the destination and the source */
    HALOGEN_KIND_COPY_NEGATED,   /* the same */
    HALOGEN_KIND_UNPACK,         /* the destination */
    HALOGEN_KIND_UNPACK_NEGATED, /* the same */
    HALOGEN_KIND_PACK_LISTS,     /* a list, whose fold goes to the buffer */
    HALOGEN_KIND_GATHER_LISTS,   /* a list, whose fold goes to the scratch array */
    HALOGEN_KIND_JOIN_TWO,       /* two points, which both get their fold */
    HALOGEN_KIND_JOIN_FOUR,      /* the same with four */
    HALOGEN_KIND_JOIN_LISTS,     /* a list, whose points all get its fold */
    HALOGEN_KIND_JOIN_PATCHES,   /* a `halogen_patch`, of `first[0]`; only the host has it */
    HALOGEN_KIND_SCATTER,        /* the destination, and a scratch point */
    HALOGEN_KIND_CLEAR,      /* a point that becomes the layout's `fill`, or in an adjoint zero */
    HALOGEN_KIND_WATCH,      /* a source that is only read */
    HALOGEN_KIND_COMBINE,    /* the destination, and a buffer point */
    HALOGEN_KIND_STASH,      /* a buffer point that goes to the scratch array */
    HALOGEN_KIND_FOLD_LISTS, /* scratch points, and at place `first[0]` the destination */
    HALOGEN_KIND_COUNT
} halogen_kind;

/* Marks a point of a list whose value is negated. */
#define HALOGEN_NEGATED (UINT32_C(1) << 31)
/* Marks a point of a fold that the next one is combined with first. */
#define HALOGEN_BRACKETED HALOGEN_NEGATED

#define HALOGEN_PATCH_COPIES 8

/* A patch has the last of these forms that is true of it. */
enum {
    HALOGEN_PATCH_TURNED,
    HALOGEN_PATCH_ALIKE,     /* all copies have the same strides */
    HALOGEN_PATCH_CONTIGUOUS /* each line is 4 or more consecutive points */
};

/* A face, an edge or a corner of some elements: `lines` lines of `length` points. Each point has a
 * copy in each element, and all get their sum. */
typedef struct halogen_patch {
    uint8_t copy_count, length, lines, form;
    struct {
        int32_t start;
        int16_t along, across; /* the strides within a line, and between lines */
    } copies[HALOGEN_PATCH_COPIES];
} halogen_patch;

#define HALOGEN_PACKED_ROW 92

typedef struct halogen_packed_link {
    int from, to;
    size_t count, offset;
    bool swap;
} halogen_packed_link;

/* A field's transfers, in an exchange too large to have links of its own. Or the points of a
 * pattern that no transfer reaches, each as sent to itself. */
typedef struct halogen_packed {
    size_t link_count;
    const halogen_packed_link *links; /* by `to`, `from` and `swap` */
    const char (*text)[HALOGEN_PACKED_ROW + 1];
    const int *sizes; /* of the field, by domain; NULL for unreached points */
} halogen_packed;

/* ---- Structured meshes ---- */

/* An axis that the mesh lacks has one cell. */
typedef struct halogen_grid_block {
    int first[3], count[3];
} halogen_grid_block;

/* Part of a halo, by the layers and sides of its destinations. All zero is the whole. */
typedef struct halogen_selection {
    uint64_t skipped_layers; /* a bit for each; the last stands for all further ones too */
    int layer_count;         /* if not 0, those from this one on are skipped too */
    unsigned skipped_sides;  /* a bit for each, from the west to the top */
} halogen_selection;

/* These two are as in generator/grids.py. */
typedef struct halogen_rule {
    bool is_known;
    int component; /* or -1 */
    halogen_selection selection;
} halogen_rule;

typedef struct halogen_frame {
    int axis_count;
    const unsigned char *staggers; /* by location: a bit for each axis with points between cells */
    /* NULL if only a builder gives them. The grid of tiles has no size. */
    const struct halogen_grid *grid;
    const halogen_grid_block *blocks; /* by domain */
    /* For a builder. */
    const halogen_rule *rules;       /* by pattern */
    const char *const *own_patterns; /* the text of those parts; ends with NULL, or is NULL */
} halogen_frame;

/* ---- Exchanges ---- */

struct halogen_work;

/* A field of an exchange, for transfers that the runtime plans: a builder's, or packed ones. */
typedef struct halogen_member {
    uint64_t digest;                 /* of the pattern for which the plan's links were made */
    ptrdiff_t size;                  /* of its arrays in points, or -1 for that of the location */
    ptrdiff_t block;                 /* arrays are padded to a multiple of this */
    const halogen_packed *packed;    /* NULL if the plan has links */
    const halogen_packed *unreached; /* of the pattern that was compiled in, or NULL */
    /* By kind. */
    void (*const *kernels)(void *to, const void *from, const struct halogen_work *work);
    int pattern;
    int partner; /* 1 + its index; 0 for none; -1 if the field's partner is not in the exchange */
    bool vector;
    bool fills; /* it sets its unreached points, or as an adjoint clears them */
    /* For one of an array's components, as in generator/plan/components.py. With `spread`, a layer
     * has that many times the points. If it interleaves, point p is spread * p + component. */
    bool interleaves;
    int component, spread;
    halogen_selection selection; /* that an update makes */
} halogen_member;

/* ---- For updates ---- */

/* The fields of an update that some kernels suit. A move suits any type of the same size. */
typedef struct halogen_variant {
    int op, type; /* a `halogen_op` and a `halogen_type` */
    bool is_wide, is_layered, vector;
    /* By kind, or NULL for a field of a specialised plan. */
    void (*const *kernels)(void *to, const void *from, const struct halogen_work *work);
    bool wire_float32;
} halogen_variant;

typedef struct halogen_update_pattern {
    int number; /* in the outline */
    uint64_t digest;
    const halogen_packed *transfers; /* NULL if only a builder gives them */
    const halogen_packed *unreached; /* NULL unless they were known and compiled in */
    const struct halogen_plan *plan; /* optional, with a field for each variant */
    const halogen_variant *variants;
    int axis_count;
    const ptrdiff_t *shapes; /* by domain and axis, or NULL */
    bool is_computed, is_signed, swaps;
    /* As in generator/model.py, and NULL where they set no rule. */
    const char *partner_location, *component, *vector_advice, *pair_advice;
} halogen_update_pattern;

typedef struct halogen_updates {
    const struct halogen_outline *outline;
    const ptrdiff_t *const *points; /* by location and domain; NULL if only a builder gives them */
    bool points_are_slowest;
    int pattern_count, variant_count;
    const halogen_update_pattern *patterns;
    const halogen_variant *variants; /* with table kernels */
} halogen_updates;

#endif
