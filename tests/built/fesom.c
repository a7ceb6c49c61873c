/* Usage: mpiexec -n N model MESH_FOLDER, where MESH_FOLDER has FESOM2's dist_N. */
#include "ocean.h"

#include "halogen_stats.h"

#include <stdio.h>
#include <stdlib.h>

#define LEVELS 47

/* One rank's nodes or triangles: its own first, then those of the halo. */
typedef struct points {
    int own, count;
    int *ids;
    double *values;
} points;

static int rank, rank_count;

static _Noreturn void stop(const char *what, const char *why)
{
    fprintf(stderr, "model: error: %s: %s\n", what, why);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static void require(halogen_status status)
{
    if (status != HALOGEN_OK) stop("halogen", halogen_last_error());
}

static void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count + 1, bytes);
    if (!memory) stop("allocation", "out of memory");
    return memory;
}

static int read_int(FILE *file)
{
    char word[16];
    char *end = word;
    const long value = fscanf(file, "%15s", word) == 1 ? strtol(word, &end, 10) : -1;
    if (value < 0 || value > 1000000000 || *end) stop("a file of the mesh", "expected a number");
    return (int)value;
}

static int *read_ints(FILE *file, int count)
{
    int *values = allocate((size_t)count, sizeof *values);
    for (int i = 0; i < count; ++i) values[i] = read_int(file);
    return values;
}

static FILE *open_own(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/dist_%d/%s%05d.out", folder, rank_count, name, rank);
    FILE *file = fopen(path, "r");
    if (!file) stop(path, "cannot be read");
    if (read_int(file) != rank) stop(path, "belongs to another rank");
    return file;
}

static points read_points(FILE *file, int rings)
{
    points made = {.own = read_int(file)};
    made.count = made.own;
    for (int ring = 0; ring < rings; ++ring) made.count += read_int(file);
    made.ids = read_ints(file, made.count);
    made.values = allocate((size_t)made.count * LEVELS, sizeof *made.values);
    return made;
}

/* A pattern has its receiving halves and then its sending ones: peers, pointers and points.
 * Returns the number of points in the halo. */
static int give_lists(FILE *file, halogen_builder *builder, const char *pattern)
{
    int received = 0;
    for (int sends = 0; sends < 2; ++sends) {
        const int peer_count = read_int(file);
        int *peers = read_ints(file, peer_count);
        int *starts = read_ints(file, peer_count + 1);
        int *list = read_ints(file, starts[peer_count] - 1);
        for (int i = 0; i < peer_count; ++i) {
            const int count = starts[i + 1] - starts[i];
            if (starts[i] < 1 || count < 0 || starts[i + 1] > starts[peer_count])
                stop(pattern, "the pointers do not ascend");
            if (sends) {
                halogen_builder_send(builder, pattern, rank, peers[i], count, list + starts[i] - 1);
            } else {
                halogen_builder_receive(builder, pattern, peers[i], rank, count,
                                        list + starts[i] - 1, NULL);
                received += count;
            }
        }
        free(peers);
        free(starts);
        free(list);
    }
    return received;
}

static void give_ids(halogen_builder *builder, const char *pattern, const points *nodes)
{
    int64_t *ids = allocate((size_t)nodes->count, sizeof *ids);
    int *owned = allocate((size_t)nodes->count, sizeof *owned);
    for (int i = 0; i < nodes->count; ++i) {
        ids[i] = nodes->ids[i];
        owned[i] = i < nodes->own;
    }
    halogen_builder_ids(builder, pattern, rank, ids, owned, NULL);
    free(ids);
    free(owned);
}

/* What a value is once the first `filled` points have theirs. */
static double expected(const points *at, int filled, int place)
{
    const int point = place / LEVELS;
    return point < filled ? 100.0 * at->ids[point] + place % LEVELS : -1;
}

static void fill_own(const points *at)
{
    for (int i = 0; i < at->count * LEVELS; ++i) at->values[i] = expected(at, at->own, i);
}

static long count_wrong(const points *at, int filled)
{
    long wrong = 0;
    for (int i = 0; i < at->count * LEVELS; ++i) wrong += at->values[i] != expected(at, filled, i);
    return wrong;
}

static long report(const char *name, halogen_exchange *exchange, long wrong)
{
    halogen_stats stats;
    require(halogen_get_stats(exchange, &stats));
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%s on %d ranks, %s: %ld wrong values\n", name, rank_count,
               stats.uses_tables ? "tables" : "specialised", wrong);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (argc != 2) stop("usage", "model MESH_FOLDER");

    FILE *file = open_own(argv[1], "my_list");
    points nodes = read_points(file, 1);
    points triangles = read_points(file, 2);
    fclose(file);

    /* Each rank is one domain. finish reports any failure of the calls before it. */
    halogen_builder *builder = NULL;
    halogen_context *context = NULL;
    halogen_builder_create(&ocean_mesh, 1, &builder);
    halogen_builder_points(builder, rank, "node", nodes.count);
    halogen_builder_points(builder, rank, "triangle", triangles.count);
    file = open_own(argv[1], "com_info");
    give_lists(file, builder, "nodes");
    const int first_ring = give_lists(file, builder, "triangles");
    give_lists(file, builder, "triangles_wide");
    fclose(file);
    give_ids(builder, "nodes_by_id", &nodes);
    require(halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context));

    long wrong = 0;
    for (int by_id = 0; by_id < 2; ++by_id) {
        halogen_exchange *exchange = NULL;
        require((by_id ? ocean_by_id_create : ocean_halo_create)(context, LEVELS, &exchange));
        fill_own(&nodes);
        fill_own(&triangles);
        require((by_id ? ocean_by_id_start : ocean_halo_start)(exchange, &nodes.values,
                                                               &triangles.values));
        require(halogen_wait(exchange));
        const int filled = by_id ? triangles.own + first_ring : triangles.count;
        wrong += report(by_id ? "by_id" : "halo", exchange,
                        count_wrong(&nodes, nodes.count) + count_wrong(&triangles, filled));
        require(halogen_exchange_destroy(exchange));
    }
    require(halogen_context_destroy(context));
    free(nodes.ids);
    free(nodes.values);
    free(triangles.ids);
    free(triangles.values);
    MPI_Finalize();
    return wrong != 0;
}
