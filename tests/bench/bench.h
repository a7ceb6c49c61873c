/* What the benchmark gives each contender, and what it asks of them. */
#ifndef BENCH_H
#define BENCH_H

#include "halogen_reference.h"

typedef struct transfer {
    int from, to;
    ptrdiff_t htob, btoh;
    bool negated;
} transfer;

/* A rank's domains lie one after another in one allocation, as a library would want them. A unit
 * is the `width` adjacent values of one point in one layer. */
typedef struct problem_field {
    const reference_field *reference;
    ptrdiff_t width, layers;
    size_t unit_bytes, bytes;
    char *values;
    ptrdiff_t *first_unit; /* of each domain, in its own rank's allocation */
    transfer *transfers;   /* all distinct ones, by target, source, sign and destination point */
    size_t transfer_count;
} problem_field;

typedef struct problem {
    const reference_exchange *exchange;
    const int *extents;
    int rank, rank_count;
    const int *domain_rank;
    problem_field *fields;
} problem;

problem problem_create(const reference_exchange *exchange, const int *extents,
                       const int *domain_rank);
void problem_destroy(problem *task);
/* The rank of each domain, for `free`. */
int *balanced_map(void);

static inline ptrdiff_t unit_of(const problem_field *field, int domain, ptrdiff_t layer,
                                ptrdiff_t point)
{
    return field->first_unit[domain] + layer * field->reference->size[domain] + point;
}

static inline char *array_of(const problem_field *field, int domain)
{
    return field->values + (size_t)field->first_unit[domain] * field->unit_bytes;
}

typedef struct generated {
    const reference_exchange *reference;
    halogen_context *context;
    halogen_exchange *exchange;
    void ***lists;
    halogen_field *fields; /* only for updates */
} generated;

/* With `options.tables`, a builder is given the mesh as lists. */
generated *generated_create(const problem *task, halogen_options options);
/* A builder is given the mesh as a grid, and makes tables. NULL unless the mesh is Cartesian. */
generated *generated_create_on_grid(const problem *task);
void generated_list_arrays(const generated *own, const problem *task);
void generated_destroy(void *state);

typedef struct contender {
    const char *name;
    void *(*create)(const problem *task); /* NULL on all ranks if it cannot do this exchange */
    void (*exchange)(void *state);
    void (*destroy)(void *state);
} contender;

extern const contender halogen_default, halogen_over_mpi, halogen_in_chunks, halogen_over_rma,
    halogen_tuned, halogen_tuned_mpi, halogen_from_tables, halogen_by_update, halogen_on_grid,
    halogen_by_update_on_grid;
/* It replaces the `values` of the fields, and frees the new ones when it is destroyed. */
extern const contender halogen_direct;
extern const contender tables_peer, datatypes_peer, petsc_peer;

/* Exchanges nothing. It touches once, in address order, each cache line that an exchange must read
 * or write. The threads of a team share that as they share `rewrite_arrays`. */
extern const contender memory_floor, floor_with_shm, floor_with_mpi;
void touch_lines(const void *state, halogen_team team);

/* Ends the program unless one exchange gives the right values. */
void verify_contender(const problem *task, const contender *who, void *state, uint64_t seed);
/* As a model's time step does, this leaves every cache line modified and on its own core. Each
 * thread takes an equal part of each domain. */
void rewrite_arrays(const problem *task, uint32_t round, halogen_team team);
/* These two are collective. */
double time_once(const problem *task, const contender *who, void *state, int round);
double median_of_slowest(const double *seconds, int rounds);

void petsc_begin(void);
void petsc_end(void);

/* ---- Table-driven moves, which the peers share ---- */

/* Consecutive transfers with the same domains and sign. */
typedef struct segment {
    const problem_field *field;
    int from, to;
    bool negated;
    int count;
    int *htob, *btoh;
} segment;

typedef struct segments {
    segment *items;
    size_t count;
} segments;

#define OTHER_RANKS (-1) /* as `from_rank`: all but `to_rank` */

segments segments_between(const problem *task, int from_rank, int to_rank);
void segments_free(segments *list);
size_t segments_bytes(const segments *list);
void segments_pack(const segments *list, char *buffer);
void segments_unpack(const segments *list, const char *buffer);
void segments_copy(const segments *list);
/* Negates the destinations of the negated segments, for peers that move only plain bytes. */
void segments_apply_signs(const segments *list);

#endif
