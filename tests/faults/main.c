/* Fails each allocation and each local MPI call of the set-up in turn, on one rank. Then all ranks
 * must get an error, or else all must exchange rightly. Link it with --wrap for the allocators.
 *
 * Usage: program RANK_THAT_FAILS fixed|built */
#include "halogen_payload.h"
#include "halogen_shared.h"
#include "pair.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank;
static long countdown; /* the call that brings it to 0 fails */

static bool fails(void)
{
    return countdown > 0 && --countdown == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

// clang-format off
WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(realloc, (void *memory, size_t bytes), (memory, bytes))
WRAP(aligned_alloc, (size_t unit, size_t bytes), (unit, bytes))
/* NOLINTEND(bugprone-reserved-identifier) */

#define SPY(name, parameters, arguments) \
    int name parameters { return fails() ? MPI_ERR_OTHER : P##name arguments; }
#define MESSAGE(name, buffer, peer) \
    SPY(name, (buffer buf, int count, MPI_Datatype datatype, int (peer), int tag, MPI_Comm comm, \
               MPI_Request *request), (buf, count, datatype, peer, tag, comm, request))

MESSAGE(MPI_Send_init, const void *, dest)
MESSAGE(MPI_Issend, const void *, dest)
MESSAGE(MPI_Recv_init, void *, source)
MESSAGE(MPI_Irecv, void *, source)
SPY(MPI_Comm_rank, (MPI_Comm comm, int *rank), (comm, rank))
SPY(MPI_Comm_size, (MPI_Comm comm, int *size), (comm, size))
SPY(MPI_Comm_test_inter, (MPI_Comm comm, int *flag), (comm, flag))
SPY(MPI_Comm_group, (MPI_Comm comm, MPI_Group *group), (comm, group))
SPY(MPI_Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler errhandler), (comm, errhandler))
SPY(MPI_Comm_get_attr, (MPI_Comm comm, int comm_keyval, void *attribute_val, int *flag),
    (comm, comm_keyval, attribute_val, flag))
SPY(MPI_Query_thread, (int *provided), (provided))
SPY(MPI_Group_translate_ranks, (MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                                int ranks2[]), (group1, n, ranks1, group2, ranks2))
SPY(MPI_Info_create, (MPI_Info *info), (info))
SPY(MPI_Info_set, (MPI_Info info, const char *key, const char *value), (info, key, value))
SPY(MPI_Type_contiguous, (int count, MPI_Datatype oldtype, MPI_Datatype *newtype),
    (count, oldtype, newtype))
SPY(MPI_Type_commit, (MPI_Datatype *datatype), (datatype))
SPY(MPI_Win_set_errhandler, (MPI_Win win, MPI_Errhandler errhandler), (win, errhandler))
SPY(MPI_Win_get_attr, (MPI_Win win, int win_keyval, void *attribute_val, int *flag),
    (win, win_keyval, attribute_val, flag))
SPY(MPI_Win_shared_query, (MPI_Win win, int rank, MPI_Aint *size, int *disp_unit, void *baseptr),
    (win, rank, size, disp_unit, baseptr))
SPY(MPI_Win_lock_all, (int assert, MPI_Win win), (assert, win))
SPY(MPI_Win_sync, (MPI_Win win), (win))
// clang-format on

static void expect(bool holds, const char *what, long turn)
{
    if (holds) return;
    fprintf(stderr, "rank %d, fault %ld: expected %s; '%s'\n", rank, turn, what,
            halogen_last_error());
    _Exit(1);
}

/* The mesh of pair.yaml: half of it as halves, and half as ids. */
static halogen_status build(halogen_context **context)
{
    halogen_builder *builder = NULL;
    halogen_builder_create(&pair_mesh, 0, &builder);
    halogen_builder_points(builder, rank, "cell", 4);
    halogen_builder_send(builder, "seam", rank, 1 - rank, 1, (int[]){0});
    halogen_builder_receive(builder, "seam", 1 - rank, rank, 1, (int[]){3}, NULL);
    halogen_builder_ids(builder, "seam", rank, (int64_t[]){-1, 5000 * rank, 5000 * (1 - rank), -1},
                        (int[]){0, 1, 0, 0}, NULL);
    return halogen_builder_finish(builder, MPI_COMM_WORLD, &(halogen_options){.tables = true},
                                  context);
}

/* Returns whether the set-up failed. */
static bool try_once(bool is_built, long turn, bool *was_reached)
{
    halogen_context *context = NULL;
    halogen_exchange *exchanges[3] = {NULL};
    void *memory = NULL;
    halogen_status status =
        is_built ? build(&context)
                 : halogen_context_create(&pair_mesh, MPI_COMM_WORLD, NULL, &context);
    if (status == HALOGEN_OK) status = pair_halo_create(context, &exchanges[0]);
    if (status == HALOGEN_OK) status = pair_sum_create(context, &exchanges[1]);
    if (status == HALOGEN_OK) status = halogen_payload_create(exchanges[0], &exchanges[2]);
    if (status == HALOGEN_OK)
        status = halogen_shared_allocate(context, 4 * sizeof(double), &memory);
    *was_reached = countdown == 0;
    countdown = 0;

    int failures = status != HALOGEN_OK;
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect(failures != 1, "the same outcome on both ranks", turn);
    double *values = memory;
    for (int i = 0; values && i < 2; ++i) {
        values[0] = values[1] = rank + 1;
        expect((i ? pair_sum_start : pair_halo_start)(exchanges[i], &values) == HALOGEN_OK &&
                   halogen_wait(exchanges[i]) == HALOGEN_OK && values[2] == (i + 1) * (2 - rank) &&
                   values[3] == values[2],
               "the right halo", turn);
    }
    for (int i = 0; i < 3; ++i)
        expect(halogen_exchange_destroy(exchanges[i]) == HALOGEN_OK, "a destroy", turn);
    expect(halogen_context_destroy(context) == HALOGEN_OK, "the end of the context", turn);
    return failures > 0;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    expect(argc == 3, "two arguments", 0);
    const int victim = argv[1][0] - '0';
    long failures = 0;
    long turn = 0;
    for (bool goes_on = true; goes_on; MPI_Bcast(&goes_on, 1, MPI_C_BOOL, victim, MPI_COMM_WORLD)) {
        ++turn;
        countdown = rank == victim ? turn : 0;
        failures += try_once(strcmp(argv[2], "built") == 0, turn, &goes_on);
    }
    if (rank == 0) printf("%ld faults, %ld errors\n", turn - 1, failures);
    MPI_Finalize();
    return 0;
}
