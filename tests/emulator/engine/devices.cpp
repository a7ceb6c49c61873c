/* Each thread's current device and last error. */
#include "internal.h"

namespace emulator
{

namespace
{
thread_local int selected = 0;
thread_local Error last_error = success;
} // namespace

Error noted(Error error)
{
    if (error != success && error != not_ready) last_error = error;
    return error;
}

Error take_last_error()
{
    const Error error = last_error;
    last_error = success;
    return error;
}

const char *describe(Error error)
{
    switch (error) {
    case success:
        return "no error";
    case invalid_value:
        return "invalid argument";
    case out_of_memory:
        return "out of memory";
    case invalid_configuration:
        return "invalid launch configuration";
    case invalid_direction:
        return "invalid copy direction";
    case insufficient_driver:
        return "the driver is too old";
    case no_device:
        return "no device is detected";
    case invalid_device:
        return "invalid device ordinal";
    case invalid_handle:
        return "invalid resource handle";
    case illegal_state:
        return "the operation cannot be performed in the present state";
    case not_ready:
        return "device not ready";
    case already_registered:
        return "part of the range is already registered";
    case not_registered:
        return "the memory is not registered";
    case not_supported:
        return "operation not supported";
    case capture_unsupported:
        return "operation not permitted during a capture";
    case capture_invalidated:
        return "an earlier error spoiled the capture";
    case capture_merge:
        return "the operation would merge two captures";
    case capture_unmatched:
        return "the capture did not begin in this stream";
    case capture_unjoined:
        return "the capture has unjoined work";
    case capture_isolation:
        return "the capture would depend on uncaptured work";
    case capture_implicit:
        return "the default stream would depend on a capturing stream";
    case captured_event:
        return "the event was last recorded in a capture";
    case capture_wrong_thread:
        return "the capture began in another thread";
    }
    return "unknown error";
}

Error count_devices(int *count)
{
    *count = static_cast<int>(setting("EMULATOR_DEVICES", 1));
    return *count > 0 ? success : no_device;
}

Error check_device(int device)
{
    int count = 0;
    EMULATOR_TRY(count_devices(&count));
    return device >= 0 && device < count ? success : invalid_device;
}

int current_device()
{
    return selected;
}

Error get_device(int *device)
{
    EMULATOR_TRY(check_device(selected));
    *device = selected;
    return success;
}

Error set_device(int device)
{
    EMULATOR_TRY(check_device(device));
    selected = device;
    return success;
}

Error get_attribute(int *value, Attribute attribute, int device)
{
    EMULATOR_TRY(check_device(device));
    *value = attribute == Attribute::multiprocessors
                 ? static_cast<int>(setting("EMULATOR_MULTIPROCESSORS", 2))
                 : 1;
    return success;
}

} // namespace emulator
