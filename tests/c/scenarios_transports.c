/* Scenarios about particular transports, and about how messages are cut. */
#include "halogen_shared.h"
#include "halogen_stats.h"
#include "scenario.h"

#include <string.h>

static void direct_needs_shared_arrays(void)
{
    fixture made =
        set_up_with(&(halogen_options){.transport = HALOGEN_TRANSPORT_DIRECT}, ring_halo_create, 3);
    double private_values[2][12] = {{0}};
    FAILS(ring_halo_start(made.exchanges[0], (double *[]){private_values[0], private_values[1]}),
          HALOGEN_ERROR_ARGUMENT, "must come from halogen_shared_allocate");
    FAILS(halogen_shared_free(made.context, private_values), HALOGEN_ERROR_ARGUMENT,
          "did not come");
    void *memory = NULL;
    FAILS(halogen_shared_allocate(made.context, rank ? SIZE_MAX : 8, &memory), HALOGEN_ERROR_MEMORY,
          "a field");
    exchange_and_verify(made.exchanges[0], &made.fields[0]);

    halogen_peer_stats stats;
    OK(halogen_get_peer_stats(made.exchanges[0], 0, &stats));
    EXPECT(strcmp(stats.transport, "direct") == 0 && mpi_calls.send_requests == 0);
    tear_down(&made);
}

/* Its one link is a column of adjacent values at both ends. The arrays change with each round. */
static void runs_travel_in_place(void)
{
    halogen_context *context = new_context(NULL);
    halogen_exchange *column = NULL;
    static double values[2][2][4][1000];
    OK(ring_column_create(context, 1000, &column));
    EXPECT(mpi_calls.send_requests + mpi_calls.receive_requests == 0);
    for (int round = 0; round < 4; ++round) {
        double(*own)[4][1000] = values[round % 2];
        for (int level = 0; level < 1000; ++level) own[0][1][level] = 1000 * round + level;
        OK(ring_column_start(column, (double *[]){own[0][0], own[1][0]}));
        OK(halogen_wait(column));
        for (int level = 0; level < 1000; ++level)
            EXPECT(own[1][3][level] == rank * (1000 * round + level) && own[1][2][level] == 0);
    }
    OK(halogen_exchange_destroy(column));
    OK(halogen_context_destroy(context));
}

static void messages_are_cut(void)
{
    const int expected[] = {
        [HALOGEN_MESSAGES_PEER] = 2, [HALOGEN_MESSAGES_FIELD] = 3, [HALOGEN_MESSAGES_CHUNK] = 3};
    for (halogen_messages way = HALOGEN_MESSAGES_PEER; way <= HALOGEN_MESSAGES_CHUNK; ++way) {
        const int before = mpi_calls.send_requests;
        halogen_context *context = NULL;
        halogen_exchange *halo = NULL;
        halogen_exchange *mixed = NULL;
        halogen_stats stats;
        OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &(halogen_options){.messages = way},
                                  &context));
        OK(ring_halo_create(context, 10000, &halo));
        OK(ring_mixed_create(context, &mixed));
        EXPECT(mpi_calls.send_requests - before == expected[way]);
        ring_field field = new_field(context, 10000);
        exchange_and_verify(halo, &field);
        OK(halogen_get_stats(halo, &stats));
        EXPECT(stats.peer_count == 1 && stats.bytes_sent == 160000);
        free_field(&field);
        OK(halogen_exchange_destroy(halo));
        OK(halogen_exchange_destroy(mixed));
        OK(halogen_context_destroy(context));
    }
}

static void mock_moves_nothing(void)
{
    fixture made =
        set_up_with(&(halogen_options){.transport = HALOGEN_TRANSPORT_MOCK}, ring_halo_create, 1);
    for (int round = 0; round < 5 * rank; ++round) {
        OK(ring_halo_start(made.exchanges[0], made.fields[0].arrays));
        OK(halogen_wait(made.exchanges[0]));
        EXPECT(made.fields[0].arrays[0][0] == 0 &&
               made.fields[0].arrays[0][3] == stamped(0, 3, 0, 1));
    }
    EXPECT(mpi_calls.send_requests + mpi_calls.windows == 0);
    tear_down(&made);
}

static void missing_transports_are_refused(void)
{
    halogen_context *context = NULL;
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD,
                                 &(halogen_options){.transport = rank ? HALOGEN_TRANSPORT_NCCL : 0},
                                 &context),
          HALOGEN_ERROR_ARGUMENT, "halogen_register_nccl");
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD,
                                 &(halogen_options){.transport = HALOGEN_TRANSPORT_NVSHMEM},
                                 &context),
          HALOGEN_ERROR_ARGUMENT, "--transport nvshmem");
}

const scenario transport_scenarios[] = {
    {"direct_needs_shared_arrays", direct_needs_shared_arrays},
    {"runs_travel_in_place", runs_travel_in_place},
    {"messages_are_cut", messages_are_cut},
    {"mock_moves_nothing", mock_moves_nothing},
    {"missing_transports_are_refused", missing_transports_are_refused},
    {NULL, NULL},
};
