/* Usage: program SCENARIO */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <threads.h>

int rank, rank_count;
struct mpi_calls mpi_calls;

int MPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    ++mpi_calls.send_requests;
    if (tag > mpi_calls.highest_tag) mpi_calls.highest_tag = tag;
    return PMPI_Send_init(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    ++mpi_calls.receive_requests;
    return PMPI_Recv_init(buf, count, datatype, source, tag, comm, request);
}

int MPI_Request_free(MPI_Request *request)
{
    ++mpi_calls.freed_requests;
    return PMPI_Request_free(request);
}

int MPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                            void *baseptr, MPI_Win *win)
{
    ++mpi_calls.windows;
    return PMPI_Win_allocate_shared(size, disp_unit, info, comm, baseptr, win);
}

int MPI_Win_free(MPI_Win *win)
{
    ++mpi_calls.freed_windows;
    return PMPI_Win_free(win);
}

unsigned long shared_megabytes = 1UL << 20;

/* Stands in for the C library's. */
int statvfs(const char *path, struct statvfs *store) /* NOLINT(readability-inconsistent-*) */
{
    (void)path;
    *store = (struct statvfs){
        .f_bsize = 1 << 20, .f_frsize = 1 << 20, .f_blocks = 1 << 20, .f_bavail = shared_megabytes};
    return 0;
}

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

ring_field new_field(const halogen_context *context, int levels)
{
    ring_field field = {context, levels, 0, {NULL}};
    for (int local = 0; local < halogen_local_count(context); ++local) {
        field.arrays[local] = malloc(4 * (size_t)levels * sizeof(double));
    }
    stamp_field(&field, 0);
    return field;
}

void free_field(ring_field *field)
{
    for (int local = 0; local < ring_domain_count; ++local) free(field->arrays[local]);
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

static const scenario *find(const scenario *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0) ++list;
    return list->name ? list : NULL;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    const scenario *chosen = find(set_up_scenarios, argv[1]);
    if (!chosen) chosen = find(round_scenarios, argv[1]);
    EXPECT(chosen != NULL);

    halogen_context *context = NULL;
    FAILS(halogen_context_create(&ring_mesh, MPI_COMM_WORLD, NULL, &context), HALOGEN_ERROR_STATE,
          "before MPI_Init");
    const int wanted = strstr(chosen->name, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, wanted, &provided);
    EXPECT(provided >= wanted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    chosen->run();
    EXPECT(mpi_calls.freed_requests == mpi_calls.send_requests + mpi_calls.receive_requests);
    EXPECT(mpi_calls.freed_windows == mpi_calls.windows);
    MPI_Finalize();
    return 0;
}
