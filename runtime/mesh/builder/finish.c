/* From the builders of all ranks to a context. Each rank learns where every domain is and how many
 * points it has, and keeps only the transfers that have an end on it. */
#include "mesh/builder/builder.h"

#include <limits.h>
#include <stdlib.h>

/* The members of a domain's row in the census. Its counts of points follow. */
enum {
    HOLDERS,
    RANK,
    FIRST_LOCATION
};

static halogen_status check_builder(const halogen_builder *builder, const halogen_options *options,
                                    halogen_context *const *context)
{
    if (!builder) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "the builder is NULL: halogen_builder_create failed, or was not called");
    }
    if (builder->failure != HALOGEN_OK)
        return HALOGEN_FAIL(builder->failure, "%s", builder->failure_message);
    if (!context) return HALOGEN_IS_NULL("the place for the context");
    HALOGEN_TRY(halogen_check_builder_form(builder));
    if (!options->domain_rank && !options->local_domains) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "a builder knows where its domains are, so "
                                                "domain_rank and local_domains must be NULL");
}

/* ---- The census of domains ---- */

typedef struct census {
    int domain_count;
    size_t row_length;
    unsigned *rows;
    int *domain_rank;
    halogen_topology topology;
    halogen_grid_layout *layout; /* NULL for a mesh of lists */
} census;

static halogen_status fill_census(census *all, const halogen_builder *builder, int rank)
{
    const halogen_outline *outline = builder->mesh->outline;
    const size_t domains = (size_t)all->domain_count;
    const size_t locations = (size_t)outline->location_count;
    all->rows = calloc(domains * all->row_length, sizeof *all->rows);
    all->domain_rank = calloc(domains, sizeof *all->domain_rank);
    halogen_topology *topology = &all->topology;
    if (!all->rows || !all->domain_rank) return HALOGEN_OUT_OF_MEMORY("the domain map");
    topology->index_base = builder->index_base;
    topology->outline = outline;
    topology->points = calloc(domains * locations + 1, sizeof *topology->points);
    topology->transfers = calloc((size_t)outline->pattern_count + 1, sizeof *topology->transfers);
    topology->digests = calloc((size_t)outline->pattern_count + 1, sizeof *topology->digests);
    if (!topology->points || !topology->transfers || !topology->digests)
        return HALOGEN_OUT_OF_MEMORY("the domain map");

    for (size_t i = 0; i < (size_t)builder->domain_count; ++i) {
        if (builder->domains[i] >= all->domain_count) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "there is a domain%d, but the ranks hold %d in all: domains are "
                                "numbered from 0 with no gaps, whatever index_base is",
                                builder->domains[i], all->domain_count);
        }
        unsigned *row = &all->rows[(size_t)builder->domains[i] * all->row_length];
        row[HOLDERS] = 1;
        row[RANK] = (unsigned)rank;
        for (size_t k = 0; k < locations; ++k) {
            const int points = builder->points[i * locations + k];
            row[FIRST_LOCATION + k] = points < 0 ? 0 : (unsigned)points;
        }
    }
    return HALOGEN_OK;
}

static halogen_status read_census(const census *all)
{
    const size_t locations = all->row_length - FIRST_LOCATION;
    for (size_t domain = 0; domain < (size_t)all->domain_count; ++domain) {
        const unsigned *row = &all->rows[domain * all->row_length];
        if (row[HOLDERS] > 1) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "%u ranks hold domain%zu: domains are numbered across all ranks",
                                row[HOLDERS], domain);
        }
        all->domain_rank[domain] = (int)row[RANK];
        for (size_t k = 0; k < locations; ++k)
            all->topology.points[domain * locations + k] = (int)row[FIRST_LOCATION + k];
    }
    return HALOGEN_OK;
}

/* Collective. */
static halogen_status take_census(census *all, halogen_builder *builder, MPI_Comm comm)
{
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {builder->mesh->signature, "the ranks were built from different descriptions"},
        {halogen_digest_grid(&builder->grid), "the ranks gave different grids, or some gave none"}};
    HALOGEN_TRY(halogen_agree(comm, HALOGEN_OK, facts, NULL));
    if (builder->grid.size[0]) HALOGEN_TRY(halogen_number_blocks(builder, comm, &all->layout));
    int64_t domains = builder->domain_count;
    HALOGEN_TRY(halogen_reduce_in_place(comm, &domains, 1, MPI_INT64_T, MPI_SUM));
    all->row_length = FIRST_LOCATION + (size_t)builder->mesh->outline->location_count;
    if (domains == 0) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "no rank has given a domain");
    if (domains > HALOGEN_MOST_DOMAINS || (size_t)domains * all->row_length > INT_MAX) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "the ranks hold %lld domains, which is too many",
                            (long long)domains);
    }
    all->domain_count = (int)domains;
    int rank = 0;
    halogen_status filled = HALOGEN_MPI(MPI_Comm_rank, comm, &rank);
    if (filled == HALOGEN_OK) filled = fill_census(all, builder, rank);
    const halogen_status agreed = halogen_agree(comm, filled, NULL, NULL);
    if (filled != HALOGEN_OK || agreed != HALOGEN_OK) return filled ? filled : agreed;
    HALOGEN_TRY(halogen_reduce_in_place(comm, all->rows, (size_t)domains * all->row_length,
                                        MPI_UNSIGNED, MPI_SUM));
    return read_census(all);
}

/* ---- Digests ---- */

/* A sum of these does not depend on the order of its terms, or on which rank has them. */
static uint64_t term(uint64_t first, uint64_t second)
{
    return halogen_digest(halogen_digest(halogen_digest(0, first), second), 0);
}

/* This rank's terms. */
static uint64_t digest_pattern(const halogen_context *context, int pattern,
                               const halogen_pairs *transfers)
{
    const int location = context->mesh->outline->pattern_locations[pattern];
    uint64_t sum = 0;
    for (size_t i = 0; i < transfers->count; ++i) {
        const halogen_pair *transfer = &transfers->items[i];
        if (halogen_is_here(context, halogen_to(transfer)))
            sum += term(transfer->major, transfer->minor);
    }
    for (int i = 0; i < context->local_count; ++i) {
        const int domain = context->local_domains[i];
        const int points = halogen_points_of(halogen_topology_of(context), domain, location);
        sum += term(~(uint64_t)domain, (uint64_t)points);
    }
    return sum;
}

/* ---- Finishing ---- */

static halogen_status keep_pattern(const halogen_context *context, halogen_builder *builder,
                                   int pattern)
{
    const halogen_topology *topology = halogen_topology_of(context);
    halogen_pairs transfers = {0};
    const halogen_status status =
        halogen_connect_pattern(context, pattern, &builder->patterns[pattern], &transfers);
    topology->transfers[pattern] = halogen_keep_whole(transfers);
    /* Only a mesh that was compiled in has digests to compare with. */
    if (status == HALOGEN_OK && context->mesh->domain_count > 0)
        topology->digests[pattern] = digest_pattern(context, pattern, &transfers);
    return status;
}

/* Collective. Takes over the topology. */
static halogen_status connect_lists(halogen_context *context, halogen_builder *builder,
                                    halogen_topology *topology)
{
    HALOGEN_TRY(halogen_agree(context->comm, halogen_give_topology(context, topology), NULL, NULL));
    const int count = context->mesh->outline->pattern_count;
    for (int i = 0; i < count; ++i) HALOGEN_TRY(keep_pattern(context, builder, i));
    return halogen_reduce_in_place(context->comm, halogen_topology_of(context)->digests,
                                   (size_t)count, MPI_UINT64_T, MPI_SUM);
}

/* Collective. Takes over the layout and the topology. The grid that was compiled in needs no
 * topology, and then runs as if no builder had given it. */
static halogen_status connect_grid(halogen_context *context, census *all)
{
    halogen_topology *topology = &all->topology;
    const bool needs_topology =
        context->prefers_tables || !halogen_is_compiled_grid(all->layout, context->mesh);
    halogen_status status = halogen_give_layout(context, all->layout);
    if (status == HALOGEN_OK && needs_topology) status = halogen_open_grid(context, topology);
    if (status == HALOGEN_OK && needs_topology) {
        status = halogen_give_topology(context, topology);
    } else {
        halogen_topology_free(topology);
    }
    return halogen_agree(context->comm, status, NULL, NULL);
}

static halogen_status record_if_asked(const halogen_context *context)
{
    const char *folder = getenv("HALOGEN_RECORD");
    bool records = context->rank == 0 && folder && *folder;
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, NULL, &records));
    return records ? halogen_record(context, folder) : HALOGEN_OK;
}

/* Takes over `comm`. */
static halogen_status finish(halogen_builder *builder, MPI_Comm comm, halogen_options options,
                             halogen_context **context)
{
    census all = {0};
    halogen_status status = check_builder(builder, &options, context);
    if (status == HALOGEN_OK) {
        status = take_census(&all, builder, comm);
    } else {
        halogen_agree(comm, status, NULL, NULL);
    }
    if (status == HALOGEN_OK) {
        options.domain_rank = all.domain_rank;
        options.local_domains = builder->domains;
        status = halogen_open_context(builder->mesh, all.domain_count, comm, &options,
                                      builder->mesh->outline->assemble, context);
    } else {
        MPI_Comm_free(&comm);
    }
    free(all.rows);
    free(all.domain_rank);
    if (status != HALOGEN_OK || !context) {
        halogen_topology_free(&all.topology);
        halogen_free_layout(all.layout);
        return status;
    }
    status =
        all.layout ? connect_grid(*context, &all) : connect_lists(*context, builder, &all.topology);
    if (status == HALOGEN_OK) status = record_if_asked(*context);
    if (status != HALOGEN_OK) {
        halogen_free_context(*context);
        *context = NULL;
    }
    return status;
}

halogen_status halogen_builder_finish(halogen_builder *builder, MPI_Comm comm,
                                      const halogen_options *options, halogen_context **context)
{
    if (context) *context = NULL;
    MPI_Comm own = MPI_COMM_NULL;
    halogen_name_call(__func__, "");
    halogen_status status = halogen_duplicate(comm, &own);
    if (status == HALOGEN_OK)
        status = finish(builder, own, options ? *options : (halogen_options){0}, context);
    halogen_builder_destroy(builder);
    return status;
}
