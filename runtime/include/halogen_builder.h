/* A mesh that the model gives at start-up, for the mesh kinds `runtime` and `runtime_grid`, or for
 * `fallback: true`.
 *
 * Each rank tells a builder what it knows, and halogen_builder_finish makes the context. Domains
 * are numbered from 0 across all ranks, whatever `index_base` is. All lists are copied.
 *
 * Only finish and record are collective. The other calls keep their first failure, and finish
 * returns it on all ranks. So a model may check that one status alone. */
#ifndef HALOGEN_BUILDER_H
#define HALOGEN_BUILDER_H

#include "halogen.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halogen_builder halogen_builder;

/* `index_base` is 0 or 1, the number of a domain's first point or of a grid's first cell. */
halogen_status halogen_builder_create(const halogen_mesh *mesh, int index_base,
                                      halogen_builder **builder);

/* ---- A grid ---- */

typedef enum halogen_wall {
    HALOGEN_NO_WALL = 0,
    HALOGEN_WALL_MIRROR = 1,
    HALOGEN_WALL_NEAREST = 2
} halogen_wall;

typedef enum halogen_fold {
    HALOGEN_NO_FOLD = 0,
    HALOGEN_FOLD_NORTH_F = 1, /* `fold: north`, with either pivot */
    HALOGEN_FOLD_NORTH_T = 2,
    HALOGEN_FOLD_POLES = 3
} halogen_fold;

/* The keys of `mesh: {kind: cartesian, staggered: true}`. Leave 0 for the axes that the description
 * lacks. Members may be added, so name those that you set. */
typedef struct halogen_grid {
    int size[3], halo[3];
    bool periodic[3];  /* a fold wraps the first axis by itself */
    halogen_fold fold; /* needs two axes */
    halogen_wall west, east, south, north, bottom, top;
    int block_size[3];    /* pads all arrays to those of a block with these cells */
    bool nonsymmetric;    /* `symmetric: false` */
    bool without_corners; /* `corners: false` */
} halogen_grid;

/* Every rank gives the same grid, also one that holds no block. */
halogen_status halogen_builder_grid(halogen_builder *builder, const halogen_grid *grid);

/* This rank holds the block with `count` cells from the cell `first`. Both have a number for each
 * axis. The local domains are in the order of these calls. Blocks must line up in rows and columns,
 * and one that no rank names is land. The others are numbered with the first axis fastest. */
halogen_status halogen_builder_block(halogen_builder *builder, const int *first, const int *count);

/* ---- Or any mesh, by lists ---- */

/* This rank holds `domain`, which has `count` points on `location`. It comes before the domain's
 * lists. The local domains are in the order in which they are first named here. */
halogen_status halogen_builder_points(halogen_builder *builder, int domain, const char *location,
                                      int count);

/* The half of a link that the holder of `from` knows. Several for one link join end to end. */
halogen_status halogen_builder_send(halogen_builder *builder, const char *pattern, int from, int to,
                                    int count, const int *htob);

/* The half that the holder of `to` knows. `sign` has +1 or -1 for each point, or is NULL. */
halogen_status halogen_builder_receive(halogen_builder *builder, const char *pattern, int from,
                                       int to, int count, const int *btoh, const int *sign);

/* The two halves of a link with `swap`, as at a rotated seam: a field reads `htob` in the array of
 * its partner, or in its own if it has none. Creating an exchange checks that those points are in
 * range. Swapped halves join only with each other. */
halogen_status halogen_builder_send_swapped(halogen_builder *builder, const char *pattern, int from,
                                            int to, int count, const int *htob);
halogen_status halogen_builder_receive_swapped(halogen_builder *builder, const char *pattern,
                                               int from, int to, int count, const int *btoh,
                                               const int *sign);

/* The global id of each of the domain's points. A point with a negative id is joined to nothing.
 *
 * If any rank passes `owned`, which is not 0 at the points that the domain owns, the pattern leads
 * from each owner to the other copies of its id. If none does, it joins each copy with every other.
 * `orientation` has +1 or -1 for each point, or is NULL. A sign is the product of those at its
 * ends.
 */
halogen_status halogen_builder_ids(halogen_builder *builder, const char *pattern, int domain,
                                   const int64_t *ids, const int *owned, const int *orientation);

/* ---- Both ---- */

/* Collective. Frees the builder, also when it fails. The builder knows the map, so `domain_rank`
 * and `local_domains` must be NULL in the options. */
halogen_status halogen_builder_finish(halogen_builder *builder, MPI_Comm comm,
                                      const halogen_options *options, halogen_context **context);

/* For a builder that will not be finished. NULL is ignored. */
void halogen_builder_destroy(halogen_builder *builder);

/* Collective. Rank 0 writes the mesh as FOLDER/NAME.mesh.yaml, for `mesh: {kind: recorded}`, and
 * within a whole description as FOLDER/NAME.yaml. halogen turns either into specialised kernels.
 * HALOGEN_RECORD=FOLDER does the same within finish. */
halogen_status halogen_record(const halogen_context *context, const char *folder);

#ifdef __cplusplus
}
#endif

#endif
