/* Runs every exchange on the arrays in the working folder, on both transports, and writes the
 * results there. All exchanges are in flight at once, and odd ranks take them in reverse,
 * unless DRIVER_IN_ORDER is set.
 *
 * `placing` has the rank of each domain, and then all domains in the order for local lists.
 * With DRIVER_TEAMS set, the threads of a parallel region make the calls.
 * With DRIVER_FORM=halves or ids, a builder gives the mesh. `kernels` says what each exchange used.
 * Usage: driver [EXTENT=VALUE]... */
#include "halogen_reference.h"
#include "halogen_shared.h"
#include "halogen_stats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 3

#define SHARED_BYTES ((size_t)16 << 20)

static int rank;
static char *shared, *next_shared; /* for the direct transport */

/* Exactly as large as the file, so that a sanitiser sees any step outside. NULL if it is empty. */
static void *read_file(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) abort();
    *bytes = (size_t)ftell(file);
    rewind(file);
    void *data = *bytes ? malloc(*bytes) : NULL;
    if (*bytes && (!data || fread(data, 1, *bytes, file) != *bytes)) abort();
    fclose(file);
    return data;
}

static void *placed(void *input, size_t bytes)
{
    if (!shared || !input) return input;
    void *copy = next_shared;
    next_shared += (bytes + 7) / 8 * 8;
    if (next_shared > shared + SHARED_BYTES) abort();
    memcpy(copy, input, bytes);
    free(input);
    return copy;
}

/* Reads fresh arrays; or, given a suffix, writes the present ones and frees them. */
static void visit_arrays(const halogen_context *context, reference_round *one, const char *suffix)
{
    for (int field = 0; field < one->array.exchange->field_count; ++field) {
        for (int local = 0; local < halogen_local_count(context); ++local) {
            char path[256];
            const int length = snprintf(path, sizeof path, "%s.%s.%d.in", one->array.exchange->name,
                                        one->array.exchange->fields[field].name,
                                        halogen_local_domain(context, local));
            size_t bytes = 0;
            void *input = read_file(path, &bytes);
            if (!suffix) {
                one->lists[field][local] = placed(input, bytes);
                continue;
            }
            snprintf(path + length - 2, sizeof path - (size_t)length, "%s", suffix);
            FILE *file = fopen(path, "wb");
            if (!file || (bytes && fwrite(one->lists[field][local], 1, bytes, file) != bytes))
                abort();
            fclose(file);
            if (!shared) free(one->lists[field][local]);
            free(input);
        }
    }
}

static void start_or_wait(reference_round *one, bool starts)
{
#ifdef _OPENMP
    if (getenv("DRIVER_TEAMS")) {
#pragma omp parallel
        reference_require(
            starts ? one->array.exchange->start_team(one->exchange, HALOGEN_OMP_TEAM, one->lists)
                   : halogen_wait_team(one->exchange, HALOGEN_OMP_TEAM));
        return;
    }
#endif
    (starts ? reference_start : reference_wait)(one);
}

static void run_round(const halogen_context *context, reference_round *all, int count,
                      const char *suffix)
{
    const bool reverses = rank % 2 && !getenv("DRIVER_IN_ORDER");
    next_shared = shared;
    for (int i = 0; i < count; ++i) {
        reference_round *one = &all[reverses ? count - 1 - i : i];
        visit_arrays(context, one, NULL);
        start_or_wait(one, true);
    }
    for (int i = 0; i < count; ++i) {
        reference_round *one = &all[reverses ? count - 1 - i : i];
        start_or_wait(one, false);
        visit_arrays(context, one, suffix);
    }
}

static void give_ids(halogen_builder *builder, int index_base, const int *domain_rank)
{
    static const char *const suffixes[] = {"ids", "owned", "orientation"};
    (void)index_base;
    for (const reference_pattern *pattern = halogen_reference.patterns; pattern->name; ++pattern) {
        for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
            if (domain_rank[domain] != rank) continue;
            void *lists[3];
            for (int k = 0; k < 3; ++k) {
                char path[256];
                size_t bytes = 0;
                snprintf(path, sizeof path, "%s.%d.%s", pattern->name, domain, suffixes[k]);
                lists[k] = read_file(path, &bytes);
            }
            halogen_builder_ids(builder, pattern->name, domain, lists[0], lists[1], lists[2]);
            for (int k = 0; k < 3; ++k) free(lists[k]);
        }
    }
}

static void write_kernels(const reference_round *all, int count)
{
    FILE *file = fopen("kernels", "w");
    if (!file) abort();
    for (int i = 0; i < count; ++i) {
        halogen_stats stats;
        reference_require(halogen_get_stats(all[i].exchange, &stats));
        fprintf(file, "%s\n", stats.uses_tables ? "tables" : "specialised");
    }
    fclose(file);
}

static void run_all(const halogen_options *options, const int *extents, const char *suffix)
{
    const char *form = getenv("DRIVER_FORM");
    reference_giver *give = form && strcmp(form, "ids") == 0 ? give_ids : reference_give_halves;
    halogen_context *context = reference_create_context(*options, form ? give : NULL);
    const char *transport = getenv("HALOGEN_TRANSPORT");
    void *memory = NULL;
    if (transport && strcmp(transport, "direct") == 0)
        reference_require(halogen_shared_allocate(context, SHARED_BYTES, &memory));
    shared = memory;
    int count = 0;
    while (halogen_reference.exchanges[count].name) ++count;
    reference_round *all = reference_allocate((size_t)count, sizeof *all);
    for (int i = 0; i < count; ++i) {
        const reference_exchange *reference = &halogen_reference.exchanges[i];
        all[i] = (reference_round){.array = {reference, .extents = extents}, .context = context};
        reference_require(reference->create(context, extents, &all[i].exchange));
        all[i].lists = reference_allocate((size_t)reference->field_count, sizeof(void **));
        for (int field = 0; field < reference->field_count; ++field) {
            all[i].lists[field] =
                reference_allocate((size_t)halogen_local_count(context), sizeof(void *));
        }
    }
    for (int round = 0; round < ROUNDS; ++round) run_round(context, all, count, suffix);
    if (rank == 0) write_kernels(all, count);
    for (int i = 0; i < count; ++i) {
        reference_require(halogen_exchange_destroy(all[i].exchange));
        for (int field = 0; field < all[i].array.exchange->field_count; ++field)
            free(all[i].lists[field]);
        free(all[i].lists);
    }
    free(all);
    reference_require(halogen_context_destroy(context));
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t bytes = 0;
    int *placing = read_file("placing", &bytes);
    int *extents = reference_read_extents(argc - 1, argv + 1);
    if (!placing || !extents) abort();

    reference_open();
    int *order = placing + halogen_reference.domain_count;
    for (int i = 0, kept = 0; i < halogen_reference.domain_count; ++i) {
        if (placing[order[i]] == rank) order[kept++] = order[i];
    }
    run_all(&(halogen_options){placing, order, .transport = HALOGEN_TRANSPORT_MPI}, extents, "mpi");
    run_all(&(halogen_options){placing, order, .transport = HALOGEN_TRANSPORT_SHM}, extents, "shm");
    reference_close();
    free(placing);
    free(extents);
    MPI_Finalize();
    return 0;
}
