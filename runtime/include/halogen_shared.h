/* Memory for fields, which the other ranks of the node can reach under the `direct` transport.
 * Under any other it is private, so a model need not know which one is chosen. */
#ifndef HALOGEN_SHARED_H
#define HALOGEN_SHARED_H

#include "halogen.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Collective, and each rank has its own size. The memory is zeroed, and starts a cache line. One
 * allocation may hold any number of arrays. */
halogen_status halogen_shared_allocate(halogen_context *context, size_t bytes, void **memory);

/* Not collective. No round in flight may use the memory. Destroying the context frees what is left.
 * NULL is ignored. */
halogen_status halogen_shared_free(halogen_context *context, void *memory);

#ifdef __cplusplus
}
#endif

#endif
