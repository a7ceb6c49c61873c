/* Tuning: when an exchange is made, the ways to carry it race, and the fastest is kept. */
#ifndef HALOGEN_TUNING_H
#define HALOGEN_TUNING_H

#include "transports/transports.h"

/* Peers of each kind have a way of their own. They index `halogen_exchange.ways`. */
typedef enum halogen_distance {
    HALOGEN_ON_NODE,
    HALOGEN_OFF_NODE,
    HALOGEN_DISTANCE_COUNT
} halogen_distance;

static inline bool halogen_is_at(const halogen_context *context, int peer,
                                 halogen_distance distance)
{
    return peer != context->rank &&
           (halogen_member_of_node(context, peer) >= 0) == (distance == HALOGEN_ON_NODE);
}

/* ---- pieces.c ---- */

/* The operations of a channel that cuts its message into pieces of at most `bytes`. */
typedef struct halogen_pieces {
    halogen_channel_ops ops;
    size_t bytes;
} halogen_pieces;

extern const halogen_pieces halogen_pieces_of[4];

/* ---- ways.c ---- */

typedef struct halogen_way {
    const char *name;
    const halogen_transport_ops *transport; /* that chooses its channels' operations */
    const halogen_pieces *pieces;           /* or NULL */
    bool packs;                             /* even a message that is one run of an array */
    bool splits;                            /* MPI is told that the message is not contiguous */
} halogen_way;

#define HALOGEN_WAY_COUNT 9

/* The first that a context allows is what it uses without tuning. */
extern const halogen_way halogen_ways[HALOGEN_WAY_COUNT];

/* NULL if there is none. */
const halogen_way *halogen_find_way(const char *name);
/* For a channel that is not open. */
halogen_status halogen_take_way(halogen_exchange *exchange, halogen_channel *channel,
                                const halogen_way *way);

/* ---- trials.c ---- */

/* Collective. Times the exchange's messages to peers at that distance, on arrays of its own.
 * `*fastest` stays the first of the ways unless another is clearly faster. */
halogen_status halogen_try_ways(halogen_exchange *exchange, halogen_distance distance,
                                const halogen_way *const *ways, int count,
                                const halogen_way **fastest);

/* ---- choices.c ---- */

/* What a file keeps for an exchange. A way is NULL where no rank has such peers. */
typedef struct halogen_choice {
    uint64_t key;
    const halogen_way *ways[HALOGEN_DISTANCE_COUNT];
} halogen_choice;

/* Sets the ways from the file's last line for the key, if it has one. The file need not exist. */
halogen_status halogen_read_choice_file(const char *path, halogen_choice *choice);
halogen_status halogen_append_choice(const char *path, const halogen_choice *choice,
                                     const char *exchange);

#endif
