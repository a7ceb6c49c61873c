/* Updates. Each list of shapes that a group starts becomes an ordinary exchange, which is put
 * together from the links of its fields' patterns and kept for the next call with those shapes. */
#ifndef HALOGEN_UPDATE_PRIVATE_H
#define HALOGEN_UPDATE_PRIVATE_H

#include "mesh/planner/planner.h"
#include "parts/threads/threads.h"

#include "halogen_update.h"

/* Lists of shapes, in each group. */
#define HALOGEN_MOST_KEPT 256
#define HALOGEN_BUCKET_BITS 8
/* As a count of fields: Fortran or Python has refused the arrays, and has set the last error. */
#define HALOGEN_REFUSED (-0x7FFFFFFF)

/* What all ranks pass alike for a field, with the defaults filled in. It has no padding. */
typedef struct halogen_field_shape {
    int64_t width, layers, point_stride, value_stride, nproma;
    int32_t pattern; /* among those of the updates, or -1 */
    int32_t partner; /* 1 + its place in the list, 0 for none, or -1 if it is not in the list */
    int32_t type, op;
    int8_t vector, reverse, wire_float32, fills;
    int16_t layer_count; /* these two are 0 for all, and -1 if the field's are out of range */
    int8_t sides;
    int8_t adjoint; /* `op` and `reverse` are then the adjoint's own; -1 if the field is no copy */
} halogen_field_shape;

/* A list of shapes, and the exchange that runs it. */
typedef struct halogen_call {
    uint64_t key;
    int count;
    bool is_on_device, fills;
    halogen_field_shape *shapes;
    halogen_exchange *exchange;
    struct halogen_call *next_in_bucket;
    uint64_t last_use;

    struct halogen_call *lender; /* whose buffers it uses, which may be itself */
    uint64_t last_round;         /* on its own buffers */
    int borrower_count;
    bool lends;

    ptrdiff_t *sizes; /* by array, of the last start */
    bool has_valid_sizes, has_default_sizes;
    bool was_resized; /* a layer has another length than when this was last cleared */

    halogen_tables tables; /* the plan, and all the memory of the call */
    char name[HALOGEN_MESSAGE_LENGTH / 2];
} halogen_call;

struct halogen_group {
    halogen_context *context;
    uint64_t number;       /* the same on all ranks */
    halogen_call *current; /* NULL before the first start, and after one with no fields */
    bool was_started;
    uint64_t start_count;

    /* Of the start in hand. */
    halogen_field_shape *shapes;
    const void **lists;
    int capacity;

    halogen_call *buckets[1 << HALOGEN_BUCKET_BITS];
    halogen_call *calls[HALOGEN_MOST_KEPT]; /* in the same order on all ranks */
    int call_count;
    halogen_barrier barrier;
    struct halogen_group *next;
};

/* ---- shapes.c ---- */

/* Fails if the description has no updates. */
halogen_status halogen_check_has_updates(const halogen_context *context);
/* -1 if updates may not name it. For a name such as `cell_halo_2` that they lack, it gives the
 * whole halo's pattern, and lowers `*layer_count` or sets it if it is 0. */
int halogen_find_pattern(const halogen_updates *updates, const char *name, int *layer_count);
halogen_status halogen_refuse_pattern(const halogen_context *context, const char *name);
/* Fills `shapes`, and returns a hash of them. It takes any values. */
uint64_t halogen_read_shapes(const halogen_updates *updates, const halogen_field *fields, int count,
                             halogen_field_shape *shapes);
/* Refuses what a description would. */
halogen_status halogen_check_shapes(const halogen_context *context, const halogen_field *fields,
                                    const halogen_field_shape *shapes, int count);
void halogen_describe_call(const halogen_field *fields, const halogen_field_shape *shapes,
                           int count, char *name, size_t room);
halogen_selection halogen_selection_of_shape(const halogen_field_shape *shape);
/* All but the field's name. */
halogen_layout halogen_layout_of_shape(const halogen_field_shape *shape);

/* ---- fills.c ---- */

/* As `halogen_layout` holds it, and 0 for none. A complex one is 0 only if both its parts are. */
uint64_t halogen_fill_bits(const halogen_field *field);
/* Whether the call was last given these fills. */
bool halogen_has_fills(const halogen_call *call, const halogen_field *fields);
/* For a start, or for a call that has just been planned. */
halogen_status halogen_take_fills(const halogen_call *call, const halogen_field *fields);

/* ---- general.c ---- */

/* By kind. They suit any field. */
extern halogen_kernel *const halogen_general_kernels[HALOGEN_KIND_COUNT];

/* ---- links.c ---- */

/* The links of one field: those of `plan` whose shape has the field `first`. A partner's are those
 * of `first + 1`. They last as long as the context. */
typedef struct halogen_found_links {
    const halogen_plan *plan;
    int first, field_count;
    bool are_tables; /* each shape is a `halogen_table_shape` */
} halogen_found_links;

/* For the field at `index`: those of its transfers, and those that fill. It has no links of its own
 * if its partner's came with them. */
halogen_status halogen_find_links(halogen_context *context, const halogen_call *call,
                                  const halogen_layout *layouts, int index,
                                  halogen_found_links found[2]);
ptrdiff_t halogen_location_points(const halogen_context *context, int pattern, int domain);

/* ---- sharing.c ---- */

/* Collective. Lets the call's channels use the buffers of an earlier call of the group, or makes
 * them roomy enough for later ones. */
halogen_status halogen_share_buffers(const halogen_group *group, halogen_call *call);

/* ---- call.c ---- */

/* Plans the call of the group's shapes, without MPI. It leaves one to free even if it fails. */
halogen_status halogen_plan_call(const halogen_group *group, const halogen_field *fields, int count,
                                 bool is_on_device, halogen_call **made);
/* Its exchange must be gone. */
void halogen_free_call(halogen_call *call);
halogen_status halogen_take_sizes(halogen_call *call, const halogen_field *fields);

/* ---- cache.c ---- */

/* Finds the fields' call or sets it up, and gets it ready for a start with the group's `lists`.
 * With no fields there is none. */
halogen_status halogen_prepare_call(halogen_group *group, const halogen_field *fields, int count,
                                    bool is_on_device, halogen_call **call);
/* After that start, whether it succeeded or not. Returns `status`. */
halogen_status halogen_note_start(halogen_group *group, halogen_call *call, halogen_status status);
void halogen_empty_group(halogen_group *group, bool with_exchanges);

/* ---- group.c ---- */

bool halogen_group_is_in_flight(const halogen_group *group);
/* The group of the context's blocking calls. */
halogen_status halogen_default_group(halogen_context *context, halogen_group **group);

#endif
