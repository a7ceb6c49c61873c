/* The ways to carry a message that tuning chooses among. */
#include "transports/tuning/tuning.h"

#include <string.h>

const halogen_way halogen_ways[HALOGEN_WAY_COUNT] = {
    {"shm", .transport = &halogen_shm_transport},
    {"mpi", .transport = &halogen_mpi_transport},
    {"mpi-packed", &halogen_mpi_transport, .packs = true},
    {"mpi-split", &halogen_mpi_transport, .splits = true},
    {"mpi-4k", &halogen_mpi_transport, &halogen_pieces_of[0], .packs = true},
    {"mpi-8k", &halogen_mpi_transport, &halogen_pieces_of[1], .packs = true},
    {"mpi-16k", &halogen_mpi_transport, &halogen_pieces_of[2], .packs = true},
    {"mpi-64k", &halogen_mpi_transport, &halogen_pieces_of[3], .packs = true},
    {"rma", .transport = &halogen_rma_transport},
};

const halogen_way *halogen_find_way(const char *name)
{
    for (int i = 0; i < HALOGEN_WAY_COUNT; ++i) {
        if (strcmp(halogen_ways[i].name, name) == 0) return &halogen_ways[i];
    }
    return NULL;
}

/* ---- Split messages ---- */

typedef struct split_types {
    size_t count;
    MPI_Datatype items[];
} split_types;

static void free_types(halogen_exchange *exchange);
static const halogen_extension split_extension = {.close_exchange = free_types};

static void free_types(halogen_exchange *exchange)
{
    split_types *types = halogen_attached(&exchange->attachments, &split_extension);
    while (types->count > 0) MPI_Type_free(&types->items[--types->count]);
}

/* Both ends take the second half first. MPI then streams the message through buffers of its own,
 * which can be faster than its way with a long contiguous one. */
static halogen_status split_message(halogen_exchange *exchange, halogen_channel *channel)
{
    split_types *types = halogen_attached(&exchange->attachments, &split_extension);
    if (!types) {
        types = halogen_attach(&exchange->attachments, &split_extension,
                               sizeof *types + exchange->channel_count * sizeof(MPI_Datatype));
    }
    if (!types) return HALOGEN_OUT_OF_MEMORY("the types of messages");
    const int half = (int)(channel->bytes / 2 / HALOGEN_LINE * HALOGEN_LINE);
    const int lengths[] = {(int)channel->bytes - half, half};
    const int starts[] = {half, 0};
    MPI_Datatype *type = &types->items[types->count];
    HALOGEN_TRY(HALOGEN_MPI(MPI_Type_indexed, 2, lengths, starts, MPI_BYTE, type));
    ++types->count;
    channel->type = type;
    return HALOGEN_MPI(MPI_Type_commit, type);
}

/* ---- Any way ---- */

halogen_status halogen_take_way(halogen_exchange *exchange, halogen_channel *channel,
                                const halogen_way *way)
{
    channel->ops = way->pieces              ? &way->pieces->ops
                   : way->transport->choose ? way->transport->choose(exchange, channel->peer)
                                            : &halogen_mpi_channel;
    if (way->packs) channel->run_offset = -1;
    return way->splits ? split_message(exchange, channel) : HALOGEN_OK;
}
