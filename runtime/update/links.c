/* The links of an update's field. They are specialised on its pattern where the generator wrote
 * such kernels. Otherwise the planner makes tables, which all calls of the context share. */
#include "update/update.h"

#include "core/first_use.h"

#include <stdlib.h>
#include <string.h>

/* What tables depend on. It has no padding. */
typedef struct tables_key {
    halogen_kernel *const *kernels;
    int patterns[2]; /* of the updates; the second is -1 unless they are those of a pair */
    int fills[2];    /* if either does, these are the tables that fill, and have no transfers */
    int op, vector, reverse, box_use;
    int64_t adjoint;
    halogen_selection selection;
} tables_key;

typedef struct kept_tables {
    tables_key key;
    halogen_tables tables;
    struct kept_tables *next;
} kept_tables;

typedef struct link_store {
    kept_tables *kept;
    halogen_topology compiled; /* unless a builder gave one. A pattern is unpacked on first use. */
} link_store;

static halogen_status close_link_store(halogen_context *context);
static const halogen_extension link_store_extension = {.close_context = close_link_store};

static halogen_status close_link_store(halogen_context *context)
{
    link_store *store = halogen_attached(&context->attachments, &link_store_extension);
    while (store->kept) {
        kept_tables *first = store->kept;
        store->kept = first->next;
        halogen_tables_free(&first->tables);
        free(first);
    }
    halogen_topology_free(&store->compiled);
    return HALOGEN_OK;
}

/* ---- The mesh ---- */

static int location_of(const halogen_updates *updates, int pattern)
{
    return updates->outline->pattern_locations[updates->patterns[pattern].number];
}

ptrdiff_t halogen_location_points(const halogen_context *context, int pattern, int domain)
{
    const halogen_updates *updates = context->mesh->updates;
    const halogen_topology *built = halogen_topology_of(context);
    const int location = location_of(updates, pattern);
    return built ? halogen_points_of(built, domain, location) : updates->points[location][domain];
}

/* Whether the context has the pattern as it was compiled in. */
static bool is_as_compiled(const halogen_context *context, const halogen_update_pattern *pattern)
{
    return halogen_is_compiled_in(context, pattern->number, pattern->digest);
}

halogen_status halogen_update_points(const halogen_context *context, const char *pattern, int local,
                                     halogen_points *points)
{
    HALOGEN_TRY(halogen_check_has_updates(context));
    if (!points) return HALOGEN_IS_NULL("the place for the points");
    const halogen_updates *updates = context->mesh->updates;
    int layer_count = 0;
    const int number = halogen_find_pattern(updates, pattern, &layer_count);
    if (number < 0) return halogen_refuse_pattern(context, pattern);
    if (local < -1 || local >= context->local_count) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "this rank has %d domains, and none at index %d", context->local_count,
                            local);
    }
    const halogen_update_pattern *found = &updates->patterns[number];
    const halogen_topology *built = halogen_topology_of(context);
    const bool is_grid = built && built->shapes;
    const int location = location_of(updates, number);
    *points = (halogen_points){updates->outline->locations[location], 0, 1, NULL,
                               updates->points_are_slowest};
    if (found->shapes && is_as_compiled(context, found)) points->axis_count = found->axis_count;
    if (is_grid) points->axis_count = built->frame->axis_count;
    if (local < 0) return HALOGEN_OK;
    const ptrdiff_t domain = context->local_domains[local];
    points->count = halogen_location_points(context, number, (int)domain);
    if (points->axis_count == 1) return HALOGEN_OK;
    points->shape = is_grid ? halogen_shape_of(built, local, location)
                            : &found->shapes[domain * found->axis_count];
    return HALOGEN_OK;
}

static halogen_status open_compiled(const halogen_context *context, halogen_topology *topology)
{
    const halogen_updates *updates = context->mesh->updates;
    const halogen_outline *outline = topology->outline = updates->outline;
    const size_t locations = (size_t)outline->location_count;
    topology->frame = outline->frame;
    topology->transfers = calloc((size_t)outline->pattern_count, sizeof *topology->transfers);
    topology->points = calloc((size_t)context->domain_count * locations, sizeof *topology->points);
    if (!topology->transfers || !topology->points) {
        halogen_topology_free(topology);
        return HALOGEN_OUT_OF_MEMORY("the mesh");
    }
    for (size_t i = 0; i < (size_t)context->domain_count * locations; ++i)
        topology->points[i] = (int)updates->points[i % locations][i / locations];
    return HALOGEN_OK;
}

static halogen_status unpack_pattern(const halogen_context *context, link_store *store, int pattern)
{
    const halogen_update_pattern *found = &context->mesh->updates->patterns[pattern];
    if (halogen_topology_of(context)) return HALOGEN_OK;
    if (!store->compiled.outline) HALOGEN_TRY(open_compiled(context, &store->compiled));
    halogen_compacted *kept = &store->compiled.transfers[found->number];
    if (kept->count > 0) return HALOGEN_OK;
    halogen_pairs transfers = {0};
    const halogen_status status = halogen_unpack_transfers(context, found->transfers, &transfers);
    if (status != HALOGEN_OK || transfers.count == 0) halogen_pairs_free(&transfers);
    *kept = halogen_keep_whole(transfers);
    halogen_compact(kept);
    return status;
}

/* ---- Kernels ---- */

static bool suits(const halogen_variant *variant, const halogen_layout *layout, bool vector)
{
    const halogen_layout its = {.type = (halogen_type)variant->type};
    const bool only_moves = layout->op == HALOGEN_COPY && !vector;
    return !layout->nproma && !layout->point_stride && variant->op == layout->op &&
           variant->wire_float32 == layout->wire_float32 &&
           (only_moves ? halogen_value_bytes(&its) == halogen_value_bytes(layout)
                       : its.type == layout->type) &&
           (variant->kernels || variant->vector == vector) &&
           variant->is_wide == (layout->width > 1) && (variant->is_layered || layout->layers == 1);
}

/* The first that suits, or -1. */
static int find_variant(const halogen_variant *variants, int count, const halogen_layout *layout,
                        bool vector)
{
    for (int i = 0; i < count; ++i) {
        if (suits(&variants[i], layout, vector)) return i;
    }
    return -1;
}

/* ---- Tables ---- */

static halogen_status make_tables(halogen_context *context, const halogen_topology *topology,
                                  const halogen_call *call, halogen_layout *layouts,
                                  kept_tables *made)
{
    static const char *const unsigned_ops[] = {
        [HALOGEN_MUL] = "mul", [HALOGEN_MIN] = "min", [HALOGEN_MAX] = "max"};
    const tables_key *key = &made->key;
    const int field_count = key->patterns[1] < 0 ? 1 : 2;
    halogen_member members[2];
    for (int i = 0; i < field_count; ++i) {
        const halogen_update_pattern *pattern = &context->mesh->updates->patterns[key->patterns[i]];
        members[i] = (halogen_member){.pattern = pattern->number,
                                      .digest = pattern->digest,
                                      .vector = key->vector,
                                      .size = -1,
                                      .block = 1,
                                      .kernels = key->kernels,
                                      .partner = field_count == 2 ? 2 - i : 0,
                                      .fills = key->fills[i],
                                      .unreached = pattern->unreached,
                                      .selection = key->selection};
    }
    const halogen_recipe recipe = {.reverse = key->reverse,
                                   .clears_sources = key->adjoint,
                                   .unsigned_op = unsigned_ops[key->op],
                                   .members = members,
                                   .only_fills = key->fills[0] || key->fills[1]};
    const halogen_plan plan = {context->mesh, call->name, .field_count = field_count,
                               .reduces = key->op != HALOGEN_COPY, .recipe = &recipe};
    return halogen_make_tables(context, topology, &plan, layouts, &made->tables);
}

static halogen_status find_tables(halogen_context *context, link_store *store,
                                  const halogen_call *call, halogen_layout *layouts,
                                  const tables_key *key, const halogen_plan **plan)
{
    kept_tables *found = store->kept;
    while (found && memcmp(&found->key, key, sizeof *key) != 0) found = found->next;
    if (!found) {
        found = calloc(1, sizeof *found);
        if (!found) return HALOGEN_OUT_OF_MEMORY("the tables of an update");
        *found = (kept_tables){*key, .next = store->kept};
        const halogen_topology *built = halogen_topology_of(context);
        const halogen_status status =
            make_tables(context, built ? built : &store->compiled, call, layouts, found);
        if (status != HALOGEN_OK) {
            halogen_tables_free(&found->tables);
            free(found);
            return status;
        }
        store->kept = found;
    }
    *plan = &found->tables.plan;
    return HALOGEN_OK;
}

/* A reduction takes conflicts and chains, so an adjoint has its copy planned to find them. */
static halogen_status check_copy_of_adjoint(halogen_context *context, link_store *store,
                                            const halogen_call *call, const halogen_layout *layouts,
                                            tables_key key)
{
    halogen_layout both[] = {layouts[0], layouts[1]};
    key.op = both[0].op = both[1].op = HALOGEN_COPY;
    key.reverse = !key.reverse;
    key.box_use = (int)halogen_box_use_of(both);
    key.adjoint = false;
    const halogen_plan *plan = NULL;
    return find_tables(context, store, call, both, &key, &plan);
}

/* ---- A field's ---- */

/* Its partner's place, if any link may pass between the two; or -1. */
static int joined_partner(const halogen_context *context, const halogen_call *call, int index)
{
    const halogen_update_pattern *patterns = context->mesh->updates->patterns;
    const int partner = call->shapes[index].partner - 1;
    for (int k = 0; partner >= 0 && k < 2; ++k) {
        const halogen_update_pattern *pattern =
            &patterns[call->shapes[k ? partner : index].pattern];
        if (pattern->swaps || !is_as_compiled(context, pattern)) return partner;
    }
    return -1;
}

halogen_status halogen_find_links(halogen_context *context, const halogen_call *call,
                                  const halogen_layout *layouts, int index,
                                  halogen_found_links found[2])
{
    const halogen_updates *updates = context->mesh->updates;
    const halogen_field_shape *shape = &call->shapes[index];
    const halogen_update_pattern *pattern = &updates->patterns[shape->pattern];
    const halogen_layout *layout = &layouts[index];
    const int partner = joined_partner(context, call, index);
    found[0] = found[1] = (halogen_found_links){0};
    if (partner >= 0 && partner < index) return HALOGEN_OK;

    const bool is_compiled = is_as_compiled(context, pattern);
    const bool vector = shape->vector && (pattern->is_signed || !is_compiled || partner >= 0);
    const halogen_selection selection = halogen_selection_of_shape(shape);
    const bool prefers_tables =
        (context->prefers_tables && halogen_topology_of(context)) || !halogen_is_whole(selection);
    if (pattern->plan && is_compiled && !prefers_tables && partner < 0 && !shape->reverse &&
        !shape->adjoint && !call->is_on_device) {
        const int variant =
            find_variant(pattern->variants, pattern->plan->field_count, layout, vector);
        if (variant >= 0) found[0] = (halogen_found_links){pattern->plan, variant, 1, false};
    }
    if (found[0].plan && !shape->fills) return HALOGEN_OK;

    link_store *store = halogen_attach_once(context, &link_store_extension, sizeof *store);
    if (!store) return HALOGEN_OUT_OF_MEMORY("the tables of an update");
    /* Only the general kernel both adds and clears. */
    const int variant =
        shape->adjoint ? -1
                       : find_variant(updates->variants, updates->variant_count, layout, vector);
    tables_key key = {variant < 0 ? halogen_general_kernels : updates->variants[variant].kernels,
                      {shape->pattern, partner < 0 ? -1 : call->shapes[partner].pattern},
                      {false, false},
                      shape->op,
                      vector,
                      shape->reverse,
                      (int)halogen_box_use_of(layout),
                      shape->adjoint,
                      selection};
    HALOGEN_TRY(unpack_pattern(context, store, shape->pattern));
    if (partner >= 0) HALOGEN_TRY(unpack_pattern(context, store, key.patterns[1]));
    halogen_layout both[] = {*layout, layouts[partner < 0 ? index : partner]};
    if (shape->adjoint) HALOGEN_TRY(check_copy_of_adjoint(context, store, call, both, key));
    found[1] = (halogen_found_links){NULL, 0, partner < 0 ? 1 : 2, true};
    if (!found[0].plan) {
        found[0] = found[1];
        HALOGEN_TRY(find_tables(context, store, call, both, &key, &found[0].plan));
    }
    key.fills[0] = shape->fills != 0;
    key.fills[1] = partner >= 0 && call->shapes[partner].fills;
    if (!key.fills[0] && !key.fills[1]) return HALOGEN_OK;
    return find_tables(context, store, call, both, &key, &found[1].plan);
}
