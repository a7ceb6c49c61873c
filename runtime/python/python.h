/* The part of the Python interface that needs no Python: from what the buffer protocol and DLPack
 * say about arrays to the fields of an update. binding.pyx has the rest. */
#ifndef HALOGEN_PYTHON_H
#define HALOGEN_PYTHON_H

#include "update/strided.h"

/* DLPack's DLTensor, and the start of its DLManagedTensorVersioned. Its older DLManagedTensor
 * starts with the tensor. */
typedef struct halogen_tensor {
    void *data;
    int32_t device_type, device_number;
    int32_t rank;
    uint8_t kind, bits;
    uint16_t lanes;
    int64_t *extents, *strides; /* in values; NULL strides mean C order */
    uint64_t byte_offset;
} halogen_tensor;

typedef struct halogen_versioned_tensor {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct halogen_versioned_tensor *);
    uint64_t flags;
    halogen_tensor tensor;
} halogen_versioned_tensor;

/* DLPack's kinds of value. */
typedef enum halogen_value_kind {
    HALOGEN_SIGNED = 0,
    HALOGEN_UNSIGNED = 1,
    HALOGEN_FLOATING = 2,
    HALOGEN_BRAIN_FLOAT = 4,
    HALOGEN_COMPLEX = 5,
    HALOGEN_BOOLEAN = 6,
    HALOGEN_UNKNOWN_KIND = 255
} halogen_value_kind;

/* mpi4py gives a communicator as a number. MPI has it as an integer or as a pointer. */
#define HALOGEN_COMM_OF(handle) ((MPI_Comm)(handle))
#define HALOGEN_WORLD_HANDLE ((uintptr_t)MPI_COMM_WORLD)

/* Generated for each description. */
const halogen_mesh *halogen_python_mesh(void);

/* ---- current_device.cu or no_device.c ---- */

/* The calling thread's device. Returns NULL or the error. */
const char *halogen_current_device(int *number);

/* ---- views.c ---- */

/* Both leave the axes in Python's order. They return why no update can take the array, to follow
 * its name; or NULL. `*is_opaque` says that halogen lacks its type, and that the array has the
 * integer type of the same size in its place. */
const char *halogen_view_buffer(void *address, const char *format, int value_bytes, int rank,
                                const ptrdiff_t *extents, const ptrdiff_t *byte_strides,
                                halogen_array *array, bool *is_opaque);
const char *halogen_view_tensor(const halogen_tensor *tensor, halogen_array *array,
                                bool *is_opaque);

/* ---- axes.c ---- */

#define HALOGEN_NO_AXIS INT32_MIN

/* As `halogen_add_argument`, after it has sorted the items' axes by their strides. `axis` is that
 * of the points, as Python counts; or HALOGEN_NO_AXIS to keep the argument's place. */
halogen_status halogen_add_views(halogen_field_list *list, const halogen_context *context,
                                 halogen_argument *given, int axis, halogen_array *items);

#endif
