/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_channel_H
#define HALOGEN_GENERATED_channel_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "channel.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { channel_domain_count = 3 };

extern const halogen_mesh channel_mesh;

/* The number of points in each domain, and their shape with the fastest axis first. */
extern const ptrdiff_t channel_cell_points[channel_domain_count];
extern const ptrdiff_t channel_cell_shape[channel_domain_count][2];

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team.
 *
 * start_device takes host lists of device pointers. It and the wait are ordered on the stream.
 * prepare_device is optional and collective: it does the set-up of the first start_device early,
 * and fails on all ranks if it fails on one. */

/* halo: copy.
 *   double h[30][cell points] on cell_halo_1 */
halogen_status channel_halo_create(halogen_context *context, halogen_exchange **exchange);
halogen_status channel_halo_start(halogen_exchange *exchange, double *const h_arrays[]);
halogen_status channel_halo_start_team(halogen_exchange *exchange, halogen_team team,
                                       double *const h_arrays[]);
halogen_status channel_halo_prepare_device(halogen_exchange *exchange);
halogen_status channel_halo_start_device(halogen_exchange *exchange, void *stream,
                                         double *const h_arrays[]);

/* halo_adjoint: the adjoint of halo.
 *   double h[30][cell points] on cell_halo_1 */
halogen_status channel_halo_adjoint_create(halogen_context *context, halogen_exchange **exchange);
halogen_status channel_halo_adjoint_start(halogen_exchange *exchange, double *const h_arrays[]);
halogen_status channel_halo_adjoint_start_team(halogen_exchange *exchange, halogen_team team,
                                               double *const h_arrays[]);
halogen_status channel_halo_adjoint_prepare_device(halogen_exchange *exchange);
halogen_status channel_halo_adjoint_start_device(halogen_exchange *exchange, void *stream,
                                                 double *const h_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
