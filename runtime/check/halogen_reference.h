/* A description as plain data, and a slow, direct statement of what its exchanges mean. None of
 * this comes from the planner, and none of it belongs in a model. */
#ifndef HALOGEN_REFERENCE_H
#define HALOGEN_REFERENCE_H

#include "halogen_builder.h"
#include "halogen_kinds.h"
#include "halogen_update.h"

#include <stdint.h>

typedef enum reference_type {
    REFERENCE_FLOAT64,
    REFERENCE_FLOAT32,
    REFERENCE_INT32,
    REFERENCE_INT64,
    REFERENCE_INT16,
    REFERENCE_INT8,
    REFERENCE_LOGICAL,
    REFERENCE_COMPLEX128,
    REFERENCE_COMPLEX64
} reference_type;

typedef enum reference_op {
    REFERENCE_COPY,
    REFERENCE_ADD,
    REFERENCE_MUL,
    REFERENCE_MIN,
    REFERENCE_MAX
} reference_op;

typedef struct reference_link {
    int from, to;
    ptrdiff_t count;
    const ptrdiff_t *htob, *btoh, *sign; /* no signs means all +1 */
    bool swap;
} reference_link;

/* The links of a pattern, compressed. generator/check/ describes the text. */
typedef struct reference_links {
    size_t number_count;
    bool joins_groups; /* the text has only the transfers from the first point of each group */
    const char *const *text;           /* in rows */
    const reference_link *decoded;     /* NULL until the first use */
    struct reference_links *unreached; /* each as sent to itself; NULL unless a field sets them */
} reference_links;

typedef struct reference_extent {
    int fixed;    /* 0 if it is a run-time extent, */
    int run_time; /* and then its place in `extent_names` */
} reference_extent;

typedef struct reference_field {
    const char *name;
    reference_type type;
    reference_extent levels, components;
    reference_extent nproma; /* only if the order has a block, and then 'p' counts within one */
    const char *order;       /* the initials of the axes, fastest first */
    bool vector, wire_float32;
    int partner; /* its place in the exchange, or this field's own if it has none there */
    const ptrdiff_t *size;
    reference_links *links;
    const char *pattern;
    const void *fill; /* the value that the exchange gives its unreached points, or NULL */
    /* NULL unless each component has its own links, and its own rule for signs. */
    reference_links *const *component_links;
    const bool *vector_components;
    bool pairs_components; /* the first two */
} reference_field;

typedef struct reference_exchange {
    const char *name;
    reference_op op;
    bool reverse, clears_sources;
    int field_count;
    const reference_field *fields;
    /* All four are NULL for an update. */
    halogen_status (*create)(halogen_context *, const int *extents, halogen_exchange **);
    halogen_status (*start)(halogen_exchange *, void **const *lists);
    halogen_status (*start_team)(halogen_exchange *, halogen_team, void **const *lists);
    /* Set only where the reference was compiled with HALOGEN_CHECK_DEVICE. */
    halogen_status (*start_device)(halogen_exchange *, void *stream, void **const *lists);
} reference_exchange;

typedef struct reference_location {
    const char *name;
    const ptrdiff_t *size;
} reference_location;

typedef struct reference_pattern {
    const char *name;
    reference_links *links;
} reference_pattern;

typedef struct reference_description {
    const char *name;
    const halogen_mesh *mesh;
    int domain_count;
    const char *const *extent_names;     /* ends with NULL */
    const reference_exchange *exchanges; /* ends with a name of NULL */
    /* For a builder, and NULL if the mesh is fixed. Each ends with a name of NULL. */
    const reference_location *locations;
    const reference_pattern *patterns;
    bool is_a_sample;          /* the description has no mesh of its own */
    const halogen_frame *grid; /* if that sample is one */
} reference_description;

extern const reference_description halogen_reference;

/* One domain's array of one field, in one trial. The seed fixes the values of every array on every
 * rank, so a rank can tell what it should receive. */
typedef struct reference_array {
    const reference_exchange *exchange;
    int field, domain;
    const int *extents;
    uint64_t seed;
    bool exact;    /* use only small whole numbers, whose sums are the same in any order */
    int component; /* the one being worked out, where they have links of their own */
} reference_array;

/* Zeroed memory, or the end of the program. */
void *reference_allocate(size_t count, size_t bytes);

/* Ends the program with the runtime's message unless the status is HALOGEN_OK. */
void reference_require(halogen_status status);

/* The run-time extents, from arguments such as nlev=79; NULL if one is not of that form. */
int *reference_read_extents(int count, char **arguments);
void reference_print_usage(const char *program);

/* Ends with a count of 0, and lasts until the program ends. Not for several threads at once. */
const reference_link *reference_list(reference_links *links);

/* The link with its ends swapped, if the exchange is reversed. */
reference_link reference_directed(const reference_exchange *exchange, const reference_link *link);

/* True if the transfer sends a point to itself with sign +1, within one array. */
bool reference_is_dropped(const reference_link *link, ptrdiff_t k);

size_t reference_value_bytes(const reference_field *field);
ptrdiff_t reference_axis_length(const reference_array *array, char axis);
size_t reference_array_bytes(const reference_array *array);

void reference_fill(const reference_array *array, void *values);

/* Counts the values that differ from what the exchange should have made of the filled arrays, and
 * prints the first few. */
long long reference_verify(const reference_array *array, const void *values);

/* ---- halogen_placing.c ---- */

/* Gives a builder this rank's part of the patterns. */
typedef void reference_giver(halogen_builder *builder, int index_base, const int *domain_rank);
reference_giver reference_give_halves;

/* Collective. With a giver it goes through a builder, and the options must have a map. */
halogen_context *reference_create_context(halogen_options options, reference_giver *give);

/* The same through a builder that is given the grid and the blocks of a Cartesian mesh. */
halogen_context *reference_create_on_grid(halogen_options options, const halogen_frame *frame);

/* ---- halogen_rounds.c ---- */

typedef struct reference_round {
    reference_array array; /* for its exchange and extents */
    halogen_context *context;
    halogen_exchange *exchange; /* NULL for an update */
    void ***lists;              /* of host arrays, by field and local domain */
    size_t margin; /* bytes on each side of each array that go with it to the device and back */
    void **pinned, **on_device;
} reference_round;

/* Collective. Returns the name of the device that rounds run on, or "". */
const char *reference_open(void);
void reference_close(void);
/* The fields of an update that does the same as the exchange, for `free`. None may be blocked. */
halogen_field *reference_update_fields(reference_array array, void **const *lists);
/* An update is over when this returns. */
void reference_start(reference_round *round);
void reference_wait(reference_round *round);

#endif
