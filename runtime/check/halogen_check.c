/* The check program: runs every exchange, and verifies every value of every array.
 *
 * Usage: mpiexec -n RANKS NAME_check [EXTENT=VALUE]...
 * Exits 0 if all is right, 1 on a mismatch, and 2 on any other error. */
#include "halogen_reference.h"
#include "halogen_shared.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough to use each shared-memory slab again. */
#define ROUNDS 3

/* Bytes on each side of an array that must not change. Arrays lose any wider alignment, too. */
#define GUARD ((size_t)72)
#define GUARD_BYTE 0xA5

static size_t guarded_bytes(const reference_array *array)
{
    return (reference_array_bytes(array) + 2 * GUARD + 7) / 8 * 8;
}

/* From one allocation, which the direct transport can use too. The first pass measures it. */
static unsigned char *make_arrays(halogen_context *context, reference_array array, void ***lists)
{
    const int count = halogen_local_count(context);
    void *memory = NULL;
    for (int pass = 0; pass < 2; ++pass) {
        size_t offset = 0;
        for (array.field = 0; array.field < array.exchange->field_count; ++array.field) {
            for (int local = 0; local < count; ++local, offset += guarded_bytes(&array)) {
                array.domain = halogen_local_domain(context, local);
                if (!memory) continue;
                unsigned char *guarded =
                    memset((char *)memory + offset, GUARD_BYTE, guarded_bytes(&array));
                lists[array.field][local] = guarded + GUARD;
                reference_fill(&array, guarded + GUARD);
            }
        }
        if (!memory) reference_require(halogen_shared_allocate(context, offset, &memory));
    }
    return memory;
}

static long long verify(const reference_array *array, unsigned char *values)
{
    unsigned char *before = values - GUARD;
    const unsigned char *after = values + reference_array_bytes(array);
    long long outside = 0;
    for (size_t i = 0; i < GUARD; ++i) {
        outside += (before[i] != GUARD_BYTE) + (after[i] != GUARD_BYTE);
    }
    if (outside) {
        fprintf(stderr, "%s: mismatch outside the array of field %s, domain %d\n",
                array->exchange->name, array->exchange->fields[array->field].name, array->domain);
    }
    return reference_verify(array, values) + outside;
}

static long long check_round(halogen_context *context, halogen_exchange *exchange,
                             reference_array array)
{
    const reference_exchange *reference = array.exchange;
    const int count = halogen_local_count(context);
    void ***lists = reference_allocate((size_t)reference->field_count, sizeof *lists);
    for (array.field = 0; array.field < reference->field_count; ++array.field) {
        lists[array.field] = reference_allocate((size_t)count, sizeof **lists);
    }
    unsigned char *memory = make_arrays(context, array, lists);

    reference_round round = {array, context, exchange, lists, .margin = GUARD};
    reference_start(&round);
    reference_wait(&round);

    long long wrong = 0;
    for (array.field = 0; array.field < reference->field_count; ++array.field) {
        for (int local = 0; local < count; ++local) {
            array.domain = halogen_local_domain(context, local);
            wrong += verify(&array, lists[array.field][local]);
        }
        free(lists[array.field]);
    }
    free(lists);
    reference_require(halogen_shared_free(context, memory));
    return wrong;
}

/* Adds the wrong values of each exchange to `wrong`. */
static void check_context(halogen_context *context, const int *extents, long long *wrong)
{
    for (int i = 0; halogen_reference.exchanges[i].name; ++i) {
        reference_array array = {.exchange = &halogen_reference.exchanges[i], .extents = extents};
        halogen_exchange *exchange = NULL;
        if (array.exchange->create)
            reference_require(array.exchange->create(context, extents, &exchange));
        for (array.seed = 1; array.seed <= ROUNDS; ++array.seed) {
            wrong[i] += check_round(context, exchange, array);
        }
        reference_require(halogen_exchange_destroy(exchange));
    }
    reference_require(halogen_context_destroy(context));
}

static void check_maps(const int *extents, int rank_count, long long *wrong)
{
    const int domain_count = halogen_reference.domain_count;
    /* Dealing the domains out in turn sends many links that blocks keep within a rank. */
    int *dealt = reference_allocate((size_t)domain_count, sizeof *dealt);
    for (int domain = 0; domain < domain_count; ++domain) dealt[domain] = domain % rank_count;
    const halogen_options options = {.domain_rank = dealt, .tables = true};
    if (!halogen_reference.is_a_sample) {
        check_context(reference_create_context((halogen_options){0}, NULL), extents, wrong);
        if (rank_count > 1 && rank_count < domain_count)
            check_context(reference_create_context(options, NULL), extents, wrong);
    }
    if (halogen_reference.grid) {
        check_context(reference_create_on_grid(options, halogen_reference.grid), extents, wrong);
    } else if (halogen_reference.patterns) {
        check_context(reference_create_context(options, reference_give_halves), extents, wrong);
    }
    free(dealt);
}

static bool check(const int *extents, int rank, int rank_count)
{
    int count = 0;
    while (halogen_reference.exchanges[count].name) ++count;
    long long *mine = reference_allocate((size_t)count, sizeof *mine);
    long long *wrong = reference_allocate((size_t)count, sizeof *wrong);

    const char *device = reference_open();
    check_maps(extents, rank_count, mine);
    reference_close();

    MPI_Allreduce(mine, wrong, count, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    const char *transport = getenv("HALOGEN_TRANSPORT");
    bool passed = !transport || strcmp(transport, "mock") != 0;
    if (rank == 0 && !passed)
        puts("the mock transport moves nothing between ranks, so it cannot pass");
    for (int i = 0; i < count; ++i) {
        const char *name = halogen_reference.exchanges[i].name;
        passed = passed && wrong[i] == 0;
        if (rank == 0 && wrong[i] == 0) printf("%s: ok\n", name);
        if (rank == 0 && wrong[i] > 0) printf("%s: %lld wrong values\n", name, wrong[i]);
    }
    if (rank == 0) {
        printf("%s_check %s on %d rank%s%s%s\n", halogen_reference.name,
               passed ? "passed" : "FAILED", rank_count, rank_count == 1 ? "" : "s",
               *device ? ", with " : "", device);
    }
    free(mine);
    free(wrong);
    return passed;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int rank_count = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);

    int status = 2;
    int *extents = reference_read_extents(argc - 1, argv + 1);
    if (extents) {
        status = check(extents, rank, rank_count) ? 0 : 1;
    } else if (rank == 0) {
        reference_print_usage(argv[0]);
    }
    free(extents);
    MPI_Finalize();
    return status;
}
