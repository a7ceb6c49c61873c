/* Usage: program SCENARIO... */
#include "scenario.h"
#include "halogen_internal.h"
#include "halogen_shared.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

int rank, rank_count;
struct mpi_calls mpi_calls;

void fail(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s:%d: rank %d expected %s; the last error is '%s'\n", file, line, rank, text,
            halogen_last_error());
    _Exit(1);
}

bool last_error_has(const char *words)
{
    return strstr(halogen_last_error(), words) != NULL;
}

void pause_for(int microseconds)
{
    thrd_sleep(&(struct timespec){.tv_nsec = 1000L * microseconds}, NULL);
}

halogen_context *new_context(const int *domain_rank)
{
    halogen_options options = {0};
    options.domain_rank = domain_rank;
    halogen_context *context = NULL;
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, &options, &context));
    return context;
}

ring_field new_field(halogen_context *context, int levels)
{
    const size_t values = 4 * (size_t)levels;
    const size_t count = (size_t)halogen_local_count(context);
    ring_field field = {context, levels, .is_shared = context->transport->copies_directly};
    void *shared = NULL;
    if (field.is_shared)
        OK(halogen_shared_allocate(context, count * values * sizeof(double), &shared));
    for (size_t local = 0; local < count; ++local)
        field.arrays[local] =
            shared ? (double *)shared + local * values : malloc(values * sizeof(double));
    stamp_field(&field, 0);
    return field;
}

void free_field(ring_field *field)
{
    for (int local = 0; !field->is_shared && local < ring_domain_count; ++local)
        free(field->arrays[local]);
}

double stamped(int stamp, int domain, int level, int point)
{
    return 1e9 * stamp + 100.0 * level + 10 * domain + point;
}

void stamp_field(ring_field *field, int stamp)
{
    field->stamp = stamp;
    for (int local = 0; local < halogen_local_count(field->context); ++local) {
        const int domain = halogen_local_domain(field->context, local);
        EXPECT(field->arrays[local] != NULL);
        for (int i = 0; i < 4 * field->levels; ++i) {
            field->arrays[local][i] = stamped(stamp, domain, i / 4, i % 4);
        }
    }
}

bool has_halo(const ring_field *field)
{
    static const int owners[4] = {3, 0, 0, 1};
    static const int points[4] = {2, 1, 2, 1};
    for (int local = 0; local < halogen_local_count(field->context); ++local) {
        const int domain = halogen_local_domain(field->context, local);
        for (int i = 0; i < 4 * field->levels; ++i) {
            const int owner = (domain + owners[i % 4]) % 4;
            if (field->arrays[local][i] != stamped(field->stamp, owner, i / 4, points[i % 4])) {
                return false;
            }
        }
    }
    return true;
}

void exchange_and_verify(halogen_exchange *halo, ring_field *field)
{
    stamp_field(field, field->stamp + 1);
    OK(ring_halo_start(halo, field->arrays));
    OK(halogen_wait(halo));
    EXPECT(has_halo(field));
}

fixture set_up_with(const halogen_options *options, creator *create, int levels)
{
    fixture made = {.context = NULL};
    OK(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, options, &made.context));
    for (int i = 0; i < 2; ++i) {
        OK(create(made.context, levels, &made.exchanges[i]));
        made.fields[i] = new_field(made.context, levels);
        stamp_field(&made.fields[i], 100000 * i);
    }
    return made;
}

fixture set_up(creator *create, int levels)
{
    return set_up_with(NULL, create, levels);
}

void tear_down(fixture *made)
{
    for (int i = 0; i < 2; ++i) {
        OK(halogen_exchange_destroy(made->exchanges[i]));
        free_field(&made->fields[i]);
    }
    OK(halogen_context_destroy(made->context));
}

static int thread_level(const char *name)
{
    if (strstr(name, "threads")) return MPI_THREAD_MULTIPLE;
    return strstr(name, "team") ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE;
}

static const scenario *find(const char *name)
{
    for (int i = 0; scenario_lists[i]; ++i) {
        for (const scenario *one = scenario_lists[i]; one->name; ++one) {
            if (strcmp(one->name, name) == 0) return one;
        }
    }
    fail("the name of a scenario", __FILE__, __LINE__);
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    int wanted = MPI_THREAD_SINGLE;
    for (int i = 1; i < argc; ++i) {
        const int level = thread_level(find(argv[i])->name);
        if (level > wanted) wanted = level;
    }

    halogen_context *context = NULL;
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context), HALOGEN_ERROR_STATE,
          "before MPI_Init");
    int provided = 0;
    MPI_Init_thread(&argc, &argv, wanted, &provided);
    EXPECT(provided >= wanted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    for (int i = 1; i < argc; ++i) {
        find(argv[i])->run();
        EXPECT(mpi_calls.freed_requests == mpi_calls.send_requests + mpi_calls.receive_requests);
        EXPECT(mpi_calls.freed_windows == mpi_calls.windows);
    }
    MPI_Finalize();
    return 0;
}
