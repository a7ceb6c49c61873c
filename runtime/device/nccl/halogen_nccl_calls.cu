/* Compile it with nvcc for NCCL, or with hipcc for RCCL. */
#ifdef __HIPCC__
#define HALOGEN_HIP
#endif
#include "halogen_nccl_calls.h"
#include "halogen_vendor.h"

#include <stdlib.h>
#include <string.h>
#ifdef HALOGEN_HIP
#include <rccl/rccl.h>
#else
#include <nccl.h>
#endif

static_assert(sizeof(ncclUniqueId) == sizeof(halogen_nccl_id), "an id is sent as bytes");

struct halogen_nccl_comm {
    ncclComm_t ranks;
    int graph_count; /* atomic */
};

static const char *failure(ncclResult_t result)
{
    return result == ncclSuccess ? nullptr : ncclGetErrorString(result);
}

const halogen_device *halogen_nccl_device(void)
{
#ifdef HALOGEN_HIP
    return halogen_hip_device();
#else
    return halogen_cuda_device();
#endif
}

const char *halogen_nccl_new_id(halogen_nccl_id *id)
{
    ncclUniqueId made = {};
    const char *error = failure(ncclGetUniqueId(&made));
    memcpy(id, &made, sizeof made);
    return error;
}

const char *halogen_nccl_join(const halogen_nccl_id *id, int rank, int rank_count,
                              halogen_nccl_comm **comm)
{
    ncclUniqueId shared;
    memcpy(&shared, id, sizeof shared);
    halogen_nccl_comm made = {};
    const char *error = failure(ncclCommInitRank(&made.ranks, rank_count, shared, rank));
    if (error) return error;
    *comm = static_cast<halogen_nccl_comm *>(malloc(sizeof made));
    if (*comm) **comm = made;
    return *comm ? nullptr : "out of memory";
}

void halogen_nccl_leave(halogen_nccl_comm *comm)
{
    (void)ncclCommDestroy(comm->ranks);
    free(comm);
}

/* With HIP, and before CUDA 12, a graph stays counted. */
const char *halogen_nccl_count_graph(halogen_nccl_comm *comm, void *stream)
{
    __atomic_fetch_add(&comm->graph_count, 1, __ATOMIC_RELAXED);
#if defined(HALOGEN_HIP) || CUDART_VERSION < 12000
    (void)stream;
    return nullptr;
#else
    const auto uncount = [](void *count) {
        __atomic_fetch_sub(static_cast<int *>(count), 1, __ATOMIC_RELEASE);
    };
    auto status = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    cudaUserObject_t object = {};
    cudaError_t error =
        cudaStreamGetCaptureInfo(halogen_gpu_stream(stream), &status, nullptr, &graph);
    if (error == cudaSuccess) {
        error = cudaUserObjectCreate(&object, &comm->graph_count, uncount, 1,
                                     cudaUserObjectNoDestructorSync);
    }
    if (error == cudaSuccess)
        error = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    return halogen_gpu_failure(error);
#endif
}

bool halogen_nccl_has_graphs(const halogen_nccl_comm *comm)
{
    return __atomic_load_n(&comm->graph_count, __ATOMIC_ACQUIRE) > 0;
}

const char *halogen_nccl_begin_group(void)
{
    return failure(ncclGroupStart());
}

const char *halogen_nccl_move(bool sends, void *memory, size_t bytes, int peer,
                              halogen_nccl_comm *comm, void *stream)
{
    auto *const on = halogen_gpu_stream(stream);
    return failure(sends ? ncclSend(memory, bytes, ncclUint8, peer, comm->ranks, on)
                         : ncclRecv(memory, bytes, ncclUint8, peer, comm->ranks, on));
}

const char *halogen_nccl_end_group(void)
{
    return failure(ncclGroupEnd());
}
