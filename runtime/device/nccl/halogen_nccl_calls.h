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

typedef struct halogen_nccl_comm halogen_nccl_comm;

const halogen_device *halogen_nccl_device(void);
const char *halogen_nccl_new_id(halogen_nccl_id *id);
const char *halogen_nccl_join(const halogen_nccl_id *id, int rank, int rank_count,
                              halogen_nccl_comm **comm);
void halogen_nccl_leave(halogen_nccl_comm *comm);
/* Counts the graph that the stream is being captured in, until it and all its copies are gone. */
const char *halogen_nccl_count_graph(halogen_nccl_comm *comm, void *stream);
bool halogen_nccl_has_graphs(const halogen_nccl_comm *comm);
const char *halogen_nccl_begin_group(void);
const char *halogen_nccl_move(bool sends, void *memory, size_t bytes, int peer,
                              halogen_nccl_comm *comm, void *stream);
const char *halogen_nccl_end_group(void);

#ifdef __cplusplus
}
#endif

#endif
