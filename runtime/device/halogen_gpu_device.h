/* halogen_device.h on CUDA or HIP. Each vendor's one source file includes this. */
#ifndef HALOGEN_GPU_DEVICE_H
#define HALOGEN_GPU_DEVICE_H

#include "halogen_device.h"
#include "halogen_vendor.h"

/* NVTX 3 is headers alone, and does nothing unless a profiler is attached. */
#if !defined(HALOGEN_HIP) && !defined(HALOGEN_NO_NVTX) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HALOGEN_HAS_NVTX
#endif

namespace halogen_gpu
{

using event_type = HALOGEN_GPU(Event_t);
using graph_type = HALOGEN_GPU(Graph_t);
using ready_graph_type = HALOGEN_GPU(GraphExec_t);

/* ---- Where the vendors differ ---- */

#ifdef HALOGEN_HIP

constexpr auto concurrent_managed_access = hipDeviceAttributeConcurrentManagedAccess;
constexpr auto multiprocessor_count = hipDeviceAttributeMultiprocessorCount;

static const char *allocate_pinned(size_t bytes, void **memory)
{
    return HALOGEN_GPU_CALL(HostMalloc, memory, bytes, hipHostMallocDefault);
}

static const char *release_pinned(void *memory)
{
    return HALOGEN_GPU_CALL(HostFree, memory);
}

static const char *instantiate(graph_type graph, ready_graph_type *ready)
{
    return HALOGEN_GPU_CALL(GraphInstantiate, ready, graph, nullptr, nullptr, 0);
}

#else

constexpr auto concurrent_managed_access = cudaDevAttrConcurrentManagedAccess;
constexpr auto multiprocessor_count = cudaDevAttrMultiProcessorCount;

static const char *allocate_pinned(size_t bytes, void **memory)
{
    return HALOGEN_GPU_CALL(MallocHost, memory, bytes);
}

static const char *release_pinned(void *memory)
{
    return HALOGEN_GPU_CALL(FreeHost, memory);
}

static const char *instantiate(graph_type graph, ready_graph_type *ready)
{
    return HALOGEN_GPU_CALL(GraphInstantiateWithFlags, ready, graph, 0);
}

#endif

static const char *migrate(const void *managed, size_t bytes, bool to_device, int number,
                           void *stream)
{
#if defined(HALOGEN_HIP) || CUDART_VERSION < 13000
    const int target = to_device ? number : HALOGEN_GPU(CpuDeviceId);
    return HALOGEN_GPU_CALL(MemPrefetchAsync, managed, bytes, target, halogen_gpu_stream(stream));
#else
    cudaMemLocation target = {};
    target.type = to_device ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost;
    target.id = number; /* ignored for the host */
    return HALOGEN_GPU_CALL(MemPrefetchAsync, managed, bytes, target, 0,
                            halogen_gpu_stream(stream));
#endif
}

/* ---- Devices and memory ---- */

static int count()
{
    int devices = 0;
    return HALOGEN_GPU_CALL(GetDeviceCount, &devices) ? 0 : devices;
}

static const char *select(int number)
{
    return HALOGEN_GPU_CALL(SetDevice, number);
}

static const char *count_multiprocessors(int *multiprocessors)
{
    int number = 0;
    const char *failure = HALOGEN_GPU_CALL(GetDevice, &number);
    if (failure) return failure;
    return HALOGEN_GPU_CALL(DeviceGetAttribute, multiprocessors, multiprocessor_count, number);
}

static const char *allocate(halogen_space space, size_t bytes, void **memory)
{
    if (space == HALOGEN_SPACE_PINNED) return allocate_pinned(bytes, memory);
    if (space == HALOGEN_SPACE_DEVICE) return HALOGEN_GPU_CALL(Malloc, memory, bytes);
    return HALOGEN_GPU_CALL(MallocManaged, memory, bytes, HALOGEN_GPU(MemAttachGlobal));
}

static const char *release(halogen_space space, void *memory)
{
    return space == HALOGEN_SPACE_PINNED ? release_pinned(memory) : HALOGEN_GPU_CALL(Free, memory);
}

static const char *pin(void *memory, size_t bytes)
{
    return HALOGEN_GPU_CALL(HostRegister, memory, bytes, HALOGEN_GPU(HostRegisterDefault));
}

static const char *unpin(void *memory)
{
    return HALOGEN_GPU_CALL(HostUnregister, memory);
}

static const char *copy(void *to, const void *from, size_t bytes, halogen_direction direction,
                        void *stream)
{
    auto kind = HALOGEN_GPU(MemcpyDeviceToDevice);
    if (direction == HALOGEN_HOST_TO_DEVICE) kind = HALOGEN_GPU(MemcpyHostToDevice);
    if (direction == HALOGEN_DEVICE_TO_HOST) kind = HALOGEN_GPU(MemcpyDeviceToHost);
    return HALOGEN_GPU_CALL(MemcpyAsync, to, from, bytes, kind, halogen_gpu_stream(stream));
}

static const char *prefetch(const void *managed, size_t bytes, bool to_device, void *stream)
{
    int number = 0, concurrent = 0;
    const char *failure = HALOGEN_GPU_CALL(GetDevice, &number);
    if (failure) return failure;
    failure = HALOGEN_GPU_CALL(DeviceGetAttribute, &concurrent, concurrent_managed_access, number);
    /* A device without concurrent access refuses a prefetch, which is only advice. */
    if (failure || !concurrent) return failure;
    return migrate(managed, bytes, to_device, number, stream);
}

/* ---- Streams and events ---- */

static const char *stream_create(void **stream)
{
    int least = 0, greatest = 0;
    const char *failure = HALOGEN_GPU_CALL(DeviceGetStreamPriorityRange, &least, &greatest);
    if (failure) return failure;
    HALOGEN_GPU(Stream_t) created = nullptr;
    failure = HALOGEN_GPU_CALL(StreamCreateWithPriority, &created, HALOGEN_GPU(StreamNonBlocking),
                               greatest);
    if (!failure) *stream = created;
    return failure;
}

static const char *stream_destroy(void *stream)
{
    return HALOGEN_GPU_CALL(StreamDestroy, halogen_gpu_stream(stream));
}

static const char *stream_finish(void *stream)
{
    return HALOGEN_GPU_CALL(StreamSynchronize, halogen_gpu_stream(stream));
}

static const char *finish()
{
    return halogen_gpu_failure(HALOGEN_GPU(DeviceSynchronize)());
}

static const char *stream_wait(void *stream, void *event)
{
    return HALOGEN_GPU_CALL(StreamWaitEvent, halogen_gpu_stream(stream),
                            static_cast<event_type>(event), 0);
}

static const char *event_create(void **event)
{
    event_type created = nullptr;
    unsigned flags = HALOGEN_GPU(EventDisableTiming);
#ifdef HALOGEN_HIP
    /* Or what was packed may still be in the device's cache when the host or the network reads. */
    flags |= hipEventReleaseToSystem;
#endif
    const char *failure = HALOGEN_GPU_CALL(EventCreateWithFlags, &created, flags);
    if (!failure) *event = created;
    return failure;
}

static const char *event_destroy(void *event)
{
    return HALOGEN_GPU_CALL(EventDestroy, static_cast<event_type>(event));
}

static const char *event_record(void *event, void *stream)
{
    return HALOGEN_GPU_CALL(EventRecord, static_cast<event_type>(event),
                            halogen_gpu_stream(stream));
}

static const char *event_test(void *event, bool *done)
{
    const auto answer = HALOGEN_GPU(EventQuery)(static_cast<event_type>(event));
    *done = answer == HALOGEN_GPU(Success);
    if (answer != HALOGEN_GPU(ErrorNotReady)) return halogen_gpu_failure(answer);
#ifdef HALOGEN_HIP
    (void)hipGetLastError(); /* HIP keeps "not ready" as the thread's last error */
#endif
    return nullptr;
}

/* ---- Graphs ---- */

static const char *capture_begin(void *stream)
{
    return HALOGEN_GPU_CALL(StreamBeginCapture, halogen_gpu_stream(stream),
                            HALOGEN_GPU(StreamCaptureModeThreadLocal));
}

static const char *capture_end(void *stream, void **graph)
{
    graph_type captured = nullptr;
    const char *failure = HALOGEN_GPU_CALL(StreamEndCapture, halogen_gpu_stream(stream), &captured);
    if (failure) return failure;
    ready_graph_type ready = nullptr;
    failure = instantiate(captured, &ready);
    /* The instance is a copy, so it is good even if the original cannot be destroyed. */
    (void)HALOGEN_GPU_CALL(GraphDestroy, captured);
    if (!failure) *graph = ready;
    return failure;
}

static const char *is_capturing(void *stream, bool *answer)
{
    auto status = HALOGEN_GPU(StreamCaptureStatusNone);
    const char *failure = HALOGEN_GPU_CALL(StreamIsCapturing, halogen_gpu_stream(stream), &status);
    *answer = status != HALOGEN_GPU(StreamCaptureStatusNone);
    return failure;
}

static const char *graph_launch(void *graph, void *stream)
{
    return HALOGEN_GPU_CALL(GraphLaunch, static_cast<ready_graph_type>(graph),
                            halogen_gpu_stream(stream));
}

static const char *graph_destroy(void *graph)
{
    return HALOGEN_GPU_CALL(GraphExecDestroy, static_cast<ready_graph_type>(graph));
}

static halogen_device describe(const char *name, halogen_backend backend)
{
    halogen_device device = {};
    device.name = name;
    device.backend = backend;
    device.has_managed_memory = true;
    device.count = count;
    device.select = select;
    device.count_multiprocessors = count_multiprocessors;
    device.allocate = allocate;
    device.release = release;
    device.copy = copy;
    device.prefetch = prefetch;
    device.stream_create = stream_create;
    device.stream_destroy = stream_destroy;
    device.stream_finish = stream_finish;
    device.stream_wait = stream_wait;
    device.event_create = event_create;
    device.event_destroy = event_destroy;
    device.event_record = event_record;
    device.event_test = event_test;
    device.capture_begin = capture_begin;
    device.capture_end = capture_end;
    device.graph_launch = graph_launch;
    device.graph_destroy = graph_destroy;
    device.is_capturing = is_capturing;
    device.finish = finish;
    device.pin = pin;
    device.unpin = unpin;
#ifdef HALOGEN_HAS_NVTX
    device.range_begin = [](const char *range) { nvtxRangePushA(range); };
    device.range_end = [] { nvtxRangePop(); };
#endif
    return device;
}

} // namespace halogen_gpu

#endif
