/* The protocol that `shm` and `rma` share. tests/protocol/slabs.pml model-checks it.
 *
 * A channel alternates between two slabs, and each slab ends in a `ready` counter. The receiver
 * reads whole messages: the sender sets ready = r only when the message of round r is in the slab.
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

#include "halogen_internal.h"

typedef atomic_ullong halogen_counter;

_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "only lock-free atomics work between processes");
_Static_assert(sizeof(halogen_counter) == sizeof(uint64_t), "a counter is also an MPI_UINT64_T");

static inline bool halogen_swaps_slabs(const halogen_channel *channel)
{
    return channel->opposite && channel->transport == &halogen_transport_shm;
}

/* `ready` follows the message closely, so that it brings the last bytes with it. */
static inline size_t halogen_ready_offset(const halogen_channel *channel)
{
    const size_t back = halogen_swaps_slabs(channel) ? channel->opposite->bytes : 0;
    return halogen_round_up(channel->bytes > back ? channel->bytes : back, sizeof(halogen_counter));
}

static inline size_t halogen_slab_bytes(const halogen_channel *channel)
{
    return halogen_round_up(halogen_ready_offset(channel) + sizeof(halogen_counter), HALOGEN_LINE);
}

/* The receipt counts the rounds consumed, or for a synchronous send those started. */
static inline size_t halogen_receipt_offset(const halogen_channel *channel)
{
    return 2 * halogen_slab_bytes(channel);
}

static inline halogen_status halogen_open_slabs(halogen_exchange *exchange,
                                                halogen_channel *channel)
{
    (void)exchange;
    channel->window_bytes = halogen_swaps_slabs(channel)
                                ? halogen_slab_bytes(channel)
                                : halogen_receipt_offset(channel) + HALOGEN_LINE;
    return HALOGEN_OK;
}

/* A receiver that has started round r has consumed r - 1, and may be in r + 1 by now. The
 * differences stay right when the counters wrap. */
static inline bool halogen_receipt_suffices(const halogen_channel *channel, uint64_t round,
                                            uint64_t receipt)
{
    return (channel->synchronous ? receipt - round : round - receipt) <= 1;
}

#endif
