/* A context's settings: from the options, from the environment, and from what MPI can do. */
#include "halogen_device.h"
#include "halogen_internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Values are numbered as their names, which end with NULL. The variable overrides the option. */
static halogen_status choose(const char *variable, const char *option, const char *const *names,
                             unsigned *value)
{
    const char *name = getenv(variable);
    const bool is_named = name && *name;
    char choices[128] = "";
    for (unsigned i = 0; names[i]; ++i) {
        if (is_named ? strcmp(name, names[i]) == 0 : *value == i) {
            *value = i;
            return HALOGEN_OK;
        }
        const size_t length = strlen(choices);
        snprintf(choices + length, sizeof choices - length, "%s%s",
                 i == 0         ? ""
                 : names[i + 1] ? ", "
                                : " or ",
                 names[i]);
    }
    if (is_named)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is '%s', but must be %s", variable, name,
                            choices);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "options.%s is %d, which is unknown", option,
                        (int)*value);
}

/* The back ends whose device memory MPI says that it takes. The standard has no such query. */
static unsigned ask_mpi(void)
{
    unsigned backends = 0;
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)
    int cuda = 0;
    int hip = 0;
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &cuda);
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &hip);
    backends = (cuda ? HALOGEN_BACKEND_CUDA : 0) | (hip ? HALOGEN_BACKEND_HIP : 0);
#endif
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
    if (MPIX_Query_cuda_support()) backends |= HALOGEN_BACKEND_CUDA;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    if (MPIX_Query_rocm_support()) backends |= HALOGEN_BACKEND_HIP;
#endif
    return backends;
}

static halogen_status choose_switch(const char *variable, bool *value)
{
    const char *text = getenv(variable);
    if (!text || !*text) return HALOGEN_OK;
    *value = strcmp(text, "1") == 0;
    if (*value || strcmp(text, "0") == 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "%s is '%s', but must be 0 or 1", variable, text);
}

static halogen_status choose_threads(int wanted, int *threads)
{
    const char *text = getenv("HALOGEN_THREADS");
    if (text && strcmp(text, "all") == 0) {
        wanted = HALOGEN_ALL_THREADS;
    } else if (text && *text) {
        char *end = NULL;
        const long number = strtol(text, &end, 10);
        if (*end || number < 1 || number > HALOGEN_WHOLE) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "HALOGEN_THREADS is '%s', but must be a count of threads, or all",
                                text);
        }
        wanted = (int)number;
    }
    if (wanted < HALOGEN_ALL_THREADS || wanted > HALOGEN_WHOLE) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "options.threads is %d", wanted);
    }
    *threads = halogen_region_size(wanted);
    if (*threads > 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "%d threads were asked for, but halogen_share.c was compiled without "
                        "OpenMP: add -fopenmp to its flags",
                        wanted);
}

/* Not by strtod, which would follow the model's locale. */
static halogen_status choose_timeout(double *seconds)
{
    const char *text = getenv("HALOGEN_TIMEOUT");
    double weight = 0; /* of the next digit, once past the point */
    for (const char *next = text; next && *next; ++next) {
        if (*next == '.' && weight == 0 && strlen(text) > 1) {
            weight = 0.1;
        } else if (*next >= '0' && *next <= '9' && *seconds < 1e8) {
            *seconds =
                weight > 0 ? *seconds + weight * (*next - '0') : 10 * *seconds + (*next - '0');
            weight /= 10;
        } else {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "HALOGEN_TIMEOUT is '%s', but must be seconds, such as 60 or 0.5",
                                text);
        }
    }
    return HALOGEN_OK;
}

static halogen_status choose_insight(halogen_context *context, bool timers)
{
    const char *trace_path = getenv("HALOGEN_TRACE");
    if (trace_path && *trace_path) context->trace_path = trace_path;
    HALOGEN_TRY(choose_switch("HALOGEN_STATS", &context->prints_stats));
    HALOGEN_TRY(choose_switch("HALOGEN_DEBUG", &context->debugs));
    context->timed = timers || context->prints_stats || context->trace_path;
    return choose_timeout(&context->timeout);
}

halogen_status halogen_choose_settings(halogen_context *context, const halogen_options *options)
{
    unsigned transport = options->transport;
    unsigned mode = options->device_mode;
    unsigned aware = options->gpu_aware_mpi;
    HALOGEN_TRY(choose("HALOGEN_TRANSPORT", "transport",
                       (const char *const[]){"auto", "mpi", "shm", "direct", "rma", "nccl",
                                             "nvshmem", "mock", NULL},
                       &transport));
    HALOGEN_TRY(choose("HALOGEN_DEVICE_MODE", "device_mode",
                       (const char *const[]){"plain", "pipelined", "graph", NULL}, &mode));
    HALOGEN_TRY(choose("HALOGEN_GPU_AWARE_MPI", "gpu_aware_mpi",
                       (const char *const[]){"auto", "yes", "no", NULL}, &aware));
    unsigned messages = options->messages;
    HALOGEN_TRY(choose("HALOGEN_MESSAGES", "messages",
                       (const char *const[]){"peer", "field", "chunk", NULL}, &messages));
    context->messages = (halogen_messages)messages;
    context->transport = (halogen_transport)transport;
    context->device_mode = (halogen_device_mode)mode;
    context->mpi_backends = aware == HALOGEN_GPU_AWARE_NO ? 0 : context->mesh->backends;
    if (context->mpi_backends && aware == HALOGEN_GPU_AWARE_AUTO)
        context->mpi_backends &= ask_mpi();
    context->synchronous = options->synchronous_send;
    HALOGEN_TRY(choose_switch("HALOGEN_SYNCHRONOUS_SEND", &context->synchronous));
    context->prefers_tables = options->tables;
    HALOGEN_TRY(choose_switch("HALOGEN_TABLES", &context->prefers_tables));
    HALOGEN_TRY(choose_threads(options->threads, &context->threads));
    HALOGEN_TRY(choose_insight(context, options->timers));
    /* Poison and the look at the sources need a buffer between the two ends. */
    if (context->debugs && context->transport == HALOGEN_TRANSPORT_DIRECT)
        context->transport = HALOGEN_TRANSPORT_SHM;
    return halogen_find_stream_transport(context);
}
