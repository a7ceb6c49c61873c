/* Naming and selecting a device, its failures, and halogen_device.h itself. */
#include "scenario.h"

#include <pthread.h>

enum {
    BYTES = 1000
};

static void in_another_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, work, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void change_device(void)
{
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        OK(halogen_memory_use(&spy));
        void *memory = allocate(mode, BYTES);
        OK(halogen_memory_use(&spy));
        if (mode == HALOGEN_MEMORY_HOST) {
            OK(halogen_memory_use(backend));
        } else {
            FAILS(halogen_memory_use(backend), HALOGEN_ERROR_STATE, "memory is live");
            FAILS(halogen_memory_use(NULL), HALOGEN_ERROR_STATE, "no device");
        }
        OK(halogen_memory_free(memory));
    }

    /* What fell back before there was a device moves only when it is asked to. */
    OK(halogen_memory_use(NULL));
    void *early = allocate(HALOGEN_MEMORY_DEVICE, BYTES);
    stamp_host(early, BYTES, 1);
    OK(halogen_memory_use(&spy));
    OK(halogen_memory_reallocate(&early, 2 * BYTES));
    EXPECT(query(early).mode == HALOGEN_MEMORY_HOST);
    void *on_device = NULL;
    FAILS(halogen_memory_device_pointer(early, &on_device), HALOGEN_ERROR_STATE, "change its mode");
    OK(halogen_memory_change_mode(&early, HALOGEN_MEMORY_DEVICE));
    EXPECT(query(early).mode == HALOGEN_MEMORY_DEVICE && device_has(early, BYTES, 1));
    OK(halogen_memory_free(early));
}

static void failures(void)
{
    void *memory = NULL, *on_device = NULL;
    spied.fuse = 1;
    FAILS(halogen_memory_allocate(HALOGEN_MEMORY_DEVICE, 8, &memory), HALOGEN_ERROR_DEVICE,
          "cannot allocate 8 bytes: blown fuse");
    EXPECT(!memory && halogen_memory_live_count() == 0);

    void *const before = memory = allocate(HALOGEN_MEMORY_PINNED, BYTES);
    spied.fuse = 1;
    FAILS(halogen_memory_device_pointer(memory, &on_device), HALOGEN_ERROR_DEVICE, "blown fuse");
    stamp_host(memory, BYTES, 1);
    stamp_device(device_pointer(memory), BYTES, 2);
    /* The new array, its mirror, and the copy between the mirrors. */
    for (int call = 1; call <= 3; ++call) {
        spied.fuse = call;
        FAILS(halogen_memory_reallocate(&memory, 2 * BYTES), HALOGEN_ERROR_DEVICE, "blown fuse");
    }
    for (int call = 1; call <= 2; ++call) {
        spied.fuse = call;
        FAILS(halogen_memory_change_mode(&memory, HALOGEN_MEMORY_DEVICE), HALOGEN_ERROR_DEVICE,
              "blown fuse");
    }
    spied.fuse = 1;
    FAILS(halogen_memory_sync_to_host(memory, BYTES), HALOGEN_ERROR_DEVICE, "cannot copy");
    EXPECT(memory == before && query(memory).bytes == BYTES);
    EXPECT(host_has(memory, BYTES, 1) && device_has(device_pointer(memory), BYTES, 2));
    OK(halogen_memory_free(memory));
}

static void *contested;

static void *make_mirror(void *memory)
{
    stamp_device(device_pointer(memory), BYTES, 1);
    return NULL;
}

static void overtake(void)
{
    spied.before_allocate = NULL;
    in_another_thread(make_mirror, contested);
}

/* A second thread makes the mirror while the first is inside the device's allocate. */
static void race_for_mirror(void)
{
    contested = allocate(HALOGEN_MEMORY_MIRRORED, BYTES);
    spied.before_allocate = overtake;
    EXPECT(device_has(device_pointer(contested), BYTES, 1));
    EXPECT(spied.live[HALOGEN_SPACE_DEVICE] == 1);
    OK(halogen_memory_free(contested));
}

static void *expect_to_follow(void *number)
{
    OK(halogen_memory_free(allocate(HALOGEN_MEMORY_DEVICE, BYTES)));
    EXPECT(selected_number == *(int *)number);
    return NULL;
}

/* For four ranks on one node, and the spy's three devices. */
static void select_device(void)
{
    int provided = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    REFUSED(halogen_memory_select_device(MPI_COMM_NULL), "MPI_COMM_NULL");
    if (rank == 2) OK(halogen_memory_use(NULL));
    OK(halogen_memory_select_device(MPI_COMM_WORLD));
    int expected = ((int[]){0, 1, -1, 0})[rank];
    EXPECT(selected_number == expected);
    in_another_thread(expect_to_follow, &expected);
    MPI_Finalize();
}

static void streams_and_events(void)
{
    unsigned char *in = allocate(HALOGEN_MEMORY_PINNED, BYTES),
                  *out = allocate(HALOGEN_MEMORY_PINNED, BYTES);
    unsigned char *between = allocate(HALOGEN_MEMORY_DEVICE, BYTES);
    void *first = NULL, *second = NULL, *event = NULL;
    bool done = false;
    EXPECT(backend->select(backend->count()) != NULL);
    EXPECT(!backend->stream_create(&first) && !backend->stream_create(&second));
    EXPECT(!backend->event_create(&event) && !backend->event_test(event, &done) && done);
    for (int stamp = 1; stamp <= 20; ++stamp) {
        stamp_host(in, BYTES, stamp);
        EXPECT(!backend->copy(between, in, BYTES, HALOGEN_HOST_TO_DEVICE, first));
        EXPECT(!backend->event_record(event, first) && !backend->stream_wait(second, event));
        EXPECT(!backend->copy(out, between, BYTES, HALOGEN_DEVICE_TO_HOST, second));
        EXPECT(!backend->event_record(event, second));
        for (done = false; !done;) EXPECT(!backend->event_test(event, &done));
        EXPECT(host_has(out, BYTES, stamp));
    }

    EXPECT((backend->capture_begin == NULL) == (backend->backend == HALOGEN_BACKEND_OMP));
    if (backend->capture_begin) {
        void *graph = NULL;
        EXPECT(!backend->capture_begin(first));
        EXPECT(!backend->copy(between, in, BYTES, HALOGEN_HOST_TO_DEVICE, first));
        EXPECT(!backend->capture_end(first, &graph));
        for (int stamp = 1; stamp <= 2; ++stamp) {
            stamp_host(in, BYTES, stamp);
            EXPECT(!backend->graph_launch(graph, second) && !backend->stream_finish(second));
            EXPECT(device_has(between, BYTES, stamp));
        }
        EXPECT(!backend->graph_destroy(graph));
    }
    EXPECT(!backend->event_destroy(event));
    EXPECT(!backend->stream_destroy(first) && !backend->stream_destroy(second));
    OK(halogen_memory_free(in));
    OK(halogen_memory_free(out));
    OK(halogen_memory_free(between));
}

const scenario device_scenarios[] = {
    {"change_device", change_device},           {"failures", failures},
    {"race_for_mirror", race_for_mirror},       {"select_device", select_device},
    {"streams_and_events", streams_and_events}, {NULL, NULL},
};
