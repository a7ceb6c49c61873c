/* Verifies and times every contender on every declared exchange of one description.
 *
 * Usage: bench ROUNDS [--captured] [EXTENT=VALUE]...
 * Prints "result EXCHANGE BYTES WAY CONTENDER MICROSECONDS", with the median over rounds of the
 * slowest rank. WAY is "launched", and with --captured then "captured": from a model's own graph.
 * Exits 1 on a wrong value, and 2 on any other error. */
#include "gpu_bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exchanges between two events, so that the timer's resolution and the first launch's latency
 * count for little. */
#define BATCH 10

static const gpu_contender *const contenders[] = {&halogen_on_device, &tables_on_device,
                                                  &launches_on_device, &copy_on_device};

enum {
    CONTENDER_COUNT = sizeof contenders / sizeof(const gpu_contender *)
};

typedef struct entrant {
    const gpu_contender *contender;
    void *state, *stream;
    const trial *arrays;
    void *step_graph, *batch_graph; /* NULL while the work is launched directly */
    double *microseconds;
} entrant;

/* As in a model, the work on both sides of the exchange is ordered by the stream alone. */
static void enqueue_step(void *data)
{
    const entrant *one = data;
    if (one->step_graph) {
        require_device(bench_device()->graph_launch(one->step_graph, one->stream));
        return;
    }
    trial_enqueue_inputs(one->arrays, one->stream);
    one->contender->enqueue(one->state, one->stream);
    trial_enqueue_outputs(one->arrays, one->stream);
}

static void enqueue_batch(void *data)
{
    const entrant *one = data;
    if (one->batch_graph) {
        require_device(bench_device()->graph_launch(one->batch_graph, one->stream));
        return;
    }
    for (int i = 0; i < BATCH; ++i) one->contender->enqueue(one->state, one->stream);
}

static void *capture(void (*work)(void *), entrant *one)
{
    void *graph = NULL;
    require_device(bench_device()->capture_begin(one->stream));
    work(one);
    require_device(bench_device()->capture_end(one->stream, &graph));
    return graph;
}

static void verify(entrant *entrants, int count, trial *arrays)
{
    trial_renew(arrays);
    for (entrant *one = entrants; one < entrants + count; ++one) {
        if (!one->contender->exchanges) continue;
        enqueue_step(one);
        require_device(bench_device()->stream_finish(one->stream));
        if (trial_is_right(arrays)) continue;
        fprintf(stderr, "%s gave wrong values for %s%s\n", one->contender->name,
                arrays->host->exchange->name, one->step_graph ? " in a captured graph" : "");
        exit(1);
    }
}

static double time_batch(entrant *one)
{
    float own = 0;
    float slowest = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    require_device(time_on_stream(one->stream, enqueue_batch, one, &own));
    MPI_Allreduce(&own, &slowest, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
    return 1e3 * slowest / BATCH;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void compete(entrant *entrants, int count, trial *arrays, int rounds, const char *way)
{
    verify(entrants, count, arrays);
    /* They take turns, so that a drifting clock affects all alike. Round -1 warms up. */
    for (int round = -1; round < rounds; ++round) {
        for (entrant *one = entrants; one < entrants + count; ++one)
            one->microseconds[round < 0 ? 0 : round] = time_batch(one);
    }
    verify(entrants, count, arrays);
    const problem *task = arrays->host;
    for (entrant *one = entrants; task->rank == 0 && one < entrants + count; ++one) {
        qsort(one->microseconds, (size_t)rounds, sizeof *one->microseconds, ascending);
        printf("result %s %zu %s %s %.4f\n", task->exchange->name, delivered_bytes(task), way,
               one->contender->name, one->microseconds[rounds / 2]);
    }
    fflush(stdout);
}

static void run_exchange(const problem *host, void *stream, int rounds, bool captures)
{
    trial arrays = trial_create(host);
    entrant entrants[CONTENDER_COUNT];
    int count = 0;
    for (int i = 0; i < CONTENDER_COUNT; ++i) {
        void *state = contenders[i]->create(&arrays.device);
        if (!state) continue;
        double *times = reference_allocate((size_t)rounds, sizeof *times);
        entrants[count++] = (entrant){contenders[i], state, stream, &arrays, .microseconds = times};
    }
    compete(entrants, count, &arrays, rounds, "launched");
    for (entrant *one = entrants; captures && one < entrants + count; ++one) {
        one->step_graph = capture(enqueue_step, one);
        one->batch_graph = capture(enqueue_batch, one);
    }
    if (captures) compete(entrants, count, &arrays, rounds, "captured");
    for (entrant *one = entrants; one < entrants + count; ++one) {
        if (captures) require_device(bench_device()->graph_destroy(one->step_graph));
        if (captures) require_device(bench_device()->graph_destroy(one->batch_graph));
        one->contender->destroy(one->state);
        free(one->microseconds);
    }
    trial_destroy(&arrays);
}

/* An update is not declared, and a problem has no layout for a blocked field. */
static bool can_run(const reference_exchange *exchange)
{
    for (int i = 0; i < exchange->field_count; ++i) {
        if (strchr(exchange->fields[i].order, 'b')) return false;
    }
    return exchange->create != NULL;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    const bool captures = argc > 2 && strcmp(argv[2], "--captured") == 0;
    const int first = 2 + captures;
    int *extents = rounds > 0 ? reference_read_extents(argc - first, argv + first) : NULL;
    if (!extents) {
        fprintf(stderr, "usage: bench ROUNDS [--captured] [EXTENT=VALUE]...\n");
        MPI_Finalize();
        return 2;
    }
    reference_open();
    void *stream = NULL;
    require_device(bench_device()->stream_create(&stream));
    int *domain_rank = balanced_map();
    for (const reference_exchange *one = halogen_reference.exchanges; one->name; ++one) {
        if (!can_run(one)) continue;
        problem host = problem_create(one, extents, domain_rank);
        run_exchange(&host, stream, rounds, captures);
        problem_destroy(&host);
    }
    require_device(bench_device()->stream_destroy(stream));
    reference_close();
    free(domain_rank);
    free(extents);
    MPI_Finalize();
    return 0;
}
