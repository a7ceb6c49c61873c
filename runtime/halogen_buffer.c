/* Memory for messages, and for the long lists of the set-up. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares madvise */
#endif

#include "halogen_internal.h"

#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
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
    return buffer ? memset(buffer, 0, bytes) : NULL;
}
