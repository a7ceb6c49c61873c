/* Agreement between ranks, so that a create succeeds or fails everywhere. */
#include "core/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI can't take a collective back. After a time-out, the next one would meet a late rank's part of
 * the abandoned one, so none is begun again. */
static atomic_bool is_out_of_step;
static _Atomic double time_limit; /* as last read for a new context */
static _Thread_local char this_call[128];

void halogen_name_call(const char *call, const char *subject)
{
    snprintf(this_call, sizeof this_call, "%s%s", call, subject);
}

static halogen_status give_up(void)
{
    is_out_of_step = true;
    return HALOGEN_FAIL(HALOGEN_ERROR_TIMEOUT,
                        "%s timed out: some rank did not join this or an earlier collective call "
                        "within %g s",
                        this_call, time_limit);
}

uint64_t halogen_digest(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return digest ^ (digest >> 29);
}

/* MPI's own waits may poll without yielding, which costs a time slice for every message when
 * ranks outnumber cores. */
halogen_status halogen_await(MPI_Request *request)
{
    for (int64_t deadline = 0;;) {
        int done = 0;
        HALOGEN_TRY(HALOGEN_MPI(MPI_Test, request, &done, MPI_STATUS_IGNORE));
        if (done) return HALOGEN_OK;
        if (halogen_yield_until(&deadline, time_limit)) return give_up();
    }
}

halogen_status halogen_reduce_in_place(MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                                       MPI_Op op)
{
    if (is_out_of_step) return give_up();
    /* A late rank could complete it after a time-out, so MPI gets a copy, which it then keeps. */
    int size = 0;
    if (time_limit > 0) MPI_Type_size(type, &size);
    const size_t bytes = count * (size_t)size;
    void *copy = bytes ? malloc(bytes) : NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    halogen_status status =
        HALOGEN_MPI(MPI_Iallreduce, MPI_IN_PLACE, copy ? memcpy(copy, values, bytes) : values,
                    (int)count, type, op, comm, &request);
    if (status == HALOGEN_OK) status = halogen_await(&request);
    if (status == HALOGEN_OK && copy) memcpy(values, copy, bytes);
    if (status != HALOGEN_ERROR_TIMEOUT) free(copy);
    return status;
}

halogen_status halogen_broadcast(MPI_Comm comm, void *data, size_t bytes, int root)
{
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Ibcast, data, (int)bytes, MPI_BYTE, root, comm, &request));
    return halogen_await(&request);
}

halogen_status halogen_duplicate(MPI_Comm comm, MPI_Comm *copy)
{
    HALOGEN_TRY(halogen_check_mpi_is_running());
    int joins_two_groups = 0;
    if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &joins_two_groups);
    if (comm == MPI_COMM_NULL || joins_two_groups) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the communicator is %s",
                            joins_two_groups ? "an intercommunicator" : "MPI_COMM_NULL");
    }
    if (is_out_of_step) return give_up();
    double seconds = 0; /* a bad value is reported later, where all ranks hear of it */
    time_limit = halogen_read_timeout(&seconds) == HALOGEN_OK ? seconds : 0;
    /* The model's own handler would abort when MPI has run out. */
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_get_errhandler, comm, &handler));
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Request request = MPI_REQUEST_NULL;
    halogen_status status = HALOGEN_MPI(MPI_Comm_idup, comm, copy, &request);
    if (status == HALOGEN_OK) status = halogen_await(&request);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    if (status != HALOGEN_OK) *copy = MPI_COMM_NULL;
    return status == HALOGEN_ERROR_MPI ? HALOGEN_OUT_OF_COMMUNICATORS : status;
}

/* A rank that failed keeps its own error. The others take that of `failed_rank`. */
static halogen_status share_failure(MPI_Comm comm, halogen_status status, int failed_rank)
{
    struct {
        halogen_status status;
        char message[HALOGEN_MESSAGE_LENGTH];
    } failure = {status, ""};
    snprintf(failure.message, sizeof failure.message, "%s", halogen_last_error());

    HALOGEN_TRY(halogen_broadcast(comm, &failure, sizeof failure, failed_rank));
    if (status != HALOGEN_OK) return status;
    return HALOGEN_FAIL(failure.status, "on rank %d: %s", failed_rank, failure.message);
}

halogen_status halogen_agree(MPI_Comm comm, halogen_status status, const halogen_fact *facts,
                             bool *any)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);

    /* One reduction to the maximum gives everything: the maximum of -x is minus the minimum. */
    enum {
        FAILED_RANK,
        ANY,
        HIGHEST,
        LOWEST = HIGHEST + HALOGEN_FACT_COUNT,
        COUNT = LOWEST + HALOGEN_FACT_COUNT
    };
    int64_t all[COUNT] = {status == HALOGEN_OK ? -1 : rank, any && *any};
    for (int i = 0; facts && i < HALOGEN_FACT_COUNT; ++i) {
        all[HIGHEST + i] = (int64_t)(facts[i].value & INT64_MAX);
        all[LOWEST + i] = -all[HIGHEST + i];
    }
    HALOGEN_TRY(halogen_reduce_in_place(comm, all, COUNT, MPI_INT64_T, MPI_MAX));

    if (all[FAILED_RANK] >= 0) return share_failure(comm, status, (int)all[FAILED_RANK]);
    for (int i = 0; facts && i < HALOGEN_FACT_COUNT; ++i) {
        if (all[HIGHEST + i] != -all[LOWEST + i]) {
            return HALOGEN_FAIL(HALOGEN_ERROR_MISMATCH, "%s", facts[i].complaint);
        }
    }
    if (any) *any = all[ANY] != 0;
    return HALOGEN_OK;
}
