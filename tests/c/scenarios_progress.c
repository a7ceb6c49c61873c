/* Scenarios about the progress thread, callbacks and detached rounds. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): declares sched_getaffinity */
#include "scenario.h"

#include "halogen_progress.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

typedef struct witness {
    const ring_field *field;
    pthread_t thread;
    cpu_set_t cores;
    atomic_int calls;
} witness;

static void observe(halogen_exchange *exchange, halogen_status status, void *data)
{
    witness *seen = data;
    OK(status);
    EXPECT(has_halo(seen->field));
    FAILS(halogen_wait(exchange), HALOGEN_ERROR_STATE, "a callback may not wait");
    FAILS(halogen_exchange_destroy(exchange), HALOGEN_ERROR_STATE, "a callback may not destroy");
    seen->thread = pthread_self();
    EXPECT(sched_getaffinity(0, sizeof seen->cores, &seen->cores) == 0);
    ++seen->calls;
}

static double processor_seconds(pthread_t thread)
{
    clockid_t clock = 0;
    struct timespec used;
    EXPECT(pthread_getcpuclockid(thread, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void background_threads_work_and_then_sleep(void)
{
    fixture f = set_up(ring_halo_create, MANY_LEVELS / 4);
    const int core = sched_getcpu();
    FAILS(halogen_start_progress_thread(f.context, 100000), HALOGEN_ERROR_ARGUMENT, "core 100000");
    OK(halogen_start_progress_thread(f.context, core));
    FAILS(halogen_start_progress_thread(f.context, core), HALOGEN_ERROR_STATE, "already");

    witness seen = {.field = &f.fields[0]};
    OK(ring_halo_start(f.exchanges[0], f.fields[0].arrays));
    OK(halogen_notify(f.exchanges[0], observe, &seen));
    while (seen.calls == 0) pause_for(100);
    EXPECT(!pthread_equal(seen.thread, pthread_self()));
    EXPECT(CPU_COUNT(&seen.cores) == 1 && CPU_ISSET(core, &seen.cores));
    OK(halogen_wait(f.exchanges[0]));

    pause_for(20000);
    const double before = processor_seconds(seen.thread);
    pause_for(200000);
    EXPECT(processor_seconds(seen.thread) - before < 0.005);

    /* A round that was left to the thread outlives it. */
    OK(ring_halo_start(f.exchanges[1], f.fields[1].arrays));
    OK(halogen_stop_progress_thread(f.context));
    OK(halogen_wait(f.exchanges[1]));
    EXPECT(has_halo(&f.fields[1]) && seen.calls == 1);
    tear_down(&f);
}

static void idle_hook_stands_in_for_a_refused_thread(void)
{
    fixture f = set_up(ring_halo_create, MANY_LEVELS);
    FAILS(halogen_start_progress_thread(f.context, HALOGEN_ANY_CORE), HALOGEN_ERROR_STATE,
          "needs MPI_THREAD_MULTIPLE");
    halogen_exchange *halo = f.exchanges[0];
    witness seen = {.field = &f.fields[0]};
    FAILS(halogen_notify(halo, observe, &seen), HALOGEN_ERROR_STATE, "no round in flight");
    OK(ring_halo_start(halo, f.fields[0].arrays));
    OK(halogen_notify(halo, observe, &seen));
    FAILS(halogen_detach(halo, NULL, NULL), HALOGEN_ERROR_STATE, "has a callback");
    while (seen.calls == 0) OK(halogen_progress(f.context));
    FAILS(ring_halo_start(halo, f.fields[0].arrays), HALOGEN_ERROR_STATE, "in flight");
    OK(halogen_wait(halo));
    exchange_and_verify(halo, &f.fields[0]);
    EXPECT(seen.calls == 1);
    tear_down(&f);
}

typedef struct chain {
    fixture f;
    int rounds;
} chain;

#define CHAIN_LENGTH 60

/* Two rounds of one exchange, and then two of the other. */
static void continue_chain(halogen_exchange *exchange, halogen_status status, void *data)
{
    chain *links = data;
    OK(status);
    EXPECT(!exchange || has_halo(&links->f.fields[exchange == links->f.exchanges[1]]));
    if (links->rounds == CHAIN_LENGTH) return;
    const int next = ++links->rounds / 2 % 2;
    stamp_field(&links->f.fields[next], links->rounds);
    OK(ring_halo_start(links->f.exchanges[next], links->f.fields[next].arrays));
    pause_for(100); /* the destroy must not end the round meanwhile */
    OK(halogen_detach(links->f.exchanges[next], continue_chain, links));
}

static void run_chain(bool in_background)
{
    chain links = {set_up(ring_halo_create, 5), 0};
    if (in_background) OK(halogen_start_progress_thread(links.f.context, HALOGEN_ANY_CORE));
    continue_chain(NULL, HALOGEN_OK, &links);
    OK(halogen_context_destroy(links.f.context));
    EXPECT(links.rounds == CHAIN_LENGTH);
    for (int i = 0; i < 2; ++i) free_field(&links.f.fields[i]);
}

static void destroy_drains_a_chain(void)
{
    run_chain(false);
}

static void background_threads_run_a_chain(void)
{
    run_chain(true);
}

static void count_call(halogen_exchange *exchange, halogen_status status, void *data)
{
    (void)exchange;
    OK(status);
    ++*(atomic_int *)data;
}

static unsigned next_random(unsigned *state)
{
    *state = *state * 1664525U + 1013904223U;
    return *state >> 12;
}

static void dawdle(unsigned *state)
{
    const unsigned chance = next_random(state) % 256;
    if (chance == 0) pause_for((int)(next_random(state) % 300));
    if (chance < 64) sched_yield();
    for (volatile unsigned spins = next_random(state) % 500; spins > 0;) spins = spins - 1;
}

/* Each rank ends each round in a way of its own choice. */
static void end_somehow(fixture *f, unsigned *random, atomic_int *calls)
{
    bool done = false;
    int index = 0;
    switch (next_random(random) % 4) {
    case 0:
        OK(halogen_wait_all(2, f->exchanges));
        break;
    case 1:
        for (; !done; dawdle(random)) OK(halogen_test_all(2, f->exchanges, &done));
        break;
    case 2:
        while (index >= 0) OK(halogen_wait_any(2, f->exchanges, &index));
        break;
    default:
        *calls = 0;
        OK(halogen_detach(f->exchanges[0], count_call, calls));
        OK(halogen_notify(f->exchanges[1], count_call, calls));
        for (; *calls < 2; dawdle(random)) OK(halogen_progress(f->context));
        OK(halogen_wait(f->exchanges[1]));
    }
}

static void run_with_random_delays(bool in_background)
{
    const char *rounds = getenv("ROUNDS");
    EXPECT(rounds != NULL);
    fixture f = set_up(ring_halo_create, 2);
    if (in_background) OK(halogen_start_progress_thread(f.context, HALOGEN_ANY_CORE));
    unsigned random = 1U + (unsigned)rank;
    atomic_int calls = 0;
    for (int left = (int)strtol(rounds, NULL, 10); left > 0; --left) {
        const unsigned first = next_random(&random) % 2;
        for (unsigned i = 0; i < 2; ++i) {
            stamp_field(&f.fields[i ^ first], 2 * left + (int)(i ^ first));
            dawdle(&random);
            OK(ring_halo_start(f.exchanges[i ^ first], f.fields[i ^ first].arrays));
        }
        dawdle(&random);
        end_somehow(&f, &random, &calls);
        EXPECT(has_halo(&f.fields[0]) && has_halo(&f.fields[1]));
    }
    tear_down(&f);
}

static void random_delays(void)
{
    run_with_random_delays(false);
}

static void random_delays_with_background_threads(void)
{
    run_with_random_delays(true);
}

const scenario progress_scenarios[] = {
    {"background_threads_work_and_then_sleep", background_threads_work_and_then_sleep},
    {"idle_hook_stands_in_for_a_refused_thread", idle_hook_stands_in_for_a_refused_thread},
    {"destroy_drains_a_chain", destroy_drains_a_chain},
    {"background_threads_run_a_chain", background_threads_run_a_chain},
    {"random_delays", random_delays},
    {"random_delays_with_background_threads", random_delays_with_background_threads},
    {NULL, NULL},
};
