/* Scenarios about start, test and wait. */
#include "scenario.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

static void misuse_changes_nothing(void)
{
    fixture f = set_up(ring_halo_create, 3);
    halogen_exchange *halo = f.exchanges[0];
    double **arrays = f.fields[0].arrays;
    bool done = false;
    FAILS(halogen_wait(halo), HALOGEN_ERROR_STATE, "has not been started");
    FAILS(halogen_test(halo, &done), HALOGEN_ERROR_STATE, "has not been started");
    FAILS(halogen_wait(NULL), HALOGEN_ERROR_ARGUMENT, "NULL");
    FAILS(ring_sum_start(halo, arrays), HALOGEN_ERROR_ARGUMENT, "was given the exchange halo");
    FAILS(ring_halo_start(halo, (double *[]){arrays[0], NULL}), HALOGEN_ERROR_ARGUMENT, "field h");
    FAILS(ring_halo_start(halo, NULL), HALOGEN_ERROR_ARGUMENT, "field h");

    /* The list is not kept, only the arrays. */
    double *list[] = {arrays[0], arrays[1]};
    OK(ring_halo_start(halo, list));
    list[0] = list[1] = NULL;
    if (rank == 0) {
        FAILS(ring_halo_start(halo, f.fields[1].arrays), HALOGEN_ERROR_STATE, "in flight");
        FAILS(halogen_exchange_destroy(halo), HALOGEN_ERROR_STATE, "in flight");
        FAILS(halogen_context_destroy(f.context), HALOGEN_ERROR_STATE, "still has the exchange");
    }
    OK(halogen_wait(halo));
    EXPECT(has_halo(&f.fields[0]) && !has_halo(&f.fields[1]));

    stamp_field(&f.fields[0], 7);
    OK(halogen_wait(halo));
    OK(halogen_test(halo, &done));
    EXPECT(done && arrays[0][0] == stamped(7, 2 * rank, 0, 0));
    exchange_and_verify(halo, &f.fields[1]);
    tear_down(&f);
}

/* Rank 1 starts only after rank 0 has started and tested. */
static void start_and_test_never_block(void)
{
    fixture f = set_up(ring_halo_create, MANY_LEVELS);
    for (int round = 0; round < 3; ++round) {
        bool done = false;
        stamp_field(&f.fields[0], round);
        if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
        OK(ring_halo_start(f.exchanges[0], f.fields[0].arrays));
        if (rank == 0) {
            OK(halogen_test(f.exchanges[0], &done));
            EXPECT(!done);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        while (!done) OK(halogen_test(f.exchanges[0], &done));
        EXPECT(has_halo(&f.fields[0]));
    }
    tear_down(&f);
}

static void opposite_orders_beside_a_wildcard(void)
{
    fixture f = set_up(ring_halo_create, 3);
    double received[64] = {0};
    MPI_Request wildcard = MPI_REQUEST_NULL;
    MPI_Irecv(received, 64, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
    for (int round = 0; round < 100; ++round) {
        const int order[2] = {rank, 1 - rank};
        for (int k = 0; k < 2; ++k) {
            ring_field *field = &f.fields[order[k]];
            stamp_field(field, field->stamp + 1);
            OK(ring_halo_start(f.exchanges[order[k]], field->arrays));
        }
        for (int k = 0; k < 2; ++k) OK(halogen_wait(f.exchanges[order[(k + round) % 2]]));
        EXPECT(has_halo(&f.fields[0]) && has_halo(&f.fields[1]));
    }
    MPI_Send(&(double){-5}, 1, MPI_DOUBLE, 1 - rank, 1, MPI_COMM_WORLD);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    EXPECT(received[0] == -5);
    tear_down(&f);
}

/* One rank's wait must end while the other sits in a barrier between its start and its wait. */
static void peer_blocks_in_mpi(void)
{
    creator *const creators[] = {ring_halo_create, ring_one_way_create};
    for (int kind = 0; kind < 2; ++kind) {
        fixture f = set_up(creators[kind], MANY_LEVELS);
        for (int round = 0; round < 8; ++round) {
            const bool blocks = rank == round / 4;
            OK((kind ? ring_one_way_start : ring_halo_start)(f.exchanges[0], f.fields[0].arrays));
            if (blocks) MPI_Barrier(MPI_COMM_WORLD);
            OK(halogen_wait(f.exchanges[0]));
            if (!blocks) MPI_Barrier(MPI_COMM_WORLD);
        }
        EXPECT(kind || has_halo(&f.fields[0]));
        tear_down(&f);
    }
}

/* Rank 1 starts only after a synchronous send that rank 0 must match from inside halogen_wait. */
static void model_traffic_progresses_in_wait(void)
{
    fixture f = set_up(ring_halo_create, 1);
    int message = rank;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) {
        MPI_Irecv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    } else {
        pause_for(50000);
        MPI_Ssend(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    exchange_and_verify(f.exchanges[0], &f.fields[0]);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(message == 1);
    tear_down(&f);
}

static void one_way_sender_runs_ahead(void)
{
    fixture f = set_up(ring_one_way_create, 5);
    for (int round = 1; round <= 2000; ++round) {
        stamp_field(&f.fields[0], round);
        if (rank == 1 && round % 50 == 0) pause_for(500);
        OK(ring_one_way_start(f.exchanges[0], f.fields[0].arrays));
        OK(halogen_wait(f.exchanges[0]));
        if (rank == 1) EXPECT(f.fields[0].arrays[1][4 * 4 + 3] == stamped(round, 0, 4, 1));
    }
    tear_down(&f);
}

static void skewed_ranks_rotate_their_arrays(void)
{
    fixture f = set_up(ring_halo_create, 40);
    for (int round = 0; round < 5000; ++round) {
        ring_field *field = &f.fields[round % 3 == 0];
        stamp_field(field, round);
        if (round % 97 == 11 * rank) pause_for(200);
        OK(ring_halo_start(f.exchanges[0], field->arrays));
        if (round % 89 == 7 * rank) pause_for(200);
        OK(halogen_wait(f.exchanges[0]));
        EXPECT(has_halo(field));
    }
    tear_down(&f);
}

/* On 4 ranks. In domain order, 1e16 + 0 + 1 + (4 - 1e16) is 4. If the 1 came last it would be 5. */
static void sum_ignores_arrival_order(void)
{
    static const double terms[] = {1e16, 0, 1, 4 - 1e16};
    fixture f = set_up(ring_sum_create, 1);
    for (int round = 0; round < 27; ++round) {
        const int delays[] = {round % 3, 0, round / 3 % 3, round / 9};
        f.fields[0].arrays[0][1] = terms[rank];
        MPI_Barrier(MPI_COMM_WORLD);
        pause_for(10000 * delays[rank]);
        OK(ring_sum_start(f.exchanges[0], f.fields[0].arrays));
        OK(halogen_wait(f.exchanges[0]));
        EXPECT(f.fields[0].arrays[0][1] == (rank == 1 ? 4 : terms[rank]));
    }
    tear_down(&f);
}

/* On 2 ranks. Level 0 would be flushed to zero, and level 1 rounded up. */
static void sum_ignores_the_models_float_mode(void)
{
    fixture f = set_up(ring_sum_create, 2);
    for (int local = 0; local < 2; ++local) {
        f.fields[0].arrays[local][1] = DBL_TRUE_MIN;
        f.fields[0].arrays[local][5] = rank + local == 0 ? 1 : 1e-30;
    }
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    OK(ring_sum_start(f.exchanges[0], f.fields[0].arrays));
    OK(halogen_wait(f.exchanges[0]));
    volatile double tiny = 1e-30;
    EXPECT(1 + tiny > 1);
    fesetenv(FE_DFL_ENV);
    const double *sums = f.fields[0].arrays[1];
    if (rank == 0) EXPECT(sums[1] == 4 * DBL_TRUE_MIN && sums[5] == 1);
    tear_down(&f);
}

static void *drive_second_exchange(void *shared)
{
    fixture *f = shared;
    for (int round = 0; round < 2000; ++round) exchange_and_verify(f->exchanges[1], &f->fields[1]);
    EXPECT(*halogen_last_error() == '\0');
    return NULL;
}

static void two_threads(void)
{
    fixture f = set_up(ring_halo_create, 20);
    pthread_t thread = 0;
    EXPECT(pthread_create(&thread, NULL, drive_second_exchange, &f) == 0);
    EXPECT(halogen_wait(NULL) != HALOGEN_OK);
    for (int round = 0; round < 2000; ++round) exchange_and_verify(f.exchanges[0], &f.fields[0]);
    EXPECT(pthread_join(thread, NULL) == 0);
    tear_down(&f);
}

const scenario round_scenarios[] = {
    {"misuse_changes_nothing", misuse_changes_nothing},
    {"start_and_test_never_block", start_and_test_never_block},
    {"opposite_orders_beside_a_wildcard", opposite_orders_beside_a_wildcard},
    {"peer_blocks_in_mpi", peer_blocks_in_mpi},
    {"model_traffic_progresses_in_wait", model_traffic_progresses_in_wait},
    {"one_way_sender_runs_ahead", one_way_sender_runs_ahead},
    {"skewed_ranks_rotate_their_arrays", skewed_ranks_rotate_their_arrays},
    {"sum_ignores_arrival_order", sum_ignores_arrival_order},
    {"sum_ignores_the_models_float_mode", sum_ignores_the_models_float_mode},
    {"two_threads", two_threads},
    {NULL, NULL},
};
