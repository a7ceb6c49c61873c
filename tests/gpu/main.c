/* Verifies and times every contender on every exchange of one description, on one rank.
 *
 * Usage: bench ROUNDS [EXTENT=VALUE]...
 * Prints "result EXCHANGE BYTES CONTENDER MICROSECONDS", with the median over rounds.
 * Exits 1 on a wrong value, and 2 on any other error. */
#include "gpu_bench.h"

#include <stdio.h>
#include <stdlib.h>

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
    float *milliseconds;
} entrant;

/* The same problem, with arrays on the device. */
static problem mirror_of(const problem *host)
{
    problem device = *host;
    device.fields = reference_allocate((size_t)host->exchange->field_count, sizeof *device.fields);
    for (int i = 0; i < host->exchange->field_count; ++i) {
        device.fields[i] = host->fields[i];
        device.fields[i].values = device_allocate(host->fields[i].bytes);
    }
    return device;
}

static void verify(const entrant *one, const problem *host, const problem *device, uint64_t seed)
{
    if (!one->contender->exchanges) return;
    reference_array array = {host->exchange, .extents = host->extents, .seed = seed};
    for (array.field = 0; array.field < host->exchange->field_count; ++array.field) {
        const problem_field *field = &host->fields[array.field];
        for (array.domain = 0; array.domain < halogen_reference.domain_count; ++array.domain) {
            reference_fill(&array, array_of(field, array.domain));
        }
        device_copy(device->fields[array.field].values, field->values, field->bytes,
                    HALOGEN_HOST_TO_DEVICE);
    }
    one->contender->enqueue(one->state, one->stream);
    require_device(bench_device()->stream_finish(one->stream));

    long long wrong = 0;
    for (array.field = 0; array.field < host->exchange->field_count; ++array.field) {
        const problem_field *field = &host->fields[array.field];
        device_copy(field->values, device->fields[array.field].values, field->bytes,
                    HALOGEN_DEVICE_TO_HOST);
        for (array.domain = 0; array.domain < halogen_reference.domain_count; ++array.domain) {
            wrong += reference_verify(&array, array_of(field, array.domain));
        }
    }
    if (wrong == 0) return;
    fprintf(stderr, "%s gave wrong values for %s\n", one->contender->name, host->exchange->name);
    exit(1);
}

static void enqueue_batch(void *data)
{
    const entrant *one = data;
    for (int i = 0; i < BATCH; ++i) one->contender->enqueue(one->state, one->stream);
}

static int ascending(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

static void compete(const problem *host, void *stream, int rounds)
{
    const problem device = mirror_of(host);
    entrant entrants[CONTENDER_COUNT];
    int count = 0;
    for (int i = 0; i < CONTENDER_COUNT; ++i) {
        void *state = contenders[i]->create(&device);
        if (!state) continue;
        float *milliseconds = reference_allocate((size_t)rounds, sizeof *milliseconds);
        entrants[count] = (entrant){contenders[i], state, stream, milliseconds};
        verify(&entrants[count++], host, &device, 1);
    }
    /* They take turns, so that a drifting clock affects all alike. Round -1 warms up. */
    for (int round = -1; round < rounds; ++round) {
        for (entrant *one = entrants; one < entrants + count; ++one) {
            float *time = &one->milliseconds[round < 0 ? 0 : round];
            require_device(time_on_stream(stream, enqueue_batch, one, time));
        }
    }
    for (entrant *one = entrants; one < entrants + count; ++one) {
        verify(one, host, &device, 2);
        qsort(one->milliseconds, (size_t)rounds, sizeof *one->milliseconds, ascending);
        printf("result %s %zu %s %.4f\n", host->exchange->name, delivered_bytes(host),
               one->contender->name, 1e3 * one->milliseconds[rounds / 2] / BATCH);
        one->contender->destroy(one->state);
        free(one->milliseconds);
    }
    for (int i = 0; i < host->exchange->field_count; ++i) device_free(device.fields[i].values);
    free(device.fields);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank_count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    const int rounds = argc > 1 && rank_count == 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int *extents = rounds > 0 ? reference_read_extents(argc - 2, argv + 2) : NULL;
    if (!extents) {
        fprintf(stderr, "usage: mpiexec -n 1 bench ROUNDS [EXTENT=VALUE]...\n");
        MPI_Finalize();
        return 2;
    }
    void *stream = NULL;
    require_device(bench_device()->stream_create(&stream));
    int *domain_rank = reference_allocate((size_t)halogen_reference.domain_count, sizeof(int));
    for (const reference_exchange *one = halogen_reference.exchanges; one->name; ++one) {
        problem host = problem_create(one, extents, domain_rank);
        compete(&host, stream, rounds);
        problem_destroy(&host);
    }
    require_device(bench_device()->stream_destroy(stream));
    free(domain_rank);
    free(extents);
    MPI_Finalize();
    return 0;
}
