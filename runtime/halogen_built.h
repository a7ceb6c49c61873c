/* What the files of run-time meshes share. */
#ifndef HALOGEN_BUILT_H
#define HALOGEN_BUILT_H

#include "halogen_builder.h"
#include "halogen_internal.h"

/* ---- halogen_pairs.c ---- */

/* Everything that set-up sorts or sends has this one form. */
typedef struct halogen_pair {
    uint64_t major, minor;
} halogen_pair;

typedef struct halogen_pairs {
    halogen_pair *items;
    size_t count, capacity;
} halogen_pairs;

#define HALOGEN_BY_MAJOR UINT64_C(0)
#define HALOGEN_BY_BOTH UINT64_MAX

halogen_status halogen_pairs_reserve(halogen_pairs *pairs, size_t more);
void halogen_pairs_free(halogen_pairs *pairs);
/* By `major`, and then by the bits of `minor` that are in the mask. Ties keep their order. */
halogen_status halogen_pairs_sort(halogen_pairs *pairs, uint64_t minor_mask);
/* The first pair after `first` that has another `major`, or the end. */
const halogen_pair *halogen_group_end(const halogen_pairs *pairs, const halogen_pair *first);

/* ---- halogen_deliver.c ---- */

typedef enum halogen_address {
    HALOGEN_TO_RECEIVER, /* these two for transfers */
    HALOGEN_TO_BOTH_ENDS,
    HALOGEN_TO_HOME /* for copies of ids: one rank for each id */
} halogen_address;

/* Collective, and fails on all ranks if `status` is a failure on any. Replaces the pairs by those
 * that are addressed to this rank. Those from one rank keep their order. */
halogen_status halogen_deliver(const halogen_context *context, halogen_status status,
                               halogen_pairs *pairs, halogen_address address);

/* ---- Transfers, as pairs that sort by target, source, destination point and source point ---- */

static inline halogen_pair halogen_transfer(int from, uint32_t htob, int to, uint32_t btoh,
                                            bool negated)
{
    return (halogen_pair){(uint64_t)to << 32 | (uint64_t)from,
                          (uint64_t)btoh << 32 | (uint64_t)htob << 1 | negated};
}

static inline int halogen_from(const halogen_pair *transfer)
{
    return (int)(uint32_t)transfer->major;
}

static inline int halogen_to(const halogen_pair *transfer)
{
    return (int)(transfer->major >> 32);
}

static inline uint32_t halogen_htob(const halogen_pair *transfer)
{
    return (uint32_t)transfer->minor >> 1;
}

static inline uint32_t halogen_btoh(const halogen_pair *transfer)
{
    return (uint32_t)(transfer->minor >> 32);
}

static inline bool halogen_is_negated(const halogen_pair *transfer)
{
    return transfer->minor & 1;
}

/* ---- Copies of ids, as pairs that sort by id, domain and point ---- */

static inline halogen_pair halogen_id_copy(int64_t id, int domain, uint32_t point, bool owned,
                                           bool negated)
{
    return (halogen_pair){(uint64_t)id, (uint64_t)domain << 33 | (uint64_t)point << 2 |
                                            (uint64_t)owned << 1 | negated};
}

/* ---- halogen_builder.c ---- */

/* What one rank said about a pattern. A half is a transfer whose other point is 0. */
typedef struct halogen_given {
    halogen_pairs sends, receives, ids;
    bool has_owners;
} halogen_given;

struct halogen_builder {
    const halogen_mesh *mesh;
    int index_base;
    int domain_count, domain_capacity;
    int *domains;
    int *points; /* by local domain and location; -1 until it is given */
    halogen_given *patterns;
    halogen_status failure;
    char failure_message[HALOGEN_MESSAGE_LENGTH];
};

/* For Fortran, which knows the lengths of its lists. A `wanted` of -1 means the domain's points. */
halogen_status halogen_builder_check_length(halogen_builder *builder, const char *pattern,
                                            int domain, int length, int wanted);

/* ---- halogen_built.c ---- */

struct halogen_built {
    int index_base;
    int *points; /* by domain and location, for all domains */
    /* For each pattern: its distinct transfers with an end on this rank, in order. */
    halogen_pairs *transfers;
    uint64_t *digests; /* of the whole pattern, as generator/plan/recipes.py has it */
};

static inline int halogen_points_of(const halogen_context *context, int domain, int location)
{
    const size_t locations = (size_t)context->mesh->outline->location_count;
    return context->built->points[(size_t)domain * locations + (size_t)location];
}

static inline bool halogen_is_here(const halogen_context *context, int domain)
{
    return context->domain_rank[domain] == context->rank;
}

/* ---- halogen_links.c ---- */

/* Collective. Turns what all ranks gave for a pattern into this rank's transfers. */
halogen_status halogen_connect_pattern(const halogen_context *context, int pattern,
                                       halogen_given *given, halogen_pairs *transfers);

/* ---- halogen_rendezvous.c ---- */

/* Collective, but may fail on this rank alone. Adds the transfers of the ids whose home is here. */
halogen_status halogen_meet_ids(const halogen_context *context, int pattern, halogen_pairs *ids,
                                bool has_owners, halogen_pairs *transfers);

#endif
