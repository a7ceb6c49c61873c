/* Scenarios about the transports that only queue work, under the emulator. */
#include "device_scenarios.h"

#include <stdio.h>
#include <stdlib.h>

static void the_host_never_waits(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field fields[2] = {new_device_field(LEVELS, 0), new_device_field(LEVELS, 1000)};
    OK(ring_halo_create(context, LEVELS, &halo));
    OK(ring_halo_prepare_device(halo));
    const emulator_counts before = emulator_counters();
    /* The other rank begins only when this one has queued all its rounds. */
    if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 20; ++round) queue_round(halo, streams[0], &fields[round % 2]);
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    EXPECT(emulator_counters().host_waits == before.host_waits);
    finish_streams();
    EXPECT(verified == 20 && emulator_counters().copies_to_host == before.copies_to_host);
    OK(halogen_exchange_destroy(halo));
    for (int i = 0; i < 2; ++i) free_device_field(&fields[i]);
    close_device();
}

/* Two exchanges in flight, and one of them again on other arrays. */
static void queue_time_step(halogen_exchange *const halos[2], ring_field fields[3])
{
    emulator_enqueue(streams[0], produce, &fields[2]);
    OK(ring_halo_start_device(halos[1], streams[0], fields[2].arrays));
    queue_round(halos[0], streams[0], &fields[0]);
    queue_round(halos[0], streams[0], &fields[1]);
    OK(halogen_wait(halos[1]));
    emulator_enqueue(streams[0], consume, &fields[2]);
}

static void a_time_step_is_captured(void)
{
    open_device();
    halogen_exchange *halos[2] = {NULL, NULL};
    ring_field fields[3];
    for (int i = 0; i < 3; ++i) fields[i] = new_device_field(LEVELS, 1000 * i);
    for (int i = 0; i < 2; ++i) OK(ring_halo_create(context, LEVELS, &halos[i]));
    queue_time_step(halos, fields);
    void *graph = NULL;
    EXPECT(!device->capture_begin(streams[0]));
    queue_time_step(halos, fields);
    EXPECT(!device->capture_end(streams[0], &graph));
    for (int step = 0; step < 10; ++step) {
        if (step % 3 == rank) pause_for(500);
        EXPECT(!device->graph_launch(graph, streams[0]));
        if (step % 2) queue_round(halos[0], streams[0], &fields[0]);
    }
    finish_streams();
    EXPECT(verified == 3 + 30 + 5 && !device->graph_destroy(graph));
    allowed_stalls = 2;
    for (int i = 0; i < 2; ++i) OK(halogen_exchange_destroy(halos[i]));
    for (int i = 0; i < 3; ++i) free_device_field(&fields[i]);
    close_device();
    /* Only CUDA tells when a graph is gone. */
    if (device->backend == HALOGEN_BACKEND_CUDA) EXPECT(!emulator_counters().nccl_communicators);
}

/* Gives an exchange, and the graph of one round of it, which has been launched five times. */
static void *replay_a_round(halogen_exchange **halo, ring_field *field)
{
    void *graph = NULL;
    OK(ring_halo_create(context, LEVELS, halo));
    OK(ring_halo_prepare_device(*halo));
    EXPECT(!device->capture_begin(streams[0]));
    queue_round(*halo, streams[0], field);
    EXPECT(!device->capture_end(streams[0], &graph));
    for (int i = 0; i < 5; ++i) EXPECT(!device->graph_launch(graph, streams[0]));
    allowed_stalls = 1;
    return graph;
}

/* The next exchange gets the buffers of the first, and writes its own tables there. */
static void destroy_waits_for_replays(void)
{
    open_device();
    halogen_exchange *exchange = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    EXPECT(!device->graph_destroy(replay_a_round(&exchange, &field)));
    OK(halogen_exchange_destroy(exchange));
    EXPECT(verified == 5);
    OK(ring_joined_create(context, LEVELS, &exchange));
    OK(ring_joined_prepare_device(exchange));
    finish_streams();
    OK(halogen_exchange_destroy(exchange));
    free_device_field(&field);
    close_device();
}

/* On rank 0 alone, as when a destructor that runs at exit holds it. */
static void a_graph_outlives_the_context(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    void *graph = replay_a_round(&halo, &field);
    finish_streams();
    if (rank != 0) EXPECT(!device->graph_destroy(graph));
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
    EXPECT(verified == 5 && emulator_counters().nccl_communicators == 1);
    if (rank == 0) EXPECT(!device->graph_destroy(graph));
}

static void one_rank_alone_captures(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    void *graph = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_halo_create(context, LEVELS, &halo));
    OK(ring_halo_prepare_device(halo));
    if (rank == 0) EXPECT(!device->capture_begin(streams[0]));
    if (ring_halo_start_device(halo, streams[0], field.arrays) == HALOGEN_ERROR_MISMATCH) {
        EXPECT(last_error_has("rank 0 captures exchange halo in a graph, and rank 1 does not"));
        MPI_Finalize();
        _Exit(0);
    }
    OK(halogen_wait(halo));
    if (rank == 0) EXPECT(!device->capture_end(streams[0], &graph));
    if (rank == 0) EXPECT(!device->graph_launch(graph, streams[0]));
    finish_streams();
    EXPECT(!"the ranks' captures were taken to match");
}

static void capture_over_mpi_is_refused(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_halo_create(context, LEVELS, &halo));
    for (int i = 0; i < 2; ++i) {
        void *graph = NULL;
        EXPECT(!device->capture_begin(streams[0]));
        FAILS(ring_halo_start_device(halo, streams[0], field.arrays), HALOGEN_ERROR_STATE,
              i ? "the transport nccl or nvshmem" : "prepare_device first");
        EXPECT(!device->capture_end(streams[0], &graph) && !device->graph_destroy(graph));
        OK(ring_halo_prepare_device(halo));
    }
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
}

static void consume_sum(void *data)
{
    const ring_field *field = data;
    for (int level = 0; level < LEVELS; ++level) {
        double sum = 0;
        for (int domain = 0; domain < 3; ++domain) sum += stamped(field->stamp, domain, level, 1);
        EXPECT(field->arrays[0][4 * level + 1] == sum);
    }
    ++verified;
}

/* Three ranks share a point, and take turns at being slow. The fast one's values must not reach a
 * rank's point before it has been packed for the slow one. */
static void a_fast_peer_cannot_change_what_a_slow_one_gets(void)
{
    open_device();
    OK(halogen_context_destroy(context));
    context = new_context((int[]){0, 1, 2, 2});
    halogen_exchange *joined = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_joined_create(context, LEVELS, &joined));
    for (int round = 0; round < ROUNDS / 2; ++round) {
        if (round / 3 % 3 == rank) pause_for(2000);
        emulator_enqueue(streams[0], produce, &field);
        OK(ring_joined_start_device(joined, streams[0], field.arrays));
        OK(halogen_wait(joined));
        emulator_enqueue(streams[0], consume_sum, &field);
        if (round % 3 == 2) finish_streams();
    }
    EXPECT(verified == ROUNDS / 2);
    OK(halogen_exchange_destroy(joined));
    free_device_field(&field);
    close_device();
}

static void large_messages_arrive_whole(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(MANY_LEVELS, 0);
    OK(ring_halo_create(context, MANY_LEVELS, &halo));
    for (int round = 0; round < 3; ++round) queue_round(halo, streams[0], &field);
    finish_streams();
    EXPECT(verified == 3);
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
}

static void one_way_sender_runs_ahead_on_its_stream(void)
{
    open_device();
    halogen_exchange *one_way = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_one_way_create(context, LEVELS, &one_way));
    for (int round = 0; round < ROUNDS; ++round) {
        if (rank == 1 && round % 10 == 0) pause_for(3000);
        emulator_enqueue(streams[0], produce, &field);
        OK(ring_one_way_start_device(one_way, streams[0], field.arrays));
        OK(halogen_wait(one_way));
        finish_streams();
        double arrived = 0;
        OK(halogen_memory_copy(&arrived, &field.arrays[1][3], sizeof arrived));
        EXPECT(rank == 0 || arrived == stamped(field.stamp, 0, 0, 1));
    }
    OK(halogen_exchange_destroy(one_way));
    free_device_field(&field);
    close_device();
}

/* Rank 1 starts nothing before the barrier, so rank 0's first message is still in the slab. Each
 * test of the event lets the emulator run a task, and a round has far fewer than there are tests.
 */
static void a_sender_waits_for_its_slab(void)
{
    open_device();
    halogen_exchange *one_way = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    void *sent = NULL;
    EXPECT(!device->event_create(&sent));
    OK(ring_one_way_create(context, LEVELS, &one_way));
    OK(ring_one_way_prepare_device(one_way));
    if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 2; ++round) {
        finish_streams();
        emulator_enqueue(streams[0], produce, &field);
        OK(ring_one_way_start_device(one_way, streams[0], field.arrays));
        OK(halogen_wait(one_way));
        emulator_enqueue(streams[0], consume_one_way, &field);
    }
    if (rank == 0) {
        bool has_overwritten_the_slab = false;
        EXPECT(!device->event_record(sent, streams[0]));
        for (int i = 0; i < 100; ++i) EXPECT(!device->event_test(sent, &has_overwritten_the_slab));
        EXPECT(!has_overwritten_the_slab);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    finish_streams();
    EXPECT(verified == 2 && !device->event_destroy(sent));
    OK(halogen_exchange_destroy(one_way));
    free_device_field(&field);
    close_device();
}

static void start_in_opposite_orders(bool is_a_breach)
{
    open_device();
    halogen_exchange *halos[2] = {NULL, NULL};
    ring_field fields[2] = {new_device_field(LEVELS, 0), new_device_field(LEVELS, 1000)};
    for (int i = 0; i < 2; ++i) OK(ring_halo_create(context, LEVELS, &halos[i]));
    for (int turn = 0; turn < 2; ++turn) {
        const int i = (turn + rank) % 2;
        emulator_enqueue(streams[0], produce, &fields[i]);
        const halogen_status status =
            ring_halo_start_device(halos[i], streams[0], fields[i].arrays);
        if (is_a_breach)
            FAILS(status, HALOGEN_ERROR_MISMATCH, "all ranks start exchanges in one order");
        if (!is_a_breach) OK(status);
    }
    for (int turn = 0; !is_a_breach && turn < 2; ++turn) {
        OK(halogen_wait(halos[(turn + rank) % 2]));
        emulator_enqueue(streams[0], consume, &fields[(turn + rank) % 2]);
    }
    finish_streams();
    /* A broken exchange keeps its buffers, which the emulator would report at exit. */
    if (is_a_breach) {
        MPI_Finalize();
        _Exit(0);
    }
    EXPECT(verified == 2);
    for (int i = 0; i < 2; ++i) OK(halogen_exchange_destroy(halos[i]));
    for (int i = 0; i < 2; ++i) free_device_field(&fields[i]);
    close_device();
}

static void opposite_orders_work(void)
{
    start_in_opposite_orders(false);
}

static void opposite_orders_are_reported(void)
{
    start_in_opposite_orders(true);
}

/* Rank 0 only sends in one exchange, and rank 1 only sends in the other. */
static void facing_sends_are_reported(void)
{
    register_transports();
    open_device();
    halogen_exchange *exchanges[2] = {NULL};
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_one_way_create(context, LEVELS, &exchanges[0]));
    OK(ring_sum_create(context, LEVELS, &exchanges[1]));
    FAILS((rank ? ring_sum_start_device : ring_one_way_start_device)(exchanges[rank], streams[0],
                                                                     field.arrays),
          HALOGEN_ERROR_MISMATCH, "all ranks start exchanges in one order");
    finish_streams();
    MPI_Finalize();
    _Exit(0);
}

static void an_unfit_machine_is_refused(void)
{
    register_transports();
    for (int attempt = 0; attempt < 2; ++attempt) {
        EXPECT(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context) ==
               HALOGEN_ERROR_DEVICE);
        if (attempt == 0) printf("%s\n", halogen_last_error());
    }
}

/* The second context uses the transport's library after the first has let go of it. */
static void contexts_overlap(void)
{
    open_device();
    halogen_context *first = context;
    context = new_context(NULL);
    OK(halogen_context_destroy(first));
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_halo_create(context, LEVELS, &halo));
    queue_round(halo, streams[0], &field);
    finish_streams();
    EXPECT(verified == 1);
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
}

const scenario stream_scenarios[] = {
    {"facing_sends_are_reported", facing_sends_are_reported},
    {"the_host_never_waits", the_host_never_waits},
    {"a_time_step_is_captured", a_time_step_is_captured},
    {"destroy_waits_for_replays", destroy_waits_for_replays},
    {"a_graph_outlives_the_context", a_graph_outlives_the_context},
    {"one_rank_alone_captures", one_rank_alone_captures},
    {"contexts_overlap", contexts_overlap},
    {"capture_over_mpi_is_refused", capture_over_mpi_is_refused},
    {"a_fast_peer_cannot_change_what_a_slow_one_gets",
     a_fast_peer_cannot_change_what_a_slow_one_gets},
    {"large_messages_arrive_whole", large_messages_arrive_whole},
    {"one_way_sender_runs_ahead_on_its_stream", one_way_sender_runs_ahead_on_its_stream},
    {"a_sender_waits_for_its_slab", a_sender_waits_for_its_slab},
    {"opposite_orders_work", opposite_orders_work},
    {"opposite_orders_are_reported", opposite_orders_are_reported},
    {"an_unfit_machine_is_refused", an_unfit_machine_is_refused},
    {NULL, NULL},
};
