/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_ocean_H
#define HALOGEN_GENERATED_ocean_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "ocean.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ocean_domain_count = 2 };

extern const halogen_mesh ocean_mesh;

/* The number of points in each domain. */
extern const ptrdiff_t ocean_cell_points[ocean_domain_count];
extern const ptrdiff_t ocean_edge_points[ocean_domain_count];

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team. */

/* dynamics: copy.
 *   double h[79][cell points] on cell_halo
 *   double u[79][edge points] on edge_halo, a vector */
halogen_status ocean_dynamics_create(halogen_context *context, halogen_exchange **exchange);
halogen_status ocean_dynamics_start(halogen_exchange *exchange, double *const h_arrays[],
                                    double *const u_arrays[]);
halogen_status ocean_dynamics_start_team(halogen_exchange *exchange, halogen_team team,
                                         double *const h_arrays[], double *const u_arrays[]);

/* tracers: copy.
 *   float q[cell points][nlev][5] on cell_halo */
halogen_status ocean_tracers_create(halogen_context *context, int nlev_extent,
                                    halogen_exchange **exchange);
halogen_status ocean_tracers_start(halogen_exchange *exchange, float *const q_arrays[]);
halogen_status ocean_tracers_start_team(halogen_exchange *exchange, halogen_team team,
                                        float *const q_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
