/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_unrolled_H
#define HALOGEN_GENERATED_unrolled_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "unrolled.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { unrolled_domain_count = 2 };

extern const halogen_mesh unrolled_mesh;

/* The number of points in each domain. */
extern const ptrdiff_t unrolled_edge_points[unrolled_domain_count];

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team.
 *
 * start_device takes host lists of device pointers. It and the wait are ordered on the stream.
 * prepare_device is optional and collective: it does the set-up of the first start_device early,
 * and fails on all ranks if it fails on one. */

/* halo: copy.
 *   int64_t flux[nlev][edge points] on seam, a vector */
halogen_status unrolled_halo_create(halogen_context *context, int nlev_extent,
                                    halogen_exchange **exchange);
halogen_status unrolled_halo_start(halogen_exchange *exchange, int64_t *const flux_arrays[]);
halogen_status unrolled_halo_start_team(halogen_exchange *exchange, halogen_team team,
                                        int64_t *const flux_arrays[]);
halogen_status unrolled_halo_prepare_device(halogen_exchange *exchange);
halogen_status unrolled_halo_start_device(halogen_exchange *exchange, void *stream,
                                          int64_t *const flux_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
