/* Scenarios about team calls. They use POSIX threads, which ThreadSanitizer understands. */
#include "scenario.h"

#include <pthread.h>

#define MOST_THREADS 4
#define SHARED_LEVELS 3001 /* enough to be shared, and never evenly */

typedef struct member {
    fixture *f;
    halogen_team team;
    void (*run)(fixture *, halogen_team);
} member;

static void *run_member(void *argument)
{
    const member *self = argument;
    self->run(self->f, self->team);
    return NULL;
}

static void in_team(int threads, fixture *f, void (*run)(fixture *, halogen_team))
{
    pthread_t others[MOST_THREADS];
    member members[MOST_THREADS];
    for (int i = 1; i < threads; ++i) {
        members[i] = (member){f, halogen_team_of(i, threads), run};
        EXPECT(pthread_create(&others[i], NULL, run_member, &members[i]) == 0);
    }
    run(f, halogen_team_of(0, threads));
    for (int i = 1; i < threads; ++i) EXPECT(pthread_join(others[i], NULL) == 0);
}

/* No barrier of its own: the last thread writes a field and all read it, so the calls on the two
 * exchanges must order them. */
static void alternate(fixture *f, halogen_team team)
{
    for (int round = 1; round <= 30; ++round) {
        halogen_exchange *halo = f->exchanges[round % 2];
        ring_field *field = &f->fields[round % 2];
        if (team.thread == team.threads - 1) {
            pause_for(round % 3 * 200);
            stamp_field(field, round);
        }
        OK(ring_halo_start_team(halo, team, field->arrays));
        bool done = false;
        for (int i = 0; i < (team.thread + round) % 3; ++i) OK(halogen_test(halo, &done));
        EXPECT(!done || has_halo(field));
        OK(halogen_wait_team(halo, team));
        EXPECT(has_halo(field));
        if (team.thread != round % team.threads) continue;
        OK(halogen_wait(halo));
        OK(halogen_wait_team(halo, team));
        OK(halogen_test(halo, &done));
        EXPECT(done);
    }
}

static void teams_of_each_size(void)
{
    fixture f = set_up(ring_halo_create, SHARED_LEVELS);
    for (int threads = 1; threads <= MOST_THREADS; ++threads) in_team(threads, &f, alternate);
    tear_down(&f);
}

static void add_up(fixture *f, halogen_team team)
{
    OK(ring_sum_start_team(f->exchanges[0], team, f->fields[0].arrays));
    OK(halogen_wait_team(f->exchanges[0], team));
}

static void team_sums_as_one_thread_does(void)
{
    fixture f = set_up(ring_sum_create, SHARED_LEVELS);
    stamp_field(&f.fields[1], 0);
    in_team(3, &f, add_up);
    OK(ring_sum_start(f.exchanges[1], f.fields[1].arrays));
    OK(halogen_wait(f.exchanges[1]));
    for (int local = 0; local < halogen_local_count(f.context); ++local) {
        const int domain = halogen_local_domain(f.context, local);
        for (int i = 0; i < 4 * SHARED_LEVELS; ++i) {
            const double value = f.fields[0].arrays[local][i];
            EXPECT(value == f.fields[1].arrays[local][i]);
            EXPECT((value != stamped(0, domain, i / 4, i % 4)) == (domain == 1 && i % 4 == 1));
        }
    }
    tear_down(&f);
}

static void misuse(fixture *f, halogen_team team)
{
    halogen_exchange *halo = f->exchanges[0];
    FAILS(halogen_wait_team(halo, team), HALOGEN_ERROR_STATE, "has not been started");
    FAILS(halogen_wait_team(halo, halogen_team_of(2, 2)), HALOGEN_ERROR_ARGUMENT, "no thread 2");
    FAILS(ring_halo_start_team(halo, team, NULL), HALOGEN_ERROR_ARGUMENT, "field h");
    OK(ring_halo_start_team(halo, team, f->fields[0].arrays));
    if (team.thread == 1) FAILS(halogen_wait(halo), HALOGEN_ERROR_STATE, "may not call MPI");
    FAILS(ring_halo_start_team(halo, team, f->fields[0].arrays), HALOGEN_ERROR_STATE, "in flight");
    OK(halogen_wait_team(halo, team));
    EXPECT(has_halo(&f->fields[0]));
}

static void team_misuse_reaches_every_member(void)
{
    fixture f = set_up(ring_halo_create, 3);
    in_team(3, &f, misuse);
    OK(ring_halo_start(f.exchanges[1], f.fields[1].arrays));
    FAILS(halogen_wait_team(f.exchanges[1], halogen_team_of(0, 2)), HALOGEN_ERROR_STATE,
          "not started by a team");
    OK(halogen_wait(f.exchanges[1]));
    tear_down(&f);
}

static void regions_need_openmp(void)
{
    halogen_context *context = NULL;
    const halogen_options two = {.threads = 2};
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &two, &context),
          HALOGEN_ERROR_ARGUMENT, "add -fopenmp");
    fixture f = set_up_with(&(halogen_options){.threads = HALOGEN_ALL_THREADS}, ring_halo_create,
                            MANY_LEVELS);
    exchange_and_verify(f.exchanges[0], &f.fields[0]);
    tear_down(&f);
}

const scenario team_scenarios[] = {
    {"teams_of_each_size", teams_of_each_size},
    {"teams_beside_other_threads", teams_of_each_size},
    {"team_sums_as_one_thread_does", team_sums_as_one_thread_does},
    {"team_misuse_reaches_every_member", team_misuse_reaches_every_member},
    {"regions_need_openmp", regions_need_openmp},
    {NULL, NULL},
};
