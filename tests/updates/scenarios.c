/* Updates that go wrong, and what they must not cost. Usage: program SCENARIO, on 2 ranks. */
#include "globe.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOCALS 3
#define POINTS 100 /* 8 x 8 cells and their halo */
#define VALUES (200 * 110)

static int rank;
static halogen_context *context;
static double storage[2][LOCALS][VALUES];
static void *const first[] = {storage[0][0], storage[0][1], storage[0][2]};
static void *const second[] = {storage[1][0], storage[1][1], storage[1][2]};

static void check(bool holds, int line)
{
    if (holds) return;
    fprintf(stderr, "rank %d, line %d: the last error is '%s'\n", rank, line, halogen_last_error());
    _Exit(1);
}

#define CHECK(condition) check(condition, __LINE__)
#define SUCCEEDS(call) CHECK((call) == HALOGEN_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(halogen_last_error(), words))
#define CELLS(...)                                                                                 \
    {                                                                                              \
        .pattern = "cell_halo", .arrays = first, __VA_ARGS__                                       \
    }
#define UPDATE(...) halogen_update(context, &(halogen_field)CELLS(__VA_ARGS__), 1)
#define REFUSES(words, ...) FAILS(UPDATE(__VA_ARGS__), HALOGEN_ERROR_ARGUMENT, words)

static void refuse_fields(void)
{
    REFUSES("no halogen_type", .type = (halogen_type)9);
    REFUSES("no halogen_op", .op = (halogen_op)5);
    REFUSES("must be from 0", .width = -1);
    REFUSES("must be from 0", .layers = (ptrdiff_t)1 << 31);
    REFUSES("points overlap", .width = 3, .point_stride = 2);
    REFUSES("cannot have strides", .nproma = 4, .point_stride = 2);
    REFUSES("only copied", .type = HALOGEN_INT8, .op = HALOGEN_ADD);
    REFUSES("copied and added", .type = HALOGEN_COMPLEX64, .op = HALOGEN_MIN);
    REFUSES("has no sign", .type = HALOGEN_LOGICAL, .vector = true);
    REFUSES("only for float64", .type = HALOGEN_COMPLEX128, .wire_float32 = true);
    REFUSES("only for copies", .op = HALOGEN_MAX, .wire_float32 = true);
    const double fills[] = {0, 1};
    REFUSES("has a fill, which is only for copies", .op = HALOGEN_ADD, .fill = fills);
    REFUSES("that are not reversed", .reverse = true, .fill = fills);
    REFUSES("complex field's fill must be +0", .type = HALOGEN_COMPLEX128, .fill = fills);
    SUCCEEDS(UPDATE(.type = HALOGEN_COMPLEX64, .fill = &fills[0]));
    REFUSES("complex field's fill must be +0", .type = HALOGEN_COMPLEX64, .fill = &fills[1]);
    REFUSES("the pattern is for scalars", .vector = true);
    REFUSES("has two sources", .reverse = true);
    REFUSES("has 90 points, but the pattern needs", .sizes = (ptrdiff_t[]){POINTS, 90, POINTS});

    halogen_field fields[2] = {{.pattern = "cells", .arrays = first}, CELLS(.op = HALOGEN_ADD)};
    FAILS(halogen_update(context, fields, 1), HALOGEN_ERROR_ARGUMENT,
          "are: cell_halo, cell_u_halo");
    fields[0] = (halogen_field){.pattern = "cell_halo"};
    FAILS(halogen_update(context, fields, 1), HALOGEN_ERROR_ARGUMENT,
          "field #1 on cell_halo for domain");
    FAILS(halogen_update(context, fields, 2), HALOGEN_ERROR_ARGUMENT, "field #2 of an update");
    fields[0] = fields[1];
    FAILS(halogen_update(context, fields, 2), HALOGEN_ERROR_ARGUMENT, "have one array");
    FAILS(halogen_update(context, NULL, 1), HALOGEN_ERROR_ARGUMENT, "NULL");
    FAILS(halogen_update(context, fields, -1), HALOGEN_ERROR_ARGUMENT, "-1 fields");
    SUCCEEDS(UPDATE(.width = 1));
}

static void refuse_pairs(void)
{
    halogen_field wind[] = {{.pattern = "xface_u_halo", .arrays = first, .vector = true},
                            {.pattern = "yface_v_halo", .arrays = second, .vector = true}};
    FAILS(halogen_update(context, wind, 2), HALOGEN_ERROR_ARGUMENT, "partner on location yface");
    wind[0].partner = &wind[1];
    FAILS(halogen_update(context, wind, 1), HALOGEN_ERROR_ARGUMENT, "not in the same list");
    FAILS(halogen_update(context, wind, 2), HALOGEN_ERROR_ARGUMENT, "does not name it in turn");
    wind[1].partner = &wind[0];
    SUCCEEDS(halogen_update(context, wind, 2));
    wind[1].wire_float32 = true;
    FAILS(halogen_update(context, wind, 2), HALOGEN_ERROR_ARGUMENT, "may differ");
    wind[1].wire_float32 = false;
    wind[1].layers = 2;
    FAILS(halogen_update(context, wind, 2), HALOGEN_ERROR_ARGUMENT, "may differ");
    wind[0].layers = 2;
    wind[0].pattern = wind[1].pattern = "cell_u_halo";
    FAILS(halogen_update(context, wind, 2), HALOGEN_ERROR_ARGUMENT, "one u pattern and one v");
    wind[1].partner = wind[0].partner = NULL;
    FAILS(halogen_update(context, wind, 1), HALOGEN_ERROR_ARGUMENT, "partner on location cell");
}

static void misuse_groups(void)
{
    halogen_group *group = NULL;
    const halogen_field field = CELLS(.layers = 2);
    halogen_stats stats;
    SUCCEEDS(halogen_group_create(context, &group));
    FAILS(halogen_group_wait(group), HALOGEN_ERROR_STATE, "not been started");
    SUCCEEDS(halogen_group_start(group, &field, 1));
    FAILS(halogen_group_start(group, &field, 1), HALOGEN_ERROR_STATE,
          "update(cell_halo float64 layers=2) is in flight");
    FAILS(halogen_group_destroy(group), HALOGEN_ERROR_STATE, "in flight");
    FAILS(halogen_context_destroy(context), HALOGEN_ERROR_STATE, "wait for it");
    SUCCEEDS(halogen_group_wait(group));
    SUCCEEDS(halogen_group_wait(group));

    /* Each list counts its own rounds, though these two take turns on one set of buffers. */
    for (int i = 0; i < 7; ++i) {
        SUCCEEDS(halogen_group_start(group, &(halogen_field)CELLS(.width = 40 - i % 2), 1));
        SUCCEEDS(halogen_group_wait(group));
    }
    SUCCEEDS(halogen_group_get_stats(group, &stats));
    CHECK(stats.rounds == 4 && !stats.uses_tables &&
          stats.bytes_sent % (4 * 40 * sizeof(double)) == 0);

    const uint64_t round_bytes = stats.bytes_sent / stats.rounds;
    SUCCEEDS(
        halogen_group_start(group, &(halogen_field)CELLS(.width = 40, .wire_float32 = true), 1));
    SUCCEEDS(halogen_group_wait(group));
    SUCCEEDS(halogen_group_get_stats(group, &stats));
    CHECK(stats.rounds == 1 && stats.bytes_sent > 0 && 2 * stats.bytes_sent == round_bytes);
}

static void refusals(void)
{
    refuse_fields();
    refuse_pairs();
    misuse_groups();
}

static void disagree_at_set_up(void)
{
    FAILS(UPDATE(.width = 47 + rank), HALOGEN_ERROR_MISMATCH,
          rank ? "cell_halo float64 width=48" : "width=47");
    FAILS(UPDATE(.wire_float32 = rank), HALOGEN_ERROR_MISMATCH,
          rank ? "float64 wire=float32)" : "float64)");
    FAILS(UPDATE(.width = -rank), HALOGEN_ERROR_ARGUMENT,
          rank ? "must be from 0" : "on rank 1: field #1");
    SUCCEEDS(UPDATE(.width = 47));
}

/* The two lists share their buffers, where only a stamp tells their messages apart. */
static void disagree_later(void)
{
    const bool debugs = getenv("HALOGEN_DEBUG") != NULL;
    SUCCEEDS(UPDATE(.width = 48));
    SUCCEEDS(UPDATE(.width = 47));
    FAILS(UPDATE(.width = 47 + rank), debugs ? HALOGEN_ERROR_MISMATCH : HALOGEN_ERROR_TIMEOUT,
          rank ? "update(cell_halo float64 width=48)" : "update(cell_halo float64 width=47)");
    if (!debugs) context = NULL; /* which is left with its round in flight */
}

static void disagree_on_what_is_new(void)
{
    SUCCEEDS(UPDATE(.width = 2));
    FAILS(UPDATE(.width = 2 + rank), HALOGEN_ERROR_TIMEOUT, rank ? "width=3" : "width=2");
    context = NULL;
}

static void write_a_source(void)
{
    halogen_group *group = NULL;
    SUCCEEDS(halogen_group_create(context, &group));
    SUCCEEDS(halogen_group_start(group, &(halogen_field)CELLS(.width = 2, .point_stride = 5), 1));
    storage[0][0][11 * 5 + 2] = 1; /* between the section's values */
    SUCCEEDS(halogen_group_wait(group));
    SUCCEEDS(halogen_group_start(group, &(halogen_field)CELLS(.width = 2, .point_stride = 5), 1));
    storage[0][0][11 * 5 + 1] = 1;
    FAILS(halogen_group_wait(group), HALOGEN_ERROR_SOURCE_WRITTEN, "field #1 on cell_halo");
    CHECK(strstr(halogen_last_error(), "point 11"));

    /* The source of a rounded value is watched in all its bits. Point 10 is in the halo. */
    SUCCEEDS(halogen_group_create(context, &group));
    for (int local = 0; local < LOCALS; ++local) storage[0][local][12] = 1;
    SUCCEEDS(halogen_group_start(group, &(halogen_field)CELLS(.wire_float32 = true), 1));
    for (int local = 0; local < LOCALS; ++local) CHECK(isnan(storage[0][local][10]));
    storage[0][0][12] += 0x1p-40;
    FAILS(halogen_group_wait(group), HALOGEN_ERROR_SOURCE_WRITTEN, "point 12");
}

static size_t allocated(void)
{
    const struct mallinfo2 used = mallinfo2();
    return used.uordblks + used.hblkhd;
}

/* Under `mpi`, whose buffers come from the heap. */
static void share_buffers(void)
{
    halogen_group *group = NULL;
    halogen_stats stats;
    uint64_t all_buffers = 0;
    SUCCEEDS(halogen_group_create(context, &group));
    const size_t before = allocated();
    for (int width = 101; width <= 200; ++width) {
        SUCCEEDS(halogen_group_start(group, &(halogen_field)CELLS(.width = width), 1));
        SUCCEEDS(halogen_group_wait(group));
        SUCCEEDS(halogen_group_get_stats(group, &stats));
        all_buffers += stats.bytes_sent + stats.bytes_received;
    }
    CHECK(allocated() > before && allocated() - before < all_buffers / 5);

    /* Once the group is full, further shapes cost nothing. */
    size_t full = 0;
    for (int stride = 2; stride < 900; ++stride) {
        const halogen_field field =
            CELLS(.layers = stride % 5 + 1, .point_stride = stride / 5 % 20 + 1,
                  .type = (halogen_type)(stride / 100 % 7), .width = 1);
        SUCCEEDS(halogen_group_start(group, &field, 1));
        SUCCEEDS(halogen_group_wait(group));
        if (stride == 400) full = allocated();
    }
    CHECK(allocated() < full + full / 20);
}

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(refusals),       SCENARIO(disagree_at_set_up),
                     SCENARIO(disagree_later), SCENARIO(disagree_on_what_is_new),
                     SCENARIO(write_a_source), SCENARIO(share_buffers)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    SUCCEEDS(halogen_context_create(&globe_mesh, MPI_COMM_WORLD, NULL, &context));
    size_t i = 0;
    while (strcmp(scenarios[i].name, argv[1]) != 0)
        CHECK(++i < sizeof scenarios / sizeof *scenarios);
    scenarios[i].run();
    MPI_Barrier(MPI_COMM_WORLD);
    /* MPI can't be finalised with a round in flight, and mpiexec takes a bare exit for a crash. */
    if (!context && rank == 0) MPI_Abort(MPI_COMM_WORLD, 8);
    MPI_Barrier(MPI_COMM_WORLD);
    SUCCEEDS(halogen_context_destroy(context));
    MPI_Finalize();
    return 0;
}
