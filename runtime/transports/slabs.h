/* The protocol that `shm` and `rma` share. tests/protocol/slabs.pml model-checks it.
 *
 * A channel alternates between two slabs, and each slab ends in a `ready` counter. The receiver
 * reads whole messages: the sender sets ready = r only when the message of round r is in the slab.
 * It adds the channel's stamp, so ranks that disagree on an update take no message of another.
 *
 * The sender overwrites nothing unread:
 * - Between ranks that send both ways, a rank starts round r + 1 only after the other's message of
 *   round r, which that sent after it had unpacked round r - 1. Under `shm` the two share their
 *   slabs and swap them each round: a rank packs round r + 1 into the slab from which it has itself
 *   unpacked round r. That is fast, since those cache lines are on its core already.
 * - On a one-way channel, the sender's round r ends only when it has seen consumed >= r - 1, which
 *   the receiver set after unpacking.
 *
 * A synchronous send waits for started >= r instead, which the receiver sets in its start. Between
 * ranks that send both ways, the other's message says as much.
 *
 * A channel's memory belongs to its receiver: one swapped slab, or   slab | slab | receipt. */
#ifndef HALOGEN_SLABS_H
#define HALOGEN_SLABS_H

#include "transports/transports.h"

typedef atomic_ullong halogen_counter;

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "only lock-free atomics work between processes");
_Static_assert(sizeof(halogen_counter) == sizeof(uint64_t), "a counter is also an MPI_UINT64_T");

/* Places in a channel's memory. */
typedef struct halogen_slabs {
    size_t ready; /* in each slab. It follows the message closely, to bring the last bytes. */
    size_t slab_bytes;
    size_t receipt; /* counts the rounds consumed, or for a synchronous send those started */
    size_t bytes;
    bool synchronous;
} halogen_slabs;

static inline halogen_slabs halogen_lay_out_slabs(const halogen_exchange *exchange,
                                                  const halogen_channel *channel, bool swaps)
{
    const size_t back = swaps ? channel->opposite->capacity : 0;
    const size_t ready = halogen_round_up(channel->capacity > back ? channel->capacity : back,
                                          sizeof(halogen_counter));
    const size_t slab = halogen_round_up(ready + sizeof(halogen_counter), HALOGEN_LINE);
    return (halogen_slabs){ready, slab, 2 * slab, swaps ? slab : 2 * slab + HALOGEN_LINE,
                           exchange->context->synchronous};
}

/* A receiver that has started round r has consumed r - 1, and may be in r + 1 by now. The
 * differences stay right when the counters wrap. */
static inline bool halogen_receipt_suffices(const halogen_slabs *slabs, uint64_t round,
                                            uint64_t receipt)
{
    return (slabs->synchronous ? receipt - round : round - receipt) <= 1;
}

#endif
