/* The engine under both vendors' stand-in headers. Every call is thread-safe. */
#ifndef EMULATOR_ENGINE_H
#define EMULATOR_ENGINE_H

#include <stddef.h>

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth)
    {
    }
    unsigned x, y, z; // NOLINT(misc-non-private-member-variables-in-classes): the vendors' layout
};

namespace emulator
{

enum Error {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    invalid_configuration = 9,
    invalid_direction = 21,
    insufficient_driver = 35,
    no_device = 100,
    invalid_device = 101,
    invalid_handle = 400,
    illegal_state = 401,
    not_ready = 600,
    already_registered = 712,
    not_registered = 713,
    not_supported = 801,
    capture_unsupported = 900,
    capture_invalidated = 901,
    capture_merge = 902,
    capture_unmatched = 903,
    capture_unjoined = 904,
    capture_isolation = 905,
    capture_implicit = 906,
    captured_event = 907,
    capture_wrong_thread = 908
};

enum class Vendor {
    cuda,
    hip
};

enum class Space {
    device,
    pinned,
    managed
};

enum class Direction {
    host_to_host,
    host_to_device,
    device_to_host,
    device_to_device,
    inferred
};

enum class CaptureMode {
    global,
    this_thread,
    relaxed
};

enum class Attribute {
    managed_memory,
    concurrent_managed_access,
    multiprocessors
};

struct Stream;
struct Event;
struct Graph;
struct Executable;

/* A call with its arguments frozen. */
struct Job {
    virtual ~Job() = default;
    virtual void run() const = 0;
    /* False while it waits for another rank. */
    virtual bool can_run() const
    {
        return true;
    }
};

template <typename Call> class JobOf final : public Job
{
  public:
    explicit JobOf(const Call &call) : call_(call)
    {
    }
    void run() const override
    {
        call_();
    }

  private:
    Call call_;
};

template <typename Call> const Job *new_job(const Call &call)
{
    return new JobOf<Call>(call);
}

struct Position {
    uint3 block, thread;
    dim3 grid_size, block_size;
};
extern const Position &position;

/* Keeps a failure for take_last_error, and passes the code on. */
Error noted(Error error);
Error take_last_error();
const char *describe(Error error);

Error count_devices(int *count);
Error get_device(int *device);
Error set_device(int device);
Error get_attribute(int *value, Attribute attribute, int device);

Error allocate(Space space, void **memory, size_t bytes);
Error release(Vendor vendor, bool pinned, void *memory);
Error register_memory(void *memory, size_t bytes, unsigned flags);
Error unregister_memory(void *memory);
Error copy(void *to, const void *from, size_t bytes, Direction direction, Stream *stream);
Error prefetch(const void *memory, size_t bytes, int device, Stream *stream); /* -1 is the host */

Error priority_range(int *least, int *greatest);
Error create_stream(Stream **stream, unsigned flags, int priority);
Error destroy_stream(Stream *stream);
Error finish_stream(Stream *stream);
Error stall_device();
Error wait_for_event(Stream *stream, Event *event, unsigned flags);

Error create_event(Event **event, unsigned flags);
Error destroy_event(Event *event);
Error record_event(Event *event, Stream *stream);
Error query_event(Vendor vendor, Event *event);
Error elapsed_time(float *milliseconds, Event *start, Event *end);

Error begin_capture(Stream *stream, CaptureMode mode);
Error capture_status(Stream *stream, bool *is_active);
Error end_capture(Stream *stream, Graph **graph);
Error instantiate(Executable **executable, Graph *graph);
Error launch_graph(Executable *executable, Stream *stream);
/* Calls `release` once no graph from the stream's capture is left, and no launch of one. */
Error keep_with_capture(Stream *stream, void (*release)(void *), void *data);
Error destroy_graph(Graph *graph);
Error destroy_executable(Executable *executable);

/* Takes over the job, and runs it once for each thread. */
Error launch(Vendor vendor, dim3 grid, dim3 block, Stream *stream, const Job *thread);

constexpr unsigned non_blocking = 1;
constexpr unsigned blocking_sync = 1, without_timing = 2, release_to_system = 0x80000000;

} // namespace emulator

#endif
