/* An MPI that is GPU-aware or not, through the profiling interface. Like a real one, it knows
 * nothing of streams. Other calls that are given device memory fault as any host code does. */
#include "internal.h"
#include "world.h"

#include <cstdio>
#include <cstdlib>

namespace emulator
{

namespace
{

/* A persistent request on device memory, which MPI sees as one on `bounce`. */
struct Transfer {
    MPI_Request request;
    void *device, *bounce;
    size_t bytes;
    bool outgoing, active;
    Transfer *next;
};

Transfer *transfers = nullptr;

bool is_crays()
{
    return setting("EMULATOR_CRAY_MPI", 0) == 1;
}

bool is_gpu_aware()
{
    return setting(is_crays() ? "MPICH_GPU_SUPPORT_ENABLED" : "EMULATOR_GPU_AWARE_MPI", 0) == 1;
}

/* EMULATOR_GPU_AWARE_MPI stands for how MPI was built, whatever Cray's variable says. */
bool claims_gpu_support()
{
    return setting("EMULATOR_GPU_AWARE_MPI", 0) == 1;
}

/* Null for memory that the host can reach. */
Transfer *begin_transfer(const char *call, const void *buffer, int count, MPI_Datatype type)
{
    const Lock lock;
    if (!buffer || count <= 0) return nullptr;
    int size = 0;
    PMPI_Type_size(type, &size);
    const size_t bytes = static_cast<size_t>(count) * static_cast<size_t>(size);
    const Place place = place_of(buffer, bytes);
    if (place == Place::invalid) die("%s was given memory that is freed or out of bounds", call);
    if (place != Place::device) return nullptr;
    if (!is_gpu_aware()) die("%s was given a device pointer, and MPI is not GPU-aware", call);
    ++counts.mpi_device_buffers;
    void *device = const_cast<void *>(buffer);
    transfers =
        new Transfer{MPI_REQUEST_NULL, device, malloc(bytes), bytes, false, false, transfers};
    return transfers;
}

void name_transfer(Transfer *transfer, MPI_Request request, bool outgoing)
{
    const Lock lock;
    transfer->request = request;
    transfer->outgoing = outgoing;
}

Transfer **link_to(MPI_Request request)
{
    Transfer **link = &transfers;
    while (*link && (request == MPI_REQUEST_NULL || (*link)->request != request))
        link = &(*link)->next;
    return link;
}

void on_start(MPI_Request request)
{
    const Lock lock;
    Transfer *transfer = *link_to(request);
    if (!transfer) return;
    transfer->active = true;
    /* For a receive too, so that a short message leaves the rest of the buffer alone. */
    move_bytes(transfer->bounce, transfer->device, transfer->bytes);
}

void on_completion(MPI_Request request)
{
    const Lock lock;
    Transfer *transfer = *link_to(request);
    if (!transfer || !transfer->active) return;
    transfer->active = false;
    if (!transfer->outgoing) move_bytes(transfer->device, transfer->bounce, transfer->bytes);
}

void on_free(MPI_Request request)
{
    const Lock lock;
    Transfer **link = link_to(request);
    Transfer *transfer = *link;
    if (!transfer) return;
    transfer->request = MPI_REQUEST_NULL;
    if (transfer->active) return; /* MPI may still use the bounce buffer */
    *link = transfer->next;
    free(transfer->bounce);
    delete transfer;
}

} // namespace

} // namespace emulator

using namespace emulator;

extern "C" {

int MPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                  MPI_Comm comm, MPI_Request *request)
{
    Transfer *transfer = begin_transfer("MPI_Send_init", buf, count, datatype);
    const int code = PMPI_Send_init(transfer ? transfer->bounce : buf, count, datatype, dest, tag,
                                    comm, request);
    if (transfer && code == MPI_SUCCESS) name_transfer(transfer, *request, true);
    return code;
}

int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    Transfer *transfer = begin_transfer("MPI_Recv_init", buf, count, datatype);
    const int code = PMPI_Recv_init(transfer ? transfer->bounce : buf, count, datatype, source, tag,
                                    comm, request);
    if (transfer && code == MPI_SUCCESS) name_transfer(transfer, *request, false);
    return code;
}

int MPI_Start(MPI_Request *request)
{
    on_start(*request);
    return PMPI_Start(request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    const int code = PMPI_Test(request, flag, status);
    if (code == MPI_SUCCESS && *flag) on_completion(*request);
    return code;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    const int code = PMPI_Wait(request, status);
    if (code == MPI_SUCCESS) on_completion(*request);
    return code;
}

int MPI_Request_free(MPI_Request *request)
{
    on_free(*request);
    return PMPI_Request_free(request);
}

int MPI_Get_library_version(char *version, int *resultlen)
{
    if (!is_crays()) return PMPI_Get_library_version(version, resultlen);
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING,
                          "MPI VERSION    : CRAY MPICH version 8.1.29.34 (ANL base 3.4a2)\n");
    return MPI_SUCCESS;
}

int MPIX_GPU_query_support(int /*gpu_type*/, int *is_supported)
{
    *is_supported = claims_gpu_support();
    return MPI_SUCCESS;
}

int MPIX_Query_cuda_support(void)
{
    return claims_gpu_support();
}

int MPIX_Query_hip_support(void)
{
    return claims_gpu_support();
}

} // extern "C"
