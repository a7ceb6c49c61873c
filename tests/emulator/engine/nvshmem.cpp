/* NVSHMEM, on shared windows. A put lands at once, which is the worst for a slab still in use. */
#include "../nvshmem.h"
#include "tasks.h"
#include "world.h"

#include <algorithm>
#include <cstring>

namespace emulator
{

namespace
{

struct Heap {
    MPI_Win window;
    char *own;
    size_t bytes;
};

const long models_start = setting("EMULATOR_MODEL_NVSHMEM", 0);
bool is_bootstrapped = models_start > 0;
long host_starts = models_start == 2, device_starts = 0;

void check_usable()
{
    if (device_starts == 0) die("NVSHMEM's device library was not started");
    if (nvshmemx_init_status() == NVSHMEM_STATUS_LIMITED_MPG)
        die("NVSHMEM has no waits or signals for ranks that share a GPU without MPS");
}

std::vector<Heap> &heaps()
{
    static auto *const all = new std::vector<Heap>;
    return *all;
}

template <typename T> T *on_pe(T *symmetric, size_t bytes, int pe)
{
    check_usable();
    for (const Heap &heap : heaps()) {
        const auto offset = static_cast<size_t>(reinterpret_cast<char *>(symmetric) - heap.own);
        if (offset >= heap.bytes || bytes > heap.bytes - offset) continue;
        MPI_Aint size = 0;
        int unit = 0;
        char *base = nullptr;
        PMPI_Win_shared_query(heap.window, pe, &size, &unit, &base);
        return reinterpret_cast<T *>(base + offset);
    }
    die("NVSHMEM was given an address that is not symmetric");
}

} // namespace

} // namespace emulator

int nvshmemx_init_status()
{
    using namespace emulator;
    if (host_starts > 0)
        return NVSHMEM_STATUS_IS_INITIALIZED + static_cast<int>(setting("EMULATOR_SHARED_GPU", 0));
    return is_bootstrapped ? NVSHMEM_STATUS_IS_BOOTSTRAPPED : NVSHMEM_STATUS_NOT_INITIALIZED;
}

int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t *id)
{
    memset(id, 'S', sizeof *id);
    return 0;
}

int nvshmemx_set_attr_uniqueid_args(int rank, int rank_count, const nvshmemx_uniqueid_t *id,
                                    nvshmemx_init_attr_t *attributes)
{
    const bool is_right = id->internal[127] == 'S' && emulator::is_world(rank, rank_count);
    attributes->rank_count = is_right ? rank_count : 0;
    return 0;
}

/* Without a CUDA context, the real one stops after the bootstrap and reports success. */
int nvshmemx_hostlib_init_attr(unsigned /*flags*/, nvshmemx_init_attr_t *attributes)
{
    using namespace emulator;
    const long fault = setting("EMULATOR_NVSHMEM_FAULT", 0);
    if (fault == 1 || (!is_bootstrapped && attributes->rank_count == 0)) return 1;
    is_bootstrapped = true;
    host_starts += fault != 2;
    return 0;
}

int nvshmemi_init_thread(int requested, int *provided, unsigned flags,
                         nvshmemx_init_attr_t *attributes, nvshmemi_version_t /*version*/)
{
    *provided = requested;
    const int code = nvshmemx_hostlib_init_attr(flags, attributes);
    emulator::device_starts += code == 0 && emulator::host_starts > 0;
    return code;
}

int nvshmemx_init_attr(unsigned flags, nvshmemx_init_attr_t *attributes)
{
    int provided = 0;
    if (nvshmemi_init_thread(NVSHMEM_THREAD_SERIALIZED, &provided, flags, attributes, {}) != 0)
        emulator::die("nvshmemx_init_attr failed, and called exit");
    return 0;
}

void nvshmem_finalize()
{
    using namespace emulator;
    if (device_starts-- == 0) die("nvshmem_finalize came after no complete start, and called exit");
    if (--host_starts > 0) return;
    if (!heaps().empty()) die("symmetric memory was leaked");
    PMPI_Barrier(MPI_COMM_WORLD);
    is_bootstrapped = false;
}

int nvshmem_my_pe()
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int nvshmem_n_pes()
{
    int rank_count = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    return rank_count;
}

void *nvshmem_calloc(size_t count, size_t bytes)
{
    if (emulator::host_starts == 0) emulator::die("nvshmem_calloc could not finish the start");
    emulator::Heap heap = {MPI_WIN_NULL, nullptr, count * bytes};
    PMPI_Win_allocate_shared(static_cast<MPI_Aint>(heap.bytes + 256 - heap.bytes % 256), 1,
                             MPI_INFO_NULL, MPI_COMM_WORLD, &heap.own, &heap.window);
    memset(heap.own, 0, heap.bytes);
    auto largest = static_cast<uint64_t>(heap.bytes);
    PMPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (largest != heap.bytes) emulator::die("the ranks gave nvshmem_calloc different sizes");
    return emulator::heaps().emplace_back(heap).own;
}

void nvshmem_free(void *memory)
{
    auto &all = emulator::heaps();
    const auto found =
        std::find_if(all.begin(), all.end(), [&](auto &heap) { return heap.own == memory; });
    PMPI_Barrier(MPI_COMM_WORLD);
    PMPI_Win_free(&found->window);
    all.erase(found);
}

uint64_t nvshmem_signal_wait_until(uint64_t *flag, int /*comparison*/, uint64_t value)
{
    const uint64_t *own = emulator::on_pe(flag, sizeof *flag, nvshmem_my_pe());
    if (__atomic_load_n(own, __ATOMIC_ACQUIRE) != value) throw emulator::ThreadMustWait();
    return value;
}

void nvshmem_quiet()
{
}

void nvshmemx_signal_op(uint64_t *flag, uint64_t value, int /*operation*/, int pe)
{
    __atomic_store_n(emulator::on_pe(flag, sizeof *flag, pe), value, __ATOMIC_RELEASE);
}

void nvshmemx_putmem_signal_block(void *to, const void *from, size_t bytes, uint64_t *flag,
                                  uint64_t value, int operation, int pe)
{
    if (emulator::position.thread.x != 0) return;
    memcpy(emulator::on_pe(to, bytes, pe), from, bytes);
    nvshmemx_signal_op(flag, value, operation, pe);
}
