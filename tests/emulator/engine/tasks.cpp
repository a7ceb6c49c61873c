/* The scheduler. Work runs as late as it can, so that a missing dependency shows, but now and then
 * it runs early, so that nothing can count on the delay. */
#include "tasks.h"

#include <algorithm>
#include <ctime>
#include <sched.h>

namespace emulator
{

namespace
{

constexpr uint64_t early_odds = 8;
constexpr size_t queue_depth = 1024;

std::vector<TaskRef> &pending()
{
    static auto *const tasks = new std::vector<TaskRef>;
    return *tasks;
}

void drop_finished(std::vector<TaskRef> &tasks)
{
    const auto finished = [](const TaskRef &task) { return !task || task->done; };
    tasks.erase(std::remove_if(tasks.begin(), tasks.end(), finished), tasks.end());
}

/* Walks back from an unfinished task, by random steps, to one that waits for no other. */
void run_one_before(TaskRef task)
{
    for (drop_finished(task->after); !task->after.empty(); drop_finished(task->after)) {
        task = TaskRef(task->after[random_below(task->after.size())]);
    }
    if (task->work && !task->work->can_run()) {
        sched_yield();
        return;
    }
    if (task->work) task->work->run();
    task->work.reset();
    task->done = true;
    timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    task->milliseconds =
        1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
    pending().erase(std::find(pending().begin(), pending().end(), task));
}

void run_any()
{
    run_one_before(pending()[random_below(pending().size())]);
}

} // namespace

TaskRef defer(Work work, std::vector<TaskRef> after)
{
    TaskRef task(new Task{std::move(work), std::move(after), false, 0});
    pending().push_back(task);
    if (pending().size() > queue_depth || random_below(early_odds) == 0) run_any();
    return task;
}

void advance_towards(const TaskRef &goal)
{
    if (random_below(early_odds) == 0) {
        run_any();
    } else {
        run_one_before(goal);
    }
}

void finish(const TaskRef &goal)
{
    while (!goal->done) advance_towards(goal);
}

void finish_device()
{
    while (!pending().empty()) run_any();
}

} // namespace emulator
