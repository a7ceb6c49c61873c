/* What CUDA and HIP spell alike but for the prefix, which API adds. */
#ifndef EMULATOR_API_H
#define EMULATOR_API_H

#include "emulator_language.h"

using API(Error_t) = emulator::Error;
using API(Stream_t) = emulator::Stream *;
using API(Event_t) = emulator::Event *;
using API(Graph_t) = emulator::Graph *;
using API(GraphExec_t) = emulator::Executable *;
using API(MemcpyKind) = emulator::Direction;
using API(StreamCaptureMode) = emulator::CaptureMode;

constexpr auto API(Success) = emulator::success;
constexpr auto API(ErrorInvalidValue) = emulator::invalid_value;
constexpr auto API(ErrorMemoryAllocation) = emulator::out_of_memory;
constexpr auto API(ErrorInvalidConfiguration) = emulator::invalid_configuration;
constexpr auto API(ErrorInsufficientDriver) = emulator::insufficient_driver;
constexpr auto API(ErrorNoDevice) = emulator::no_device;
constexpr auto API(ErrorInvalidDevice) = emulator::invalid_device;
constexpr auto API(ErrorNotReady) = emulator::not_ready;
constexpr auto API(ErrorNotSupported) = emulator::not_supported;

constexpr auto API(MemcpyHostToHost) = emulator::Direction::host_to_host;
constexpr auto API(MemcpyHostToDevice) = emulator::Direction::host_to_device;
constexpr auto API(MemcpyDeviceToHost) = emulator::Direction::device_to_host;
constexpr auto API(MemcpyDeviceToDevice) = emulator::Direction::device_to_device;
constexpr auto API(MemcpyDefault) = emulator::Direction::inferred;

constexpr auto API(StreamCaptureModeGlobal) = emulator::CaptureMode::global;
constexpr auto API(StreamCaptureModeThreadLocal) = emulator::CaptureMode::this_thread;
constexpr auto API(StreamCaptureModeRelaxed) = emulator::CaptureMode::relaxed;

constexpr bool API(StreamCaptureStatusNone) = false;
constexpr auto API(StreamNonBlocking) = emulator::non_blocking;
constexpr auto API(EventBlockingSync) = emulator::blocking_sync;
constexpr auto API(EventDisableTiming) = emulator::without_timing;
constexpr unsigned API(StreamDefault) = 0, API(EventDefault) = 0, API(MemAttachGlobal) = 1;
constexpr unsigned API(HostRegisterDefault) = 0;
constexpr int API(CpuDeviceId) = -1;

inline const char *API(GetErrorString)(emulator::Error error)
{
    return emulator::describe(error);
}

inline emulator::Error API(GetLastError)()
{
    return emulator::take_last_error();
}

#define EMULATOR_CALL(name, parameters, call)                                                      \
    inline emulator::Error name parameters                                                         \
    {                                                                                              \
        return emulator::noted(emulator::call);                                                    \
    }

/* Both vendors take the address of a pointer of any type. */
#define EMULATOR_ALLOCATOR(name, space, usual_flags)                                               \
    template <typename T>                                                                          \
    emulator::Error name(T **memory, size_t bytes, unsigned flags = (usual_flags))                 \
    {                                                                                              \
        void *untyped = nullptr;                                                                   \
        if (flags != (usual_flags)) return emulator::noted(emulator::not_supported);               \
        const emulator::Error error = emulator::allocate(emulator::Space::space, &untyped, bytes); \
        *memory = static_cast<T *>(untyped);                                                       \
        return emulator::noted(error);                                                             \
    }

EMULATOR_ALLOCATOR(API(Malloc), device, 0)
EMULATOR_ALLOCATOR(API(MallocManaged), managed, API(MemAttachGlobal))

// clang-format off
EMULATOR_CALL(API(GetDeviceCount), (int *count), count_devices(count))
EMULATOR_CALL(API(GetDevice), (int *device), get_device(device))
EMULATOR_CALL(API(SetDevice), (int device), set_device(device))
EMULATOR_CALL(API(DeviceGetAttribute), (int *value, emulator::Attribute attribute, int device),
              get_attribute(value, attribute, device))
EMULATOR_CALL(API(DeviceGetStreamPriorityRange), (int *least, int *greatest),
              priority_range(least, greatest))
EMULATOR_CALL(API(Free), (void *memory), release(emulator::Vendor::EMULATOR_VENDOR, false, memory))
EMULATOR_CALL(API(HostRegister), (void *memory, size_t bytes, unsigned flags),
              register_memory(memory, bytes, flags))
EMULATOR_CALL(API(HostUnregister), (void *memory), unregister_memory(memory))
EMULATOR_CALL(API(DeviceSynchronize), (), stall_device())
EMULATOR_CALL(API(MemcpyAsync), (void *to, const void *from, size_t bytes,
                                 API(MemcpyKind) kind, API(Stream_t) stream = nullptr),
              copy(to, from, bytes, kind, stream))
EMULATOR_CALL(API(StreamCreateWithPriority), (API(Stream_t) *stream, unsigned flags, int priority),
              create_stream(stream, flags, priority))
EMULATOR_CALL(API(StreamCreateWithFlags), (API(Stream_t) *stream, unsigned flags),
              create_stream(stream, flags, 0))
EMULATOR_CALL(API(StreamCreate), (API(Stream_t) *stream), create_stream(stream, 0, 0))
EMULATOR_CALL(API(StreamDestroy), (API(Stream_t) stream), destroy_stream(stream))
EMULATOR_CALL(API(StreamSynchronize), (API(Stream_t) stream), finish_stream(stream))
EMULATOR_CALL(API(EventCreateWithFlags), (API(Event_t) *event, unsigned flags),
              create_event(event, flags))
EMULATOR_CALL(API(EventDestroy), (API(Event_t) event), destroy_event(event))
EMULATOR_CALL(API(EventRecord), (API(Event_t) event, API(Stream_t) stream = nullptr),
              record_event(event, stream))
EMULATOR_CALL(API(EventQuery), (API(Event_t) event),
              query_event(emulator::Vendor::EMULATOR_VENDOR, event))
EMULATOR_CALL(API(StreamWaitEvent), (API(Stream_t) stream, API(Event_t) event, unsigned flags = 0),
              wait_for_event(stream, event, flags))
EMULATOR_CALL(API(EventElapsedTime), (float *milliseconds, API(Event_t) start, API(Event_t) end),
              elapsed_time(milliseconds, start, end))
EMULATOR_CALL(API(StreamBeginCapture), (API(Stream_t) stream, API(StreamCaptureMode) mode),
              begin_capture(stream, mode))
EMULATOR_CALL(API(StreamEndCapture), (API(Stream_t) stream, API(Graph_t) *graph),
              end_capture(stream, graph))
EMULATOR_CALL(API(StreamIsCapturing), (API(Stream_t) stream, bool *status),
              capture_status(stream, status))
EMULATOR_CALL(API(GraphLaunch), (API(GraphExec_t) executable, API(Stream_t) stream),
              launch_graph(executable, stream))
EMULATOR_CALL(API(GraphDestroy), (API(Graph_t) graph), destroy_graph(graph))
EMULATOR_CALL(API(GraphExecDestroy), (API(GraphExec_t) executable), destroy_executable(executable))
// clang-format on

struct API(FuncAttributes) {
};

EMULATOR_CALL(API(FuncGetAttributes), (API(FuncAttributes) *, const void *kernel),
              load_kernel(kernel, false))

struct EmulatorProperties {
    char name[256];
};

inline emulator::Error API(GetDeviceProperties)(EmulatorProperties *properties, int device)
{
    int multiprocessors = 0;
    *properties = {"emulator on the CPU"};
    return API(DeviceGetAttribute)(&multiprocessors, emulator::Attribute::multiprocessors, device);
}

#endif
