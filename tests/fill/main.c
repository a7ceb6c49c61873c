/* Fills on one block that has no links. Rank 0 holds it. */
#include "pond.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool holds, int line)
{
    if (holds) return;
    fprintf(stderr, "line %d: the last error is '%s'\n", line, halogen_last_error());
    _Exit(1);
}

#define CHECK(condition) check(condition, __LINE__)
#define SUCCEEDS(call) CHECK((call) == HALOGEN_OK)
#define FAILS(call, words)                                                                         \
    CHECK((call) == HALOGEN_ERROR_ARGUMENT && strstr(halogen_last_error(), words))

static int rank;

static bool has_ends(const double *h, double value)
{
    return rank > 0 || (h[0] == value && h[1] == 1 && h[4] == 4 && h[5] == value);
}

static void fill_ends(halogen_context *context)
{
    double h[] = {0, 1, 2, 3, 4, 5};
    halogen_exchange *step = NULL;
    SUCCEEDS(pond_step_create(context, &step));
    SUCCEEDS(pond_step_start(step, (double *const[]){h}));
    if (getenv("HALOGEN_DEBUG")) CHECK(isnan(h[0]) && h[1] == 1 && isnan(h[5]));
    SUCCEEDS(halogen_wait(step));
    CHECK(has_ends(h, 0.1));
    SUCCEEDS(halogen_exchange_destroy(step));

    /* Each value is that of its start, and none needs a set-up of its own. */
    halogen_group *group = NULL;
    halogen_stats stats;
    double value = 0;
    halogen_field field = {.pattern = "cell_halo", .arrays = (void *const[]){h}, .fill = &value};
    SUCCEEDS(halogen_group_create(context, &group));
    for (int round = 1; round <= 3; ++round) {
        value = -round;
        SUCCEEDS(halogen_group_start(group, &field, 1));
        value = 99;
        SUCCEEDS(halogen_group_wait(group));
        CHECK(has_ends(h, -round));
    }
    SUCCEEDS(halogen_group_get_stats(group, &stats));
    CHECK(stats.rounds == 3);
    field.sizes = (ptrdiff_t[]){5};
    if (rank == 0)
        FAILS(halogen_group_start(group, &field, 1), "has 5 points, but the pattern needs 6");
    field.fill = NULL;
    SUCCEEDS(halogen_update(context, &field, 1));
    CHECK(has_ends(h, -3));
    SUCCEEDS(halogen_context_destroy(context));
}

static void refuse_a_filled_source(halogen_context *context)
{
    double u[6] = {0};
    double v[6] = {0};
    halogen_field pair[] = {
        {.pattern = "own", .arrays = (void *const[]){u}, .partner = &pair[1]},
        {.pattern = "swapping", .arrays = (void *const[]){v}, .partner = &pair[0]}};
    SUCCEEDS(halogen_update(context, pair, 2));
    pair[0].fill = u;
    FAILS(halogen_update(context, pair, 2),
          "#1 on own at domain0[0] is unreached, and so is filled");
    pair[0].fill = NULL;
    pair[1].fill = u;
    FAILS(halogen_update(context, pair, 2), "list them as its `unreached`");
}

static halogen_context *built_with(int points)
{
    halogen_builder *builder = NULL;
    halogen_context *context = NULL;
    SUCCEEDS(halogen_builder_create(&pond_mesh, 0, &builder));
    if (rank == 0) SUCCEEDS(halogen_builder_points(builder, 0, "cell", points));
    SUCCEEDS(halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context));
    return context;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halogen_context *context = NULL;
    SUCCEEDS(halogen_context_create(&pond_mesh, MPI_COMM_WORLD, NULL, &context));
    refuse_a_filled_source(context);
    fill_ends(context);
    fill_ends(built_with(6));

    context = built_with(7);
    double h[7] = {0};
    halogen_exchange *step = NULL;
    const halogen_field field = {.pattern = "cell_halo", .arrays = (void *const[]){h}, .fill = h};
    FAILS(pond_step_create(context, &step), "field h has a fill, but nothing tells which");
    FAILS(halogen_update(context, &field, 1), "a builder's lists");
    SUCCEEDS(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
