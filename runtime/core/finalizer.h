/* Work that a peer still needs from this rank, if the model finalises MPI without destroying.
 * MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works. */
#ifndef HALOGEN_FINALIZER_H
#define HALOGEN_FINALIZER_H

#include "core/base.h"

/* Start from {0}. It must not move while it is set. */
typedef struct halogen_finalizer {
    void (*run)(void *data); /* NULL unless it is set */
    void *data;
    int key;
} halogen_finalizer;

static inline int halogen_run_finalizer(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self;
    (void)key;
    (void)unused;
    halogen_finalizer *finalizer = attribute;
    if (finalizer->run) finalizer->run(finalizer->data);
    finalizer->run = NULL;
    return MPI_SUCCESS;
}

static inline halogen_status halogen_set_finalizer(halogen_finalizer *finalizer,
                                                   void (*run)(void *), void *data)
{
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, halogen_run_finalizer,
                            &finalizer->key, NULL));
    const halogen_status status =
        HALOGEN_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, finalizer->key, finalizer);
    if (status != HALOGEN_OK) MPI_Comm_free_keyval(&finalizer->key);
    finalizer->run = status == HALOGEN_OK ? run : NULL;
    finalizer->data = data;
    return status;
}

static inline void halogen_clear_finalizer(halogen_finalizer *finalizer)
{
    if (!finalizer->run) return;
    finalizer->run = NULL;
    MPI_Comm_delete_attr(MPI_COMM_SELF, finalizer->key);
    MPI_Comm_free_keyval(&finalizer->key);
}

#endif
