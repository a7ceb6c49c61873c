/* What a C test may ask of the GPU emulator.
 *
 * EMULATOR_SEED           fixes the order of stream work, blocks and threads (default 0)
 * EMULATOR_DEVICES        the number of devices (default 1)
 * EMULATOR_GPU_AWARE_MPI  1 lets persistent MPI requests take device pointers
 * EMULATOR_CRAY_MPI       1 makes MPI pass for Cray's, where MPICH_GPU_SUPPORT_ENABLED decides that
 * EMULATOR_SHARED_GPU     1 puts the ranks on one GPU, and 2 adds MPS
 * EMULATOR_NO_PINNING     1 makes HostRegister fail
 * EMULATOR_NVSHMEM_FAULT  1 makes NVSHMEM's start fail, and 2 stops it after the bootstrap
 * EMULATOR_MODEL_NVSHMEM  1 if the model has bootstrapped NVSHMEM, 2 if it runs the host library
 *
 * A misuse that a vendor's runtime reports is returned as its error code. Any other fault that the
 * emulator sees, and any leak, ends the process with a message and status 70. */
#ifndef EMULATOR_H
#define EMULATOR_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct emulator_counts {
    long kernel_launches; /* direct ones, not those captured or replayed */
    long graph_launches;
    long copies_to_host, copies_to_device; /* as they run, from a graph or not */
    long host_waits;                       /* StreamSynchronize and EventQuery calls */
    long allocations;                      /* made so far, in any space */
    long mpi_device_buffers;               /* requests made on device memory */
    long priority_launches;                /* direct ones, on streams above the default priority */
    long stream_operations;  /* launches, copies, records and waits, as they are queued */
    long device_stalls;      /* DeviceSynchronize calls */
    long registered_copies;  /* to or from memory that HostRegister has pinned, as they run */
    long nccl_communicators; /* live ones */
} emulator_counts;

emulator_counts emulator_counters(void);

/* Deferred stream work that may touch device memory, as a model's own kernel would. It is not
 * counted as a launch. `data` must last until the work has run. */
void emulator_enqueue(void *stream, void (*work)(void *), void *data);

#ifdef __cplusplus
}
#endif

#endif
