/* Compile it with -rdc=true, and link its device code with libnvshmem_device.a. */
#include "halogen_nvshmem_calls.h"
#include "halogen_vendor.h"

#include <nvshmem.h>
#include <nvshmemx.h>
#include <string.h>

static_assert(sizeof(nvshmemx_uniqueid_t) == sizeof(halogen_nvshmem_id), "an id is sent as bytes");

/* Flags only ever get additions, since signals are atomic only among those of one operator. */
#define MINUS_ONE UINT64_MAX
#define PUT_THREADS 512

static __global__ void put_with_signal(halogen_nvshmem_end sender)
{
    if (threadIdx.x == 0) nvshmemx_signal_op(sender.flag, 1, NVSHMEM_SIGNAL_ADD, nvshmem_my_pe());
    nvshmemx_putmem_signal_block(sender.peer_slab, sender.slab, sender.bytes, sender.peer_flag, 1,
                                 NVSHMEM_SIGNAL_ADD, sender.peer);
    if (threadIdx.x == 0) nvshmem_quiet();
}

static __global__ void lower_flags(halogen_nvshmem_end receiver)
{
    nvshmemx_signal_op(receiver.flag, MINUS_ONE, NVSHMEM_SIGNAL_ADD, nvshmem_my_pe());
    nvshmem_quiet(); /* or the sender's next signal could be added first */
    nvshmemx_signal_op(receiver.peer_flag, MINUS_ONE, NVSHMEM_SIGNAL_ADD, receiver.peer);
    nvshmem_quiet();
}

halogen_nvshmem_state halogen_nvshmem_state_now(void)
{
    switch (nvshmemx_init_status()) {
    case NVSHMEM_STATUS_IS_BOOTSTRAPPED:
        return HALOGEN_NVSHMEM_BOOTSTRAPPED;
    case NVSHMEM_STATUS_LIMITED_MPG:
        return HALOGEN_NVSHMEM_LIMITED;
    case NVSHMEM_STATUS_IS_INITIALIZED:
    case NVSHMEM_STATUS_FULL_MPG:
        return HALOGEN_NVSHMEM_READY;
    default:
        return HALOGEN_NVSHMEM_STOPPED;
    }
}

void halogen_nvshmem_position(int *pe, int *pe_count)
{
    *pe = nvshmem_my_pe();
    *pe_count = nvshmem_n_pes();
}

const char *halogen_nvshmem_new_id(halogen_nvshmem_id *id)
{
    nvshmemx_uniqueid_t made = NVSHMEMX_UNIQUEID_INITIALIZER;
    if (nvshmemx_get_uniqueid(&made) != 0) return "nvshmemx_get_uniqueid failed";
    memcpy(id, &made, sizeof made);
    return nullptr;
}

/* By an id and not by MPI, since NVSHMEM's plug-in for that is built for one MPI only.
 *
 * nvshmemx_init_attr is an inline function that calls nvshmemi_init_thread, and exits if that
 * fails. nvshmemx_hostlib_init_attr returns a code, but leaves the state that kernels read unset.
 */
const char *halogen_nvshmem_join(const halogen_nvshmem_id *id, int rank, int rank_count)
{
    nvshmemx_uniqueid_t shared;
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    memcpy(&shared, id, sizeof shared);
    const nvshmemi_version_t version = {NVSHMEM_VENDOR_MAJOR_VERSION, NVSHMEM_VENDOR_MINOR_VERSION,
                                        NVSHMEM_VENDOR_PATCH_VERSION};
    int provided = 0;
    const bool joined =
        nvshmemx_set_attr_uniqueid_args(rank, rank_count, &shared, &attributes) == 0 &&
        nvshmemi_init_thread(NVSHMEM_THREAD_SERIALIZED, &provided, NVSHMEMX_INIT_WITH_UNIQUEID,
                             &attributes, version) == 0;
    return joined ? nullptr : "it could not start; NVSHMEM_DEBUG=INFO makes it say more";
}

void halogen_nvshmem_leave(void)
{
    nvshmem_finalize();
}

void *halogen_nvshmem_allocate(size_t bytes)
{
    return nvshmem_calloc(bytes, 1);
}

void halogen_nvshmem_free(void *memory)
{
    nvshmem_free(memory);
}

void halogen_nvshmem_await(uint64_t *flag, uint64_t value, void *stream)
{
    nvshmemx_signal_wait_until_on_stream(flag, NVSHMEM_CMP_EQ, value, halogen_gpu_stream(stream));
}

const char *halogen_nvshmem_put(const halogen_nvshmem_end *sender, void *stream)
{
    return HALOGEN_GPU_LAUNCH(put_with_signal, 1, PUT_THREADS, stream, *sender);
}

const char *halogen_nvshmem_lower_flags(const halogen_nvshmem_end *receiver, void *stream)
{
    return HALOGEN_GPU_LAUNCH(lower_flags, 1, 1, stream, *receiver);
}
