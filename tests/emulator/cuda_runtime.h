/* Stands in for CUDA 13's runtime. */
#ifndef EMULATOR_CUDA_RUNTIME_H
#define EMULATOR_CUDA_RUNTIME_H

#define CUDART_VERSION 13000

#define API(name) cuda##name
#define EMULATOR_VENDOR cuda
#include "emulator_api.h"
#undef API

using cudaDeviceProp = EmulatorProperties;
using cudaDeviceAttr = emulator::Attribute;
constexpr auto cudaDevAttrManagedMemory = cudaDeviceAttr::managed_memory;
constexpr auto cudaDevAttrConcurrentManagedAccess = cudaDeviceAttr::concurrent_managed_access;
constexpr auto cudaDevAttrMultiProcessorCount = cudaDeviceAttr::multiprocessors;

enum cudaMemLocationType {
    cudaMemLocationTypeInvalid,
    cudaMemLocationTypeDevice,
    cudaMemLocationTypeHost
};

struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
};

struct cudaLaunchAttribute;

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
};

EMULATOR_ALLOCATOR(cudaMallocHost, pinned, 0)

inline cudaError_t cudaFreeHost(void *memory)
{
    return emulator::noted(emulator::release(emulator::Vendor::cuda, true, memory));
}

inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, cudaMemLocation location,
                                        unsigned flags, cudaStream_t stream = nullptr)
{
    const bool to_host = location.type == cudaMemLocationTypeHost;
    const bool to_device = location.type == cudaMemLocationTypeDevice && location.id >= 0;
    if (flags != 0 || !(to_host || to_device)) return emulator::noted(cudaErrorInvalidValue);
    return emulator::noted(emulator::prefetch(memory, bytes, to_host ? -1 : location.id, stream));
}

inline cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                 unsigned long long /*flags*/ = 0)
{
    return emulator::noted(emulator::instantiate(executable, graph));
}

/* A capture's graph serves only to keep user objects here, so the stream stands for it. */
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, bool *status,
                                            unsigned long long * /*id*/, cudaGraph_t *graph)
{
    *graph = reinterpret_cast<cudaGraph_t>(stream);
    return cudaStreamIsCapturing(stream, status);
}

struct cudaUserObject_t {
    void (*release)(void *);
    void *data;
};
constexpr unsigned cudaUserObjectNoDestructorSync = 1, cudaGraphUserObjectMove = 1;

inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data,
                                        void (*release)(void *), unsigned count, unsigned flags)
{
    *object = {release, data};
    const bool is_usual = count == 1 && flags == cudaUserObjectNoDestructorSync;
    return emulator::noted(is_usual ? cudaSuccess : cudaErrorNotSupported);
}

inline cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                             unsigned count, unsigned flags)
{
    if (count != 1 || flags != cudaGraphUserObjectMove)
        return emulator::noted(cudaErrorNotSupported);
    return emulator::noted(emulator::keep_with_capture(reinterpret_cast<cudaStream_t>(graph),
                                                       object.release, object.data));
}

template <typename... Parameters, typename... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               Arguments &&...arguments)
{
    if (config->numAttrs != 0) return emulator::noted(cudaErrorNotSupported);
    return emulator::launch_kernel<emulator::Vendor::cuda>(
        kernel, config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream,
        arguments...);
}

#endif
