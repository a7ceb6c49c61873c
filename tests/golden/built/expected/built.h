/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_built_H
#define HALOGEN_GENERATED_built_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "built.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_builder.h"
#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const halogen_mesh built_mesh;

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team.
 *
 * start_device takes host lists of device pointers. It and the wait are ordered on the stream.
 * prepare_device is optional and collective: it does the set-up of the first start_device early,
 * and fails on all ranks if it fails on one. */

/* wind: copy.
 *   double u[nlev][edge points] on edge_halo, a vector */
halogen_status built_wind_create(halogen_context *context, int nlev_extent,
                                 halogen_exchange **exchange);
halogen_status built_wind_start(halogen_exchange *exchange, double *const u_arrays[]);
halogen_status built_wind_start_team(halogen_exchange *exchange, halogen_team team,
                                     double *const u_arrays[]);
halogen_status built_wind_prepare_device(halogen_exchange *exchange);
halogen_status built_wind_start_device(halogen_exchange *exchange, void *stream,
                                       double *const u_arrays[]);

/* wind_adjoint: the adjoint of wind.
 *   double u[nlev][edge points] on edge_halo, a vector */
halogen_status built_wind_adjoint_create(halogen_context *context, int nlev_extent,
                                         halogen_exchange **exchange);
halogen_status built_wind_adjoint_start(halogen_exchange *exchange, double *const u_arrays[]);
halogen_status built_wind_adjoint_start_team(halogen_exchange *exchange, halogen_team team,
                                             double *const u_arrays[]);
halogen_status built_wind_adjoint_prepare_device(halogen_exchange *exchange);
halogen_status built_wind_adjoint_start_device(halogen_exchange *exchange, void *stream,
                                               double *const u_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
