/* What belongs to the whole process: the lock, settings, chance, counters and the leak check. */
#include "internal.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

namespace emulator
{

Live live;
emulator_counts counts;

namespace
{

constexpr int fault_status = 70;

/* Recursive, since stream work and the fault handler call back into the engine. */
pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void report_leaks(int status, void * /*unused*/)
{
    const Lock lock;
    /* A program that is already failing keeps its own status. */
    if (status != 0 || !(live.allocations || live.streams || live.events || live.graphs)) return;
    die("leaked %ld allocations, %ld streams, %ld events and %ld graphs", live.allocations,
        live.streams, live.events, live.graphs);
}

/* Registered first, so that it runs after the program's own clean-up. */
__attribute__((constructor(101))) void watch_for_leaks()
{
    on_exit(report_leaks, nullptr);
}

} // namespace

Lock::Lock()
{
    pthread_mutex_lock(&mutex);
}

Lock::~Lock()
{
    pthread_mutex_unlock(&mutex);
}

void die(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "emulator: %s (EMULATOR_SEED=%ld)\n", message, setting("EMULATOR_SEED", 0));
    fflush(nullptr);
    _Exit(fault_status);
}

long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text && *text ? strtol(text, nullptr, 10) : otherwise;
}

/* SplitMix64. Each rank has its own sequence, so that ranks do not move in step. */
uint64_t random_below(uint64_t limit)
{
    static uint64_t state = static_cast<uint64_t>(setting("EMULATOR_SEED", 0)) +
                            (static_cast<uint64_t>(setting("PMI_RANK", 0)) << 32);
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (bits ^ (bits >> 31)) % limit;
}

} // namespace emulator

emulator_counts emulator_counters(void)
{
    const emulator::Lock lock;
    return emulator::counts;
}
