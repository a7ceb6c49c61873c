/* Stands in for NCCL's point-to-point calls, on MPI_COMM_WORLD. */
#ifndef EMULATOR_NCCL_H
#define EMULATOR_NCCL_H

#include "emulator_engine.h"

enum ncclResult_t {
    ncclSuccess,
    ncclInvalidUsage = 5
};

enum ncclDataType_t {
    ncclUint8 = 1
};

struct ncclUniqueId {
    char internal[128];
};

using ncclComm_t = struct ncclComm *;

const char *ncclGetErrorString(ncclResult_t result);
ncclResult_t ncclGetUniqueId(ncclUniqueId *id);
ncclResult_t ncclCommInitRank(ncclComm_t *comm, int rank_count, ncclUniqueId id, int rank);
ncclResult_t ncclCommDestroy(ncclComm_t comm);
ncclResult_t ncclGroupStart();
ncclResult_t ncclGroupEnd();
ncclResult_t ncclSend(const void *memory, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, emulator::Stream *stream);
ncclResult_t ncclRecv(void *memory, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      emulator::Stream *stream);

#endif
