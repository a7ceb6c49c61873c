/* The small interface to a GPU runtime that device exchanges and halogen_memory.h are built on.
 *
 * It needs no MPI, so a vendor's compiler can take it alone. Each call that can fail returns NULL
 * on success, and otherwise a message that stays valid. Everything acts on the calling thread's
 * current device. A NULL stream is the default stream. */
#ifndef HALOGEN_DEVICE_H
#define HALOGEN_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halogen_backend {
    HALOGEN_BACKEND_CUDA = 1,
    HALOGEN_BACKEND_HIP = 2,
    HALOGEN_BACKEND_OMP = 4
} halogen_backend;

typedef enum halogen_space {
    HALOGEN_SPACE_DEVICE,
    HALOGEN_SPACE_PINNED,
    HALOGEN_SPACE_MANAGED
} halogen_space;

typedef enum halogen_direction {
    HALOGEN_HOST_TO_DEVICE,
    HALOGEN_DEVICE_TO_HOST,
    HALOGEN_DEVICE_TO_DEVICE
} halogen_direction;

typedef struct halogen_device {
    const char *name;
    halogen_backend backend;
    bool has_managed_memory;

    int (*count)(void); /* 0 if there is no device, or no driver */
    const char *(*select)(int number);

    /* `bytes` is never 0. Where pages cannot be pinned, pinned memory is ordinary host memory. */
    const char *(*allocate)(halogen_space space, size_t bytes, void **memory);
    const char *(*release)(halogen_space space, void *memory);

    /* These two are ordered on the stream, and may return before they are done. */
    const char *(*copy)(void *to, const void *from, size_t bytes, halogen_direction direction,
                        void *stream);
    const char *(*prefetch)(const void *managed, size_t bytes, bool to_device, void *stream);

    /* A stream of the highest priority, which does not wait for the default stream. */
    const char *(*stream_create)(void **stream);
    const char *(*stream_destroy)(void *stream);
    const char *(*stream_finish)(void *stream); /* blocks the host */
    const char *(*stream_wait)(void *stream, void *event);

    /* An event that was never recorded is done. */
    const char *(*event_create)(void **event);
    const char *(*event_destroy)(void *event);
    const char *(*event_record)(void *event, void *stream);
    const char *(*event_test)(void *event, bool *done);

    /* All four are NULL where there are no graphs. A capture affects only the calling thread. */
    const char *(*capture_begin)(void *stream);
    const char *(*capture_end)(void *stream, void **graph); /* gives one that is ready to launch */
    const char *(*graph_launch)(void *graph, void *stream);
    const char *(*graph_destroy)(void *graph);

    /* A named range on the calling thread, for the vendor's profiler. Both may be NULL. */
    void (*range_begin)(const char *name);
    void (*range_end)(void);

    const char *(*is_capturing)(void *stream, bool *answer); /* NULL where there are no graphs */

    /* Blocks the host until all streams are idle, so no round calls it. NULL without streams. */
    const char *(*finish)(void);
    /* Pins host memory from elsewhere, in ranges that do not overlap. Both may be NULL. */
    const char *(*pin)(void *memory, size_t bytes);
    const char *(*unpin)(void *memory);

    const char *(*count_multiprocessors)(int *count); /* NULL where that is not known */
} halogen_device;

/* Each is defined by its back end's folder. */
const halogen_device *halogen_cuda_device(void);
const halogen_device *halogen_hip_device(void);
const halogen_device *halogen_omp_device(void);

#ifdef __cplusplus
}
#endif

#endif
