/* Lists of transfers, which the builder makes and the planner reads. */
#ifndef HALOGEN_MESH_H
#define HALOGEN_MESH_H

#include "core/core.h"

#include "halogen_kinds.h"

/* ---- pairs.c ---- */

/* Everything that set-up sorts or sends has this one form. */
typedef struct halogen_pair {
    uint64_t major, minor;
} halogen_pair;

typedef struct halogen_pairs {
    halogen_pair *items;
    size_t count, capacity;
} halogen_pairs;

#define HALOGEN_BY_MAJOR UINT64_C(0)
#define HALOGEN_BY_BOTH UINT64_MAX

halogen_status halogen_pairs_reserve(halogen_pairs *pairs, size_t more);
void halogen_pairs_free(halogen_pairs *pairs);
/* By `major`, and then by the bits of `minor` that are in the mask. Ties keep their order. */
halogen_status halogen_pairs_sort(halogen_pairs *pairs, uint64_t minor_mask);
/* The first pair after `first` that has another `major`, or the end. */
const halogen_pair *halogen_end_of_equals(const halogen_pairs *pairs, const halogen_pair *first);

/* ---- Transfers, as pairs that sort by target, source, flags, destination and source point ---- */

/* Flags in `major`. A link is a run of transfers with the same ends and flags. */
enum {
    HALOGEN_SWAPPED = 1, /* the source is in the array of the field's partner */
    HALOGEN_UNFOLDED = 2 /* a term that travels by itself; only the planner of reductions sets it */
};

static inline halogen_pair halogen_transfer(int from, uint32_t htob, int to, uint32_t btoh,
                                            bool negated)
{
    return (halogen_pair){(uint64_t)to << 32 | (uint64_t)from << 2,
                          (uint64_t)btoh << 32 | (uint64_t)htob << 1 | negated};
}

static inline int halogen_from(const halogen_pair *transfer)
{
    return (int)((uint32_t)transfer->major >> 2);
}

static inline int halogen_to(const halogen_pair *transfer)
{
    return (int)(transfer->major >> 32);
}

static inline uint32_t halogen_htob(const halogen_pair *transfer)
{
    return (uint32_t)transfer->minor >> 1;
}

static inline uint32_t halogen_btoh(const halogen_pair *transfer)
{
    return (uint32_t)(transfer->minor >> 32);
}

static inline bool halogen_is_negated(const halogen_pair *transfer)
{
    return transfer->minor & 1;
}

static inline unsigned halogen_flags(const halogen_pair *transfer)
{
    return transfer->major & (HALOGEN_SWAPPED | HALOGEN_UNFOLDED);
}

static inline bool halogen_is_swapped(const halogen_pair *transfer)
{
    return transfer->major & HALOGEN_SWAPPED;
}

static inline halogen_pair halogen_with_swap(halogen_pair transfer, bool swapped)
{
    return (halogen_pair){(transfer.major & ~(uint64_t)HALOGEN_SWAPPED) | swapped, transfer.minor};
}

/* ---- compact.c ---- */

/* A pattern's transfers. */
typedef struct halogen_compacted {
    halogen_pairs whole; /* until they are compacted */
    size_t count;
    bool has_swaps;
    uint8_t *steps;      /* one for each */
    uint32_t *sources;   /* the low halves of `minor` that the steps do not tell, and a spare */
    halogen_pair *jumps; /* those that begin a link, or lie far from the last */
} halogen_compacted;

/* Takes them over. */
halogen_compacted halogen_keep_whole(halogen_pairs transfers);
/* Without the memory for it, they stay whole. */
void halogen_compact(halogen_compacted *kept);
/* Appends them. */
halogen_status halogen_expand(const halogen_compacted *kept, halogen_pairs *transfers);

/* ---- frame.c ---- */

/* Along one axis of a block's array: without its padding, and with. */
int halogen_used_length(const struct halogen_grid *grid, int axis, bool is_staggered, int cells);
int halogen_array_length(const halogen_frame *frame, int location, int domain, int axis);
/* `index` has a number for each axis. */
uint32_t halogen_point_at(const halogen_frame *frame, int location, int domain, const int *index);

typedef struct halogen_halo_spot {
    int layer;      /* 0 within the block and on its faces */
    unsigned sides; /* of the array, on which it is in the halo */
    bool is_corner; /* it lies outside the block along several axes */
} halogen_halo_spot;

halogen_halo_spot halogen_spot_at(const halogen_frame *frame, int location, int domain,
                                  const int *index);

static inline bool halogen_is_whole(halogen_selection selection)
{
    return !selection.skipped_layers && !selection.layer_count && !selection.skipped_sides;
}

/* Of the transfers from `first` on, keeps those whose destinations are selected. */
void halogen_select(const halogen_frame *frame, int location, halogen_selection selection,
                    halogen_pairs *transfers, size_t first);

/* ---- topology.c ---- */

/* Gives the context's topology the member's pattern, unless it has that already. No MPI. */
typedef halogen_status halogen_pattern_maker(const halogen_context *context,
                                             const halogen_member *member, const char *field);

/* Sorts them, keeps one of each, and drops the points that are sent to themselves unchanged. */
halogen_status halogen_keep_distinct(const char *pattern, int index_base, halogen_pairs *transfers);

/* Domains and transfers that the runtime can plan from. */
typedef struct halogen_topology {
    const halogen_outline *outline;
    int index_base;
    int *points; /* by domain and location, for all domains */
    /* For each pattern: its distinct transfers with an end on this rank, in order. */
    halogen_compacted *transfers;
    /* For each pattern: this rank's halo points that no transfer reaches, each as a transfer to
     * itself, in order. NULL if the mesh does not tell them. */
    halogen_compacted *unreached;
    uint64_t *digests;          /* of the whole pattern, as generator/plan/recipes.py has it */
    const halogen_frame *frame; /* NULL unless it tells where the halos are in the arrays */
    /* Only for a grid from a builder. */
    halogen_pattern_maker *make_pattern;
    ptrdiff_t (*shapes)[3]; /* by local domain and location */
} halogen_topology;

/* The context takes over its lists, also when that fails. */
halogen_status halogen_give_topology(halogen_context *context, halogen_topology *topology);
void halogen_topology_free(halogen_topology *topology);
/* NULL unless a builder made the context. */
const halogen_topology *halogen_topology_of(const halogen_context *context);

/* NULL unless the topology is a grid's. */
static inline const ptrdiff_t *halogen_shape_of(const halogen_topology *topology, int local,
                                                int location)
{
    const ptrdiff_t locations = topology->outline->location_count;
    return topology->shapes ? topology->shapes[local * locations + location] : NULL;
}

static inline int halogen_points_of(const halogen_topology *topology, int domain, int location)
{
    const size_t locations = (size_t)topology->outline->location_count;
    return topology->points[(size_t)domain * locations + (size_t)location];
}

#endif
