/* A whole program on the core alone: two ranks swap one value, three times. */
#include "halogen_internal.h"

#include <stdio.h>

static halogen_status use_plain_mpi(halogen_context *context, const halogen_options *options,
                                    halogen_fact *settings)
{
    (void)options;
    (void)settings;
    context->transport = &halogen_mpi_transport;
    return HALOGEN_OK;
}

static void pack(void *restrict to, const void *restrict from, const halogen_work *work)
{
    (void)work;
    ((double *)to)[0] = ((const double *)from)[0];
}

static void unpack(void *restrict to, const void *restrict from, const halogen_work *work)
{
    (void)work;
    ((double *)to)[1] = ((const double *)from)[0];
}

static const halogen_mesh mesh = {.abi = HALOGEN_ABI, .name = "pair", .domain_count = 2};
static const halogen_step steps[] = {{HALOGEN_HTOB, .kernel = pack, .rows = 1},
                                     {HALOGEN_BTOH, .kernel = unpack, .rows = 1}};
static const halogen_shape shape = {
    .to_reach = 2, .from_reach = 1, .buffer_points = 1, .step_count = 2, .steps = steps};
static const halogen_link links[] = {{0, 1, &shape}, {1, 0, &shape}};
static const halogen_plan plan = {&mesh, "swap", .field_count = 1, .link_count = 2, .links = links};

static halogen_status run_rounds(void)
{
    static const halogen_layout layout = {"h", HALOGEN_FLOAT64, .width = 1, .layers = 1};
    MPI_Comm comm = MPI_COMM_NULL;
    halogen_context *context = NULL;
    halogen_exchange *exchange = NULL;
    HALOGEN_TRY(halogen_duplicate(MPI_COMM_WORLD, &comm));
    HALOGEN_TRY(
        halogen_open_context(&mesh, 2, comm, &(halogen_options){0}, use_plain_mpi, &context));
    HALOGEN_TRY(halogen_exchange_create(context, &plan, NULL, &layout, &exchange));
    const int domain = halogen_local_domain(context, 0);
    for (int round = 1; round <= 3; ++round) {
        double h[2] = {10 * round + domain, 0};
        HALOGEN_TRY(halogen_exchange_start(exchange, &plan, (const void *[]){(double *[]){h}}));
        HALOGEN_TRY(halogen_wait(exchange));
        if (domain == 0) printf("%g\n", h[1]);
    }
    HALOGEN_TRY(halogen_exchange_destroy(exchange));
    return halogen_context_destroy(context);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    if (run_rounds() != HALOGEN_OK) {
        fprintf(stderr, "%s\n", halogen_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return 0;
}
