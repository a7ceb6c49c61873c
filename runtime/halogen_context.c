/* Making and destroying a context. */
#include "halogen_insight.h"

#include <stdlib.h>

halogen_status halogen_check_mpi_is_running(void)
{
    int initialised = 0;
    int finalised = 0;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    if (initialised && !finalised) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "halogen was called %s",
                        finalised ? "after MPI_Finalize" : "before MPI_Init");
}

static halogen_status query_mpi(halogen_context *context)
{
    int thread_level = 0;
    int *max_tag = NULL;
    int found = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_set_errhandler, context->comm, MPI_ERRORS_RETURN));
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_rank, context->comm, &context->rank));
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_size, context->comm, &context->rank_count));
    HALOGEN_TRY(HALOGEN_MPI(MPI_Query_thread, &thread_level));
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_get_attr, MPI_COMM_WORLD, MPI_TAG_UB, &max_tag, &found));
    context->threaded = thread_level == MPI_THREAD_MULTIPLE;
    if (thread_level == MPI_THREAD_FUNNELED) context->main_thread = &halogen_this_thread;
    /* 32767 is the least that the standard allows. The last tag is kept for HALOGEN_DEBUG. */
    context->max_tag = (found ? *max_tag : 32767) - 1;
    return HALOGEN_OK;
}

halogen_status halogen_check_mesh(const halogen_mesh *mesh)
{
    if (!mesh) return HALOGEN_IS_NULL("the mesh");
    if (mesh->abi == HALOGEN_ABI) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_MISMATCH,
                        "the mesh was generated for ABI %d, but the runtime has ABI %d: "
                        "generate both with one halogen",
                        mesh->abi, HALOGEN_ABI);
}

/* All that can fail on one rank alone. */
static halogen_status prepare(halogen_context *context, const halogen_options *options)
{
    HALOGEN_TRY(query_mpi(context));
    HALOGEN_TRY(halogen_check_mesh(context->mesh));
    if (context->domain_count == 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "the mesh %s is built at run time: make its context with the calls of "
                            "halogen_builder.h",
                            context->mesh->name);
    }
    HALOGEN_TRY(halogen_choose_settings(context, options));
    HALOGEN_TRY(halogen_map_domains(context, options));
    return context->timed ? halogen_insight_prepare(context) : HALOGEN_OK;
}

static halogen_status agree_on_context(halogen_context *context)
{
    uint64_t map = 0;
    for (int domain = 0; domain < context->domain_count; ++domain) {
        map = halogen_digest(map, (uint64_t)context->domain_rank[domain]);
    }
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {context->mesh->signature, "the ranks were built from different descriptions"},
        {map, "the ranks were given different domain maps"},
        {16U * context->messages + context->transport +
             64U * (context->debugs && context->on_streams),
         "the ranks were given different transports, or different settings for them"},
        {8U * context->prefers_tables + 4U * context->synchronous + 2U * context->prints_stats +
             !!context->trace_path,
         "synchronous sends, HALOGEN_STATS, HALOGEN_TRACE or HALOGEN_TABLES are set on some ranks "
         "only"},
    };
    bool any_direct = context->mpi_backends != 0;
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, facts, &any_direct));
    /* Such an MPI copies from device to device within a node, where `shm` would go by the host. */
    if (any_direct && context->transport == HALOGEN_TRANSPORT_AUTO)
        context->transport = HALOGEN_TRANSPORT_MPI;
    return HALOGEN_OK;
}

static halogen_status open_transport(halogen_context *context)
{
    if (context->on_streams) return context->on_streams->open(context);
    if (!halogen_may_have_windows(context)) return HALOGEN_OK;
    if (context->transport == HALOGEN_TRANSPORT_RMA)
        return halogen_duplicate(context->comm, &context->node);
    int size = 0;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_split_type, context->comm, MPI_COMM_TYPE_SHARED, 0,
                            MPI_INFO_NULL, &context->node));
    HALOGEN_TRY(
        halogen_agree(context->comm, HALOGEN_MPI(MPI_Comm_size, context->node, &size), NULL, NULL));
    return size > 1 ? HALOGEN_OK : HALOGEN_MPI(MPI_Comm_free, &context->node);
}

halogen_status halogen_free_context(halogen_context *context)
{
    const halogen_status reported = halogen_insight_end(context);
    if (context->on_streams) context->on_streams->close(context);
    halogen_shared_free_all(context);
    const halogen_status status = halogen_arena_free_all(context);
    if (context->node != MPI_COMM_NULL) MPI_Comm_free(&context->node);
    MPI_Comm_free(&context->comm);
    halogen_pool_free_all(context);
    halogen_built_free(context->built, context->mesh);
    free(context->domain_rank);
    free(context->local_domains);
    free(context->locals_by_domain);
    free(context);
    return status == HALOGEN_OK ? reported : status;
}

halogen_status halogen_duplicate(MPI_Comm comm, MPI_Comm *copy)
{
    HALOGEN_TRY(halogen_check_mpi_is_running());
    int joins_two_groups = 0;
    if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &joins_two_groups);
    if (comm == MPI_COMM_NULL || joins_two_groups) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the communicator is %s",
                            joins_two_groups ? "an intercommunicator" : "MPI_COMM_NULL");
    }
    MPI_Request request = MPI_REQUEST_NULL;
    HALOGEN_TRY(HALOGEN_MPI(MPI_Comm_idup, comm, copy, &request));
    return halogen_await(&request);
}

halogen_status halogen_open_context(const halogen_mesh *mesh, int domain_count, MPI_Comm comm,
                                    const halogen_options *options, halogen_context **context)
{
    halogen_context *made = context ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        const halogen_status status =
            context ? HALOGEN_OUT_OF_MEMORY("a context")
                    : HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the place for the context is NULL");
        halogen_agree(comm, status, NULL, NULL);
        MPI_Comm_free(&comm);
        return status;
    }
    made->mesh = mesh;
    made->domain_count = domain_count;
    made->comm = comm;
    made->node = MPI_COMM_NULL;
    atomic_init(&made->locked, false);

    halogen_status status = prepare(made, options);
    if (status == HALOGEN_OK) {
        status = agree_on_context(made);
    } else {
        halogen_agree(comm, status, NULL, NULL);
    }
    if (status == HALOGEN_OK) status = open_transport(made);
    if (status == HALOGEN_OK && made->timed) status = halogen_insight_begin(made);
    if (status == HALOGEN_OK) {
        *context = made;
    } else {
        halogen_free_context(made);
    }
    return status;
}

halogen_status halogen_context_create(const halogen_mesh *mesh, MPI_Comm comm,
                                      const halogen_options *options, halogen_context **context)
{
    static const halogen_options defaults;
    if (context) *context = NULL;
    MPI_Comm own = MPI_COMM_NULL;
    HALOGEN_TRY(halogen_duplicate(comm, &own));
    return halogen_open_context(mesh, mesh ? mesh->domain_count : 0, own,
                                options ? options : &defaults, context);
}

halogen_status halogen_context_destroy(halogen_context *context)
{
    if (!context) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("destroy a context"));
    HALOGEN_TRY(halogen_drain(context, NULL));
    const halogen_exchange *left = context->exchanges;
    while (left && left->detached) left = left->next;
    if (left) {
        size_t buffers = 0;
        size_t bytes = 0;
        halogen_pool_held(context, &buffers, &bytes);
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                            "the context still has the exchange %s, and %zu pooled buffers of %zu "
                            "bytes are held: destroy its exchanges first",
                            left->plan->name, buffers, bytes);
    }
    halogen_stop_progress_thread(context);
    while (context->exchanges) halogen_free_exchange(context->exchanges);
    return halogen_free_context(context);
}
