/* Making and destroying a context. */
#include "core/core.h"

#include <stdlib.h>
#include <string.h>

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
    /* 32767 is the least that the standard allows. The last tag is kept for extensions. */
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
static halogen_status prepare_context(halogen_context *context, const halogen_options *options,
                                      halogen_assembler *assemble, halogen_fact *settings)
{
    HALOGEN_TRY(query_mpi(context));
    HALOGEN_TRY(halogen_check_mesh(context->mesh));
    if (context->domain_count == 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "the mesh %s is built at run time: make its context with the calls of "
                            "halogen_builder.h",
                            context->mesh->name);
    }
    HALOGEN_TRY(halogen_read_settings(context, options));
    HALOGEN_TRY(assemble(context, options, settings));
    HALOGEN_TRY(halogen_map_domains(context, options));
    const halogen_transport_ops *transport = context->transport;
    return transport->prepare_context ? transport->prepare_context(context) : HALOGEN_OK;
}

/* The collective part, for a rank on which `prepare_context` succeeded. */
static halogen_status join_ranks(halogen_context *context, const halogen_fact *settings)
{
    uint64_t map = 0;
    for (int domain = 0; domain < context->domain_count; ++domain)
        map = halogen_digest(map, (uint64_t)context->domain_rank[domain]);
    const halogen_fact facts[HALOGEN_FACT_COUNT] = {
        {context->mesh->signature, "the ranks were built from different descriptions"},
        {map, "the ranks were given different domain maps"},
        settings[0],
        settings[1],
    };
    HALOGEN_TRY(halogen_agree(context->comm, HALOGEN_OK, facts, NULL));
    if (context->transport->open_context) HALOGEN_TRY(context->transport->open_context(context));
    for (const halogen_attachment *one = context->attachments; one; one = one->next) {
        if (one->extension->open_context) HALOGEN_TRY(one->extension->open_context(context));
    }
    return HALOGEN_OK;
}

halogen_status halogen_free_context(halogen_context *context)
{
    halogen_status status = HALOGEN_OK;
    while (context->attachments) {
        const halogen_extension *last = context->attachments->extension;
        const halogen_status closed =
            last->close_context ? last->close_context(context) : HALOGEN_OK;
        if (closed != HALOGEN_OK) status = closed;
        halogen_remove_attachment(&context->attachments, last);
    }
    MPI_Comm_free(&context->comm);
    free(context->domain_rank);
    free(context->local_domains);
    free(context->locals_by_domain);
    free(context);
    return status;
}

halogen_status halogen_open_context(const halogen_mesh *mesh, int domain_count, MPI_Comm comm,
                                    const halogen_options *options, halogen_assembler *assemble,
                                    halogen_context **context)
{
    halogen_context *made = context ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        const halogen_status status = context ? HALOGEN_OUT_OF_MEMORY("a context")
                                              : HALOGEN_IS_NULL("the place for the context");
        halogen_agree(comm, status, NULL, NULL);
        MPI_Comm_free(&comm);
        return status;
    }
    made->mesh = mesh;
    made->domain_count = domain_count;
    made->comm = comm;
    atomic_init(&made->locked, false);

    halogen_fact settings[2] = {{0}};
    halogen_status status = prepare_context(made, options, assemble, settings);
    if (status == HALOGEN_OK) {
        status = join_ranks(made, settings);
    } else {
        halogen_agree(comm, status, NULL, NULL);
    }
    if (status == HALOGEN_OK) {
        *context = made;
    } else {
        halogen_free_context(made);
    }
    return status;
}

static halogen_status refuse_destroy(const halogen_context *context, const halogen_exchange *left)
{
    char held[HALOGEN_MESSAGE_LENGTH / 2] = "";
    for (const halogen_attachment *one = context->attachments; one; one = one->next) {
        const size_t length = strlen(held);
        if (one->extension->describe)
            one->extension->describe(context, held + length, sizeof held - length);
    }
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "the context still has the exchange %s%s: %s first",
                        left->plan->name, held,
                        left->is_internal ? "wait for it" : "destroy its exchanges");
}

halogen_status halogen_context_destroy(halogen_context *context)
{
    if (!context) return HALOGEN_OK;
    HALOGEN_TRY(halogen_check_mpi_is_running());
    HALOGEN_TRY(halogen_check_outside_callback("destroy a context"));
    if (context->drain) HALOGEN_TRY(context->drain(context, NULL));
    halogen_name_call(__func__, "");
    const halogen_exchange *left = context->exchanges;
    while (left && (left->detached || (left->is_internal && !halogen_is_open(left->state))))
        left = left->next;
    if (left) return refuse_destroy(context, left);
    while (context->exchanges) halogen_free_exchange(context->exchanges);
    return halogen_free_context(context);
}
