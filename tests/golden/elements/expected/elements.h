/* Written by halogen. Do not edit: change the description and generate again. */
#ifndef HALOGEN_GENERATED_elements_H
#define HALOGEN_GENERATED_elements_H

#include "halogen.h"

#include <stdint.h>

#if HALOGEN_ABI != 4
#error "elements.h needs a halogen runtime with ABI 4: generate both with one halogen"
#endif

#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { elements_domain_count = 3 };

extern const halogen_mesh elements_mesh;

/* The number of points in each domain. */
extern const ptrdiff_t elements_node_points[elements_domain_count];

/* Each create is collective, and all ranks call them in one order. Each start takes, for each
 * field, a list of one array per local domain. Every thread of a team calls start_team.
 *
 * start_device takes host lists of device pointers. It and the wait are ordered on the stream.
 * prepare_device is optional and collective: it does the set-up of the first start_device early,
 * and fails on all ranks if it fails on one. */

/* sum: add.
 *   double w[node points] on node_shared */
halogen_status elements_sum_create(halogen_context *context, halogen_exchange **exchange);
halogen_status elements_sum_start(halogen_exchange *exchange, double *const w_arrays[]);
halogen_status elements_sum_start_team(halogen_exchange *exchange, halogen_team team,
                                       double *const w_arrays[]);
halogen_status elements_sum_prepare_device(halogen_exchange *exchange);
halogen_status elements_sum_start_device(halogen_exchange *exchange, void *stream,
                                         double *const w_arrays[]);

#ifdef __cplusplus
}
#endif

#endif
