/* What the files behind halogen_builder.h share. */
#ifndef HALOGEN_BUILDER_INTERNAL_H
#define HALOGEN_BUILDER_INTERNAL_H

#include "mesh/grid/grid.h"

/* ---- Copies of ids, as pairs that sort by id, domain and point ---- */

static inline halogen_pair halogen_id_copy(int64_t id, int domain, uint32_t point, bool owned,
                                           bool negated)
{
    return (halogen_pair){(uint64_t)id, (uint64_t)domain << 33 | (uint64_t)point << 2 |
                                            (uint64_t)owned << 1 | negated};
}

/* ---- calls.c ---- */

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
    halogen_grid grid; /* its size is 0 until it is given */
    halogen_grid_block *blocks;
    int block_count;
    halogen_status failure;
    char failure_message[HALOGEN_MESSAGE_LENGTH];
};

/* Keeps the first failure for finish, and returns `status`. */
halogen_status halogen_builder_note(halogen_builder *builder, halogen_status status);

/* For Fortran, which knows the lengths of its lists. A `wanted` of -1 means the domain's points. */
halogen_status halogen_builder_check_length(halogen_builder *builder, const char *pattern,
                                            int domain, int length, int wanted);

/* ---- blocks.c ---- */

/* For Fortran. Refuses a list that has not a value for each axis. */
halogen_status halogen_builder_check_axes(halogen_builder *builder, const char *list, int length);
/* Refuses a grid beside lists, and lists for a description that needs a grid. */
halogen_status halogen_check_builder_form(const halogen_builder *builder);
/* Collective. Numbers the blocks of all ranks, and gives the builder its own as domains. */
halogen_status halogen_number_blocks(halogen_builder *builder, MPI_Comm comm,
                                     halogen_grid_layout **layout);

/* ---- deliver.c ---- */

typedef enum halogen_address {
    HALOGEN_TO_RECEIVER, /* these two for transfers */
    HALOGEN_TO_BOTH_ENDS,
    HALOGEN_TO_HOME /* for copies of ids: one rank for each id */
} halogen_address;

/* Collective, and fails on all ranks if `status` is a failure on any. Replaces the pairs by those
 * that are addressed to this rank. Those from one rank keep their order. */
halogen_status halogen_deliver(const halogen_context *context, halogen_status status,
                               halogen_pairs *pairs, halogen_address address);

/* ---- drafts.c ---- */

#define HALOGEN_PATH_BYTES 4096

typedef struct halogen_draft {
    char path[HALOGEN_PATH_BYTES]; /* that it will have; set before it is opened */
    char own_path[HALOGEN_PATH_BYTES + 64];
    FILE *file;
} halogen_draft;

/* A failure with the cause in `errno`. */
halogen_status halogen_cannot_record(const char *path);
halogen_status halogen_make_folders(const char *folder);
/* For writing, and for reading back. */
halogen_status halogen_draft_open(halogen_draft *draft);
/* Puts the draft in place if `status` is HALOGEN_OK, and else removes it. It need not be open. */
halogen_status halogen_draft_close(halogen_draft *draft, halogen_status status);

/* ---- links.c ---- */

/* Collective. Turns what all ranks gave for a pattern into this rank's transfers. */
halogen_status halogen_connect_pattern(const halogen_context *context, int pattern,
                                       halogen_given *given, halogen_pairs *transfers);

/* ---- rendezvous.c ---- */

/* Collective, but may fail on this rank alone. Adds the transfers of the ids whose home is here. */
halogen_status halogen_meet_ids(const halogen_context *context, int pattern, halogen_pairs *ids,
                                bool has_owners, halogen_pairs *transfers);

#endif
