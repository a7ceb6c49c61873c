/* Makes a context with the transport and the optional parts that its settings choose. No other file
 * names those. A runtime that `halogen --minimal` wrote defines HALOGEN_WITHOUT_ for each that it
 * lacks. */
#include "assemble.h"

#include "parts/parts.h"
#include "transports/transports.h"

#include <stdlib.h>

#define LEFT_OUT(what, ...)                                                                        \
    HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,                                                           \
                 what " is not in this runtime, which was generated with --minimal", __VA_ARGS__)

/* ---- Transports ---- */

static const char *const transport_names[] = {"auto", "mpi",     "shm",  "direct", "rma",
                                              "nccl", "nvshmem", "mock", NULL};

static const halogen_transport_ops *_Atomic transports[HALOGEN_TRANSPORT_MOCK + 1] = {
    [HALOGEN_TRANSPORT_AUTO] = &halogen_auto_transport,
    [HALOGEN_TRANSPORT_MPI] = &halogen_mpi_transport,
    [HALOGEN_TRANSPORT_SHM] = &halogen_shm_transport,
#ifndef HALOGEN_WITHOUT_OTHER_TRANSPORTS
    [HALOGEN_TRANSPORT_DIRECT] = &halogen_direct_transport,
    [HALOGEN_TRANSPORT_RMA] = &halogen_rma_transport,
    [HALOGEN_TRANSPORT_MOCK] = &halogen_mock_transport,
#endif
};

void halogen_register(halogen_transport which, const halogen_transport_ops *transport)
{
    transports[which] = transport;
}

static halogen_status choose_transport(halogen_context *context, unsigned *which)
{
    HALOGEN_TRY(halogen_read_choice("HALOGEN_TRANSPORT", "transport", transport_names, which));
    const char *name = transport_names[*which];
    /* Poison and the look at the sources need a buffer between the two ends. */
    if (context->debugs && *which == HALOGEN_TRANSPORT_DIRECT) *which = HALOGEN_TRANSPORT_SHM;
    context->transport = transports[*which];
    if (context->transport) return HALOGEN_OK;
    if (*which != HALOGEN_TRANSPORT_NCCL && *which != HALOGEN_TRANSPORT_NVSHMEM)
        return LEFT_OUT("the transport %s", name);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "the transport %s is not in this program: generate with --transport %s, "
                        "and call halogen_register_%s() before the context is made",
                        name, name, name);
}

/* ---- Devices ---- */

static halogen_status read_device_settings(halogen_context *context, const halogen_options *options)
{
    unsigned mode = options->device_mode;
    unsigned aware = options->gpu_aware_mpi;
    HALOGEN_TRY(halogen_read_choice("HALOGEN_DEVICE_MODE", "device_mode",
                                    (const char *const[]){"plain", "pipelined", "graph", NULL},
                                    &mode));
    HALOGEN_TRY(halogen_read_choice("HALOGEN_GPU_AWARE_MPI", "gpu_aware_mpi",
                                    (const char *const[]){"auto", "yes", "no", NULL}, &aware));
    context->device_mode = (halogen_device_mode)mode;
    context->mpi_backends = aware == HALOGEN_GPU_AWARE_NO ? 0 : context->mesh->backends;
#ifndef HALOGEN_WITHOUT_MEMORY
    if (context->mpi_backends && aware == HALOGEN_GPU_AWARE_AUTO)
        context->mpi_backends &= halogen_backends_of_mpi();
#endif
    return HALOGEN_OK;
}

/* ---- Parts ---- */

#ifdef HALOGEN_WITHOUT_DEBUG
#define halogen_use_debugging(context) LEFT_OUT("%s", "HALOGEN_DEBUG")
#endif
#ifdef HALOGEN_WITHOUT_MAP_FILE
#define halogen_read_map(context, path) LEFT_OUT("%s", "HALOGEN_MAP")
#endif

#ifdef HALOGEN_WITHOUT_OTHER_TRANSPORTS
#define halogen_use_tuning(context, path) LEFT_OUT("%s", "HALOGEN_TUNE")
#endif

static halogen_status choose_timers(halogen_context *context, bool wanted, bool *prints,
                                    bool *traces)
{
    const char *trace_path = getenv("HALOGEN_TRACE");
    *traces = trace_path && *trace_path;
    HALOGEN_TRY(halogen_read_switch("HALOGEN_STATS", prints));
    if (!wanted && !*prints && !*traces) return HALOGEN_OK;
#ifdef HALOGEN_WITHOUT_INSIGHT
    (void)context;
    return LEFT_OUT("%s", *prints ? "HALOGEN_STATS" : *traces ? "HALOGEN_TRACE" : "options.timers");
#else
    return halogen_use_timers(context, *prints, *traces ? trace_path : NULL);
#endif
}

halogen_status halogen_assemble(halogen_context *context, const halogen_options *options,
                                halogen_fact *settings)
{
    unsigned transport = options->transport;
    bool prints = false;
    bool traces = false;
    context->prefers_tables = options->tables;
    HALOGEN_TRY(halogen_read_switch("HALOGEN_TABLES", &context->prefers_tables));
    HALOGEN_TRY(read_device_settings(context, options));
    HALOGEN_TRY(halogen_use_threads(context, options->threads));
#ifndef HALOGEN_WITHOUT_REDUCTIONS
    HALOGEN_TRY(halogen_use_overlap_check(context));
#endif
    HALOGEN_TRY(halogen_read_switch("HALOGEN_DEBUG", &context->debugs));
    if (context->debugs) HALOGEN_TRY(halogen_use_debugging(context));
    /* A model that gives a map has put its data by that one. */
    const char *map = options->domain_rank ? NULL : getenv("HALOGEN_MAP");
    if (map && *map) HALOGEN_TRY(halogen_read_map(context, map));
    HALOGEN_TRY(choose_transport(context, &transport));
    const char *choices = getenv("HALOGEN_TUNE_FILE");
    bool tunes = options->tune || (choices && *choices);
    HALOGEN_TRY(halogen_read_switch("HALOGEN_TUNE", &tunes));
    if (tunes) HALOGEN_TRY(halogen_use_tuning(context, choices));
    HALOGEN_TRY(choose_timers(context, options->timers, &prints, &traces));
    /* Only for these does debugging make the ranks talk. */
    const bool debugs =
        context->debugs && (context->transport->is_on_streams || context->mesh->updates);
    settings[0] =
        (halogen_fact){64U * tunes + 16U * context->messages + transport,
                       "the ranks were given different transports, or different settings for them"};
    settings[1] = (halogen_fact){
        16U * debugs + 8U * context->prefers_tables + 4U * context->synchronous + 2U * prints +
            traces,
        "synchronous sends or HALOGEN_STATS, _TRACE, _TABLES or _DEBUG are set on some ranks only"};
    return HALOGEN_OK;
}

halogen_status halogen_context_create(const halogen_mesh *mesh, MPI_Comm comm,
                                      const halogen_options *options, halogen_context **context)
{
    static const halogen_options defaults;
    if (context) *context = NULL;
    MPI_Comm own = MPI_COMM_NULL;
    halogen_name_call(__func__, "");
    HALOGEN_TRY(halogen_duplicate(comm, &own));
    return halogen_open_context(mesh, mesh ? mesh->domain_count : 0, own,
                                options ? options : &defaults, halogen_assemble, context);
}
