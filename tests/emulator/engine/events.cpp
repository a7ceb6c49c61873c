/* Events. Each names the work before its latest record, in a stream or in a capture. */
#include "streams.h"

namespace emulator
{

struct Event {
    int device;
    bool timed;
    TaskRef task;
    std::shared_ptr<Capture> capture;
    size_t node;
    std::weak_ptr<char> stream_life = {};
};

namespace
{

Error wait_for_captured(Stream &stream, const Event &event)
{
    if (!event.capture->origin) return captured_event;
    if (stream.is_default) return spoil(*event.capture, capture_implicit);
    if (stream.capture && stream.capture != event.capture) {
        return spoil(*stream.capture, capture_merge);
    }
    if (!stream.capture) {
        stream.capture = event.capture;
        stream.last_node = event.node;
    } else {
        add_node(stream, nullptr, {event.node});
    }
    return success;
}

} // namespace

Error create_event(Event **event, unsigned flags)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    if (flags & ~(blocking_sync | without_timing | release_to_system)) return invalid_value;
    *event =
        add_handle(new Event{current_device(), !(flags & without_timing), {}, {}, 0}, live.events);
    return success;
}

Error destroy_event(Event *event)
{
    return destroy_handle(event, live.events);
}

Error record_event(Event *event, Stream *stream)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(event));
    EMULATOR_TRY(check_stream(stream));
    Stream &target = resolve(stream);
    if (target.device != event->device) return invalid_handle;
    EMULATOR_TRY(submit(stream, nullptr));
    event->task = target.capture ? nullptr : target.last;
    event->capture = target.capture;
    event->node = target.last_node;
    event->stream_life = target.life;
    return success;
}

Error wait_for_event(Stream *stream, Event *event, unsigned flags)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(event));
    EMULATOR_TRY(check_stream(stream));
    if (flags != 0) return invalid_value;
    ++counts.stream_operations;
    Stream &target = resolve(stream);
    if (event->capture) return wait_for_captured(target, *event);
    if (!event->task) return success;
    if (target.capture) return spoil(*target.capture, capture_isolation);
    return append(target, nullptr, event->task);
}

Error query_event(Vendor vendor, Event *event)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(event));
    ++counts.host_waits;
    if (event->capture) return spoil(*event->capture, captured_event);
    EMULATOR_TRY(check_may_block());
    if (!event->task) return success;
    /* HIP looks at that stream's capture status. Only its StreamWaitEvent checks the pointer. */
    if (vendor == Vendor::hip && event->stream_life.expired())
        die("hipEventQuery read the destroyed stream that the event was last recorded on");
    while (!event->task->done && random_below(2) == 0) advance_towards(event->task);
    return event->task->done ? success : not_ready;
}

Error elapsed_time(float *milliseconds, Event *start, Event *end)
{
    const Lock lock;
    for (Event *event : {start, end}) {
        EMULATOR_TRY(check_handle(event));
        if (!event->timed || !event->task) return invalid_handle;
    }
    if (!start->task->done || !end->task->done) return not_ready;
    *milliseconds = static_cast<float>(end->task->milliseconds - start->task->milliseconds);
    return success;
}

} // namespace emulator
