/* A message that travels as several of MPI's. Short ones go eagerly, which can be faster than the
 * handshake and the kernel's copy that MPI uses for long ones. */
#include "transports/tuning/tuning.h"

#include <stdlib.h>

typedef struct pieces_state {
    char *memory;
    bool owns_memory;
    size_t count;
    halogen_channel *pieces; /* plain `mpi` channels, which both ends start in order */
} pieces_state;

static halogen_status cut_message(halogen_exchange *exchange, const halogen_channel *channel)
{
    pieces_state *own = channel->state;
    const size_t longest = ((const halogen_pieces *)channel->ops)->bytes;
    own->pieces = calloc(channel->bytes / longest + 1, sizeof *own->pieces);
    if (!own->pieces) return HALOGEN_OUT_OF_MEMORY("the pieces of a message");
    for (size_t offset = 0; offset < channel->bytes; offset += longest) {
        halogen_channel *piece = &own->pieces[own->count++];
        *piece = *channel;
        piece->bytes = channel->bytes - offset < longest ? channel->bytes - offset : longest;
        HALOGEN_TRY(halogen_mpi_channel.open_copy(exchange, piece, own->memory + offset));
    }
    return HALOGEN_OK;
}

static halogen_status open_pieces(halogen_exchange *exchange, halogen_channel *channel)
{
    pieces_state *own = channel->state;
    own->memory = halogen_allocate_buffer(channel->capacity);
    own->owns_memory = true;
    return own->memory ? cut_message(exchange, channel) : HALOGEN_OUT_OF_MEMORY("a message buffer");
}

static halogen_status open_copy_in_pieces(halogen_exchange *exchange, halogen_channel *copy,
                                          char *memory)
{
    pieces_state *own = copy->state = calloc(1, sizeof *own);
    if (!own) return HALOGEN_OUT_OF_MEMORY("a channel");
    own->memory = memory;
    return cut_message(exchange, copy);
}

/* After a broken round, MPI may still use the buffer. */
static void close_pieces(halogen_channel *channel)
{
    pieces_state *own = channel->state;
    bool is_in_use = false;
    for (size_t i = 0; i < own->count; ++i) {
        is_in_use |= own->pieces[i].pending;
        halogen_close_channel(&own->pieces[i]);
    }
    free(own->pieces);
    if (own->owns_memory && !is_in_use) free(own->memory);
}

static char *whole_buffer(halogen_channel *channel, uint64_t round)
{
    (void)round;
    return ((pieces_state *)channel->state)->memory;
}

static halogen_status start_pieces(halogen_channel *channel, uint64_t round)
{
    const pieces_state *own = channel->state;
    for (size_t i = 0; i < own->count; ++i)
        HALOGEN_TRY((channel->outgoing ? halogen_send : halogen_expect)(&own->pieces[i], round));
    return HALOGEN_OK;
}

static halogen_status poll_pieces(halogen_channel *channel, uint64_t round, bool *done)
{
    const pieces_state *own = channel->state;
    *done = true;
    for (halogen_channel *piece = own->pieces; *done && piece < own->pieces + own->count; ++piece) {
        if (piece->pending) HALOGEN_TRY(piece->ops->poll_send(piece, round, done));
        piece->pending = !*done;
    }
    return HALOGEN_OK;
}

static halogen_status poll_last_piece(halogen_channel *channel, uint64_t round,
                                      const char **message)
{
    bool arrived = false;
    HALOGEN_TRY(poll_pieces(channel, round, &arrived));
    if (arrived) *message = whole_buffer(channel, round);
    return HALOGEN_OK;
}

/* MPIs' limits for eager messages tend to be powers of two, and include a header. */
#define PIECES_BELOW(kibibytes)                                                                    \
    {                                                                                              \
        {.name = "mpi",                                                                            \
         .state_bytes = sizeof(pieces_state),                                                      \
         .open = open_pieces,                                                                      \
         .close = close_pieces,                                                                    \
         .open_copy = open_copy_in_pieces,                                                         \
         .send_buffer = whole_buffer,                                                              \
         .send = start_pieces,                                                                     \
         .poll_send = poll_pieces,                                                                 \
         .expect = start_pieces,                                                                   \
         .poll_receive = poll_last_piece},                                                         \
            1024 * (size_t)(kibibytes)-HALOGEN_LINE                                                \
    }

const halogen_pieces halogen_pieces_of[4] = {PIECES_BELOW(4), PIECES_BELOW(8), PIECES_BELOW(16),
                                             PIECES_BELOW(64)};
