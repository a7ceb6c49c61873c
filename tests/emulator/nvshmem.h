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

// clang-format off
#define NVSHMEMX_UNIQUEID_INITIALIZER {}
#define NVSHMEMX_INIT_ATTR_INITIALIZER {}
// clang-format on
constexpr int NVSHMEMX_INIT_WITH_UNIQUEID = 8, NVSHMEM_STATUS_IS_INITIALIZED = 2;
constexpr int NVSHMEM_SIGNAL_ADD = 10, NVSHMEM_CMP_EQ = 0;

int nvshmemx_init_status();
int nvshmemx_get_uniqueid(nvshmemx_uniqueid_t *id);
int nvshmemx_set_attr_uniqueid_args(int rank, int rank_count, const nvshmemx_uniqueid_t *id,
                                    nvshmemx_init_attr_t *attributes);
int nvshmemx_init_attr(unsigned flags, nvshmemx_init_attr_t *attributes);
void nvshmem_finalize();
int nvshmem_my_pe();
int nvshmem_n_pes();
void *nvshmem_calloc(size_t count, size_t bytes);
void nvshmem_free(void *memory);
void nvshmemx_signal_wait_until_on_stream(uint64_t *flag, int comparison, uint64_t value,
                                          emulator::Stream *stream);

/* For kernels. */
void nvshmem_quiet();
void nvshmemx_signal_op(uint64_t *flag, uint64_t value, int operation, int pe);
void nvshmemx_putmem_signal_block(void *to, const void *from, size_t bytes, uint64_t *flag,
                                  uint64_t value, int operation, int pe);

#endif
