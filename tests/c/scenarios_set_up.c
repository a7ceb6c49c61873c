/* Scenarios about making and destroying contexts and exchanges. */
#include "scenario.h"

#include <stdio.h>

static halogen_status try_options(halogen_options options)
{
    halogen_context *context = NULL;
    const halogen_status status =
        halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &options, &context);
    EXPECT((status == HALOGEN_OK) == (context != NULL));
    OK(halogen_context_destroy(context));
    return status;
}

/* On 3 ranks. */
static void balanced_blocks(void)
{
    halogen_context *context = NULL;
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context));
    EXPECT(halogen_local_count(context) == (rank == 0 ? 2 : 1));
    EXPECT(halogen_local_domain(context, 0) == (rank == 0 ? 0 : rank + 1));
    EXPECT(halogen_local_domain(context, 1) == (rank == 0 ? 1 : -1));
    EXPECT(halogen_local_domain(context, -1) == -1);
    OK(halogen_context_destroy(context));
}

static void bad_options_on_one_rank(void)
{
    const int blocks[] = {0, 0, 1, 1};
    const int beyond[] = {0, 0, 1, 2};
    const int dealt[] = {0, 1, 0, 1};
    FAILS(try_options((halogen_options){.domain_rank = rank ? beyond : blocks}),
          HALOGEN_ERROR_ARGUMENT, "domain_rank[3] is 2");
    EXPECT(last_error_has("on rank 1") == (rank == 0));
    FAILS(try_options((halogen_options){.domain_rank = rank ? dealt : blocks}),
          HALOGEN_ERROR_MISMATCH, "different domain maps");
    FAILS(try_options((halogen_options){.local_domains = (const int[]){1, 0}}),
          HALOGEN_ERROR_ARGUMENT, "does not give to this rank");
    FAILS(try_options((halogen_options){.local_domains = (const int[]){2 * rank, 2 * rank}}),
          HALOGEN_ERROR_ARGUMENT, "listed twice");
    FAILS(try_options((halogen_options){.transport = (halogen_transport)(rank + 1)}),
          HALOGEN_ERROR_MISMATCH, "different transports");

    halogen_context *context = NULL;
    FAILS(halogen_context_create(rank ? NULL : &ring_mesh, MPI_COMM_WORLD, NULL, &context),
          HALOGEN_ERROR_ARGUMENT, "mesh is NULL");
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, rank ? NULL : &context),
          HALOGEN_ERROR_ARGUMENT, "is NULL");
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_NULL, NULL, &context), HALOGEN_ERROR_ARGUMENT,
          "MPI_COMM_NULL");
    OK(try_options((halogen_options){.domain_rank = dealt}));
}

static void unknown_transport(void)
{
    FAILS(try_options((halogen_options){0}), HALOGEN_ERROR_ARGUMENT, "HALOGEN_TRANSPORT is 'ucx'");
}

static void ranks_disagree_on_an_exchange(void)
{
    halogen_context *context = new_context(NULL);
    halogen_exchange *halo = NULL;
    FAILS(ring_halo_create(context, 4 + rank, &halo), HALOGEN_ERROR_MISMATCH,
          rank ? "nlev = 5" : "nlev = 4");
    FAILS(ring_halo_create(context, rank, &halo), HALOGEN_ERROR_ARGUMENT, "nlev is 0");
    FAILS((rank ? ring_halo_create : ring_sum_create)(context, 1, &halo), HALOGEN_ERROR_MISMATCH,
          "different exchanges");
    FAILS(ring_halo_create(context, 1, rank ? &halo : NULL), HALOGEN_ERROR_ARGUMENT, "is NULL");
    EXPECT(halo == NULL);

    ring_field field = new_field(context, 4);
    OK(ring_halo_create(context, 4, &halo));
    exchange_and_verify(halo, &field);
    free_field(&field);
    OK(halogen_exchange_destroy(halo));
    OK(halogen_context_destroy(context));
}

static void message_over_2_gib(void)
{
    halogen_context *context = new_context(NULL);
    halogen_exchange *exchange = NULL;
    FAILS(ring_one_way_create(context, 1 << 28, &exchange), HALOGEN_ERROR_LIMIT,
          "2147483648 bytes");
    /* This one would wrap to 16 bytes. */
    FAILS(ring_halo_create(context, (1 << 28) + 1, &exchange), HALOGEN_ERROR_LIMIT,
          "4294967312 bytes");
    OK(halogen_context_destroy(context));
}

static void forty_thousand_exchanges(void)
{
    halogen_context *context = new_context(NULL);
    ring_field field = new_field(context, 2);
    for (int i = 0; i < 40000; ++i) {
        halogen_exchange *halo = NULL;
        OK(ring_halo_create(context, 2, &halo));
        exchange_and_verify(halo, &field);
        OK(halogen_exchange_destroy(halo));
    }
    EXPECT(mpi_calls.highest_tag <= 1 && mpi_calls.windows <= 1);
    free_field(&field);
    OK(halogen_context_destroy(context));
}

/* Exchanges of many sizes come and go, so that arenas are added and their gaps used again. */
static void many_live_exchanges(void)
{
    enum {
        LIVE = 40
    };
    halogen_context *context = new_context(NULL);
    halogen_exchange *halos[LIVE] = {NULL};
    ring_field fields[LIVE] = {{NULL}};
    for (int turn = 0; turn < 4 * LIVE; ++turn) {
        const int i = turn * 7 % LIVE;
        const int levels = 1 + turn * turn * 31 % 20011;
        OK(halogen_exchange_destroy(halos[i]));
        free_field(&fields[i]);
        OK(ring_halo_create(context, levels, &halos[i]));
        fields[i] = new_field(context, levels);
        if (turn % LIVE < LIVE - 1) continue;
        for (int k = 0; k < LIVE; ++k) stamp_field(&fields[k], turn + k);
        for (int k = 0; k < LIVE; ++k) OK(ring_halo_start(halos[k], fields[k].arrays));
        for (int k = 0; k < LIVE; ++k) OK(halogen_wait(halos[k]));
        for (int k = 0; k < LIVE; ++k) EXPECT(has_halo(&fields[k]));
    }
    EXPECT(mpi_calls.windows <= 5);
    for (int i = 0; i < LIVE; ++i) {
        OK(halogen_exchange_destroy(halos[i]));
        free_field(&fields[i]);
    }
    OK(halogen_context_destroy(context));
}

static void small_shared_memory(void)
{
    const int levels[] = {10, 500000, 10};
    if (rank == 1) shared_megabytes = 8;
    halogen_context *context = new_context(NULL);
    halogen_exchange *halo = NULL;
    for (int i = 0; i < 3; ++i) {
        ring_field field = new_field(context, levels[i]);
        OK(ring_halo_create(context, levels[i], &halo));
        exchange_and_verify(halo, &field);
        EXPECT(mpi_calls.windows == 1 && mpi_calls.send_requests == (i > 0));
        OK(halogen_exchange_destroy(halo));
        free_field(&field);
    }
    OK(halogen_context_destroy(context));

    const halogen_options options = {.transport = HALOGEN_TRANSPORT_SHM};
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &options, &context));
    FAILS(ring_halo_create(context, levels[1], &halo), HALOGEN_ERROR_LIMIT, "/dev/shm has 8388608");
    OK(halogen_context_destroy(context));
}

/* Prints what a copy and a sum of two fields ask of MPI, for the caller to judge. */
static void count_messages_with(halogen_transport requested)
{
    halogen_options options = {0};
    options.transport = requested;
    halogen_context *context = NULL;
    halogen_exchange *copy = NULL;
    halogen_exchange *sum = NULL;
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &options, &context));
    OK(ring_mixed_create(context, &copy));
    OK(ring_mixed_sum_create(context, &sum));
    if (rank == 0) {
        printf("%d sends, %d receives, %d windows\n", mpi_calls.send_requests,
               mpi_calls.receive_requests, mpi_calls.windows);
    }
    OK(halogen_exchange_destroy(copy));
    OK(halogen_exchange_destroy(sum));
    OK(halogen_context_destroy(context));
}

static void count_messages(void)
{
    count_messages_with(HALOGEN_TRANSPORT_AUTO);
}

static void count_messages_asking_for_mpi(void)
{
    count_messages_with(HALOGEN_TRANSPORT_MPI);
}

/* On 4 ranks: two halves, each with the whole mesh and its ranks in reverse. */
static void sub_communicators(void)
{
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    halogen_context *context = NULL;
    halogen_exchange *halo = NULL;
    OK(halogen_context_create(&ring_mesh, half, NULL, &context));
    MPI_Comm_free(&half);
    OK(ring_halo_create(context, 1 + rank % 2, &halo));
    ring_field field = new_field(context, 1 + rank % 2);
    for (int round = 0; round < 3; ++round) exchange_and_verify(halo, &field);
    free_field(&field);
    OK(halogen_exchange_destroy(halo));
    OK(halogen_context_destroy(context));
}

const scenario set_up_scenarios[] = {
    {"balanced_blocks", balanced_blocks},
    {"bad_options_on_one_rank", bad_options_on_one_rank},
    {"unknown_transport", unknown_transport},
    {"ranks_disagree_on_an_exchange", ranks_disagree_on_an_exchange},
    {"message_over_2_gib", message_over_2_gib},
    {"forty_thousand_exchanges", forty_thousand_exchanges},
    {"many_live_exchanges", many_live_exchanges},
    {"small_shared_memory", small_shared_memory},
    {"count_messages", count_messages},
    {"count_messages_asking_for_mpi", count_messages_asking_for_mpi},
    {"sub_communicators", sub_communicators},
    {NULL, NULL},
};
