/* Stands in for HIP 5.2's runtime. */
#ifndef EMULATOR_HIP_RUNTIME_H
#define EMULATOR_HIP_RUNTIME_H

#define HIP_VERSION_MAJOR 5
#define HIP_VERSION_MINOR 2
#define HIP_VERSION 50200000

#define API(name) hip##name
#define EMULATOR_VENDOR hip
#include "../emulator_api.h"
#undef API

using hipDeviceProp_t = EmulatorProperties;
using hipDeviceAttribute_t = emulator::Attribute;
constexpr auto hipDeviceAttributeManagedMemory = hipDeviceAttribute_t::managed_memory;
constexpr auto hipDeviceAttributeConcurrentManagedAccess =
    hipDeviceAttribute_t::concurrent_managed_access;
constexpr auto hipDeviceAttributeMultiprocessorCount = hipDeviceAttribute_t::multiprocessors;
constexpr auto hipErrorOutOfMemory = emulator::out_of_memory;
constexpr unsigned hipHostMallocDefault = 0;

using hipGraphNode_t = struct EmulatorGraphNode *;

EMULATOR_ALLOCATOR(hipHostMalloc, pinned, hipHostMallocDefault)

inline hipError_t hipHostFree(void *memory)
{
    return emulator::noted(emulator::release(emulator::Vendor::hip, true, memory));
}

inline hipError_t hipMemPrefetchAsync(const void *memory, size_t bytes, int device,
                                      hipStream_t stream = nullptr)
{
    return emulator::noted(emulator::prefetch(memory, bytes, device, stream));
}

constexpr unsigned hipEventReleaseToSystem = emulator::release_to_system;

inline hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph,
                                      hipGraphNode_t * /*failed*/, char * /*log*/, size_t /*bytes*/)
{
    return emulator::noted(emulator::instantiate(executable, graph));
}

/* As in HIP, this gives no result: a failure is left for hipGetLastError. */
#define hipLaunchKernelGGL(...)                                                                    \
    static_cast<void>(::emulator::launch_kernel<::emulator::Vendor::hip>(__VA_ARGS__))
#define HIP_KERNEL_NAME(...) __VA_ARGS__

#endif
