/* Kernel launches: their limits, and their threads in a shuffled order. */
#include "tasks.h"

#include <cstdio>
#include <set>

namespace emulator
{

namespace
{

Position running;

uint64_t volume(dim3 size)
{
    return uint64_t{size.x} * size.y * size.z;
}

bool is_within(dim3 size, dim3 limit)
{
    return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

bool is_allowed(Vendor vendor, dim3 grid, dim3 block)
{
    if (!is_within(grid, {INT32_MAX, 65535, 65535})) return false;
    if (!is_within(block, {1024, 1024, 64}) || volume(block) > 1024) return false;
    /* HIP counts the threads along an axis in 32 bits. */
    return vendor == Vendor::cuda || uint64_t{grid.x} * block.x <= UINT32_MAX;
}

std::vector<uint3> shuffled(dim3 size)
{
    std::vector<uint3> places;
    places.reserve(volume(size));
    for (unsigned z = 0; z < size.z; ++z) {
        for (unsigned y = 0; y < size.y; ++y) {
            for (unsigned x = 0; x < size.x; ++x) {
                places.push_back({x, y, z});
                std::swap(places.back(), places[random_below(places.size())]);
            }
        }
    }
    return places;
}

/* Its threads run in `can_run`, since only that shows whether any has to wait. */
class Grid final : public Job
{
  public:
    Grid(dim3 grid, dim3 block, Work thread)
        : grid_(grid), block_(block), thread_(std::move(thread))
    {
    }

    bool can_run() const override
    {
        open_device_memory(true);
        if (waiting_.empty()) {
            const std::vector<uint3> threads = shuffled(block_);
            for (const uint3 &block : shuffled(grid_)) {
                for (const uint3 &thread : threads) run_thread({block, thread, grid_, block_});
            }
        } else {
            for (const Position &place : std::exchange(waiting_, {})) run_thread(place);
        }
        open_device_memory(false);
        return waiting_.empty();
    }

    void run() const override
    {
    }

  private:
    void run_thread(const Position &place) const
    {
        running = place;
        try {
            thread_->run();
        } catch (const ThreadMustWait &) {
            waiting_.push_back(place);
        }
    }

    dim3 grid_, block_;
    Work thread_;
    mutable std::vector<Position> waiting_;
};

} // namespace

const Position &position = running;

Error load_kernel(const void *kernel, bool by_launch)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    static auto *const loaded = new std::set<std::pair<int, const void *>>;
    if (loaded->emplace(current_device(), kernel).second && by_launch) ++counts.host_waits;
    return success;
}

void check_alignment(const void *place, size_t bytes)
{
    if (reinterpret_cast<uintptr_t>(place) % bytes) die("a misaligned access of %zu bytes", bytes);
}

Error launch(Vendor vendor, dim3 grid, dim3 block, Stream *stream, const Job *thread)
{
    const Lock lock;
    const Work owned(thread);
    EMULATOR_TRY(check_stream(stream));
    if (!is_on_current_device(stream)) return invalid_handle;
    if (!is_allowed(vendor, grid, block)) return invalid_configuration;
    EMULATOR_TRY(submit(stream, std::make_shared<Grid>(grid, block, owned)));
    if (setting("EMULATOR_LISTS_LAUNCHES", 0)) printf("launch %u %u\n", grid.x, block.x);
    if (is_captured(stream)) return success;
    ++counts.kernel_launches;
    counts.priority_launches += priority_of(stream) < 0;
    return success;
}

} // namespace emulator

void emulator_enqueue(void *stream, void (*work)(void *), void *data)
{
    using namespace emulator;
    const Lock lock;
    const Work job(new_job([=] {
        open_device_memory(true);
        work(data);
        open_device_memory(false);
    }));
    const Error error = submit(static_cast<Stream *>(stream), job);
    if (error != success) die("emulator_enqueue: %s", describe(error));
}
