/* Scenarios about device arrays, under the emulator. The model's "kernels" are deferred stream
 * work, and nothing waits for them before the end. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares MAP_NORESERVE */
#include "device_scenarios.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

const halogen_device *device;
halogen_context *context;
void *streams[2];

void register_transports(void)
{
    halogen_register_nccl();
#ifdef HALOGEN_CHECK_NVSHMEM
    halogen_register_nvshmem();
#endif
}

void open_device(void)
{
    register_transports();
    device = HALOGEN_CHECK_BACKEND();
    OK(halogen_memory_use(device));
    for (int i = 0; i < 2; ++i) EXPECT(!device->stream_create(&streams[i]));
    context = new_context(NULL);
}

long allowed_stalls;

void close_device(void)
{
    EXPECT(emulator_counters().device_stalls <= allowed_stalls);
    OK(halogen_context_destroy(context));
    for (int i = 0; i < 2; ++i) EXPECT(!device->stream_destroy(streams[i]));
}

void finish_streams(void)
{
    for (int i = 0; i < 2; ++i) EXPECT(!device->stream_finish(streams[i]));
    EXPECT(!device->stream_finish(NULL));
}

ring_field new_device_field(int levels, int stamp)
{
    ring_field field = {context, levels, .stamp = stamp};
    for (int local = 0; local < halogen_local_count(context); ++local) {
        void *memory = NULL;
        OK(halogen_memory_allocate(HALOGEN_MEMORY_DEVICE, 4 * (size_t)levels * 8, &memory));
        field.arrays[local] = memory;
    }
    return field;
}

void free_device_field(ring_field *field)
{
    for (int local = 0; local < halogen_local_count(context); ++local) {
        OK(halogen_memory_free(field->arrays[local]));
    }
}

int verified;

void produce(void *field)
{
    stamp_field(field, ((ring_field *)field)->stamp + 1);
}

void consume(void *field)
{
    EXPECT(has_halo(field));
    ++verified;
}

void consume_one_way(void *data)
{
    const ring_field *field = data;
    EXPECT(rank == 0 || field->arrays[1][3] == stamped(field->stamp, 0, 0, 1));
    ++verified;
}

void queue_round(halogen_exchange *halo, void *stream, ring_field *field)
{
    emulator_enqueue(stream, produce, field);
    OK(ring_halo_start_device(halo, stream, field->arrays));
    OK(halogen_wait(halo));
    emulator_enqueue(stream, consume, field);
}

/* Field i always uses the stream `choices[i % 2]`. */
static void rotate_fields(int field_count, void *const choices[2])
{
    halogen_exchange *halo = NULL;
    ring_field fields[50];
    OK(ring_halo_create(context, LEVELS, &halo));
    for (int i = 0; i < field_count; ++i) fields[i] = new_device_field(LEVELS, 1000 * i);
    for (int round = 0; round < ROUNDS; ++round) {
        if (round % 7 == rank) pause_for(300);
        queue_round(halo, choices[round % field_count % 2], &fields[round % field_count]);
    }
    OK(halogen_exchange_destroy(halo));
    finish_streams();
    EXPECT(verified == ROUNDS);
    for (int i = 0; i < field_count; ++i) free_device_field(&fields[i]);
}

/* The pack must wait for the producer, and the next round's message for this round's reader. */
static void producer_and_reader_on_one_stream(void)
{
    open_device();
    rotate_fields(1, (void *[]){streams[0], streams[0]});
    close_device();
}

static void expect_no_halo_yet(void *data)
{
    const ring_field *field = data;
    for (int local = 0; local < halogen_local_count(context); ++local) {
        const int domain = halogen_local_domain(context, local);
        for (int i = 0; i < 4 * field->levels; ++i)
            EXPECT(field->arrays[local][i] == stamped(field->stamp, domain, i / 4, i % 4));
    }
}

/* In each round, only `unfinished` is still on the stream when the exchange starts. */
static void start_behind(void (*unfinished)(void *))
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_halo_create(context, LEVELS, &halo));
    for (int round = 0; round < ROUNDS / 2; ++round) {
        emulator_enqueue(streams[0], produce, &field);
        finish_streams();
        emulator_enqueue(streams[0], unfinished, &field);
        OK(ring_halo_start_device(halo, streams[0], field.arrays));
        OK(halogen_wait(halo));
        emulator_enqueue(streams[0], consume, &field);
    }
    finish_streams();
    EXPECT(verified == ROUNDS / 2);
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
}

static void pack_waits_for_the_producer(void)
{
    start_behind(produce);
}

static void unpack_waits_for_a_reader_of_the_old_halo(void)
{
    start_behind(expect_no_halo_yet);
}

static void messages_pass_through_the_host(void)
{
    producer_and_reader_on_one_stream();
    const emulator_counts counts = emulator_counters();
    EXPECT(counts.mpi_device_buffers == 0);
    EXPECT(counts.copies_to_host >= ROUNDS && counts.copies_to_device >= ROUNDS);
}

/* Prints how many of a round's two copies, on average, the device made to or from pinned slabs. */
static void count_copies_with_slabs(void)
{
    producer_and_reader_on_one_stream();
    if (rank == 0) printf("%g\n", (double)emulator_counters().registered_copies / ROUNDS);
}

/* Rank 1 copies from its slab while rank 0, which only sends, is free to run ahead. */
static void a_slab_is_kept_until_it_is_copied(void)
{
    open_device();
    halogen_exchange *one_way = NULL;
    ring_field field = new_device_field(LEVELS, 0);
    OK(ring_one_way_create(context, LEVELS, &one_way));
    for (int round = 0; round < ROUNDS / 2; ++round) {
        emulator_enqueue(streams[0], produce, &field);
        OK(ring_one_way_start_device(one_way, streams[0], field.arrays));
        for (bool done = false; !done;) {
            OK(halogen_test(one_way, &done));
            if (rank == 1) pause_for(1000);
        }
        emulator_enqueue(streams[0], consume_one_way, &field);
    }
    finish_streams();
    EXPECT(verified == ROUNDS / 2);
    OK(halogen_exchange_destroy(one_way));
    free_device_field(&field);
    close_device();
}

/* With more lists of arrays than an exchange keeps, so that it also waits for their uploads. */
static void each_round_has_a_stream_that_is_destroyed(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field fields[45];
    OK(ring_halo_create(context, 3, &halo));
    for (int i = 0; i < 45; ++i) {
        void *stream = NULL;
        fields[i] = new_device_field(3, 1000 * i);
        EXPECT(!device->stream_create(&stream));
        queue_round(halo, stream, &fields[i]);
        EXPECT(!device->stream_finish(stream) && !device->stream_destroy(stream));
    }
    EXPECT(verified == 45);
    OK(halogen_exchange_destroy(halo));
    for (int i = 0; i < 45; ++i) free_device_field(&fields[i]);
    close_device();
}

static void arrays_rotate_on_the_default_stream(void)
{
    open_device();
    rotate_fields(50, (void *[]){NULL, NULL});
    close_device();
}

static void streams_alternate(void)
{
    open_device();
    rotate_fields(2, streams);
    close_device();
}

/* Each rank chooses for itself, round by round. */
static void host_and_device_rounds_mix(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    OK(ring_halo_create(context, LEVELS, &halo));
    ring_field on_host = new_field(context, LEVELS);
    ring_field on_device = new_device_field(LEVELS, 0);
    for (int round = 0; round < 16; ++round) {
        on_host.stamp = on_device.stamp = round;
        if (round >> rank & 1) {
            exchange_and_verify(halo, &on_host);
        } else {
            queue_round(halo, streams[0], &on_device);
            finish_streams();
        }
    }
    EXPECT(verified == 8);
    OK(halogen_exchange_destroy(halo));
    free_field(&on_host);
    free_device_field(&on_device);
    close_device();
}

/* Prints what the second round of a copy, and of a sum, of two fields asks of the device. */
static void count_device_calls(void)
{
    open_device();
    ring_field u = new_device_field(3, 0);
    ring_field count = new_device_field(1, 0);
    for (int sums = 0; sums < 2; ++sums) {
        halogen_exchange *mixed = NULL;
        OK((sums ? ring_mixed_sum_create : ring_mixed_create)(context, &mixed));
        emulator_counts before = {0};
        for (int round = 0; round < 2; ++round) {
            before = emulator_counters();
            OK((sums ? ring_mixed_sum_start_device : ring_mixed_start_device)(
                mixed, streams[0], u.arrays, (int32_t *const *)count.arrays));
            OK(halogen_wait(mixed));
            EXPECT(!device->stream_finish(streams[0]));
        }
        const emulator_counts now = emulator_counters();
        EXPECT(now.allocations == before.allocations);
        if (rank == 0) {
            printf("%ld launches, %ld urgent, %ld graphs, %ld out, %ld in, %s, %s\n",
                   now.kernel_launches - before.kernel_launches,
                   now.priority_launches - before.priority_launches,
                   now.graph_launches - before.graph_launches,
                   now.copies_to_host - before.copies_to_host,
                   now.copies_to_device - before.copies_to_device,
                   now.host_waits - before.host_waits > 1 ? "waits" : "never waits",
                   now.mpi_device_buffers ? "direct" : "not direct");
        }
        OK(halogen_exchange_destroy(mixed));
    }
    free_device_field(&u);
    free_device_field(&count);
    close_device();
}

static void pool_reuses_and_reports_buffers(void)
{
    open_device();
    ring_field field = new_device_field(LEVELS, 0);
    long allocations = 0;
    for (int turn = 0; turn < 5; ++turn) {
        halogen_exchange *halo = NULL;
        OK(ring_halo_create(context, LEVELS, &halo));
        OK(ring_halo_prepare_device(halo));
        queue_round(halo, streams[0], &field);
        FAILS(halogen_context_destroy(context), HALOGEN_ERROR_STATE, "4 pooled buffers");
        OK(halogen_exchange_destroy(halo));
        if (turn == 0) allocations = emulator_counters().allocations;
    }
    EXPECT(emulator_counters().allocations == allocations);
    finish_streams();
    free_device_field(&field);
    close_device();
}

static void device_misuse_changes_nothing(void)
{
    open_device();
    halogen_exchange *halo = NULL;
    ring_field field = new_device_field(1, 0);
    OK(ring_halo_create(context, 1, &halo));
    FAILS(ring_sum_start_device(halo, NULL, field.arrays), HALOGEN_ERROR_ARGUMENT, "another");
    FAILS(ring_halo_start_device(halo, NULL, NULL), HALOGEN_ERROR_ARGUMENT, "field h");
    emulator_enqueue(streams[0], produce, &field);
    OK(ring_halo_start_device(halo, streams[0], field.arrays));
    FAILS(ring_halo_start_device(halo, streams[1], field.arrays), HALOGEN_ERROR_STATE, "in flight");
    FAILS(ring_halo_start(halo, field.arrays), HALOGEN_ERROR_STATE, "in flight");
    /* Start has sent, so a peer's wait can end while this rank blocks. */
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait(halo));
    if (rank != 0) MPI_Barrier(MPI_COMM_WORLD);
    emulator_enqueue(streams[0], consume, &field);
    finish_streams();
    OK(halogen_exchange_destroy(halo));
    free_device_field(&field);
    close_device();
}

/* Only rank 1 lacks a device. */
static void no_device_fails_all(void)
{
    context = new_context(NULL);
    halogen_exchange *halo = NULL;
    OK(ring_halo_create(context, 1, &halo));
    FAILS(ring_halo_prepare_device(halo), HALOGEN_ERROR_DEVICE, "there is no");
    ring_field field = new_field(context, 1);
    exchange_and_verify(halo, &field);
    free_field(&field);
    OK(halogen_exchange_destroy(halo));
    OK(halogen_context_destroy(context));
}

/* The emulator's kernels can reach these mappings, whose untouched pages cost nothing. */
static void offsets_beyond_32_bits(void)
{
    const size_t points = 3000000000;
    open_device();
    halogen_exchange *vast = NULL;
    int32_t *arrays[2];
    OK(ring_vast_create(context, &vast));
    for (int on_device = 0; on_device < 2; ++on_device) {
        for (int i = 0; i < 2; ++i) {
            arrays[i] = mmap(NULL, 3 * points * 4, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
            EXPECT(arrays[i] != MAP_FAILED);
            arrays[i][2 * points + 2] = 100 + 2 * rank + i;
        }
        OK(on_device ? ring_vast_start_device(vast, NULL, arrays) : ring_vast_start(vast, arrays));
        OK(halogen_wait(vast));
        finish_streams();
        for (int i = 0; i < 2; ++i) {
            EXPECT(arrays[i][2 * points] == 100 + (2 * rank + i + 3) % 4);
            munmap(arrays[i], 3 * points * 4);
        }
    }
    OK(halogen_exchange_destroy(vast));
    close_device();
}

/* On one rank. */
static void one_device_array_for_two_domains(void)
{
    open_device();
    halogen_exchange *joined = NULL;
    OK(ring_joined_create(context, LEVELS, &joined));
    ring_field field = new_device_field(LEVELS, 0);
    double *const twice[] = {field.arrays[0], field.arrays[1], field.arrays[1], field.arrays[3]};
    FAILS(ring_joined_start_device(joined, streams[0], twice), HALOGEN_ERROR_ARGUMENT, "one array");
    OK(halogen_exchange_destroy(joined));
    free_device_field(&field);
    close_device();
}

static const scenario device_scenarios[] = {
    {"one_device_array_for_two_domains", one_device_array_for_two_domains},
    {"producer_and_reader_on_one_stream", producer_and_reader_on_one_stream},
    {"pack_waits_for_the_producer", pack_waits_for_the_producer},
    {"unpack_waits_for_a_reader_of_the_old_halo", unpack_waits_for_a_reader_of_the_old_halo},
    {"messages_pass_through_the_host", messages_pass_through_the_host},
    {"count_copies_with_slabs", count_copies_with_slabs},
    {"a_slab_is_kept_until_it_is_copied", a_slab_is_kept_until_it_is_copied},
    {"each_round_has_a_stream_that_is_destroyed", each_round_has_a_stream_that_is_destroyed},
    {"arrays_rotate_on_the_default_stream", arrays_rotate_on_the_default_stream},
    {"streams_alternate", streams_alternate},
    {"host_and_device_rounds_mix", host_and_device_rounds_mix},
    {"count_device_calls", count_device_calls},
    {"pool_reuses_and_reports_buffers", pool_reuses_and_reports_buffers},
    {"device_misuse_changes_nothing", device_misuse_changes_nothing},
    {"no_device_fails_all", no_device_fails_all},
    {"offsets_beyond_32_bits", offsets_beyond_32_bits},
    {NULL, NULL},
};

const scenario *const scenario_lists[] = {device_scenarios, stream_scenarios, NULL};
