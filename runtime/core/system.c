/* What the runtime asks of the operating system: large buffers, and the time. */
#include "core/base.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* since Linux 6.1; older ones refuse it, which does no harm */
#endif
#endif

/* MPI pins a large message page by page, to copy it or to hand it to the network. One huge page
 * saves most of that, for up to eight times the memory. */
#define HUGE_PAGE ((size_t)2 << 20)
#define LEAST_FOR_HUGE_PAGES (HUGE_PAGE / 8)

void *halogen_in_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    /* Only advice, so a refusal changes nothing. */
    if (memory && bytes >= HUGE_PAGE) {
        const size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((void *)((uintptr_t)memory - before), before + bytes, MADV_HUGEPAGE);
    }
#else
    (void)bytes;
#endif
    return memory;
}

char *halogen_allocate_buffer(size_t bytes)
{
    size_t unit = HALOGEN_LINE;
#ifdef MADV_HUGEPAGE
    if (bytes >= LEAST_FOR_HUGE_PAGES) unit = HUGE_PAGE;
#endif
    const size_t rounded = halogen_round_up(bytes, unit);
    char *buffer = halogen_in_huge_pages(aligned_alloc(unit, rounded), rounded);
    if (buffer) memset(buffer, 0, bytes);
#ifdef MADV_COLLAPSE
    /* Memory that malloc has handed out before has small pages already. */
    if (buffer && unit == HUGE_PAGE) madvise(buffer, rounded, MADV_COLLAPSE);
#endif
    return buffer;
}

/* Not MPI_Wtime, which only some threads may call. */
int64_t halogen_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool halogen_yield_until(int64_t *deadline, double seconds)
{
    sched_yield();
    if (seconds == 0) return false;
    if (*deadline == 0) *deadline = halogen_now() + (int64_t)(seconds * 1e9);
    return halogen_now() >= *deadline;
}
