/* NCCL or RCCL, for C. It needs no MPI. A call returns NULL, or why it failed. */
#ifndef HALOGEN_NCCL_CALLS_H
#define HALOGEN_NCCL_CALLS_H

#include "halogen_device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halogen_nccl_id {
    char bytes[128];
} halogen_nccl_id;

const halogen_device *halogen_nccl_device(void);
const char *halogen_nccl_new_id(halogen_nccl_id *id);
const char *halogen_nccl_join(const halogen_nccl_id *id, int rank, int rank_count, void **comm);
void halogen_nccl_leave(void *comm);
const char *halogen_nccl_begin_group(void);
const char *halogen_nccl_move(bool sends, void *memory, size_t bytes, int peer, void *comm,
                              void *stream);
const char *halogen_nccl_end_group(void);

#ifdef __cplusplus
}
#endif

#endif
