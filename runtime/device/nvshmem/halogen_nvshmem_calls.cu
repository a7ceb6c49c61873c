/* Compile it with -rdc=true, and link its device code with libnvshmem_device.a. */
#include "halogen_nvshmem_calls.h"
#include "halogen_vendor.h"

#include <nvshmem.h>
#include <nvshmemx.h>
#include <string.h>

static_assert(sizeof(nvshmemx_uniqueid_t) == sizeof(halogen_nvshmem_id), "an id is sent as bytes");

#define PUT_THREADS 512

/* These kernels have a block for each part. No block waits for another of its launch, or for work
 * that is queued after it. So they need no collective launch, which all ranks would have to make
 * together. */

static __global__ void __launch_bounds__(PUT_THREADS) put_parts(const halogen_nvshmem_part *parts)
{
    const halogen_nvshmem_part part = parts[blockIdx.x];
    const uint64_t rounds = part.counters->rounds;
    if (threadIdx.x == 0) nvshmem_signal_wait_until(&part.counters->signal, NVSHMEM_CMP_EQ, rounds);
    __syncthreads();
    nvshmemx_putmem_signal_block(part.peer_slab, part.slab, part.bytes, &part.peer_counters->signal,
                                 rounds + 1, NVSHMEM_SIGNAL_SET, part.peer);
    if (threadIdx.x == 0) part.counters->rounds = rounds + 1;
}

static __global__ void await_parts(const halogen_nvshmem_part *parts)
{
    halogen_nvshmem_counters *counters = parts[blockIdx.x].counters;
    nvshmem_signal_wait_until(&counters->signal, NVSHMEM_CMP_EQ, counters->rounds + 1);
}

static __global__ void release_parts(const halogen_nvshmem_part *parts)
{
    const halogen_nvshmem_part part = parts[blockIdx.x];
    nvshmemx_signal_op(&part.peer_counters->signal, ++part.counters->rounds, NVSHMEM_SIGNAL_SET,
                       part.peer);
    nvshmem_quiet(); /* nothing waits for the last signal, which could land after the free */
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

const char *halogen_nvshmem_load_kernels(void)
{
    const char *error = halogen_gpu_load(put_parts);
    if (!error) error = halogen_gpu_load(await_parts);
    return error ? error : halogen_gpu_load(release_parts);
}

static const char *launch(void (*kernel)(const halogen_nvshmem_part *), halogen_nvshmem_parts parts,
                          unsigned threads, void *stream)
{
    if (parts.count == 0) return nullptr;
    return HALOGEN_GPU_LAUNCH(kernel, static_cast<unsigned>(parts.count), threads, stream,
                              parts.first);
}

const char *halogen_nvshmem_put(halogen_nvshmem_parts sent, void *stream)
{
    return launch(put_parts, sent, PUT_THREADS, stream);
}

const char *halogen_nvshmem_await(halogen_nvshmem_parts received, void *stream)
{
    return launch(await_parts, received, 1, stream);
}

const char *halogen_nvshmem_release(halogen_nvshmem_parts received, void *stream)
{
    return launch(release_parts, received, 1, stream);
}
