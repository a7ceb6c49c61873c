/* What updates gain by joining fields in one call, and by sharing buffers between shapes.
 *
 * Usage: bench ROUNDS, on a mesh with the pattern `halo` and one domain for each rank.
 * Prints "result CASE WAY FIGURE". */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FIELDS 8
#define SHAPES 100

static int rank;

static double time_calls(halogen_context *context, const halogen_field *fields, int fields_in_call)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < FIELDS; i += fields_in_call)
        reference_require(halogen_update(context, &fields[i], fields_in_call));
    return MPI_Wtime() - start;
}

static void compare_calls(halogen_context *context, double *values, ptrdiff_t points, int rounds)
{
    void *arrays[FIELDS];
    halogen_field fields[FIELDS];
    for (int i = 0; i < FIELDS; ++i) {
        arrays[i] = &values[i * points];
        fields[i] = (halogen_field){.pattern = "halo", .arrays = &arrays[i]};
    }
    double *seconds = reference_allocate(2 * (size_t)rounds, sizeof *seconds);
    for (int round = -1; round < rounds; ++round) {
        seconds[round < 0 ? 0 : round] = time_calls(context, fields, 1);
        seconds[rounds + (round < 0 ? 0 : round)] = time_calls(context, fields, FIELDS);
    }
    for (int joined = 0; joined < 2; ++joined) {
        const double median = median_of_slowest(joined ? seconds + rounds : seconds, rounds);
        if (rank == 0) printf("result calls %s %.4f\n", joined ? "joined" : "apart", 1e6 * median);
    }
    free(seconds);
}

static double resident_megabytes(void)
{
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file)) abort();
    fclose(file);
    char *rest = NULL;
    strtol(line, &rest, 10);
    return 1e-6 * (double)strtol(rest, NULL, 10) * (double)sysconf(_SC_PAGESIZE);
}

/* Groups share no buffers, so one for each shape costs what declared exchanges would. */
static void measure_memory(halogen_context *context, double *values, bool in_one_group)
{
    const double before = resident_megabytes();
    halogen_group *group = NULL;
    for (int width = 1; width <= SHAPES; ++width) {
        if (!group || !in_one_group) reference_require(halogen_group_create(context, &group));
        const halogen_field field = {
            .pattern = "halo", .arrays = (void *const[]){values}, .width = width};
        for (int round = 0; round < 2; ++round) {
            reference_require(halogen_group_start(group, &field, 1));
            reference_require(halogen_group_wait(group));
        }
    }
    if (rank == 0)
        printf("result memory %s %.4f\n", in_one_group ? "joined" : "apart",
               resident_megabytes() - before);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halogen_context *context = reference_create_context((halogen_options){0}, NULL);
    halogen_points points;
    reference_require(halogen_update_points(context, "halo", 0, &points));
    double *values = reference_allocate(SHAPES * (size_t)points.count, sizeof *values);
    for (ptrdiff_t i = 0; i < SHAPES * points.count; ++i) values[i] = (double)i;
    compare_calls(context, values, points.count, (int)strtol(argv[argc - 1], NULL, 10));
    measure_memory(context, values, true);
    measure_memory(context, values, false);
    free(values);
    reference_require(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
