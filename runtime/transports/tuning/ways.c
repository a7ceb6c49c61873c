/* The ways to carry a message that tuning chooses among. */
#include "transports/tuning/tuning.h"

#include <string.h>

const halogen_way halogen_ways[HALOGEN_WAY_COUNT] = {
    {"shm", .transport = &halogen_shm_transport},
    {"mpi", .transport = &halogen_mpi_transport},
    {"mpi-packed", &halogen_mpi_transport, .packs = true},
    {"mpi-4k", &halogen_mpi_transport, &halogen_pieces_of[0], true},
    {"mpi-8k", &halogen_mpi_transport, &halogen_pieces_of[1], true},
    {"mpi-16k", &halogen_mpi_transport, &halogen_pieces_of[2], true},
    {"mpi-64k", &halogen_mpi_transport, &halogen_pieces_of[3], true},
    {"rma", .transport = &halogen_rma_transport},
};

const halogen_way *halogen_find_way(const char *name)
{
    for (int i = 0; i < HALOGEN_WAY_COUNT; ++i) {
        if (strcmp(halogen_ways[i].name, name) == 0) return &halogen_ways[i];
    }
    return NULL;
}

void halogen_take_way(const halogen_exchange *exchange, halogen_channel *channel,
                      const halogen_way *way)
{
    channel->ops = way->pieces              ? &way->pieces->ops
                   : way->transport->choose ? way->transport->choose(exchange, channel->peer)
                                            : &halogen_mpi_channel;
    if (way->packs) channel->run_offset = -1;
}
