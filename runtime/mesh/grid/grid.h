/* A Cartesian grid that the ranks gave at start-up, and its patterns.
 *
 * Places along an axis count half cells, as in generator/meshes/contacts.py: cell i is at 2i + 1,
 * and its low face at 2i. An axis that the grid lacks has one cell. */
#ifndef HALOGEN_GRID_PRIVATE_H
#define HALOGEN_GRID_PRIVATE_H

#include "mesh/mesh.h"

#include "halogen_builder.h"

#include <stdio.h>

#define HALOGEN_MOST_DOMAINS (1 << 24)

/* ---- settings.c ---- */

extern const char *const halogen_side_names[6];

static inline halogen_wall halogen_wall_at(const halogen_grid *grid, int side)
{
    const halogen_wall walls[] = {grid->west,  grid->east,   grid->south,
                                  grid->north, grid->bottom, grid->top};
    return walls[side];
}

/* Checks a grid, and gives it the one form that equal grids have. */
halogen_status halogen_settle_grid(int axis_count, halogen_grid *grid);
uint64_t halogen_digest_grid(const halogen_grid *grid);
/* Checks a block of a settled grid, and makes it count from 0. */
halogen_status halogen_settle_block(const halogen_frame *frame, int index_base,
                                    halogen_grid_block *block);

typedef struct halogen_block_text {
    char text[96];
} halogen_block_text;

/* Its cells, such as "(1:40, 21:30)". */
halogen_block_text halogen_name_block(int axis_count, int index_base,
                                      const halogen_grid_block *block);

/* ---- layout.c ---- */

/* The blocks of all ranks. Each axis is cut into parts, and a block has one part of each. */
typedef struct halogen_grid_layout {
    halogen_frame frame; /* the description's, with this grid and these blocks */
    halogen_grid grid;
    int block_count;
    halogen_grid_block *blocks; /* by domain */
    int *ranks;                 /* by domain */
    int part_counts[3];
    int *cuts[3]; /* the first cell of each part, and the size */
} halogen_grid_layout;

/* Collective. `own` has the grid and this rank's blocks. Free the layout also after a failure. */
halogen_status halogen_lay_out_grid(MPI_Comm comm, const halogen_frame *own, int own_count,
                                    int index_base, halogen_grid_layout **layout);
void halogen_free_layout(halogen_grid_layout *layout);
int halogen_part_with(const halogen_grid_layout *layout, int axis, int cell);
/* The domain that has these parts, or -1 for land. */
int halogen_domain_at(const halogen_grid_layout *layout, const int parts[3]);
void halogen_parts_of(const halogen_grid_layout *layout, const halogen_grid_block *block,
                      int parts[3]);
/* Whether the description has just this grid compiled in. */
bool halogen_is_compiled_grid(const halogen_grid_layout *layout, const halogen_mesh *mesh);

/* The context takes over the layout, also when that fails. */
halogen_status halogen_give_layout(halogen_context *context, halogen_grid_layout *layout);
/* NULL unless a builder gave the context a grid. */
const halogen_grid_layout *halogen_layout_of(const halogen_context *context);

/* ---- places.c ---- */

/* One axis of the arrays of the blocks that have a part. */
typedef struct halogen_span {
    int axis, part;
    bool is_staggered;
} halogen_span;

typedef struct halogen_place {
    int at;                      /* within the grid */
    int part, index;             /* that own it; `part` is -1 beyond an open side */
    bool is_mirrored, is_turned; /* by an odd number of walls, and of folds */
    bool is_on_fold;
} halogen_place;

/* A fold moves x too, so for x `row` is the place in y. Else it is NULL. */
halogen_place halogen_find_place(const halogen_grid_layout *layout, halogen_span span, int index,
                                 const halogen_place *row);

/* ---- halos.c ---- */

/* Lets a topology that has the points of the context's grid make its patterns. */
halogen_status halogen_open_grid(const halogen_context *context, halogen_topology *topology);

/* ---- text.c ---- */

/* As the key `mesh` of a description. */
void halogen_write_grid(const halogen_grid_layout *layout, FILE *file);

#endif
