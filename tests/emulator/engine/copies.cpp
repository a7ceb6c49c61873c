/* Copies and prefetches. */
#include "tasks.h"

namespace emulator
{

namespace
{

bool is_on_side(Place place, bool device)
{
    return place == Place::managed || (place == Place::device) == device;
}

bool overlap(const void *left, const void *right, size_t bytes)
{
    const auto a = reinterpret_cast<uintptr_t>(left);
    const auto b = reinterpret_cast<uintptr_t>(right);
    return (a < b ? b - a : a - b) < bytes;
}

} // namespace

/* The vendors say only that a copy of pageable memory might block, so it too is deferred. */
Error copy(void *to, const void *from, size_t bytes, Direction direction, Stream *stream)
{
    const Lock lock;
    EMULATOR_TRY(check_stream(stream));
    if (bytes == 0) return success;
    const Place target = place_of(to, bytes);
    const Place source = place_of(from, bytes);
    if (target == Place::invalid || source == Place::invalid) return invalid_value;
    if (overlap(to, from, bytes)) return invalid_value;

    bool to_device = target == Place::device;
    bool from_device = source == Place::device;
    if (direction != Direction::inferred) {
        const bool within_device = direction == Direction::device_to_device;
        to_device = within_device || direction == Direction::host_to_device;
        from_device = within_device || direction == Direction::device_to_host;
    }
    if (!is_on_side(target, to_device) || !is_on_side(source, from_device))
        return invalid_direction;
    const Registration on_host = registration_of(to_device ? from : to, bytes);
    if (on_host == Registration::part) return invalid_value;
    return submit(stream, Work(new_job([=] {
                      counts.registered_copies += on_host == Registration::whole;
                      counts.copies_to_host += from_device && !to_device;
                      counts.copies_to_device += to_device && !from_device;
                      move_bytes(to, from, bytes);
                  })));
}

Error prefetch(const void *memory, size_t bytes, int device, Stream *stream)
{
    const Lock lock;
    if (device != -1) EMULATOR_TRY(check_device(device));
    if (bytes == 0 || place_of(memory, bytes) != Place::managed) return invalid_value;
    return submit(stream, nullptr);
}

} // namespace emulator
