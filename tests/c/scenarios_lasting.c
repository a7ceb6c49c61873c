/* Scenarios about long runs and large sizes. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares MAP_NORESERVE */
#include "halogen_plan.h"
#include "halogen_stats.h"
#include "scenario.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static long resident_pages(void)
{
    char line[128] = "";
    char *second = line;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fgets(line, sizeof line, file));
    fclose(file);
    strtol(line, &second, 10);
    return strtol(second, NULL, 10);
}

/* A halo and a one-way link in flight together, with each rank late now and then. */
static void soak(void)
{
    const char *wanted = getenv("SOAK_ROUNDS");
    const int rounds = wanted ? (int)strtol(wanted, NULL, 10) : 20;
    fixture made = set_up(ring_halo_create, 5);
    halogen_exchange *one_way = NULL;
    OK(ring_one_way_create(made.context, 5, &one_way));
    ring_field *line = &made.fields[1];
    uint64_t random = (uint64_t)rank + 1;
    size_t heap = 0;
    long pages = 0;
    for (int round = 1; round <= rounds; ++round) {
        random = random * UINT64_C(6364136223846793005) + 1;
        if (random >> 56 == 0) pause_for((int)(random >> 40 & 127));
        stamp_field(line, round);
        OK(ring_one_way_start(one_way, line->arrays));
        exchange_and_verify(made.exchanges[0], &made.fields[0]);
        OK(halogen_wait(one_way));
        const int last = halogen_local_count(made.context) - 1;
        for (int level = 0; rank == rank_count - 1 && level < 5; ++level)
            EXPECT(line->arrays[last][4 * level + 3] == stamped(round, 0, level, 1));
        if (round != rounds / 10) continue;
        pages = resident_pages();
        heap = mallinfo2().uordblks;
    }
    halogen_stats stats;
    OK(halogen_get_stats(one_way, &stats));
    EXPECT(stats.rounds == (uint64_t)rounds);
    const long grown = resident_pages() - pages;
    printf("%d rounds; growth: %ld pages, %ld heap bytes\n", rounds, grown,
           (long)(mallinfo2().uordblks - heap));
    OK(halogen_exchange_destroy(one_way));
    tear_down(&made);
}

/* Only the pages that the exchange touches are ever real. */
static void a_field_beyond_32_bits(void)
{
    const size_t points = 3000000000;
    halogen_context *context = new_context(NULL);
    halogen_exchange *vast = NULL;
    int32_t *arrays[2];
    OK(ring_vast_create(context, &vast));
    for (int i = 0; i < 2; ++i) {
        arrays[i] = mmap(NULL, 3 * points * 4, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        EXPECT(arrays[i] != MAP_FAILED);
        arrays[i][2 * points + 2] = 100 + 2 * rank + i;
    }
    OK(ring_vast_start(vast, arrays));
    OK(halogen_wait(vast));
    for (int i = 0; i < 2; ++i) {
        EXPECT(arrays[i][2 * points] == 100 + (2 * rank + i + 3) % 4);
        munmap(arrays[i], 3 * points * 4);
    }
    OK(halogen_exchange_destroy(vast));
    OK(halogen_context_destroy(context));
}

static void several_contexts_in_flight(void)
{
    const int dealt[] = {1, 0, 1, 0};
    fixture made[] = {set_up(ring_halo_create, 7),
                      set_up_with(&(halogen_options){.domain_rank = dealt}, ring_halo_create, 7),
                      set_up_with(&(halogen_options){.transport = HALOGEN_TRANSPORT_MPI},
                                  ring_halo_create, MANY_LEVELS)};
    for (int round = 1; round < 10; ++round) {
        for (int turn = 0; turn < 6; ++turn) {
            fixture *one = &made[(rank ? 5 - turn : turn) % 3];
            if (turn < 3) {
                stamp_field(one->fields, round);
                OK(ring_halo_start(one->exchanges[0], one->fields->arrays));
            } else {
                OK(halogen_wait(one->exchanges[0]));
                EXPECT(has_halo(one->fields));
            }
        }
    }
    for (int i = 0; i < 3; ++i) tear_down(&made[i]);
}

static void ranks_have_different_descriptions(void)
{
    halogen_mesh other = ring_mesh;
    other.signature += (uint64_t)rank;
    halogen_context *context = NULL;
    FAILS(halogen_context_create(&other, MPI_COMM_WORLD, NULL, &context), HALOGEN_ERROR_MISMATCH,
          "built from different descriptions");
}

static void mpi_has_no_shared_windows(void)
{
    refuses_shared_windows = true;
    fixture made = set_up(ring_halo_create, 5);
    exchange_and_verify(made.exchanges[1], &made.fields[1]);
    EXPECT(mpi_calls.send_requests == 2);
    tear_down(&made);
}

/* For a real /dev/shm of 64 MiB. The spy on statvfs reports plenty, as if others filled it late. */
static void shared_memory_fills_up(void)
{
    const int levels = 3000000;
    fixture made = set_up(ring_halo_create, levels);
    exchange_and_verify(made.exchanges[1], &made.fields[1]);
    EXPECT(mpi_calls.send_requests == 2);
    tear_down(&made);

    halogen_context *context = NULL;
    halogen_exchange *halo = NULL;
    const halogen_options options = {.transport = HALOGEN_TRANSPORT_RMA};
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &options, &context));
    FAILS(ring_halo_create(context, levels, &halo), HALOGEN_ERROR_LIMIT, "/dev/shm was full");
    OK(halogen_context_destroy(context));
}

/* The last rank dawdles in MPI, where it would take in all that the first sends. */
static void a_senders_lead_is_bounded(void)
{
    const int rounds = 1000;
    fixture made = set_up(ring_one_way_create, 5);
    MPI_Request finished = MPI_REQUEST_NULL;
    if (rank == 1) {
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &finished);
        int has_finished = 0;
        for (int look = 0; look < 5000 && !has_finished; ++look) {
            pause_for(20);
            MPI_Test(&finished, &has_finished, MPI_STATUS_IGNORE);
        }
        EXPECT(!has_finished);
    }
    for (int round = 0; round < rounds; ++round) {
        OK(ring_one_way_start(made.exchanges[0], made.fields[0].arrays));
        OK(halogen_wait(made.exchanges[0]));
    }
    if (rank == 0) MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Wait(&finished, MPI_STATUS_IGNORE);
    tear_down(&made);
}

const scenario lasting_scenarios[] = {
    {"mpi_has_no_shared_windows", mpi_has_no_shared_windows},
    {"shared_memory_fills_up", shared_memory_fills_up},
    {"a_senders_lead_is_bounded", a_senders_lead_is_bounded},
    {"soak", soak},
    {"a_field_beyond_32_bits", a_field_beyond_32_bits},
    {"several_contexts_in_flight", several_contexts_in_flight},
    {"ranks_have_different_descriptions", ranks_have_different_descriptions},
    {NULL, NULL},
};
