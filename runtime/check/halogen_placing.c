/* Makes a context for the reference's mesh: directly, or through a builder as a model would. */
#include "halogen_builder.h"
#include "halogen_reference.h"

#include <stdlib.h>

static int *narrowed(const ptrdiff_t *values, ptrdiff_t count, int offset)
{
    if (!values) return NULL;
    int *narrow = reference_allocate((size_t)count, sizeof *narrow);
    for (ptrdiff_t i = 0; i < count; ++i) narrow[i] = (int)values[i] + offset;
    return narrow;
}

void reference_give_halves(halogen_builder *builder, int index_base, const int *domain_rank)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (const reference_pattern *pattern = halogen_reference.patterns; pattern->name; ++pattern) {
        for (const reference_link *link = reference_list(pattern->links); link->count; ++link) {
            int *htob = narrowed(link->htob, link->count, index_base);
            int *btoh = narrowed(link->btoh, link->count, index_base);
            int *sign = narrowed(link->sign, link->count, 0);
            const int count = (int)link->count;
            if (domain_rank[link->from] == rank)
                (link->swap ? halogen_builder_send_swapped : halogen_builder_send)(
                    builder, pattern->name, link->from, link->to, count, htob);
            if (domain_rank[link->to] == rank)
                (link->swap ? halogen_builder_receive_swapped : halogen_builder_receive)(
                    builder, pattern->name, link->from, link->to, count, btoh, sign);
            free(htob);
            free(btoh);
            free(sign);
        }
    }
}

static void give_points(halogen_builder *builder, const halogen_options *options)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0, local = 0; i < halogen_reference.domain_count; ++i) {
        if (options->domain_rank[i] != rank) continue;
        const int domain = options->local_domains ? options->local_domains[local++] : i;
        for (const reference_location *at = halogen_reference.locations; at->name; ++at)
            halogen_builder_points(builder, domain, at->name, (int)at->size[domain]);
    }
}

static halogen_context *finish_builder(halogen_builder *builder, halogen_options options)
{
    halogen_context *context = NULL;
    options.domain_rank = options.local_domains = NULL;
    reference_require(halogen_builder_finish(builder, MPI_COMM_WORLD, &options, &context));
    return context;
}

halogen_context *reference_create_context(halogen_options options, reference_giver *give)
{
    if (!give) {
        halogen_context *context = NULL;
        reference_require(
            halogen_context_create(halogen_reference.mesh, MPI_COMM_WORLD, &options, &context));
        return context;
    }
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int index_base = rank % 2; /* each rank's own choice */
    halogen_builder *builder = NULL;
    reference_require(halogen_builder_create(halogen_reference.mesh, index_base, &builder));
    give_points(builder, &options);
    give(builder, index_base, options.domain_rank);
    return finish_builder(builder, options);
}

halogen_context *reference_create_on_grid(halogen_options options, const halogen_frame *frame)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    halogen_grid grid = *frame->grid;
    for (int axis = frame->axis_count; axis < 3; ++axis) grid.size[axis] = 0;
    halogen_builder *builder = NULL;
    reference_require(halogen_builder_create(halogen_reference.mesh, 0, &builder));
    halogen_builder_grid(builder, &grid);
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
        const halogen_grid_block *block = &frame->blocks[domain];
        if (options.domain_rank[domain] == rank)
            halogen_builder_block(builder, block->first, block->count);
    }
    return finish_builder(builder, options);
}
