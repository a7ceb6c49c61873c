/* Streams, with the rules of the legacy default stream. */
#include "streams.h"

namespace emulator
{

namespace
{
constexpr int greatest_priority = -5;
} // namespace

Error check_stream(Stream *stream)
{
    return stream ? check_handle(stream) : check_device(current_device());
}

Stream &resolve(Stream *stream)
{
    if (stream) return *stream;
    for (Stream *known : handles<Stream>()) {
        if (known->is_default && known->device == current_device()) return *known;
    }
    return *handles<Stream>().emplace_back(new Stream{current_device(), 0, true, true, {}, {}, 0});
}

int priority_of(Stream *stream)
{
    return resolve(stream).priority;
}

bool is_captured(Stream *stream)
{
    return resolve(stream).capture != nullptr;
}

bool is_on_current_device(Stream *stream)
{
    return resolve(stream).device == current_device();
}

Error spoil(Capture &capture, Error error)
{
    capture.spoiled = true;
    return error;
}

Error check_may_block()
{
    const auto is_strict_here = [](const Stream *stream) {
        return stream->capture && stream->capture->mode != CaptureMode::relaxed &&
               (stream->capture->mode == CaptureMode::global ||
                pthread_equal(stream->capture->thread, pthread_self()));
    };
    for (Stream *stream : handles<Stream>()) {
        if (is_strict_here(stream)) return spoil(*stream->capture, capture_unsupported);
    }
    return success;
}

Error append(Stream &stream, Work work, const TaskRef &other)
{
    std::vector<TaskRef> after = {stream.last, other};
    /* The default stream and the blocking streams of its device wait for each other. */
    for (Stream *peer : handles<Stream>()) {
        if (peer->device != stream.device || !peer->blocking || !stream.blocking) continue;
        if (peer->is_default == stream.is_default) continue;
        if (peer->capture) return spoil(*peer->capture, capture_implicit);
        after.push_back(peer->last);
    }
    stream.last = defer(std::move(work), std::move(after));
    return success;
}

void add_node(Stream &stream, Work work, std::vector<size_t> after)
{
    after.push_back(stream.last_node);
    stream.last_node = stream.capture->nodes.size();
    stream.capture->nodes.push_back({std::move(work), std::move(after)});
}

Error submit(Stream *stream, Work work)
{
    EMULATOR_TRY(check_stream(stream));
    Stream &target = resolve(stream);
    ++counts.stream_operations;
    if (!target.capture) return append(target, std::move(work));
    if (target.capture->spoiled) return capture_invalidated;
    add_node(target, std::move(work));
    return success;
}

Error priority_range(int *least, int *greatest)
{
    EMULATOR_TRY(check_device(current_device()));
    if (least) *least = 0;
    if (greatest) *greatest = greatest_priority;
    return success;
}

Error create_stream(Stream **stream, unsigned flags, int priority)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    if (flags & ~non_blocking) return invalid_value;
    priority = std::clamp(priority, greatest_priority, 0);
    const bool blocking = flags != non_blocking;
    *stream = add_handle(new Stream{current_device(), priority, false, blocking, {}, {}, 0},
                         live.streams);
    return success;
}

/* The stream's work stays pending, and still runs. */
Error destroy_stream(Stream *stream)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(stream));
    if (stream->capture) return spoil(*stream->capture, capture_unsupported);
    if (stream->blocking) {
        for (Stream *peer : handles<Stream>()) {
            if (!peer->is_default || peer->device != stream->device) continue;
            peer->last = defer(nullptr, {peer->last, stream->last});
        }
    }
    return destroy_handle(stream, live.streams);
}

Error finish_stream(Stream *stream)
{
    const Lock lock;
    EMULATOR_TRY(check_stream(stream));
    ++counts.host_waits;
    Stream &target = resolve(stream);
    if (target.capture) return spoil(*target.capture, capture_unsupported);
    EMULATOR_TRY(check_may_block());
    if (target.is_default) EMULATOR_TRY(append(target, nullptr));
    if (target.last) finish(target.last);
    return success;
}

Error stall_device()
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    EMULATOR_TRY(check_may_block());
    ++counts.device_stalls;
    finish_device();
    return success;
}

} // namespace emulator
