/* Deferred work, as a graph of dependencies that runs in a random order. */
#ifndef EMULATOR_TASKS_H
#define EMULATOR_TASKS_H

#include "internal.h"

#include <memory>
#include <utility>
#include <vector>

namespace emulator
{

/* Null for a task that only orders others. */
using Work = std::shared_ptr<const Job>;

/* Thrown by a kernel's thread that waits for another rank. */
struct ThreadMustWait {
};

struct Task;
using TaskRef = std::shared_ptr<Task>;

struct Task {
    Work work;
    std::vector<TaskRef> after;
    bool done;
    double milliseconds; /* when it was done */
};

/* Null members of `after` are ignored. */
TaskRef defer(Work work, std::vector<TaskRef> after);

/* Runs one task: usually one that the goal needs, sometimes any. */
void advance_towards(const TaskRef &goal);
void finish(const TaskRef &goal);

/* Adds work to a stream, or to the capture that it is in. */
Error submit(Stream *stream, Work work);

} // namespace emulator

#endif
