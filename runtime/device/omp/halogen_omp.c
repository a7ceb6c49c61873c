/* halogen_device.h on OpenMP target. All work is done when its call returns, so streams and events
 * have nothing to order. */
#include "halogen_device.h"

#include <omp.h>
#include <stdlib.h>

static int count(void)
{
    return omp_get_num_devices();
}

static const char *select_device(int number)
{
    if (number < 0 || number >= count()) return "no such device";
    omp_set_default_device(number);
    return NULL;
}

static const char *allocate(halogen_space space, size_t bytes, void **memory)
{
    if (space == HALOGEN_SPACE_MANAGED) return "there is no managed memory";
    /* Few OpenMP runtimes honour the allocator trait that pins pages. */
    *memory = space == HALOGEN_SPACE_PINNED ? malloc(bytes)
                                            : omp_target_alloc(bytes, omp_get_default_device());
    return *memory ? NULL : "out of memory";
}

static const char *release(halogen_space space, void *memory)
{
    if (space == HALOGEN_SPACE_PINNED) {
        free(memory);
    } else {
        omp_target_free(memory, omp_get_default_device());
    }
    return NULL;
}

static const char *copy(void *to, const void *from, size_t bytes, halogen_direction direction,
                        void *stream)
{
    (void)stream;
    if (bytes == 0) return NULL; /* LLVM's runtime calls this a failure */
    const int host = omp_get_initial_device(), device = omp_get_default_device();
    const int target = direction == HALOGEN_DEVICE_TO_HOST ? host : device;
    const int source = direction == HALOGEN_HOST_TO_DEVICE ? host : device;
    /* The source is const only from OpenMP 5. */
    const int code = omp_target_memcpy(to, (void *)from, bytes, 0, 0, target, source);
    return code == 0 ? NULL : "omp_target_memcpy failed";
}

static const char *prefetch(const void *managed, size_t bytes, bool to_device, void *stream)
{
    (void)managed, (void)bytes, (void)to_device, (void)stream;
    return NULL;
}

/* Not NULL, so that a caller can tell what it has created. */
static const char *create_handle(void **handle)
{
    static char token;
    *handle = &token;
    return NULL;
}

static const char *ignore_handle(void *handle)
{
    (void)handle;
    return NULL;
}

static const char *ignore_handles(void *first, void *second)
{
    (void)first, (void)second;
    return NULL;
}

static const char *event_test(void *event, bool *done)
{
    (void)event;
    *done = true;
    return NULL;
}

const halogen_device *halogen_omp_device(void)
{
    static const halogen_device device = {
        .name = "OpenMP target",
        .backend = HALOGEN_BACKEND_OMP,
        .count = count,
        .select = select_device,
        .allocate = allocate,
        .release = release,
        .copy = copy,
        .prefetch = prefetch,
        .stream_create = create_handle,
        .stream_destroy = ignore_handle,
        .stream_finish = ignore_handle,
        .stream_wait = ignore_handles,
        .event_create = create_handle,
        .event_destroy = ignore_handle,
        .event_record = ignore_handles,
        .event_test = event_test,
    };
    return &device;
}
