/* Memory for messages. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares madvise */
#endif

#include "halogen_internal.h"

#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* MPI pins a large message page by page, to copy it or to hand it to the network. One huge page
 * saves most of that, for up to eight times the memory. */
#define HUGE_PAGE ((size_t)2 << 20)
#define LEAST_FOR_HUGE_PAGES (HUGE_PAGE / 8)

char *halogen_allocate_buffer(size_t bytes)
{
    size_t unit = HALOGEN_LINE;
#ifdef MADV_HUGEPAGE
    if (bytes >= LEAST_FOR_HUGE_PAGES) unit = HUGE_PAGE;
#endif
    char *buffer = aligned_alloc(unit, halogen_round_up(bytes, unit));
    if (!buffer) return NULL;
#ifdef MADV_HUGEPAGE
    /* Only advice, so a refusal changes nothing. */
    if (unit == HUGE_PAGE) madvise(buffer, halogen_round_up(bytes, unit), MADV_HUGEPAGE);
#endif
    return memset(buffer, 0, bytes);
}
