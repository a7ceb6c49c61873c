/* NVSHMEM, for C. It needs no MPI. A call that can fail returns NULL, or why it failed. */
#ifndef HALOGEN_NVSHMEM_CALLS_H
#define HALOGEN_NVSHMEM_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halogen_nvshmem_id {
    char bytes[128];
} halogen_nvshmem_id;

typedef struct halogen_nvshmem_counters {
    uint64_t signal, rounds;
} halogen_nvshmem_counters;

/* One end of a part of a message. Its addresses are symmetric. */
typedef struct halogen_nvshmem_part {
    halogen_nvshmem_counters *counters, *peer_counters;
    char *slab, *peer_slab;
    size_t bytes;
    int peer;
} halogen_nvshmem_part;

typedef struct halogen_nvshmem_parts {
    const halogen_nvshmem_part *first; /* in device memory */
    size_t count;
} halogen_nvshmem_parts;

typedef enum halogen_nvshmem_state {
    HALOGEN_NVSHMEM_STOPPED,
    HALOGEN_NVSHMEM_BOOTSTRAPPED, /* it knows its ranks, but has no device yet */
    HALOGEN_NVSHMEM_LIMITED,      /* ranks share a GPU without MPS */
    HALOGEN_NVSHMEM_READY
} halogen_nvshmem_state;

halogen_nvshmem_state halogen_nvshmem_state_now(void);
void halogen_nvshmem_position(int *pe, int *pe_count); /* unless it is stopped */
const char *halogen_nvshmem_new_id(halogen_nvshmem_id *id);
/* Collective. NVSHMEM counts joins and leaves, and ignores the arguments if it is running. */
const char *halogen_nvshmem_join(const halogen_nvshmem_id *id, int rank, int rank_count);
void halogen_nvshmem_leave(void);

/* Collective, with one size on all ranks. The memory is zeroed. */
void *halogen_nvshmem_allocate(size_t bytes);
void halogen_nvshmem_free(void *memory);

const char *halogen_nvshmem_load_kernels(void);
/* Each is one launch, or none if there are no parts. */
const char *halogen_nvshmem_put(halogen_nvshmem_parts sent, void *stream);
const char *halogen_nvshmem_await(halogen_nvshmem_parts received, void *stream);
const char *halogen_nvshmem_release(halogen_nvshmem_parts received, void *stream);

#ifdef __cplusplus
}
#endif

#endif
