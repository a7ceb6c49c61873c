/* Every call in every mode, with or without a device. */
#include "scenario.h"

#include <pthread.h>
#include <stdint.h>

enum {
    BYTES = 1000,
    THREADS = 4
};

static bool is_mirrored(halogen_memory_mode requested)
{
    const halogen_memory_mode mode = granted(requested);
    return mode == HALOGEN_MEMORY_MIRRORED || mode == HALOGEN_MEMORY_PINNED;
}

static void expect_allocation(const void *memory, halogen_memory_mode mode, size_t bytes)
{
    const halogen_memory_info info = query(memory);
    EXPECT(info.start == memory && info.bytes == bytes && !info.attached);
    EXPECT(info.mode == granted(mode) && info.requested_mode == mode);
}

static void allocate_and_query(void)
{
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        unsigned char *memory = allocate(mode, BYTES);
        expect_allocation(memory, mode, BYTES);
        EXPECT(!query(memory).mirror && query(memory + BYTES - 1).start == memory);
        EXPECT(spied.live[HALOGEN_SPACE_DEVICE] == (granted(mode) == HALOGEN_MEMORY_DEVICE));
        EXPECT(spied.live[HALOGEN_SPACE_PINNED] == (granted(mode) == HALOGEN_MEMORY_PINNED));
        EXPECT(spied.live[HALOGEN_SPACE_MANAGED] == (granted(mode) == HALOGEN_MEMORY_MANAGED));
        halogen_memory_info info;
        REFUSED(halogen_memory_query(memory + BYTES, &info), "no live allocation");

        unsigned char *empty = allocate(mode, 0);
        expect_allocation(empty, mode, 0);
        EXPECT(halogen_memory_live_count() == 2);
        OK(halogen_memory_free(memory));
        OK(halogen_memory_free(empty));
    }
    OK(halogen_memory_free(NULL));
}

/* What a portable model does, which must work whatever mode it was granted. */
static void round_trip(unsigned char *memory, size_t bytes, int stamp)
{
    stamp_host(memory, bytes, stamp);
    OK(halogen_memory_sync_to_device(memory, bytes));
    EXPECT(device_has(device_pointer(memory), bytes, stamp));
    stamp_device(device_pointer(memory), bytes, stamp + 1);
    OK(halogen_memory_sync_to_host(memory, bytes));
    EXPECT(host_has(memory, bytes, stamp + 1));
}

static void mirrors(void)
{
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        unsigned char *memory = allocate(mode, BYTES);
        stamp_in(mode, memory, BYTES, 1);
        OK(halogen_memory_sync_to_host(memory, BYTES));
        OK(halogen_memory_sync_to_device(memory + BYTES, 0));
        EXPECT(has_in(mode, memory, BYTES, 1) && !query(memory).mirror);
        if (mode != HALOGEN_MEMORY_HOST) {
            unsigned char *inside = device_pointer(memory + 100), *start = device_pointer(memory);
            EXPECT(inside == start + 100 && (start != memory) == is_mirrored(mode));
            EXPECT(query(memory).mirror == (is_mirrored(mode) ? start : NULL));
            EXPECT(halogen_memory_live_count() == 1);
        }
        if (mode != HALOGEN_MEMORY_HOST && mode != HALOGEN_MEMORY_DEVICE)
            round_trip(memory, BYTES, 2);
        OK(halogen_memory_free(memory));
    }
}

static void partial_syncs(void)
{
    unsigned char *memory = allocate(HALOGEN_MEMORY_MIRRORED, 753),
                  *mirror = device_pointer(memory);
    EXPECT(query(mirror + 1).start == mirror && query(mirror).mode == HALOGEN_MEMORY_DEVICE);
    /* The pattern's period is 251, so each third can be checked alone. */
    stamp_host(memory, 753, 1);
    stamp_device(mirror, 753, 2);
    OK(halogen_memory_sync_to_device(memory + 251, 251));
    EXPECT(device_has(mirror, 251, 2) && device_has(mirror + 251, 251, 1) &&
           device_has(mirror + 502, 251, 2));
    stamp_device(mirror, 753, 3);
    OK(halogen_memory_sync_to_host(memory + 251, 251));
    EXPECT(host_has(memory, 251, 1) && host_has(memory + 251, 251, 3) &&
           host_has(memory + 502, 251, 1));
    REFUSED(halogen_memory_sync_to_host(mirror, 1), "in a mirror");
    REFUSED(halogen_memory_free(mirror), "in a mirror");
    OK(halogen_memory_free(memory));
    halogen_memory_info info;
    REFUSED(halogen_memory_query(mirror, &info), "no live allocation");
}

static void reallocate(void)
{
    static const size_t sizes[] = {70000, 70000, 300, 0, 50};
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        size_t bytes = BYTES;
        void *memory = allocate(mode, bytes);
        for (int step = 0; step < 5; ++step) {
            const bool with_mirror = is_mirrored(mode) && step > 0;
            stamp_in(mode, memory, bytes, step);
            if (with_mirror) stamp_device(device_pointer(memory), bytes, step + 10);
            const size_t kept = sizes[step] < bytes ? sizes[step] : bytes;
            bytes = sizes[step];
            OK(halogen_memory_reallocate(&memory, bytes));
            expect_allocation(memory, mode, bytes);
            EXPECT(has_in(mode, memory, kept, step));
            EXPECT((query(memory).mirror != NULL) == with_mirror);
            if (with_mirror) EXPECT(device_has(device_pointer(memory), kept, step + 10));
        }
        OK(halogen_memory_free(memory));
    }
}

static void change_mode(void)
{
    int stamp = 0;
    for (halogen_memory_mode from = 0; from < MODE_COUNT; ++from) {
        for (halogen_memory_mode to = 0; to < MODE_COUNT; ++to) {
            void *memory = allocate(from, BYTES), *before = memory;
            stamp_in(from, memory, BYTES, ++stamp);
            if (is_mirrored(from)) stamp_device(device_pointer(memory), BYTES, stamp + 100);
            OK(halogen_memory_change_mode(&memory, to));
            expect_allocation(memory, to, BYTES);
            EXPECT(has_in(to, memory, BYTES, stamp) && (from != to || memory == before));
            const unsigned char *mirror = query(memory).mirror;
            EXPECT((mirror != NULL) == (is_mirrored(from) && is_mirrored(to)));
            if (mirror) EXPECT(device_has(mirror, BYTES, stamp + 100));
            OK(halogen_memory_free(memory));
        }
    }
}

static void copy(void)
{
    int stamp = 0;
    for (halogen_memory_mode from = 0; from < MODE_COUNT; ++from) {
        unsigned char *source = allocate(from, 600);
        for (halogen_memory_mode to = 0; to < MODE_COUNT; ++to) {
            unsigned char *target = allocate(to, 753);
            stamp_in(to, target, 753, 0);
            stamp_in(from, source + 13, 587, ++stamp);
            OK(halogen_memory_copy(target + 251, source + 13, 251));
            EXPECT(has_in(to, target + 251, 251, stamp));
            EXPECT(has_in(to, target, 251, 0) && has_in(to, target + 502, 251, 0));
            OK(halogen_memory_free(target));
        }
        unsigned char in[300], out[300] = {0};
        unsigned char *through = from == HALOGEN_MEMORY_HOST ? source : device_pointer(source);
        stamp_host(in, sizeof in, ++stamp);
        OK(halogen_memory_copy(through, in, sizeof in));
        OK(halogen_memory_copy(through + 300, through, sizeof in));
        OK(halogen_memory_copy(out, through + 300, sizeof out));
        EXPECT(host_has(out, sizeof out, stamp));
        OK(halogen_memory_free(source));
    }
    OK(halogen_memory_copy(NULL, NULL, 0));
}

static void prefetch(void)
{
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        const int managed = granted(mode) == HALOGEN_MEMORY_MANAGED;
        unsigned char *memory = allocate(mode, BYTES);
        spied.prefetches[false] = spied.prefetches[true] = 0;
        OK(halogen_memory_prefetch(memory + 10, BYTES - 10, true, NULL));
        EXPECT(spied.prefetches[true] == managed && spied.prefetches[false] == 0);
        OK(halogen_memory_prefetch(memory, BYTES, false, NULL));
        EXPECT(spied.prefetches[false] == managed && !query(memory).mirror);
        OK(halogen_memory_free(memory));
    }
}

static void attach(void)
{
    unsigned char array[BYTES];
    void *middle = array + 100;
    OK(halogen_memory_attach(middle, 200));
    const halogen_memory_info info = query(array + 299);
    EXPECT(info.start == middle && info.bytes == 200 && info.attached && !info.mirror);
    EXPECT(info.mode == granted(HALOGEN_MEMORY_MIRRORED));
    round_trip(middle, 200, 1);

    FAILS(halogen_memory_attach(array, 101), HALOGEN_ERROR_STATE, "still attached");
    FAILS(halogen_memory_attach(array + 299, 1), HALOGEN_ERROR_STATE, "still attached");
    FAILS(halogen_memory_attach(array, BYTES), HALOGEN_ERROR_STATE, "still attached");
    OK(halogen_memory_attach(array, 100));
    OK(halogen_memory_attach(array + 300, 1));
    EXPECT(halogen_memory_live_count() == 3);
    REFUSED(halogen_memory_free(middle), "only be detached");
    REFUSED(halogen_memory_reallocate(&middle, 1), "only be detached");
    REFUSED(halogen_memory_change_mode(&middle, HALOGEN_MEMORY_HOST), "only be detached");

    OK(halogen_memory_detach(array));
    OK(halogen_memory_detach(middle));
    OK(halogen_memory_detach(array + 300));
    REFUSED(halogen_memory_detach(middle), "no live allocation");
    EXPECT(host_has(middle, 200, 2));
}

static void misuse_allocation(halogen_memory_mode mode)
{
    unsigned char other[BYTES + 1] = {0};
    unsigned char *start = allocate(mode, BYTES);
    void *memory = start, *inside = start + 1;
    stamp_in(mode, start, BYTES, 1);
    REFUSED(halogen_memory_free(inside), "not the start");
    REFUSED(halogen_memory_reallocate(&inside, 1), "not the start");
    REFUSED(halogen_memory_change_mode(&inside, mode), "not the start");
    REFUSED(halogen_memory_change_mode(&memory, (halogen_memory_mode)-1), "not a memory mode");
    REFUSED(halogen_memory_detach(memory), "not attached");
    FAILS(halogen_memory_attach(inside, 1), HALOGEN_ERROR_STATE, "an allocation");
    FAILS(halogen_memory_reallocate(&memory, SIZE_MAX), HALOGEN_ERROR_MEMORY, "no allocation can");
    REFUSED(halogen_memory_copy(inside, other, BYTES), "past the end");
    REFUSED(halogen_memory_copy(other, inside, SIZE_MAX), "past the end");
    REFUSED(halogen_memory_copy(inside, start, 2), "overlap");
    REFUSED(halogen_memory_copy(start, inside, 2), "overlap");
    REFUSED(halogen_memory_copy(start, NULL, 1), "NULL");
    REFUSED(halogen_memory_sync_to_device(inside, BYTES), "past the end");
    REFUSED(halogen_memory_sync_to_host(inside, BYTES), "past the end");
    REFUSED(halogen_memory_prefetch(inside, BYTES, true, NULL), "past the end");
    REFUSED(halogen_memory_device_pointer(start, NULL), "NULL");
    REFUSED(halogen_memory_query(start, NULL), "NULL");
    if (mode == HALOGEN_MEMORY_HOST)
        REFUSED(halogen_memory_device_pointer(start, &inside), "host-only");
    EXPECT(memory == start && has_in(mode, start, BYTES, 1) && !query(start).mirror);
    OK(halogen_memory_free(start));
    REFUSED(halogen_memory_free(start), "no live allocation");
}

static void misuse(void)
{
    for (halogen_memory_mode mode = 0; mode < MODE_COUNT; ++mode) {
        misuse_allocation(mode);
    }
    char unknown = 0;
    void *memory = NULL;
    REFUSED(halogen_memory_allocate((halogen_memory_mode)5, 1, &memory), "5 is not a memory mode");
    REFUSED(halogen_memory_allocate(HALOGEN_MEMORY_HOST, 1, NULL), "NULL");
    REFUSED(halogen_memory_reallocate(NULL, 1), "NULL");
    REFUSED(halogen_memory_reallocate(&memory, 1), "no live allocation");
    REFUSED(halogen_memory_change_mode(NULL, HALOGEN_MEMORY_HOST), "NULL");
    REFUSED(halogen_memory_attach(NULL, 1), "NULL");
    REFUSED(halogen_memory_attach(&unknown, 0), "0 bytes");
    REFUSED(halogen_memory_device_pointer(&unknown, &memory), "no live allocation");
    REFUSED(halogen_memory_sync_to_device(&unknown, 1), "no live allocation");
    FAILS(halogen_memory_select_device(MPI_COMM_WORLD), HALOGEN_ERROR_STATE, "MPI is not running");
}

/* `slice` is this thread's part of an array whose mirror all of them race to make. */
static void *churn(void *slice)
{
    const int stamp = *(unsigned char *)slice;
    for (int step = 0; step < 100; ++step) {
        const halogen_memory_mode first = (step + stamp) % 5, second = step / 5 % 5;
        round_trip(slice, BYTES, stamp + step);
        void *memory = allocate(first, BYTES);
        stamp_in(first, memory, BYTES, stamp + step);
        OK(halogen_memory_reallocate(&memory, BYTES + 1 + (size_t)step));
        OK(halogen_memory_change_mode(&memory, second));
        EXPECT(has_in(second, memory, BYTES, stamp + step));
        OK(halogen_memory_free(memory));
    }
    return NULL;
}

static void threads(void)
{
    unsigned char *common = allocate(HALOGEN_MEMORY_MIRRORED, THREADS * BYTES);
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; ++i) {
        common[i * BYTES] = (unsigned char)(9 * i);
        EXPECT(pthread_create(&workers[i], NULL, churn, &common[i * BYTES]) == 0);
    }
    for (int i = 0; i < THREADS; ++i) EXPECT(pthread_join(workers[i], NULL) == 0);
    OK(halogen_memory_free(common));
}

const scenario mode_scenarios[] = {
    {"allocate_and_query", allocate_and_query},
    {"mirrors", mirrors},
    {"partial_syncs", partial_syncs},
    {"reallocate", reallocate},
    {"change_mode", change_mode},
    {"copy", copy},
    {"prefetch", prefetch},
    {"attach", attach},
    {"misuse", misuse},
    {"threads", threads},
    {NULL, NULL},
};
