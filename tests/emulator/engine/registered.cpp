/* Host memory from elsewhere that HostRegister has pinned. */
#include "internal.h"

#include <map>

namespace emulator
{

namespace
{

/* The start of each range, by its end. */
std::map<const char *, const char *> &registered()
{
    static auto *const ranges = new std::map<const char *, const char *>;
    return *ranges;
}

} // namespace

Registration registration_of(const void *memory, size_t bytes)
{
    const auto *start = static_cast<const char *>(memory);
    const auto next = registered().upper_bound(start);
    if (next == registered().end() || next->second >= start + bytes) return Registration::none;
    const bool is_inside = next->second <= start && start + bytes <= next->first;
    return is_inside ? Registration::whole : Registration::part;
}

Error register_memory(void *memory, size_t bytes, unsigned flags)
{
    const Lock lock;
    EMULATOR_TRY(check_device(current_device()));
    EMULATOR_TRY(check_may_block());
    if (flags != 0 || bytes == 0 || place_of(memory, bytes) != Place::pageable)
        return invalid_value;
    if (registration_of(memory, bytes) != Registration::none) return already_registered;
    if (setting("EMULATOR_NO_PINNING", 0)) return out_of_memory;
    const auto *start = static_cast<const char *>(memory);
    registered().emplace(start + bytes, start);
    ++live.allocations;
    return success;
}

Error unregister_memory(void *memory)
{
    const Lock lock;
    const auto found = registered().upper_bound(static_cast<const char *>(memory));
    if (found == registered().end() || found->second != memory) return not_registered;
    registered().erase(found);
    --live.allocations;
    return success;
}

} // namespace emulator
