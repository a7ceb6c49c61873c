/* The halogen runtime: what a model calls, besides its generated create and start functions.
 *
 * A context places the domains of one mesh on the ranks of a communicator. An exchange belongs
 * to a context and runs in rounds: start, then wait. After the wait, the arrays hold the same
 * bits whatever the rank count, domain map or transport.
 *
 * Between start and wait the caller may read sources and use all other points freely. It may not
 * write sources or touch destinations. Start waits for no peer, and wait needs only that the
 * peers have started the round and are inside MPI or halogen.
 *
 * Nothing here exits or aborts, or prints unasked. A call that is misused returns an error and
 * changes nothing. */
#ifndef HALOGEN_H
#define HALOGEN_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* The version of the contract between generated code and this runtime. */
#define HALOGEN_ABI 4

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halogen_status {
    HALOGEN_OK = 0,
    HALOGEN_ERROR_ARGUMENT = 1, /* a bad argument, option or environment variable */
    HALOGEN_ERROR_STATE = 2,    /* a call out of order */
    HALOGEN_ERROR_MISMATCH = 3, /* the ranks disagree */
    HALOGEN_ERROR_MEMORY = 4,
    HALOGEN_ERROR_LIMIT = 5, /* a message too large, or too few of MPI's handles, tags or memory */
    HALOGEN_ERROR_MPI = 6,
    HALOGEN_ERROR_DEVICE = 7,
    HALOGEN_ERROR_TIMEOUT = 8,        /* under HALOGEN_TIMEOUT; a wait may be repeated */
    HALOGEN_ERROR_SOURCE_WRITTEN = 9, /* under HALOGEN_DEBUG */
    HALOGEN_ERROR_SYSTEM = 10         /* a file or a thread could not be had */
} halogen_status;

typedef enum halogen_transport {
    HALOGEN_TRANSPORT_AUTO = 0, /* shm where it can be had, and otherwise mpi */
    HALOGEN_TRANSPORT_MPI = 1,
    HALOGEN_TRANSPORT_SHM = 2,    /* shared memory within a node, MPI between nodes */
    HALOGEN_TRANSPORT_DIRECT = 3, /* the same, but copies go from field to halo: halogen_shared.h */
    HALOGEN_TRANSPORT_RMA = 4, /* MPI's one-sided puts; start may wait until the peers are in MPI */
    HALOGEN_TRANSPORT_NCCL = 5, /* these two for device arrays, once they are registered */
    HALOGEN_TRANSPORT_NVSHMEM = 6,
    HALOGEN_TRANSPORT_MOCK = 7 /* moves nothing between ranks, to time the kernels alone */
} halogen_transport;

/* Each is defined by the folder of its name. */
void halogen_register_nccl(void);
void halogen_register_nvshmem(void);

/* What one message holds. The bits are the same. */
typedef enum halogen_messages {
    HALOGEN_MESSAGES_PEER = 0,  /* all that goes to a peer */
    HALOGEN_MESSAGES_FIELD = 1, /* one field's part of that */
    HALOGEN_MESSAGES_CHUNK = 2  /* links until they pass 64 KiB, so that packing overlaps sending */
} halogen_messages;

/* How a round on device arrays is queued. The bits are the same. */
typedef enum halogen_device_mode {
    HALOGEN_DEVICE_PLAIN = 0,     /* one launch for each phase, on the caller's stream */
    HALOGEN_DEVICE_PIPELINED = 1, /* each message is packed on its own stream, and sent at once */
    HALOGEN_DEVICE_GRAPH = 2      /* launches and copies are replayed as graphs */
} halogen_device_mode;

/* Whether MPI takes device memory. If not, messages are staged through pinned memory. */
typedef enum halogen_gpu_aware {
    HALOGEN_GPU_AWARE_AUTO = 0, /* ask MPI */
    HALOGEN_GPU_AWARE_YES = 1,
    HALOGEN_GPU_AWARE_NO = 2
} halogen_gpu_aware;

/* Of a field's values. The last five can be copied, and complex ones also added. */
typedef enum halogen_type {
    HALOGEN_FLOAT64 = 0,
    HALOGEN_FLOAT32 = 1,
    HALOGEN_INT64 = 2,
    HALOGEN_INT32 = 3,
    HALOGEN_INT16 = 4,
    HALOGEN_INT8 = 5,
    HALOGEN_LOGICAL = 6,    /* Fortran's default, which has 32 bits */
    HALOGEN_COMPLEX128 = 7, /* two float64, the real part first */
    HALOGEN_COMPLEX64 = 8
} halogen_type;

/* For `halogen_options.threads`: as many as OpenMP offers, which is one without OpenMP. */
#define HALOGEN_ALL_THREADS (-1)

/* All zero means defaults. Members may be added, so always start from {0}. */
typedef struct halogen_options {
    const int *domain_rank;      /* a rank per domain; NULL means balanced blocks */
    const int *local_domains;    /* this rank's domains in its own order; NULL means ascending */
    halogen_transport transport; /* the variable HALOGEN_TRANSPORT overrides this */
    halogen_device_mode device_mode; /* and HALOGEN_DEVICE_MODE this */
    halogen_gpu_aware gpu_aware_mpi; /* and HALOGEN_GPU_AWARE_MPI this */
    int threads; /* for large exchanges, in a region that halogen opens; HALOGEN_THREADS */
    bool synchronous_send; /* no round ends before its receivers start; HALOGEN_SYNCHRONOUS_SEND */
    bool timers;           /* measure the times of halogen_stats.h, as HALOGEN_STATS does */
    bool tables; /* a built mesh uses tables even where it was compiled in; HALOGEN_TABLES */
    halogen_messages messages; /* HALOGEN_MESSAGES overrides this */
    bool tune; /* time the ways to carry each exchange, and keep the fastest; HALOGEN_TUNE */
} halogen_options;

typedef struct halogen_mesh halogen_mesh;
typedef struct halogen_context halogen_context;
typedef struct halogen_exchange halogen_exchange;

/* Collective. `options` may be NULL, and is not kept. A failure on one rank fails all. */
halogen_status halogen_context_create(const halogen_mesh *mesh, MPI_Comm comm,
                                      const halogen_options *options, halogen_context **context);

/* Collective. Drains detached rounds, and destroys their exchanges. Destroy all others first.
 * NULL is ignored. */
halogen_status halogen_context_destroy(halogen_context *context);

/* How many domains this rank holds, which is the length of each list of arrays given to start. */
int halogen_local_count(const halogen_context *context);

/* The domain at `index` of those lists, or -1 if there is none. */
int halogen_local_domain(const halogen_context *context, int index);

/* Advances the round without blocking. Once `*done` is true the round has ended, as by wait. */
halogen_status halogen_test(halogen_exchange *exchange, bool *done);

/* Ends the round. A repeated wait does nothing. */
halogen_status halogen_wait(halogen_exchange *exchange);

/* Collective. No round may be in flight, except a detached one, which is drained. NULL is ignored.
 */
halogen_status halogen_exchange_destroy(halogen_exchange *exchange);

/* The message of the calling thread's last failed call, or "". */
const char *halogen_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
