/* What the engine's files share. One lock guards all state, and is held while stream work runs. */
#ifndef EMULATOR_INTERNAL_H
#define EMULATOR_INTERNAL_H

#include "../emulator.h"
#include "../emulator_engine.h"

#include <cstdint>

#define EMULATOR_TRY(call)                                                                         \
    do {                                                                                           \
        if (const Error failure = (call)) return failure;                                          \
    } while (false)

namespace emulator
{

/* ---- process.cpp ---- */

struct Lock {
    Lock();
    ~Lock();
    Lock(const Lock &) = delete;
    Lock &operator=(const Lock &) = delete;
};

struct Live {
    long allocations, streams, events, graphs;
};

extern Live live;
extern emulator_counts counts;

[[noreturn]] __attribute__((format(printf, 1, 2))) void die(const char *format, ...);
long setting(const char *name, long otherwise);
uint64_t random_below(uint64_t limit);

/* ---- devices.cpp ---- */

int current_device();
Error check_device(int device);

/* ---- memory.cpp ---- */

enum class Place {
    pageable,
    device,
    pinned,
    managed,
    invalid /* freed, or not within one allocation */
};

Place place_of(const void *memory, size_t bytes);

/* Copies at once, from and to any space. */
void move_bytes(void *to, const void *from, size_t bytes);

/* Device memory can be touched only while it is open. */
void open_device_memory(bool open);

/* ---- registered.cpp ---- */

enum class Registration {
    none,
    part,
    whole /* within one registered range */
};

Registration registration_of(const void *memory, size_t bytes);

/* ---- streams.cpp ---- */

void finish_device();
int priority_of(Stream *stream);
bool is_captured(Stream *stream);
Error check_stream(Stream *stream);
bool is_on_current_device(Stream *stream);

/* Fails, and spoils the capture, if one is under way that forbids calls that may block. */
Error check_may_block();

} // namespace emulator

#endif
