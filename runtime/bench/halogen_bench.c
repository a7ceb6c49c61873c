/* The tuning program: times every exchange under each transport and way of cutting messages, and
 * tuned.
 *
 * Usage: mpiexec -n RANKS NAME_bench [EXTENT=VALUE]...
 * Run it as the model runs, with a core for each rank. */
#include "transports/tuning/race.h"

#include "halogen_reference.h"
#include "halogen_shared.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ROUNDS 201
#define SECONDS_EACH 0.5
#define LEAST_GAIN 1.03 /* over the defaults, to be worth a setting */

typedef struct setting {
    const char *transport, *messages;
    halogen_options options;
    halogen_context *context;
    halogen_exchange *exchange;
    void ***lists;
    halogen_field *fields; /* of an update */
    double total;
} setting;

static int rank;

static bool succeeds(setting *one, halogen_status status)
{
    if (status == HALOGEN_OK) return true;
    if (rank == 0) printf("%s is left out: %s\n", one->transport, halogen_last_error());
    one->total = -1;
    return false;
}

static size_t bytes_of(reference_array array, const halogen_context *context, int field, int local)
{
    array.field = field;
    array.domain = halogen_local_domain(context, local);
    return (reference_array_bytes(&array) + 63) / 64 * 64;
}

/* `direct` has arrays of its own, and the others share `memory`. */
static void open_exchange(setting *one, reference_array array, char *memory, size_t bytes)
{
    const int count = halogen_local_count(one->context);
    void *shared = NULL;
    if (one->total < 0 ||
        (array.exchange->create &&
         !succeeds(one, array.exchange->create(one->context, array.extents, &one->exchange))))
        return;
    if (one->options.transport == HALOGEN_TRANSPORT_DIRECT) {
        if (!succeeds(one, halogen_shared_allocate(one->context, bytes, &shared))) return;
        memory = shared;
    }
    one->lists = reference_allocate((size_t)array.exchange->field_count + 1, sizeof *one->lists);
    one->lists[array.exchange->field_count] = (void **)memory;
    for (int field = 0; field < array.exchange->field_count; ++field) {
        one->lists[field] = reference_allocate((size_t)count, sizeof **one->lists);
        for (int local = 0; local < count; memory += bytes_of(array, one->context, field, local++))
            one->lists[field][local] = memory;
    }
    if (!one->exchange) one->fields = reference_update_fields(array, one->lists);
}

static void close_exchange(setting *one, int field_count)
{
    reference_require(halogen_exchange_destroy(one->exchange));
    if (one->lists && one->options.transport == HALOGEN_TRANSPORT_DIRECT)
        reference_require(halogen_shared_free(one->context, one->lists[field_count]));
    for (int field = 0; one->lists && field < field_count; ++field) free(one->lists[field]);
    free(one->lists);
    free(one->fields);
    one->fields = NULL;
    one->exchange = NULL;
    one->lists = NULL;
}

typedef struct contest {
    const reference_exchange *exchange;
    size_t bytes;
    setting *runners[HALOGEN_MOST_RUNNERS];
} contest;

/* The arrays are rewritten first, as a time step would. */
static halogen_status time_round(void *data, int runner, double *seconds)
{
    const contest *all = data;
    const setting *one = all->runners[runner];
    uint32_t *words = (uint32_t *)one->lists[all->exchange->field_count];
    for (size_t i = 0; i < all->bytes / sizeof *words; ++i) words[i] = 0x3FF00000U | (i & 0xFF);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (one->fields) {
        HALOGEN_TRY(halogen_update(one->context, one->fields, all->exchange->field_count));
    } else {
        HALOGEN_TRY(all->exchange->start(one->exchange, one->lists));
        HALOGEN_TRY(halogen_wait(one->exchange));
    }
    *seconds = MPI_Wtime() - start;
    return HALOGEN_OK;
}

static void time_exchange(setting *settings, int count, reference_array array)
{
    contest all = {.exchange = array.exchange};
    for (int field = 0; field < array.exchange->field_count; ++field) {
        for (int local = 0; local < halogen_local_count(settings->context); ++local)
            all.bytes += bytes_of(array, settings->context, field, local);
    }
    char *memory = reference_allocate(all.bytes, 1);
    halogen_race race = {MPI_COMM_WORLD, 0, MOST_ROUNDS, SECONDS_EACH * count, time_round, &all};
    for (setting *one = settings; one < settings + count; ++one) {
        open_exchange(one, array, memory, all.bytes);
        if (one->lists) all.runners[race.count++] = one;
    }
    double seconds[HALOGEN_MOST_RUNNERS] = {0};
    if (race.count > 0) reference_require(halogen_run_race(&race, seconds));
    for (int i = 0; i < race.count; ++i) {
        setting *one = all.runners[i];
        one->total += seconds[i];
        if (rank == 0) {
            printf("%-24s %-9s %-8s %12.2f\n", array.exchange->name, one->transport, one->messages,
                   1e6 * seconds[i]);
        }
    }
    for (int i = 0; i < count; ++i) close_exchange(&settings[i], array.exchange->field_count);
    free(memory);
}

static void recommend(const setting *settings, int count, bool may_be_direct)
{
    const setting *best = settings;
    for (const setting *one = settings; one < settings + count; ++one) {
        const bool is_allowed = may_be_direct || one->options.transport != HALOGEN_TRANSPORT_DIRECT;
        if (is_allowed && one->total > 0 && one->total < best->total &&
            LEAST_GAIN * one->total < settings->total) {
            best = one;
        }
    }
    printf("best %s: HALOGEN_TRANSPORT=%s HALOGEN_MESSAGES=%s%s (%.2f times the speed of the "
           "defaults)\n",
           may_be_direct ? "with halogen_shared_allocate" : "on the model's own arrays",
           best->options.tune ? "auto" : best->transport, best->messages,
           best->options.tune ? " HALOGEN_TUNE=1" : "",
           best->total > 0 ? settings->total / best->total : 1);
}

static void tune(const int *extents)
{
    static const char *const transports[] = {[HALOGEN_TRANSPORT_AUTO] = "auto",
                                             [HALOGEN_TRANSPORT_MPI] = "mpi",
                                             [HALOGEN_TRANSPORT_RMA] = "rma",
                                             [HALOGEN_TRANSPORT_DIRECT] = "direct"};
    static const char *const messages[] = {"peer", "field", "chunk"};
    const int transport_count = sizeof transports / sizeof *transports;
    setting settings[HALOGEN_MOST_RUNNERS];
    int count = 0;
    for (int i = 0; i < 3 * transport_count; ++i) {
        if (!transports[i / 3]) continue;
        settings[count++] = (setting){transports[i / 3], messages[i % 3],
                                      .options = {.transport = (halogen_transport)(i / 3),
                                                  .messages = (halogen_messages)(i % 3)}};
    }
    settings[count++] = (setting){"tuned", messages[0], .options = {.tune = true}};
    for (setting *one = settings; one < settings + count; ++one) {
        /* Only that context may take up HALOGEN_TUNE_FILE. */
        setenv("HALOGEN_TUNE", one->options.tune ? "1" : "0", true);
        const halogen_status status = halogen_context_create(halogen_reference.mesh, MPI_COMM_WORLD,
                                                             &one->options, &one->context);
        if (one == settings) reference_require(status);
        succeeds(one, status);
    }
    if (rank == 0)
        printf("%-24s %-9s %-8s %12s\n", "exchange", "transport", "messages", "microseconds");
    for (const reference_exchange *one = halogen_reference.exchanges; one->name; ++one)
        time_exchange(settings, count, (reference_array){one, .extents = extents});
    for (int i = 0; rank == 0 && i < 2; ++i) recommend(settings, count, i);
    for (int i = 0; i < count; ++i) reference_require(halogen_context_destroy(settings[i].context));
}

int main(int argc, char **argv)
{
    unsetenv("HALOGEN_TRANSPORT");
    unsetenv("HALOGEN_MESSAGES");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int *extents = reference_read_extents(argc - 1, argv + 1);
    const int status = extents && !halogen_reference.is_a_sample ? 0 : 2;
    if (status == 0) {
        tune(extents);
    } else if (rank == 0 && extents) {
        fputs("this mesh is built at run time: record it, and time the record\n", stderr);
    } else if (rank == 0) {
        reference_print_usage(argv[0]);
    }
    free(extents);
    MPI_Finalize();
    return status;
}
