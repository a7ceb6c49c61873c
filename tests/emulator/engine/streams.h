/* Streams, and the captures that they may be in. */
#ifndef EMULATOR_STREAMS_H
#define EMULATOR_STREAMS_H

#include "tasks.h"

#include <algorithm>
#include <pthread.h>

namespace emulator
{

/* A node depends only on earlier ones. */
struct Node {
    Work work;
    std::vector<size_t> after;
};

struct Capture {
    Stream *origin; /* null once it has ended */
    CaptureMode mode;
    pthread_t thread;
    bool spoiled;
    std::vector<Node> nodes;
};

struct Stream {
    int device, priority;
    bool is_default, blocking;
    TaskRef last;
    std::shared_ptr<Capture> capture;
    size_t last_node;
    std::shared_ptr<char> life = std::make_shared<char>(); /* events see by it that it is gone */
};

/* The live objects of one type, so that a stale handle is an error rather than a crash. */
template <typename T> std::vector<T *> &handles()
{
    static auto *const all = new std::vector<T *>;
    return *all;
}

template <typename T> T *add_handle(T *object, long &count)
{
    ++count;
    return handles<T>().emplace_back(object);
}

template <typename T> Error check_handle(T *object)
{
    EMULATOR_TRY(check_device(current_device()));
    const auto &all = handles<T>();
    return std::find(all.begin(), all.end(), object) != all.end() ? success : invalid_handle;
}

template <typename T> Error destroy_handle(T *object, long &count)
{
    const Lock lock;
    EMULATOR_TRY(check_handle(object));
    auto &all = handles<T>();
    all.erase(std::find(all.begin(), all.end(), object));
    delete object;
    --count;
    return success;
}

/* The stream behind a checked handle, which is null for the current device's default stream. */
Stream &resolve(Stream *stream);

/* Spoils the capture, and passes the error on. */
Error spoil(Capture &capture, Error error);

/* Adds work that also waits for `other`, to a stream that is in no capture. */
Error append(Stream &stream, Work work, const TaskRef &other = nullptr);

void add_node(Stream &stream, Work work, std::vector<size_t> after = {});

} // namespace emulator

#endif
