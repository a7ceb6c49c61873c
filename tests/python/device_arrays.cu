/* What a library such as CuPy does with a device, for test_python_devices.py. */
#include <cuda_runtime.h>

extern "C" {

void *device_allocate(size_t bytes)
{
    void *memory = nullptr;
    cudaMalloc(&memory, bytes);
    return memory;
}

int device_free(void *memory)
{
    return cudaFree(memory);
}

int device_copy(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

cudaStream_t stream_create()
{
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

int stream_finish(cudaStream_t stream)
{
    return cudaStreamSynchronize(stream);
}

int stream_destroy(cudaStream_t stream)
{
    return cudaStreamDestroy(stream);
}
}
