/* Makes the updates that the file `script` lists, on the arrays in the file `in`, and writes each
 * result to its place in `out`. tests/support/updates.py describes the script.
 *
 * With DRIVER_TEAMS set, the threads of a parallel region make the calls. With DRIVER_BUILDS, a
 * builder gives the mesh. Rank 0 prints whether each group's call used tables.
 * Usage: update_driver PATTERN... */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): declares pread */
#include "halogen_memory.h"
#include "halogen_reference.h"
#include "halogen_shared.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GROUPS 3
#define SHARED_BYTES ((size_t)16 << 20)

typedef struct piece {
    off_t offset;
    size_t bytes;
    void *host;
} piece;

typedef struct call {
    int count;
    halogen_group *group; /* NULL for a blocking call */
    halogen_field *fields;
    piece *pieces; /* these three by field and local domain */
    void **arrays;
    ptrdiff_t *sizes;
    int64_t (*fills)[2]; /* by field */
} call;

static FILE *script;
static int input, output, rank;
static halogen_context *context;
static char *shared, *next_shared; /* for the direct transport */

static int64_t next_number(void)
{
    int64_t number = 0;
    if (fread(&number, sizeof number, 1, script) != 1) abort();
    return number;
}

#ifdef HALOGEN_CHECK_BACKEND
static void copy(void *to, const void *from, size_t bytes, halogen_direction direction)
{
    const halogen_device *device = HALOGEN_CHECK_BACKEND();
    if (device->copy(to, from, bytes, direction, NULL) || device->stream_finish(NULL)) abort();
}

static void *place(const piece *one)
{
    void *array = NULL;
    reference_require(halogen_memory_allocate(HALOGEN_MEMORY_DEVICE, one->bytes, &array));
    copy(array, one->host, one->bytes, HALOGEN_HOST_TO_DEVICE);
    return array;
}

static void fetch(const piece *one, void *array)
{
    copy(one->host, array, one->bytes, HALOGEN_DEVICE_TO_HOST);
    reference_require(halogen_memory_free(array));
}

static halogen_status start_alone(const call *one)
{
    return one->group ? halogen_group_start_device(one->group, NULL, one->fields, one->count)
                      : halogen_update_device(context, NULL, one->fields, one->count);
}
#else
static void *place(const piece *one)
{
    if (!shared) return one->host;
    char *array = next_shared;
    next_shared += (one->bytes + 15) / 16 * 16;
    if (next_shared > shared + SHARED_BYTES) abort();
    return memcpy(array, one->host, one->bytes);
}

static void fetch(const piece *one, void *array)
{
    if (shared) memcpy(one->host, array, one->bytes);
}

static halogen_status start_alone(const call *one)
{
    return one->group ? halogen_group_start(one->group, one->fields, one->count)
                      : halogen_update(context, one->fields, one->count);
}
#endif

/* Each array is exactly as large as it must be, so that a sanitiser sees any step outside. */
static void read_arrays(const call *one, int field)
{
    const int locals = halogen_local_count(context);
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
        const ptrdiff_t size = next_number();
        const off_t offset = next_number();
        const size_t bytes = (size_t)next_number();
        for (int local = 0, i = field * locals; local < locals; ++local, ++i) {
            if (halogen_local_domain(context, local) != domain) continue;
            one->sizes[i] = size;
            if (bytes == 0) continue;
            one->pieces[i] = (piece){offset, bytes, reference_allocate(bytes, 1)};
            if (pread(input, one->pieces[i].host, bytes, offset) != (ssize_t)bytes) abort();
            one->arrays[i] = place(&one->pieces[i]);
        }
    }
}

static call read_call(halogen_group **groups, char **patterns)
{
    const int64_t group = next_number();
    const size_t count = (size_t)next_number();
    const size_t locals = (size_t)halogen_local_count(context);
    const call made = {(int)count,
                       group < 0 ? NULL : groups[group],
                       reference_allocate(count, sizeof *made.fields),
                       reference_allocate(count * locals, sizeof *made.pieces),
                       reference_allocate(count * locals, sizeof *made.arrays),
                       reference_allocate(count * locals, sizeof *made.sizes),
                       reference_allocate(count, sizeof *made.fills)};
    for (size_t i = 0; i < count; ++i) {
        halogen_field *field = &made.fields[i];
        field->pattern = patterns[next_number()];
        field->arrays = &made.arrays[i * locals];
        field->type = (halogen_type)next_number();
        field->op = (halogen_op)next_number();
        field->width = next_number();
        field->layers = next_number();
        field->point_stride = next_number();
        field->value_stride = next_number();
        field->nproma = next_number();
        field->vector = next_number();
        field->reverse = next_number();
        field->wire_float32 = next_number();
        field->adjoint = next_number();
        const int64_t partner = next_number();
        field->partner = partner < 0 ? NULL : &made.fields[partner];
        field->sizes = next_number() ? &made.sizes[i * locals] : NULL;
        field->fill = next_number() ? made.fills[i] : NULL;
        for (int half = 0; half < 2; ++half) made.fills[i][half] = next_number();
        read_arrays(&made, (int)i);
    }
    return made;
}

static void start(const call *one)
{
#ifdef _OPENMP
    if (getenv("DRIVER_TEAMS")) {
#pragma omp parallel
        reference_require(
            one->group
                ? halogen_group_start_team(one->group, HALOGEN_OMP_TEAM, one->fields, one->count)
                : halogen_update_team(context, HALOGEN_OMP_TEAM, one->fields, one->count));
        return;
    }
#endif
    reference_require(start_alone(one));
}

static void wait_for(halogen_group *group)
{
#ifdef _OPENMP
    if (getenv("DRIVER_TEAMS")) {
#pragma omp parallel
        reference_require(halogen_group_wait_team(group, HALOGEN_OMP_TEAM));
    }
#endif
    for (bool done = rank % 3 != 2; !done;) reference_require(halogen_group_test(group, &done));
    reference_require(halogen_group_wait(group));
}

static void finish(const call *one)
{
    if (one->group) wait_for(one->group);
    for (int i = 0; i < one->count * halogen_local_count(context); ++i) {
        const piece *its = &one->pieces[i];
        if (!its->host) continue;
        fetch(its, one->arrays[i]);
        if (pwrite(output, its->host, its->bytes, its->offset) != (ssize_t)its->bytes) abort();
        free(its->host);
    }
    halogen_stats stats;
    if (one->group && rank == 0) {
        reference_require(halogen_group_get_stats(one->group, &stats));
        puts(stats.uses_tables ? "tables" : "specialised");
    }
    free(one->fields);
    free(one->pieces);
    free(one->arrays);
    free(one->sizes);
}

static void open_context(void)
{
    const int count = halogen_reference.domain_count;
    int *placing = reference_allocate(2 * (size_t)count, sizeof *placing);
    for (int i = 0; i < count; ++i) placing[i] = (int)next_number();
    for (int i = 0, kept = count; i < count; ++i) {
        const int domain = (int)next_number();
        if (placing[domain] == rank) placing[kept++] = domain;
    }
    context = reference_create_context(
        (halogen_options){.domain_rank = placing, .local_domains = placing + count},
        getenv("DRIVER_BUILDS") ? reference_give_halves : NULL);
    free(placing);
    const char *transport = getenv("HALOGEN_TRANSPORT");
    void *memory = NULL;
    if (transport && strcmp(transport, "direct") == 0)
        reference_require(halogen_shared_allocate(context, SHARED_BYTES, &memory));
    shared = memory;
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    script = fopen("script", "rb");
    input = open("in", O_RDONLY);
    output = open("out", O_WRONLY);
    if (!script || input < 0 || output < 0) abort();
    reference_open();
    open_context();
    halogen_group *groups[GROUPS];
    for (int i = 0; i < GROUPS; ++i) reference_require(halogen_group_create(context, &groups[i]));

    for (int64_t count = 0; (count = next_number()) > 0;) {
        call calls[GROUPS + 1];
        next_shared = shared;
        for (int i = 0; i < count; ++i) {
            calls[i] = read_call(groups, argv + 1);
            start(&calls[i]);
            free(calls[i].fills); /* which a start does not keep */
        }
        for (int i = 0; i < count; ++i) finish(&calls[(i + rank) % count]);
    }

    /* The context frees the others. */
    reference_require(halogen_group_destroy(groups[1]));
    reference_require(halogen_context_destroy(context));
    reference_close();
    fclose(script);
    MPI_Finalize();
    return 0;
}
