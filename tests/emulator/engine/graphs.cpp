/* Stream capture, and the replay of what it recorded. */
#include "streams.h"

namespace emulator
{

struct Graph {
    std::vector<Node> nodes;
};

struct Executable {
    std::vector<Node> nodes;
    TaskRef last_launch;
};

namespace
{

bool all_work_precedes(const std::vector<Node> &nodes, size_t last)
{
    std::vector<size_t> followers(nodes.size());
    followers[last] = 1;
    for (size_t i = nodes.size(); i-- > 0;) {
        if (!followers[i] && nodes[i].work) return false;
        if (!followers[i]) continue;
        for (const size_t earlier : nodes[i].after) ++followers[earlier];
    }
    return true;
}

} // namespace

Error begin_capture(Stream *stream, CaptureMode mode)
{
    const Lock lock;
    EMULATOR_TRY(check_stream(stream));
    if (!stream) return capture_unsupported;
    if (stream->capture) return illegal_state;
    stream->capture.reset(new Capture{stream, mode, pthread_self(), false, {Node{}}});
    stream->last_node = 0;
    return success;
}

Error capture_status(Stream *stream, bool *is_active)
{
    const Lock lock;
    EMULATOR_TRY(check_stream(stream));
    *is_active = is_captured(stream);
    return success;
}

Error end_capture(Stream *stream, Graph **graph)
{
    const Lock lock;
    *graph = nullptr;
    EMULATOR_TRY(check_stream(stream));
    const std::shared_ptr<Capture> capture = resolve(stream).capture;
    if (!capture) return illegal_state;
    if (capture->origin != stream) return spoil(*capture, capture_unmatched);
    if (capture->mode != CaptureMode::relaxed && !pthread_equal(capture->thread, pthread_self())) {
        return capture_wrong_thread;
    }
    capture->origin = nullptr;
    for (Stream *member : handles<Stream>()) {
        if (member->capture == capture) member->capture.reset();
    }
    if (capture->spoiled) return capture_invalidated;
    if (!all_work_precedes(capture->nodes, stream->last_node)) return capture_unjoined;
    *graph = add_handle(new Graph{std::move(capture->nodes)}, live.graphs);
    return success;
}

Error instantiate(Executable **executable, Graph *graph)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(graph));
    *executable = add_handle(new Executable{graph->nodes, {}}, live.graphs);
    return success;
}

Error launch_graph(Executable *executable, Stream *stream)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(executable));
    EMULATOR_TRY(check_stream(stream));
    Stream &target = resolve(stream);
    if (target.capture) return spoil(*target.capture, capture_unsupported);
    /* Launches of one executable never overlap, whatever their streams. */
    EMULATOR_TRY(append(target, nullptr, executable->last_launch));
    std::vector<TaskRef> tasks;
    for (const Node &node : executable->nodes) {
        std::vector<TaskRef> after = {target.last};
        for (const size_t earlier : node.after) after.push_back(tasks[earlier]);
        tasks.push_back(defer(node.work, std::move(after)));
    }
    executable->last_launch = target.last = defer(nullptr, std::move(tasks));
    ++counts.graph_launches;
    return success;
}

Error keep_with_capture(Stream *stream, void (*release)(void *), void *data)
{
    const Lock lock;
    EMULATOR_TRY(check_stream(stream));
    if (!is_captured(stream)) return invalid_value;
    add_node(*stream, Work(new_job([kept = std::shared_ptr<void>(data, release)] {})));
    return success;
}

Error destroy_graph(Graph *graph)
{
    return destroy_handle(graph, live.graphs);
}

Error destroy_executable(Executable *executable)
{
    return destroy_handle(executable, live.graphs);
}

} // namespace emulator
