/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_tables_H
#define HALOGEN_GENERATED_tables_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "tables.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { tables_domain_count = 2 };

extern const halogen_mesh tables_mesh;

/* The number of points in each domain. */
extern const ptrdiff_t tables_edge_points[tables_domain_count];

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team. */

/* halo: copy.
 *   int64_t flux[nlev][edge points] on seam, a vector */
halogen_status tables_halo_create(halogen_context *context, int nlev_extent,
                                  halogen_exchange **exchange);
halogen_status tables_halo_start(halogen_exchange *exchange, int64_t *const flux_arrays[]);
halogen_status tables_halo_start_team(halogen_exchange *exchange, halogen_team team,
                                      int64_t *const flux_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
