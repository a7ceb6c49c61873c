/* Scenarios about statistics, traces, time-outs and HALOGEN_DEBUG. */
#include "scenario.h"

#include "halogen_progress.h"
#include "halogen_stats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LATENESS 30000 /* microseconds */

/* Rank 1 starts each round late. */
static void run_late_rounds(fixture *f, int rounds)
{
    for (int round = 0; round < rounds; ++round) {
        stamp_field(&f->fields[0], round);
        OK(ring_halo_start(f->exchanges[0], f->fields[0].arrays));
        OK(halogen_wait(f->exchanges[0]));
        if (rank == 1) pause_for(LATENESS);
    }
}

static void counters(void)
{
    for (int timed = 0; timed < 2; ++timed) {
        fixture f = set_up_with(&(halogen_options){.timers = timed}, ring_halo_create, 1000);
        run_late_rounds(&f, 5);
        halogen_stats all;
        halogen_peer_stats peer;
        OK(halogen_get_stats(f.exchanges[0], &all));
        OK(halogen_get_peer_stats(f.exchanges[0], 0, &peer));
        FAILS(halogen_get_peer_stats(f.exchanges[0], 1, &peer), HALOGEN_ERROR_ARGUMENT, "1 peers");
        EXPECT(all.rounds == 5 && all.peer_count == 1 && peer.rounds == 5);
        EXPECT(all.bytes_sent == sizeof(double) * 5 * 2000 && all.bytes_received == all.bytes_sent);
        EXPECT(peer.rank == 1 - rank && peer.bytes_sent == all.bytes_sent);
        const char *transport = getenv("HALOGEN_TRANSPORT");
        EXPECT(transport && strcmp(peer.transport, transport) == 0);
        const double times[] = {all.pack_seconds, all.local_seconds, all.unpack_seconds,
                                peer.pack_seconds, peer.unpack_seconds};
        for (int i = 0; i < 5; ++i) EXPECT((times[i] > 0) == timed);
        if (rank == 0) EXPECT((all.wait_seconds > 1e-6 * LATENESS) == timed);
        if (rank == 0) EXPECT((peer.wait_seconds > 1e-6 * LATENESS) == timed);
        tear_down(&f);
    }
}

static void late_rounds_on_skewed_clocks(void)
{
    clock_skew_seconds = 1000 * rank;
    fixture f = set_up(ring_halo_create, 1000);
    run_late_rounds(&f, 4);
    tear_down(&f);
}

/* Many models destroy nothing. */
static void late_rounds_and_no_destroy(void)
{
    static fixture f;
    f = set_up(ring_halo_create, 1000);
    run_late_rounds(&f, 4);
    MPI_Finalize();
    _Exit(0);
}

static void time_out_names_the_missing_peer(void)
{
    fixture f = set_up(ring_halo_create, 3);
    halogen_exchange *halo = f.exchanges[0];
    MPI_Barrier(MPI_COMM_WORLD);
    OK(ring_halo_start(halo, f.fields[0].arrays));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait(halo));

    stamp_field(&f.fields[0], 1);
    if (rank != 2) OK(ring_halo_start(halo, f.fields[0].arrays));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        FAILS(halogen_wait(halo), HALOGEN_ERROR_TIMEOUT,
              "exchange halo: rank 0 has waited 0.5 s for round 2; no message from rank 2");
    }
    if (rank == 1) FAILS(halogen_wait_all(1, &halo), HALOGEN_ERROR_TIMEOUT, "from rank 2");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2) OK(ring_halo_start(halo, f.fields[0].arrays));
    MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait(halo));
    EXPECT(has_halo(&f.fields[0]));
    tear_down(&f);
}

/* The last local domain of rank 0 is 1 on two ranks: its point 1 goes to a domain of the same rank,
 * and its point 2 to another rank. */
static void debug_poisons_and_watches(void)
{
    fixture f = set_up(ring_halo_create, 3);
    for (int point = 1; point <= 2; ++point) {
        halogen_exchange *halo = f.exchanges[point - 1];
        exchange_and_verify(halo, &f.fields[0]);
        OK(ring_halo_start(halo, f.fields[0].arrays));
        double *values = f.fields[0].arrays[1];
        for (int i = 0; i < 12; ++i) EXPECT(!!isnan(values[i]) == (i % 4 == 0 || i % 4 == 3));
        if (rank == 1) {
            OK(halogen_wait(halo));
            continue;
        }
        values[8 + point] += 1;
        FAILS(halogen_wait(halo), HALOGEN_ERROR_SOURCE_WRITTEN,
              point == 1 ? "field h, domain 1, point 1" : "field h, domain 1, point 2");
    }
    tear_down(&f);

    f = set_up(ring_sum_create, 3);
    OK(ring_sum_start(f.exchanges[0], f.fields[0].arrays));
    f.fields[0].arrays[0][2] += 1; /* no source */
    if (rank == 1) f.fields[0].arrays[1][5] += 1;
    EXPECT(halogen_wait(f.exchanges[0]) == (rank == 1 ? HALOGEN_ERROR_SOURCE_WRITTEN : HALOGEN_OK));
    EXPECT(rank == 0 || last_error_has("field h, domain 3, point 1"));
    tear_down(&f);
}

const scenario insight_scenarios[] = {
    {"counters", counters},
    {"late_rounds_on_skewed_clocks", late_rounds_on_skewed_clocks},
    {"late_rounds_and_no_destroy", late_rounds_and_no_destroy},
    {"time_out_names_the_missing_peer", time_out_names_the_missing_peer},
    {"debug_poisons_and_watches", debug_poisons_and_watches},
    {NULL, NULL},
};
