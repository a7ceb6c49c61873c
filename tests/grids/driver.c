/* Builds each grid of a script, and makes its updates on arrays that hold their own indices.
 *
 * Usage: driver SCRIPT OUTPUT. tests/support/grid_driver.py writes the script. Each rank appends
 * its arrays to OUTPUT.RANK, and rank 0 prints a line for each grid and update. */
#include "grid.h"

#include "halogen_builder.h"
#include "halogen_update.h"

#include <stdio.h>
#include <stdlib.h>

#define LAYERS 2
#define FILL (-7.0)

static FILE *script, *output;
static int rank, rank_count;

static void read_word(char word[64])
{
    if (fscanf(script, "%63s", word) != 1) abort();
}

static int number(void)
{
    char word[64];
    read_word(word);
    return (int)strtol(word, NULL, 10);
}

static void read_three(int *numbers)
{
    for (int axis = 0; axis < 3; ++axis) numbers[axis] = number();
}

static halogen_grid read_grid(void)
{
    halogen_grid grid = {.fold = (halogen_fold)number()};
    read_three(grid.size);
    read_three(grid.halo);
    read_three(grid.block_size);
    for (int axis = 0; axis < 3; ++axis) grid.periodic[axis] = number();
    halogen_wall *walls[] = {&grid.west,  &grid.east,   &grid.south,
                             &grid.north, &grid.bottom, &grid.top};
    for (int side = 0; side < 6; ++side) *walls[side] = (halogen_wall)number();
    grid.nonsymmetric = number();
    grid.without_corners = number();
    return grid;
}

static bool report(halogen_status status, const char *success)
{
    if (rank == 0) puts(status == HALOGEN_OK ? success : halogen_last_error());
    return status == HALOGEN_OK;
}

static halogen_context *build(void)
{
    const int index_base = number();
    halogen_grid grid = read_grid();
    grid.halo[0] += number() * rank;
    halogen_builder *builder = NULL;
    halogen_builder_create(&grid_mesh, index_base, &builder);
    if (grid.size[0]) halogen_builder_grid(builder, &grid);
    for (int blocks = number(); blocks > 0; --blocks) {
        const int holder = number() % rank_count;
        int first[3];
        int count[3];
        read_three(first);
        read_three(count);
        if (holder == rank) halogen_builder_block(builder, first, count);
    }
    halogen_context *context = NULL;
    report(halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context), "built");
    return context;
}

static ptrdiff_t points_of(const halogen_context *context, const char *pattern, int local)
{
    halogen_points points = {0};
    if (halogen_update_points(context, pattern, local, &points) != HALOGEN_OK) return 0;
    ptrdiff_t in_shape = points.shape ? 1 : points.count;
    for (int axis = 0; points.shape && axis < points.axis_count; ++axis)
        in_shape *= points.shape[axis];
    if (in_shape != points.count) abort();
    return points.count;
}

static void run(halogen_context *context, halogen_field field)
{
    const int count = halogen_local_count(context);
    void **arrays = (void **)calloc((size_t)count + 1, sizeof *arrays);
    for (int local = 0; local < count; ++local) {
        const ptrdiff_t points = points_of(context, field.pattern, local);
        double *values = arrays[local] = calloc((size_t)(LAYERS * points) + 1, sizeof *values);
        for (ptrdiff_t i = 0; i < LAYERS * points; ++i)
            values[i] = 1e6 * halogen_local_domain(context, local) + (double)i + 1;
    }
    field.arrays = arrays;
    halogen_group *group = NULL;
    halogen_stats stats = {0};
    halogen_status status = halogen_group_create(context, &group);
    if (status == HALOGEN_OK) status = halogen_group_start(group, &field, 1);
    if (status == HALOGEN_OK) status = halogen_group_wait(group);
    if (status == HALOGEN_OK) status = halogen_group_get_stats(group, &stats);
    const bool ran = report(status, stats.uses_tables ? "tables" : "specialised");
    halogen_group_destroy(group);
    for (int local = 0; local < count; ++local) {
        const size_t values = LAYERS * (size_t)points_of(context, field.pattern, local);
        if (ran) fwrite(arrays[local], sizeof(double), values, output);
        free(arrays[local]);
    }
    free((void *)arrays);
}

static void update(halogen_context *context)
{
    static const double fill = FILL;
    char pattern[64];
    read_word(pattern);
    halogen_field field = {pattern, .layers = LAYERS, .vector = number()};
    field.depth = number();
    field.sides = number();
    field.fill = number() ? &fill : NULL;
    field.reverse = number();
    field.op = field.reverse ? HALOGEN_ADD : HALOGEN_COPY;
    if (context) run(context, field);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    char path[4096];
    snprintf(path, sizeof path, "%s.%d", argv[2], rank);
    script = fopen(argv[1], "r");
    output = fopen(path, "wb");
    if (!script || !output) abort();
    for (int grids = number(); grids > 0; --grids) {
        halogen_context *context = build();
        for (int updates = number(); updates > 0; --updates) update(context);
        halogen_context_destroy(context);
    }
    fclose(script);
    fclose(output);
    MPI_Finalize();
    return 0;
}
