/* Scenarios about a model's ordinary slips, which must give an error or the right values. */
#include "halogen_internal.h"
#include "scenario.h"

#include "halogen_builder.h"
#include "halogen_memory.h"
#include "halogen_payload.h"
#include "halogen_progress.h"
#include "halogen_shared.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Arrays ---- */

/* On one rank. `joined` writes point 1 of the domains 0 to 2. */
static void one_array_twice_in_a_sum(void)
{
    halogen_context *context = new_context(NULL);
    halogen_exchange *joined = NULL;
    OK(ring_joined_create(context, 2, &joined));
    double all[4][8] = {{0, 1}, {0, 10}, {0, 100}};
    double *const apart[] = {all[0], all[1], all[2], NULL};
    double *const twice[] = {all[0], all[1], all[0], NULL};
    double *const a_level_on[] = {all[0], all[0] + 4, all[2], NULL};
    for (int round = 0; round < 2; ++round) {
        FAILS(ring_joined_start(joined, twice), HALOGEN_ERROR_ARGUMENT,
              "field h of domain 0 and field h of domain 2 have one array");
        FAILS(ring_joined_start(joined, twice), HALOGEN_ERROR_ARGUMENT, "one array");
        FAILS(ring_joined_start_team(joined, halogen_team_of(0, 1), a_level_on),
              HALOGEN_ERROR_ARGUMENT, "domain 1 overlap");
        OK(ring_joined_start(joined, apart));
        OK(halogen_wait(joined));
        EXPECT(all[0][1] == (round ? 333 : 111));
    }

    double woven[10] = {0, 1, 10, 100};
    OK(ring_joined_start(joined, (double *const[]){woven, woven + 1, woven + 2, NULL}));
    OK(halogen_wait(joined));
    EXPECT(woven[1] == 111 && woven[2] == 111 && woven[3] == 111);
    OK(halogen_exchange_destroy(joined));
    OK(halogen_context_destroy(context));
}

/* ---- Traps ---- */

static void sum_under_the_models_traps(void)
{
    const int traps = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;
    fixture f = set_up(ring_sum_create, 2);
    for (int local = 0; local < halogen_local_count(f.context); ++local) {
        f.fields[0].arrays[local][1] = local ? INFINITY : -INFINITY;
        f.fields[0].arrays[local][5] = DBL_MAX;
    }
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    OK(ring_sum_start(f.exchanges[0], f.fields[0].arrays));
    OK(halogen_wait(f.exchanges[0]));
    const double nan_sum = f.fields[0].arrays[1][1];
    const double large_sum = f.fields[0].arrays[1][5];
    tear_down(&f);
    EXPECT(fegetexcept() == traps && !fetestexcept(traps));
#ifdef __x86_64__
    EXPECT((__builtin_ia32_stmxcsr() >> 7 & (unsigned)traps) == 0);
#endif
    fedisableexcept(traps);
    if (rank == 0) EXPECT(isnan(nan_sum) && isinf(large_sum));
}

/* ---- The end of the program ---- */

#define PARCEL_BYTES ((size_t)1 << 20)

static size_t parcel_size(void *data, int from, int to)
{
    (void)data;
    (void)from;
    (void)to;
    return PARCEL_BYTES;
}

static void pack_sevens(void *data, int from, int to, void *parcel, size_t bytes)
{
    (void)data;
    (void)from;
    (void)to;
    memset(parcel, 7, bytes);
}

static void count_sevens(void *count, int from, int to, const void *parcel, size_t bytes)
{
    (void)from;
    (void)to;
    for (size_t i = 0; i < bytes; ++i) *(size_t *)count += ((const char *)parcel)[i] == 7;
}

static const halogen_payload_calls sevens = {parcel_size, pack_sevens, count_sevens};

/* The tests expect this exit status. MPI_Finalize itself may hang, over TCP or after a time-out. */
static void abort_as_planned(void)
{
    MPI_Abort(MPI_COMM_WORLD, 8);
}

/* Rank 0 sends, and finalises while rank 1 computes. Nothing is destroyed. */
static void the_sender_finalises_first(void)
{
    fixture f = set_up(ring_one_way_create, 1);
    halogen_exchange *payload = NULL;
    OK(halogen_payload_create(f.exchanges[0], &payload));
    size_t count = 0;
    OK(halogen_payload_start(payload, &sevens, &count));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) pause_for(300000);
    OK(halogen_wait(payload));
    if (rank == 0) MPI_Finalize();
    EXPECT(count == PARCEL_BYTES);
    abort_as_planned();
}

/* The sender still needs a receipt. */
static void the_receiver_finalises_first(void)
{
    fixture f = set_up(ring_one_way_create, 1);
    OK(ring_one_way_start(f.exchanges[0], f.fields[0].arrays));
    if (rank == 1) OK(halogen_wait(f.exchanges[0]));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) MPI_Finalize();
    for (int i = 0; i < 30; ++i) {
        int found = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        pause_for(10000);
    }
    OK(halogen_wait(f.exchanges[0]));
    abort_as_planned();
}

/* ---- Time-outs ---- */

/* The limit comes last, so that a slow machine cannot time the set-up out. */
static fixture set_up_and_limit(creator *create, int levels)
{
    fixture f = set_up(create, levels);
    f.context->timeout = 0.2;
    setenv("HALOGEN_TIMEOUT", "0.2", 1);
    MPI_Comm unused = MPI_COMM_NULL;
    OK(halogen_duplicate(MPI_COMM_SELF, &unused));
    MPI_Comm_free(&unused);
    return f;
}

static void a_peer_never_joins(void)
{
    const char *call = getenv("CALL");
    EXPECT(call != NULL);
    fixture f = set_up_and_limit(ring_halo_create, 3);
    halogen_context *context = NULL;
    halogen_exchange *exchange = NULL;
    void *memory = NULL;
    for (int turn = 0; rank == 0 && turn < 2; ++turn) {
        halogen_status status = HALOGEN_OK;
        if (turn || strcmp(call, "halogen_context_create") == 0) {
            status = halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context);
        } else if (strcmp(call, "create of exchange sum") == 0) {
            status = ring_sum_create(f.context, 3, &exchange);
        } else if (strcmp(call, "create of exchange halo payload") == 0) {
            status = halogen_payload_create(f.exchanges[0], &exchange);
        } else if (strcmp(call, "halogen_builder_finish") == 0) {
            status = halogen_builder_finish(NULL, MPI_COMM_WORLD, NULL, &context);
        } else if (strcmp(call, "halogen_shared_allocate") == 0) {
            status = halogen_shared_allocate(f.context, 8, &memory);
        } else if (strcmp(call, "halogen_memory_select_device") == 0) {
            status = halogen_memory_select_device(MPI_COMM_WORLD);
        } else {
            for (int i = 0; i < 2; ++i) OK(halogen_exchange_destroy(f.exchanges[i]));
            status = halogen_context_destroy(f.context);
        }
        FAILS(status, HALOGEN_ERROR_TIMEOUT, turn ? "halogen_context_create" : call);
        EXPECT(last_error_has("within 0.2 s") && !context && !exchange && !memory);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    abort_as_planned();
}

/* Rank 1 completes the call that rank 0 has left. A sanitiser would see MPI write to its frame. */
static void a_peer_joins_too_late(void)
{
    fixture f = set_up_and_limit(ring_halo_create, 3);
    halogen_exchange *sum = NULL;
    if (rank == 1) MPI_Barrier(MPI_COMM_WORLD);
    FAILS(ring_sum_create(f.context, 3, &sum), HALOGEN_ERROR_TIMEOUT, "exchange sum");
    if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    abort_as_planned();
}

/* Rank 1 stays outside MPI for good, and says so with a file. */
static void rma_start_with_a_stuck_peer(void)
{
    fixture f = set_up(ring_halo_create, 3);
    f.context->timeout = 60;
    exchange_and_verify(f.exchanges[0], &f.fields[0]);
    f.context->timeout = 0.2;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) EXPECT(mkdir("stuck", 0700) == 0);
    while (rank == 1 || access("stuck", F_OK) != 0) pause_for(1000);
    FAILS(ring_halo_start(f.exchanges[0], f.fields[0].arrays), HALOGEN_ERROR_TIMEOUT,
          "the start of rank 0 has waited 0.2 s for rank 1 to enter MPI");
    abort_as_planned();
}

static void a_parcel_is_never_taken(void)
{
    fixture f = set_up(ring_one_way_create, 1);
    halogen_exchange *payload = NULL;
    OK(halogen_payload_create(f.exchanges[0], &payload));
    size_t count = 0;
    OK(halogen_payload_start(payload, &sevens, &count));
    if (rank == 0) {
        OK(halogen_wait(payload));
        f.context->timeout = 0.2;
        FAILS(halogen_exchange_destroy(payload), HALOGEN_ERROR_TIMEOUT, "rank 1 to take its");
        f.context->timeout = 0;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    OK(halogen_wait(payload));
    EXPECT(count == (rank ? PARCEL_BYTES : 0));
    OK(halogen_exchange_destroy(payload));
    tear_down(&f);
}

static void *join_as_second(void *shared)
{
    fixture *f = shared;
    const halogen_team team = halogen_team_of(1, 2);
    OK(ring_halo_start_team(f->exchanges[0], team, f->fields[0].arrays));
    OK(halogen_wait_team(f->exchanges[0], team));
    return NULL;
}

/* On one rank. A call that timed out has left no trace. */
static void a_thread_never_joins_its_team(void)
{
    fixture f = set_up(ring_halo_create, 3);
    f.context->timeout = 0.05;
    for (int thread = 0; thread < 2; ++thread) {
        FAILS(ring_halo_start_team(f.exchanges[0], halogen_team_of(thread, 2), f.fields[0].arrays),
              HALOGEN_ERROR_TIMEOUT, "has waited 0.05 s for all 2 to join a team call");
    }
    OK(ring_halo_start_team(f.exchanges[1], halogen_team_of(0, 1), f.fields[1].arrays));
    for (int thread = 0; thread < 2; ++thread) {
        FAILS(halogen_wait_team(f.exchanges[1], halogen_team_of(thread, 2)), HALOGEN_ERROR_TIMEOUT,
              "to join a team call");
    }
    OK(halogen_wait_team(f.exchanges[1], halogen_team_of(0, 1)));

    f.context->timeout = 0;
    pthread_t second;
    EXPECT(pthread_create(&second, NULL, join_as_second, &f) == 0);
    OK(ring_halo_start_team(f.exchanges[0], halogen_team_of(0, 2), f.fields[0].arrays));
    OK(halogen_wait_team(f.exchanges[0], halogen_team_of(0, 2)));
    EXPECT(pthread_join(second, NULL) == 0 && has_halo(&f.fields[0]));
    tear_down(&f);
}

static void dawdle(halogen_exchange *exchange, halogen_status status, void *stage)
{
    (void)exchange;
    (void)status;
    *(atomic_int *)stage = 1;
    while (*(atomic_int *)stage == 1) pause_for(1000);
}

/* On one rank. */
static void a_callback_holds_other_threads_up(void)
{
    fixture f = set_up(ring_halo_create, 3);
    halogen_exchange *halo = f.exchanges[0];
    f.context->timeout = 0.05;
    atomic_int stage = 0;
    OK(halogen_start_progress_thread(f.context, HALOGEN_ANY_CORE));
    OK(ring_halo_start(halo, f.fields[0].arrays));
    while (halogen_notify(halo, dawdle, &stage) == HALOGEN_ERROR_TIMEOUT) {
    }
    while (stage == 0) pause_for(1000);
    FAILS(halogen_wait(halo), HALOGEN_ERROR_TIMEOUT, "round or callback for 0.05 s");
    FAILS(ring_halo_start(halo, f.fields[0].arrays), HALOGEN_ERROR_TIMEOUT, "callback");
    stage = 2;
    OK(halogen_stop_progress_thread(f.context));
    OK(halogen_wait(halo));
    tear_down(&f);
}

/* ---- Handles ---- */

/* The model holds all of MPI's communicators, and gives them back one at a time. */
static void mpi_runs_out_of_communicators(void)
{
    enum {
        MOST = 4096
    };
    static MPI_Comm held[MOST];
    MPI_Comm lenient = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_SELF, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    int count = 0;
    while (rank == 0 && count < MOST && MPI_Comm_dup(lenient, &held[count]) == MPI_SUCCESS) ++count;
    EXPECT(count < MOST);

    int refusals = 0;
    for (int turn = 0; turn < 6; ++turn) {
        halogen_context *context = NULL;
        halogen_exchange *halo = NULL;
        halogen_status status = halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context);
        if (status == HALOGEN_OK) status = ring_halo_create(context, 3, &halo);
        if (status == HALOGEN_OK) {
            ring_field field = new_field(context, 3);
            exchange_and_verify(halo, &field);
            free_field(&field);
        } else {
            FAILS(status, HALOGEN_ERROR_LIMIT, "could not make a communicator");
            EXPECT(refusals++ == turn);
        }
        OK(halogen_exchange_destroy(halo));
        OK(halogen_context_destroy(context));
        if (count > 0) MPI_Comm_free(&held[--count]);
    }
    EXPECT(refusals > 0 && refusals < 6);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    EXPECT(handler == MPI_ERRORS_ARE_FATAL);
    while (count > 0) MPI_Comm_free(&held[--count]);
    MPI_Comm_free(&lenient);
}

const scenario slip_scenarios[] = {
    {"one_array_twice_in_a_sum", one_array_twice_in_a_sum},
    {"sum_under_the_models_traps", sum_under_the_models_traps},
    {"the_sender_finalises_first", the_sender_finalises_first},
    {"the_receiver_finalises_first", the_receiver_finalises_first},
    {"a_peer_never_joins", a_peer_never_joins},
    {"a_peer_joins_too_late", a_peer_joins_too_late},
    {"rma_start_with_a_stuck_peer", rma_start_with_a_stuck_peer},
    {"a_parcel_is_never_taken", a_parcel_is_never_taken},
    {"a_thread_never_joins_its_team", a_thread_never_joins_its_team},
    {"a_callback_holds_other_threads_up", a_callback_holds_other_threads_up},
    {"mpi_runs_out_of_communicators", mpi_runs_out_of_communicators},
    {NULL, NULL},
};
