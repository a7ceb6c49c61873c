/* The routes that a context keeps. A description has few different ones, and lowering is most of
 * what a create costs. */
#include "mesh/planner/planner.h"

#include "core/first_use.h"

#include <stdlib.h>
#include <string.h>

/* What a field's routes, and the checks of its transfers, depend on. It has no padding. */
typedef struct routes_key {
    struct {
        int64_t packed, size, block, pattern, vector, component, spread, interleaves;
        halogen_selection selection;
    } members[2]; /* the field's, and its partner's */
    int64_t place_in_pair, reduces, reverse, clears_sources, refuses_signs, fills, only_fills;
} routes_key;

typedef struct kept_routes {
    routes_key key;
    halogen_table_route *routes;
    halogen_tables memory;
    struct kept_routes *next;
} kept_routes;

static halogen_status close_store(halogen_context *context);
static const halogen_extension store_extension = {.close_context = close_store};

static void drop_first(kept_routes **store)
{
    kept_routes *first = *store;
    *store = first->next;
    halogen_tables_free(&first->memory);
    free(first);
}

static halogen_status close_store(halogen_context *context)
{
    kept_routes **store = halogen_attached(&context->attachments, &store_extension);
    while (*store) drop_first(store);
    return HALOGEN_OK;
}

static routes_key key_of(const halogen_lowering *field)
{
    const halogen_recipe *recipe = field->plan->recipe;
    routes_key key = {.place_in_pair = field->member->partner,
                      .reduces = field->plan->reduces,
                      .reverse = recipe->reverse,
                      .clears_sources = recipe->clears_sources,
                      .refuses_signs = recipe->unsigned_op && field->member->vector,
                      .fills = field->member->fills,
                      .only_fills = recipe->only_fills};
    /* Which of a pair comes first matters only to the order of a reduction's terms. */
    if (key.place_in_pair > 0) key.place_in_pair = 1 + (key.reduces && field->partner < field);
    for (int i = 0; i < 2; ++i) {
        const halogen_member *member = (i ? field->partner : field)->member;
        key.members[i].packed = (int64_t)(uintptr_t)member->packed;
        key.members[i].size = member->size;
        key.members[i].block = member->block;
        key.members[i].pattern = member->pattern;
        key.members[i].vector = member->vector;
        key.members[i].component = member->interleaves ? member->component : 0;
        key.members[i].spread = member->spread;
        key.members[i].interleaves = member->interleaves;
        key.members[i].selection = member->selection;
    }
    return key;
}

/* The partner's transfers say which of the field's points it reads. Packed ones are checked
 * already. */
static halogen_status find_and_lower(halogen_lowering *field, halogen_pairs made[2])
{
    const bool is_paired = field->partner != field;
    HALOGEN_TRY(halogen_find_transfers(field, &made[0]));
    if (is_paired) HALOGEN_TRY(halogen_find_transfers(field->partner, &made[1]));
    HALOGEN_TRY(halogen_find_unreached(field));
    if (field->topology) HALOGEN_TRY(halogen_check_transfers(field));
    HALOGEN_TRY(halogen_place_component(field, &made[0]));
    if (is_paired) HALOGEN_TRY(halogen_place_component(field->partner, &made[1]));
    HALOGEN_TRY(halogen_lower_fill(field));
    if (field->plan->recipe->only_fills) return HALOGEN_OK;
    return field->plan->reduces ? halogen_lower_reduction(field) : halogen_lower_copy(field);
}

static halogen_status lower_field(halogen_lowering *field)
{
    halogen_pairs made[2] = {{0}};
    halogen_status status = find_and_lower(field, made);
    field->transfers = field->partner->transfers = NULL;
    halogen_pairs_free(&field->unreached);
    halogen_pairs_free(&made[0]);
    halogen_pairs_free(&made[1]);
    for (halogen_table_route *route = field->routes; route && status == HALOGEN_OK;
         route = route->next)
        status = halogen_find_patches(field->tables, route);
    return status;
}

halogen_status halogen_find_routes(halogen_context *context, halogen_lowering *field)
{
    kept_routes **store = halogen_attach_once(context, &store_extension, sizeof(void *));
    if (!store) return HALOGEN_OUT_OF_MEMORY("the tables of a pattern");
    const routes_key key = key_of(field);
    kept_routes *found = *store;
    while (found && memcmp(&found->key, &key, sizeof key) != 0) found = found->next;
    if (found) {
        field->routes = found->routes;
        return HALOGEN_OK;
    }
    kept_routes *made = calloc(1, sizeof *made);
    if (!made) return HALOGEN_OUT_OF_MEMORY("the tables of a pattern");
    *made = (kept_routes){key, .next = *store};
    *store = made;
    field->tables = &made->memory;
    const halogen_status status = lower_field(field);
    made->routes = field->routes;
    if (status != HALOGEN_OK) drop_first(store);
    return status;
}
