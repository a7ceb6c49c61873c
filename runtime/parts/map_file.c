/* HALOGEN_MAP: a file with the rank of each domain, as `halogen place` writes it. */
#include "parts/parts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static halogen_status read_ranks(halogen_context *context, FILE *file, const char *path)
{
    long long count = 0;
    for (char word[32]; fscanf(file, "%31s", word) == 1; ++count) {
        char *end = NULL;
        const long rank = strtol(word, &end, 10);
        if (*end || rank < 0 || rank >= context->rank_count) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "HALOGEN_MAP: %.300s gives domain %lld '%s', but the communicator "
                                "has the ranks 0 to %d",
                                path, count, word, context->rank_count - 1);
        }
        if (count < context->domain_count) context->domain_rank[count] = (int)rank;
    }
    if (ferror(file)) return HALOGEN_ERROR_SYSTEM;
    if (count == context->domain_count) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "HALOGEN_MAP: %.300s has ranks for %lld domains, but the mesh %s has %d",
                        path, count, context->mesh->name, context->domain_count);
}

halogen_status halogen_read_map(halogen_context *context, const char *path)
{
    context->domain_rank = calloc((size_t)context->domain_count, sizeof *context->domain_rank);
    if (!context->domain_rank) return HALOGEN_OUT_OF_MEMORY("the domain map");
    FILE *file = fopen(path, "r");
    const halogen_status status = file ? read_ranks(context, file, path) : HALOGEN_ERROR_SYSTEM;
    if (status == HALOGEN_ERROR_SYSTEM)
        halogen_set_error("HALOGEN_MAP: cannot read %.300s: %s", path, strerror(errno));
    if (file) fclose(file);
    return status;
}
