/* Times the way from a million global ids to the end of the first exchange, in halogen and PetscSF.
 *
 * Usage: set_up ROUNDS
 * Prints "result CASE CONTENDER MICROSECONDS", the median over rounds of the slowest rank. */
#include "bench.h"
#include "points.h"

#include <malloc.h>
#include <petscsf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECKED(call) PetscCallAbort(PETSC_COMM_WORLD, call)

typedef struct numbering {
    const char *name;
    int count, id_count;
    int64_t *ids;
    int *owned; /* NULL if all copies are summed */
} numbering;

static int rank, rank_count;

/* A strip of 1000 x 1000 cells, with three rows of halo on each side. */
static numbering strip(void)
{
    const int side = 1000;
    const int first = side * rank / rank_count;
    const int rows = side * (rank + 1) / rank_count - first;
    numbering made = {"cells_with_owners", side * (rows + 6), .id_count = side * side};
    made.ids = reference_allocate((size_t)made.count, sizeof *made.ids);
    made.owned = reference_allocate((size_t)made.count, sizeof *made.owned);
    for (int i = 0; i < made.count; ++i) {
        made.ids[i] = (first - 3 + i / side + side) % side * side + i % side;
        made.owned[i] = i / side >= 3 && i / side < rows + 3;
    }
    return made;
}

/* A slab of 13 x 13 x 12 hexahedra of order 7. An id's first copy owns it. */
static numbering slab(bool has_owners)
{
    const int side = 13 * 7 + 1;
    const int first = 12 * rank / rank_count;
    numbering made = {has_owners ? "hexahedra_with_owners" : "hexahedra_without_owners",
                      13 * 13 * 512 * (12 * (rank + 1) / rank_count - first),
                      .id_count = side * side * (12 * 7 + 1)};
    made.ids = reference_allocate((size_t)made.count, sizeof *made.ids);
    if (has_owners) made.owned = reference_allocate((size_t)made.count, sizeof *made.owned);
    for (int i = 0; i < made.count; ++i) {
        const int element[3] = {i / 512 % 13, i / 512 / 13 % 13, first + i / 512 / 169};
        bool is_first = true;
        for (int axis = 3; axis-- > 0;) {
            const int within = i >> (3 * axis) & 7;
            made.ids[i] = made.ids[i] * side + element[axis] * 7 + within;
            is_first &= within > 0 || element[axis] == 0;
        }
        if (has_owners) made.owned[i] = is_first;
    }
    return made;
}

/* What a context and its first exchange hold, and what a second one on the pattern then costs. */
static double kept_megabytes, further_seconds;

static double allocated_megabytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return 1e-6 * (double)(heap.uordblks + heap.hblkhd);
}

static double run_halogen(const numbering *mesh, double *values)
{
    const double megabytes = allocated_megabytes();
    const double start = MPI_Wtime();
    halogen_builder *builder = NULL;
    halogen_context *context = NULL;
    halogen_exchange *exchange = NULL;
    halogen_builder_create(&points_mesh, 0, &builder);
    halogen_builder_points(builder, rank, "point", mesh->count);
    halogen_builder_ids(builder, "joined", rank, mesh->ids, mesh->owned, NULL);
    reference_require(halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context));
    reference_require((mesh->owned ? points_fill_create : points_sum_create)(context, &exchange));
    reference_require((mesh->owned ? points_fill_start : points_sum_start)(exchange, &values));
    reference_require(halogen_wait(exchange));
    const double seconds = MPI_Wtime() - start;
    kept_megabytes = allocated_megabytes() - megabytes;
    halogen_exchange *further = NULL;
    MPI_Barrier(MPI_COMM_WORLD);
    further_seconds = -MPI_Wtime();
    reference_require((mesh->owned ? points_fill_create : points_sum_create)(context, &further));
    further_seconds += MPI_Wtime();
    reference_require(halogen_exchange_destroy(further));
    reference_require(halogen_exchange_destroy(exchange));
    reference_require(halogen_context_destroy(context));
    return seconds;
}

/* PETSc gets its lists ready made: the owned points, and then the others. */
static double run_petsc(const numbering *mesh, double *values)
{
    PetscInt *ids = reference_allocate((size_t)mesh->count, sizeof *ids);
    PetscInt *points = reference_allocate((size_t)mesh->count, sizeof *points);
    double *sums = reference_allocate((size_t)mesh->count, sizeof *sums);
    PetscInt roots = 0;
    for (int pass = 0, next = 0; pass < 2; ++pass) {
        for (int i = 0; i < mesh->count; ++i) {
            if ((mesh->owned && !mesh->owned[i]) != pass) continue;
            ids[next] = (PetscInt)mesh->ids[i];
            points[next++] = i;
        }
        if (pass == 0) roots = next;
    }
    /* Given one list for roots and leaves, PETSc would not join copies within a rank. */
    if (!mesh->owned) memcpy(points, ids, (size_t)roots * sizeof *ids);
    memset(sums, 0, (size_t)mesh->count * sizeof *sums);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    PetscLayout layout = NULL;
    PetscSF sf = NULL;
    CHECKED(PetscLayoutCreateFromSizes(PETSC_COMM_WORLD, PETSC_DECIDE, mesh->id_count, 1, &layout));
    if (mesh->owned) {
        CHECKED(PetscSFCreateByMatchingIndices(layout, roots, ids, points, 0, mesh->count - roots,
                                               ids + roots, points + roots, 0, NULL, &sf));
    } else {
        CHECKED(PetscSFCreateByMatchingIndices(layout, roots, ids, NULL, 0, roots, points, NULL, 0,
                                               NULL, &sf));
        CHECKED(PetscSFReduceBegin(sf, MPI_DOUBLE, values, sums, MPI_SUM));
        CHECKED(PetscSFReduceEnd(sf, MPI_DOUBLE, values, sums, MPI_SUM));
    }
    CHECKED(PetscSFBcastBegin(sf, MPI_DOUBLE, mesh->owned ? values : sums, values, MPI_REPLACE));
    CHECKED(PetscSFBcastEnd(sf, MPI_DOUBLE, mesh->owned ? values : sums, values, MPI_REPLACE));
    const double seconds = MPI_Wtime() - start;
    CHECKED(PetscSFDestroy(&sf));
    CHECKED(PetscLayoutDestroy(&layout));
    free(ids);
    free(points);
    free(sums);
    return seconds;
}

static void compete(numbering mesh, int rounds)
{
    double *seconds = reference_allocate(2 * (size_t)rounds, sizeof *seconds);
    double *values = reference_allocate(2 * (size_t)mesh.count, sizeof *values);
    for (int round = 0; round < rounds; ++round) {
        for (int turn = 0; turn < 2; ++turn) {
            const int who = (turn + round) % 2;
            double *own = values + who * mesh.count;
            for (int i = 0; i < mesh.count; ++i) own[i] = rank + i % 1000;
            MPI_Barrier(MPI_COMM_WORLD);
            seconds[who * rounds + round] = (who ? run_petsc : run_halogen)(&mesh, own);
        }
        for (int i = 0; i < mesh.count; ++i) {
            if (values[i] == values[mesh.count + i]) continue;
            fprintf(stderr, "%s: halogen and PetscSF differ at point %d\n", mesh.name, i);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    for (int who = 0; who < 2; ++who) {
        const double median = median_of_slowest(seconds + who * rounds, rounds);
        if (rank == 0)
            printf("result %s %s %.1f\n", mesh.name, who ? "PetscSF" : "run-time", 1e6 * median);
    }
    if (rank == 0) {
        printf("result %s further %.1f\n", mesh.name, 1e6 * further_seconds);
        printf("result %s megabytes %.2f\n", mesh.name, kept_megabytes);
    }
    free(seconds);
    free(values);
    free(mesh.ids);
    free(mesh.owned);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    const int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    petsc_begin();
    compete(strip(), rounds);
    compete(slab(true), rounds);
    compete(slab(false), rounds);
    petsc_end();
    MPI_Finalize();
    return 0;
}
