/* Stand-ins that let the host's scenarios see, and steer, what the runtime asks of the system. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares syscall */
#include "scenario.h"

#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

const scenario *const scenario_lists[] = {set_up_scenarios,
                                          round_scenarios,
                                          team_scenarios,
                                          progress_scenarios,
                                          several_scenarios,
                                          payload_scenarios,
                                          insight_scenarios,
                                          transport_scenarios,
                                          lasting_scenarios,
                                          slip_scenarios,
                                          NULL};

static void expect_a_thread_that_may_call_mpi(void)
{
    int level = 0;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    EXPECT(is_main || level == MPI_THREAD_MULTIPLE);
}

int MPI_Start(MPI_Request *request)
{
    expect_a_thread_that_may_call_mpi();
    return PMPI_Start(request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    expect_a_thread_that_may_call_mpi();
    return PMPI_Test(request, flag, status);
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    expect_a_thread_that_may_call_mpi();
    return PMPI_Iprobe(source, tag, comm, flag, status);
}

int MPI_Ssend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                   MPI_Comm comm, MPI_Request *request)
{
    ++mpi_calls.send_requests;
    ++mpi_calls.synchronous_requests;
    return PMPI_Ssend_init(buf, count, datatype, dest, tag, comm, request);
}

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

bool refuses_shared_windows;

int MPI_Win_allocate_shared(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
                            void *baseptr, MPI_Win *win)
{
    if (refuses_shared_windows) return MPI_ERR_WIN;
    ++mpi_calls.windows;
    return PMPI_Win_allocate_shared(size, disp_unit, info, comm, baseptr, win);
}

int MPI_Win_allocate(MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, void *baseptr,
                     MPI_Win *win)
{
    ++mpi_calls.windows;
    return PMPI_Win_allocate(size, disp_unit, info, comm, baseptr, win);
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

int clock_skew_seconds;

/* Stands in for the C library's, as if each rank had a node of its own. */
int clock_gettime(clockid_t clock, struct timespec *now) /* NOLINT(readability-inconsistent-*) */
{
    const int failed = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC) now->tv_sec += clock_skew_seconds;
    return failed;
}
