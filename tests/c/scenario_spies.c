/* Stand-ins that let the host's scenarios see, and steer, what the runtime asks of the system. */
#include "scenario.h"

#include <sys/statvfs.h>

const scenario *const scenario_lists[] = {set_up_scenarios, round_scenarios, NULL};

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
