/* The transports beside plain MPI, and the windows that most of them leave their messages in. */
#ifndef HALOGEN_TRANSPORTS_H
#define HALOGEN_TRANSPORTS_H

#include "transports/mailbox.h"

extern const halogen_transport_ops halogen_auto_transport, halogen_shm_transport,
    halogen_direct_transport, halogen_rma_transport, halogen_mock_transport;

/* For a context that is being made, and has its transport. `path` may be NULL or empty. */
halogen_status halogen_use_tuning(halogen_context *context, const char *path);

/* ---- arena.c ---- */

#define HALOGEN_MOST_ARENAS 40 /* each is twice the last */

/* Some of a context's windows. */
typedef struct halogen_windows {
    MPI_Comm comm; /* the ranks that have them together; MPI_COMM_NULL if this one is alone */
    bool are_shared;
    int *members, member_count; /* of shared ones: those ranks in the context, ascending */
    struct halogen_arena *arenas[HALOGEN_MOST_ARENAS];
    atomic_int arena_count;
} halogen_windows;

/* A piece of this rank's part of a window. */
typedef struct halogen_block {
    struct halogen_arena *arena; /* NULL if nothing is held */
    size_t offset, bytes;
    struct halogen_block *next;
} halogen_block;

/* Finds room for `block->bytes`, or returns false. */
bool halogen_arena_take(halogen_windows *windows, halogen_block *block);
void halogen_arena_give_back(halogen_block *block);
/* Collective on `comm`, once each rank has tried to take its block, which may be empty. It adds an
 * arena if any lacks one, and makes the block's pages real. If a node lacks the room, all get
 * HALOGEN_ERROR_LIMIT. */
halogen_status halogen_arena_provide(MPI_Comm comm, halogen_windows *windows, halogen_block *block,
                                     bool any_lacking);
halogen_status halogen_arena_free_all(halogen_windows *windows);
char *halogen_block_memory(const halogen_block *block);
/* For a peer: the arena, and the displacement in its window of the block's byte `offset`. */
void halogen_block_address(const halogen_block *block, size_t offset, int64_t address[2]);
MPI_Win halogen_arena_window(const halogen_windows *windows, int64_t number);

/* Such an address in one word, which is never 0. */
#define HALOGEN_OFFSET_BITS 56

static inline uint64_t halogen_place_of(int64_t arena, int64_t displacement)
{
    return (uint64_t)(arena + 1) << HALOGEN_OFFSET_BITS | (uint64_t)displacement;
}

/* The place of this rank's memory, or 0 unless all its bytes are in one arena. */
uint64_t halogen_arena_place(const halogen_windows *windows, const void *memory, size_t bytes);
char *halogen_arena_address(const halogen_windows *windows, int member, uint64_t place);

/* ---- windows.c ---- */

/* A context has a set for each of the two media that are windows. NULL if the transport has none.
 */
halogen_windows *halogen_windows_of(const halogen_context *context, halogen_medium medium);
/* The number of a rank among those that share windows with this one, or -1. */
int halogen_member_of_node(const halogen_context *context, int rank);

/* The state of a channel whose medium is a window begins with this. Its `open` sets `bytes`. */
typedef struct halogen_window_end {
    size_t bytes; /* that it needs in the receiver's window */
    char *memory; /* NULL for a sender, unless the window is shared */
    MPI_Win window;
    halogen_mailbox mailbox; /* has the arena, and the displacement there */
} halogen_window_end;

/* Operations of a transport. The last three are for the channels of one medium. */
halogen_status halogen_prepare_windows(halogen_context *context);
halogen_status halogen_open_shared_windows(halogen_context *context);
halogen_status halogen_reserve_block(halogen_exchange *exchange, halogen_medium medium,
                                     bool *is_lacking);
halogen_status halogen_connect_windows(halogen_exchange *exchange, halogen_medium medium,
                                       bool any_lacking);
halogen_status halogen_fall_back_to_mpi(halogen_exchange *exchange, halogen_medium medium);

/* ---- shm.c ---- */

const halogen_channel_ops *halogen_choose_shm(const halogen_exchange *exchange, int peer);
halogen_status halogen_prepare_shm(halogen_exchange *exchange, bool *is_lacking);
halogen_status halogen_connect_shm(halogen_exchange *exchange, bool any_lacking);

#endif
