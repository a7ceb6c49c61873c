/* Stands in for the NVSHMEM calls that halogen makes, on MPI_COMM_WORLD and one node. */
#ifndef EMULATOR_NVSHMEM_H
#define EMULATOR_NVSHMEM_H

#include "emulator_engine.h"

#include <stdint.h>

struct nvshmemx_uniqueid_t {
    char internal[128];
};

struct nvshmemx_init_attr_t {
    int rank_count;
};

struct nvshmemi_version_t {
    int major, minor, patch;
};

// clang-format off
#define NVSHMEMX_UNIQUEID_INITIALIZER {}
#define NVSHMEMX_INIT_ATTR_INITIALIZER {}
// clang-format on
constexpr int NVSHMEM_VENDOR_MAJOR_VERSION = 3, NVSHMEM_VENDOR_MINOR_VERSION = 9;
constexpr int NVSHMEM_VENDOR_PATCH_VERSION = 1;
constexpr int NVSHMEMX_INIT_WITH_UNIQUEID = 8, NVSHMEM_THREAD_SERIALIZED = 2;
constexpr int NVSHMEM_SIGNAL_SET = 9, NVSHMEM_CMP_EQ = 0;

enum {
    NVSHMEM_STATUS_NOT_INITIALIZED,
    NVSHMEM_STATUS_IS_BOOTSTRAPPED,
    NVSHMEM_STATUS_IS_INITIALIZED,
    NVSHMEM_STATUS_LIMITED_MPG,
    NVSHMEM_STATUS_FULL_MPG
};

int nvshmemx_init_status();
int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t *id);
int nvshmemx_set_attr_uniqueid_args(int rank, int rank_count, const nvshmemx_uniqueid_t *id,
                                    nvshmemx_init_attr_t *attributes);
/* Starts are counted. The first of these gives kernels no state, and the last exits if it fails. */
int nvshmemx_hostlib_init_attr(unsigned flags, nvshmemx_init_attr_t *attributes);
int nvshmemi_init_thread(int requested, int *provided, unsigned flags,
                         nvshmemx_init_attr_t *attributes, nvshmemi_version_t version);
int nvshmemx_init_attr(unsigned flags, nvshmemx_init_attr_t *attributes);
void nvshmem_finalize();
int nvshmem_my_pe();
int nvshmem_n_pes();
void *nvshmem_calloc(size_t count, size_t bytes);
void nvshmem_free(void *memory);

/* For kernels. */
void nvshmem_quiet();
/* A thread that has to wait is run again from its start, so it must have written nothing. */
uint64_t nvshmem_signal_wait_until(uint64_t *flag, int comparison, uint64_t value);
/* Only a block's first thread does anything in a put, so the others need not wait for it. */
inline void __syncthreads() // NOLINT(bugprone-reserved-identifier): CUDA chose this name
{
}
void nvshmemx_signal_op(uint64_t *flag, uint64_t value, int operation, int pe);
void nvshmemx_putmem_signal_block(void *to, const void *from, size_t bytes, uint64_t *flag,
                                  uint64_t value, int operation, int pe);

#endif
