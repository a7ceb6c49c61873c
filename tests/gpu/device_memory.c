/* Device memory for the benchmark, where any failure is the end. */
#include "gpu_bench.h"

#include <stdio.h>
#include <stdlib.h>

void require_device(const char *failure)
{
    if (!failure) return;
    fprintf(stderr, "%s: %s\n", bench_device()->name, failure);
    exit(2);
}

void *device_allocate(size_t bytes)
{
    void *memory = NULL;
    require_device(bench_device()->allocate(HALOGEN_SPACE_DEVICE, bytes ? bytes : 1, &memory));
    return memory;
}

void device_free(void *memory)
{
    require_device(bench_device()->release(HALOGEN_SPACE_DEVICE, memory));
}

void device_copy(void *to, const void *from, size_t bytes, halogen_direction direction)
{
    if (bytes == 0) return;
    require_device(bench_device()->copy(to, from, bytes, direction, NULL));
    require_device(bench_device()->stream_finish(NULL));
}
