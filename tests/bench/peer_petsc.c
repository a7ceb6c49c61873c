/* A peer: PetscSF, with one star forest for each field, set up once. Roots and leaves are both in
 * the field's own array, the unit is all the adjacent values of a point, and leaves ascend.
 *
 * A copy is a broadcast. A sum over the copies of shared points makes the first copy the root, so
 * it is a reduce and a broadcast with nothing to clear or to copy besides. */
#include "bench.h"

#include <petscsf.h>
#include <stdlib.h>

#define CHECKED(call) PetscCallAbort(PETSC_COMM_WORLD, call)

typedef struct forest {
    PetscSF sf;
    MPI_Datatype unit;
    char *values;
} forest;

typedef struct forests {
    bool sums;
    int count;
    forest *items;
    segments local, remote;
} forests;

/* Where a point takes its value from. */
typedef struct root {
    int domain;
    ptrdiff_t point;
    ptrdiff_t terms; /* how many transfers arrive; 0 if the point is no destination */
} root;

void petsc_begin(void)
{
    CHECKED(PetscInitializeNoArguments());
}

void petsc_end(void)
{
    CHECKED(PetscFinalize());
}

static bool precedes(int domain, ptrdiff_t point, const root *other)
{
    return domain != other->domain ? domain < other->domain : point < other->point;
}

/* By domain and point: a copy's source, or the first of the points that a sum joins. */
static root **find_roots(const problem_field *field, bool sums)
{
    root **roots = reference_allocate((size_t)halogen_reference.domain_count, sizeof(root *));
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
        roots[domain] = reference_allocate((size_t)field->reference->size[domain], sizeof(root));
    }
    for (size_t i = 0; i < field->transfer_count; ++i) {
        const transfer *one = &field->transfers[i];
        root *found = &roots[one->to][one->btoh];
        if (found->terms++ == 0) *found = (root){one->to, one->btoh, 1};
        if (!sums || precedes(one->from, one->htob, found)) {
            *found = (root){one->from, one->htob, found->terms};
        }
    }
    return roots;
}

static void free_roots(root **roots)
{
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) free(roots[domain]);
    free(roots);
}

/* True if the transfers join sets of points, each with all the others and without signs. */
static bool is_gather_scatter(const problem_field *field)
{
    root **roots = find_roots(field, true);
    bool joined = true;
    for (size_t i = 0; joined && i < field->transfer_count; ++i) {
        const transfer *one = &field->transfers[i];
        const root *source = &roots[one->from][one->htob];
        const root *target = &roots[one->to][one->btoh];
        joined = !one->negated && source->terms == target->terms &&
                 source->domain == target->domain && source->point == target->point;
    }
    free_roots(roots);
    return joined;
}

static MPI_Datatype unit_type(const problem_field *field)
{
    MPI_Datatype values[] = {[REFERENCE_FLOAT64] = MPI_DOUBLE,
                             [REFERENCE_FLOAT32] = MPI_FLOAT,
                             [REFERENCE_INT32] = MPI_INT,
                             [REFERENCE_INT64] = MPI_INT64_T};
    MPI_Datatype unit = values[field->reference->type];
    if (field->width > 1) {
        MPI_Type_contiguous((int)field->width, unit, &unit);
        MPI_Type_commit(&unit);
    }
    return unit;
}

static forest make_forest(const problem *task, const problem_field *field, bool sums)
{
    const size_t units = field->bytes / field->unit_bytes;
    PetscInt *leaves = reference_allocate(units, sizeof *leaves);
    PetscSFNode *remote = reference_allocate(units, sizeof *remote);
    PetscInt count = 0;
    root **roots = find_roots(field, sums);
    for (int domain = 0; domain < halogen_reference.domain_count; ++domain) {
        if (task->domain_rank[domain] != task->rank) continue;
        for (ptrdiff_t layer = 0; layer < field->layers; ++layer) {
            for (ptrdiff_t point = 0; point < field->reference->size[domain]; ++point) {
                const root *from = &roots[domain][point];
                if (from->terms == 0 || (from->domain == domain && from->point == point)) continue;
                leaves[count] = (PetscInt)unit_of(field, domain, layer, point);
                remote[count].rank = task->domain_rank[from->domain];
                remote[count++].index = (PetscInt)unit_of(field, from->domain, layer, from->point);
            }
        }
    }
    forest made = {NULL, unit_type(field), field->values};
    CHECKED(PetscSFCreate(PETSC_COMM_WORLD, &made.sf));
    CHECKED(PetscSFSetFromOptions(made.sf));
    CHECKED(PetscSFSetGraph(made.sf, (PetscInt)units, count, leaves, PETSC_COPY_VALUES, remote,
                            PETSC_COPY_VALUES));
    CHECKED(PetscSFSetUp(made.sf));
    free_roots(roots);
    free(leaves);
    free(remote);
    return made;
}

static void *create(const problem *task)
{
    const bool sums = task->exchange->op != REFERENCE_COPY;
    for (int i = 0; sums && i < task->exchange->field_count; ++i) {
        const problem_field *field = &task->fields[i];
        const bool can_add = field->reference->type == REFERENCE_FLOAT64;
        if (task->exchange->op != REFERENCE_ADD || !can_add || !is_gather_scatter(field))
            return NULL;
    }
    forests *peer = reference_allocate(1, sizeof *peer);
    peer->sums = sums;
    peer->count = task->exchange->field_count;
    peer->items = reference_allocate((size_t)peer->count, sizeof *peer->items);
    for (int i = 0; i < peer->count; ++i)
        peer->items[i] = make_forest(task, &task->fields[i], sums);
    peer->local = segments_between(task, task->rank, task->rank);
    peer->remote = segments_between(task, OTHER_RANKS, task->rank);
    return peer;
}

static void exchange(void *state)
{
    const forests *peer = state;
    const forest *end = peer->items + peer->count;
    for (const forest *f = peer->items; peer->sums && f < end; ++f) {
        CHECKED(PetscSFReduceBegin(f->sf, f->unit, f->values, f->values, MPI_SUM));
    }
    for (const forest *f = peer->items; peer->sums && f < end; ++f) {
        CHECKED(PetscSFReduceEnd(f->sf, f->unit, f->values, f->values, MPI_SUM));
    }
    for (const forest *f = peer->items; f < end; ++f) {
        CHECKED(PetscSFBcastBegin(f->sf, f->unit, f->values, f->values, MPI_REPLACE));
    }
    segments_apply_signs(&peer->local);
    for (const forest *f = peer->items; f < end; ++f) {
        CHECKED(PetscSFBcastEnd(f->sf, f->unit, f->values, f->values, MPI_REPLACE));
    }
    segments_apply_signs(&peer->remote);
}

static void destroy(void *state)
{
    forests *peer = state;
    for (forest *f = peer->items; f < peer->items + peer->count; ++f) {
        int counts[3];
        int combiner = 0;
        CHECKED(PetscSFDestroy(&f->sf));
        MPI_Type_get_envelope(f->unit, &counts[0], &counts[1], &counts[2], &combiner);
        if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(&f->unit);
    }
    segments_free(&peer->local);
    segments_free(&peer->remote);
    free(peer->items);
    free(peer);
}

const contender petsc_peer = {"PetscSF", create, exchange, destroy};
