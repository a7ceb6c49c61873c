/* Compile it with nvcc for NCCL, or with hipcc for RCCL. */
#ifdef __HIPCC__
#define HALOGEN_HIP
#endif
#include "halogen_nccl_calls.h"
#include "halogen_vendor.h"

#include <string.h>
#ifdef HALOGEN_HIP
#include <rccl/rccl.h>
#else
#include <nccl.h>
#endif

static_assert(sizeof(ncclUniqueId) == sizeof(halogen_nccl_id), "an id is sent as bytes");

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

const char *halogen_nccl_join(const halogen_nccl_id *id, int rank, int rank_count, void **comm)
{
    ncclUniqueId shared;
    ncclComm_t made = nullptr;
    memcpy(&shared, id, sizeof shared);
    const char *error = failure(ncclCommInitRank(&made, rank_count, shared, rank));
    if (!error) *comm = made;
    return error;
}

void halogen_nccl_leave(void *comm)
{
    (void)ncclCommDestroy(static_cast<ncclComm_t>(comm));
}

const char *halogen_nccl_begin_group(void)
{
    return failure(ncclGroupStart());
}

const char *halogen_nccl_move(bool sends, void *memory, size_t bytes, int peer, void *comm,
                              void *stream)
{
    auto *const all = static_cast<ncclComm_t>(comm);
    auto *const on = halogen_gpu_stream(stream);
    return failure(sends ? ncclSend(memory, bytes, ncclUint8, peer, all, on)
                         : ncclRecv(memory, bytes, ncclUint8, peer, all, on));
}

const char *halogen_nccl_end_group(void)
{
    return failure(ncclGroupEnd());
}
