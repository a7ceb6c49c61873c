/* Scenarios about several exchanges at once, their priorities, and synchronous sends. */
#include "scenario.h"

#include "halogen_progress.h"

static void start(fixture *f, int which)
{
    stamp_field(&f->fields[which], f->fields[which].stamp + 1);
    OK(ring_halo_start(f->exchanges[which], f->fields[which].arrays));
}

static void see_them_end_one_by_one(fixture *f)
{
    halogen_exchange *const list[] = {f->exchanges[0], NULL, f->exchanges[1]};
    int index = 0;
    int ended = 0;
    int indices[3];
    bool done = false;
    OK(halogen_test_any(3, list, &index, &done));
    EXPECT(done && index == -1);
    start(f, 0);
    start(f, 1);
    OK(halogen_test_any(3, list, &index, &done));
    EXPECT(!done && index == -1);
    OK(halogen_test_some(3, list, &ended, indices));
    EXPECT(ended == 0);

    MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait_any(3, list, &index));
    EXPECT(index == 2 && has_halo(&f->fields[1]));
    OK(halogen_test_all(3, list, &done));
    EXPECT(!done);

    MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait_some(3, list, &ended, indices));
    EXPECT(ended == 1 && indices[0] == 0 && has_halo(&f->fields[0]));
    OK(halogen_wait_some(3, list, &ended, indices));
    EXPECT(ended == 0);
    FAILS(halogen_wait_all(-1, list), HALOGEN_ERROR_ARGUMENT, "count of exchanges is -1");
    FAILS(halogen_wait_any(3, list, NULL), HALOGEN_ERROR_ARGUMENT, "NULL");
}

static void any_some_and_all(void)
{
    fixture f = set_up(ring_halo_create, 3);
    if (rank == 0) see_them_end_one_by_one(&f);
    for (int which = 1; rank == 1 && which >= 0; --which) {
        MPI_Barrier(MPI_COMM_WORLD);
        start(&f, which);
        OK(halogen_wait_all(2, f.exchanges));
        EXPECT(has_halo(&f.fields[which]));
    }
    tear_down(&f);
}

static void note_first(halogen_exchange *exchange, halogen_status status, void *data)
{
    halogen_exchange **first = data;
    OK(status);
    if (!*first) *first = exchange;
}

/* On one rank both rounds are ready at once, so only the priority can choose. */
static void priority_chooses(void)
{
    fixture f = set_up(ring_halo_create, 3);
    for (int urgent = 0; urgent < 2; ++urgent) {
        OK(halogen_set_priority(f.exchanges[urgent], 1 + urgent));
        halogen_exchange *first = NULL;
        for (int i = 0; i < 2; ++i) {
            start(&f, i);
            OK(halogen_detach(f.exchanges[i], note_first, &first));
        }
        OK(halogen_progress(f.context));
        EXPECT(first == f.exchanges[urgent]);

        int ended = 0;
        int indices[2];
        for (int i = 0; i < 2; ++i) start(&f, i);
        OK(halogen_wait_some(2, f.exchanges, &ended, indices));
        EXPECT(ended == 2 && indices[0] == urgent && indices[1] == 1 - urgent);
    }
    tear_down(&f);
}

static bool send_ends_before_the_receiver_starts(bool synchronous)
{
    fixture f =
        set_up_with(&(halogen_options){.synchronous_send = synchronous}, ring_one_way_create, 1);
    bool done = false;
    for (int round = 0; round < 3; ++round) {
        if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
        OK(ring_one_way_start(f.exchanges[0], f.fields[0].arrays));
        for (int i = 0; rank == 0 && i < (synchronous ? 50 : 5000); ++i) {
            OK(halogen_test(f.exchanges[0], &done));
            if (done) break;
            pause_for(1000);
        }
        if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
        OK(halogen_wait(f.exchanges[0]));
        EXPECT(rank == 1 || done != synchronous);
    }
    EXPECT(rank == 0 || f.fields[0].arrays[1][3] == stamped(0, 0, 0, 1));
    tear_down(&f);
    return done;
}

static void synchronous_send_waits_for_its_receiver(void)
{
    EXPECT(send_ends_before_the_receiver_starts(false) || rank == 1);
    EXPECT(mpi_calls.synchronous_requests == 0);
    EXPECT(!send_ends_before_the_receiver_starts(true));
}

const scenario several_scenarios[] = {
    {"any_some_and_all", any_some_and_all},
    {"priority_chooses", priority_chooses},
    {"synchronous_send_waits_for_its_receiver", synchronous_send_waits_for_its_receiver},
    {NULL, NULL},
};
