/* Host and device memory, for models that want it. Exchanges take arrays from anywhere.
 *
 * Any thread may make any call, but none may use an allocation while another frees, detaches or
 * moves it. Copies and syncs follow the work on the default stream, and are complete on return.
 * A call that fails changes nothing, unless it is the device that fails to release or to copy. */
#ifndef HALOGEN_MEMORY_H
#define HALOGEN_MEMORY_H

#include "halogen.h"
#include "halogen_device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With no device every mode gives HOST. With no managed memory MANAGED gives MIRRORED. */
typedef enum halogen_memory_mode {
    HALOGEN_MEMORY_HOST = 0,
    HALOGEN_MEMORY_MIRRORED = 1, /* host memory, with a device mirror made on first use */
    HALOGEN_MEMORY_PINNED = 2,   /* the same, in pages that the device copies faster */
    HALOGEN_MEMORY_MANAGED = 3,  /* one address for host and device */
    HALOGEN_MEMORY_DEVICE = 4
} halogen_memory_mode;

typedef struct halogen_memory_info {
    void *start;
    size_t bytes;
    halogen_memory_mode mode, requested_mode; /* they differ after a fallback */
    void *mirror;                             /* NULL until one is made */
    bool attached;                            /* the array is the model's own */
} halogen_memory_info;

/* ---- The device ---- */

/* Names the device for later allocations. NULL, or one that counts 0, means no device. It cannot
 * change while an allocation depends on it. */
halogen_status halogen_memory_use(const halogen_device *device);

/* Collective. Makes device number (rank within the node) % (count) current in this thread, and in
 * each other thread when a call of this header first needs the device there. */
halogen_status halogen_memory_select_device(MPI_Comm comm);

/* ---- Lifetimes. These take the start of an allocation. ---- */

/* The contents are undefined. 0 bytes also give a pointer, which must be freed. */
halogen_status halogen_memory_allocate(halogen_memory_mode mode, size_t bytes, void **memory);

/* Keeps the mode, and the contents that fit, of the mirror too. Both may move. */
halogen_status halogen_memory_reallocate(void **memory, size_t bytes);

/* Keeps the contents at `*memory`, which may move. A mirror's contents are kept only between
 * MIRRORED and PINNED. */
halogen_status halogen_memory_change_mode(void **memory, halogen_memory_mode mode);

/* Frees the mirror too. NULL is ignored. */
halogen_status halogen_memory_free(void *memory);

/* Treats the model's own host array as MIRRORED until it is detached, which frees only the mirror.
 */
halogen_status halogen_memory_attach(void *array, size_t bytes);
halogen_status halogen_memory_detach(void *array);

/* ---- Use. These take a pointer to anywhere in an allocation. ---- */

/* What a kernel uses for `memory`. A new mirror's contents are undefined until they are synced.
 * Memory that asked for HOST is an error. What fell back to it gives itself, while there is no
 * device. */
halogen_status halogen_memory_device_pointer(const void *memory, void **on_device);

/* Copy `bytes` at `memory` to or from the mirror. Managed memory is moved instead. Any other
 * memory has only one copy, and is left alone. */
halogen_status halogen_memory_sync_to_device(const void *memory, size_t bytes);
halogen_status halogen_memory_sync_to_host(void *memory, size_t bytes);

/* Advises moving managed memory, in the stream's order and without waiting. Other modes ignore it.
 */
halogen_status halogen_memory_prefetch(const void *memory, size_t bytes, bool to_device,
                                       void *stream);

/* Copies between ranges that do not overlap. A mirror is reached only by its device pointer, and
 * an unknown pointer is host memory. */
halogen_status halogen_memory_copy(void *to, const void *from, size_t bytes);

/* A pointer into a mirror describes that mirror, as DEVICE memory. */
halogen_status halogen_memory_query(const void *memory, halogen_memory_info *info);

/* Allocations and attached arrays, not counting their mirrors. */
size_t halogen_memory_live_count(void);

#ifdef __cplusplus
}
#endif

#endif
