/* What an exchange has done on this rank since it was made. No round may be in flight.
 *
 * The counts are always there. The times are 0 unless `halogen_options.timers`, HALOGEN_STATS or
 * HALOGEN_TRACE is set. */
#ifndef HALOGEN_STATS_H
#define HALOGEN_STATS_H

#include "halogen.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halogen_stats {
    uint64_t rounds;
    uint64_t bytes_sent, bytes_received; /* to and from other ranks */
    /* Waiting is the time inside a wait with nothing of this exchange to do. */
    double pack_seconds, local_seconds, wait_seconds, unpack_seconds;
    int peer_count;
    bool uses_tables; /* it has no kernels that were specialised on its points */
    /* The ways that tuning chose for peers on and off the node, such as "shm" and "mpi-8k"; or
     * NULL, where no rank has such peers or nothing was tuned. */
    const char *way_on_node, *way_off_node;
    double tuning_seconds; /* spent in the create */
} halogen_stats;

typedef struct halogen_peer_stats {
    int rank;
    const char *transport; /* of rounds on host arrays, such as "mpi" or "shm" */
    uint64_t rounds;
    uint64_t bytes_sent, bytes_received;
    /* Waiting counts for every peer that was still missing. */
    double pack_seconds, wait_seconds, unpack_seconds;
} halogen_peer_stats;

halogen_status halogen_get_stats(halogen_exchange *exchange, halogen_stats *stats);

/* `index` is below `peer_count`. */
halogen_status halogen_get_peer_stats(halogen_exchange *exchange, int index,
                                      halogen_peer_stats *stats);

#ifdef __cplusplus
}
#endif

#endif
