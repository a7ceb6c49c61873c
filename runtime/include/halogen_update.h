/* Updates: exchanges of any arrays, chosen at the call, for a description that has `updates:`.
 *
 *     const halogen_field fields[] = {
 *         {.pattern = "nodes", .arrays = (void *const[]){t}, .width = 47},
 *         {.pattern = "triangles", .arrays = u, .type = HALOGEN_FLOAT32, .vector = true},
 *     };
 *     halogen_update(context, fields, 2);
 *
 * A call computes what the declared exchange of those fields would, with one message for each peer.
 * All ranks make the same calls in the same order, and only `arrays` and `sizes` may differ between
 * them. The first call with a new list of shapes sets it up, and may wait for all ranks. */
#ifndef HALOGEN_UPDATE_H
#define HALOGEN_UPDATE_H

#include "halogen.h"
#include "halogen_stats.h"
#include "halogen_team.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum halogen_op {
    HALOGEN_COPY = 0,
    HALOGEN_ADD = 1,
    HALOGEN_MUL = 2,
    HALOGEN_MIN = 3,
    HALOGEN_MAX = 4
} halogen_op;

typedef enum halogen_halo_side {
    HALOGEN_WEST = 1,
    HALOGEN_EAST = 2,
    HALOGEN_SOUTH = 4,
    HALOGEN_NORTH = 8,
    HALOGEN_BOTTOM = 16,
    HALOGEN_TOP = 32
} halogen_halo_side;

/* Zero means the default. Members may be added, so name those that you set. Strides count values
 * of the field's type. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): models may rely on the order */
typedef struct halogen_field {
    const char *pattern;
    void *const *arrays; /* one for each local domain, each [layers][points][width] */
    halogen_type type;
    ptrdiff_t width, layers; /* default 1 */
    ptrdiff_t point_stride;  /* from one point to the next; default `width` x `value_stride` */
    const ptrdiff_t *sizes;  /* of the point axis, by local domain; default the location's */
    halogen_op op;           /* the same in all fields of a call */
    bool vector, reverse;
    const struct halogen_field *partner; /* in the same list, and it names this one in turn */
    ptrdiff_t nproma;                    /* makes each array [layers][blocks][width][nproma] */
    ptrdiff_t value_stride;              /* from one of a point's values to the next; default 1 */
    bool wire_float32; /* a copy of float64 rounds to float32, which halves its messages */
    /* One value of the type, for the halo points that no transfer reaches. Only a copy that is not
     * reversed may have it. NULL leaves those points as they are. */
    const void *fill;
    /* Part of a structured mesh's halo: its inner layers, and a sum of `halogen_halo_side`s. A
     * corner counts if all its sides are named. */
    int depth, sides;
    /* In place of the copy that the other members describe, its adjoint: each halo value is added
     * into its source, and the halo then becomes +0, with the points that `fill` would set. */
    bool adjoint;
} halogen_field;

/* Returns when the halos are filled. Neither `fields` nor its lists are kept. */
halogen_status halogen_update(halogen_context *context, const halogen_field *fields, int count);

/* A group has one round in flight, with any fields at each start. Different groups may be in flight
 * at once, and ranks may wait for them in different orders. */
typedef struct halogen_group halogen_group;

/* All ranks create and destroy groups in one order. Destroying the context frees those that are
 * left. Destroy ignores NULL. */
halogen_status halogen_group_create(halogen_context *context, halogen_group **group);
halogen_status halogen_group_destroy(halogen_group *group);

halogen_status halogen_group_start(halogen_group *group, const halogen_field *fields, int count);
/* These two are as halogen_test and halogen_wait. */
halogen_status halogen_group_test(halogen_group *group, bool *done);
halogen_status halogen_group_wait(halogen_group *group);

/* Of the list of shapes that the group started last. */
halogen_status halogen_group_get_stats(halogen_group *group, halogen_stats *stats);

/* As in halogen_team.h: every thread calls, and thread 0's fields count. */
halogen_status halogen_update_team(halogen_context *context, halogen_team team,
                                   const halogen_field *fields, int count);
halogen_status halogen_group_start_team(halogen_group *group, halogen_team team,
                                        const halogen_field *fields, int count);
halogen_status halogen_group_wait_team(halogen_group *group, halogen_team team);

/* For device arrays, in a back end's library. `arrays` are host lists of device pointers, and the
 * round is ordered on the stream. */
halogen_status halogen_update_device(halogen_context *context, void *stream,
                                     const halogen_field *fields, int count);
halogen_status halogen_group_start_device(halogen_group *group, void *stream,
                                          const halogen_field *fields, int count);

/* What an array for a pattern must look like on one of this rank's domains. */
typedef struct halogen_points {
    const char *location;
    ptrdiff_t count;
    int axis_count;         /* 1 unless the mesh gives the location a shape */
    const ptrdiff_t *shape; /* fastest first, and NULL for one axis */
    bool are_slowest;       /* the description says `updates: {points: slowest}` */
} halogen_points;

/* `local` is the domain's place in the lists of arrays. With -1, `count` is 0 and `shape` NULL. */
halogen_status halogen_update_points(const halogen_context *context, const char *pattern, int local,
                                     halogen_points *points);

#ifdef __cplusplus
}
#endif

#endif
