/* The routes and jobs that transfers are lowered to, and the memory that holds them. */
#include "mesh/planner/planner.h"

#include <stdlib.h>

typedef struct halogen_allocation {
    struct halogen_allocation *next;
    max_align_t memory[];
} halogen_allocation;

void *halogen_tables_take(halogen_tables *tables, size_t count, size_t bytes)
{
    halogen_allocation *made = malloc(sizeof *made + count * bytes);
    if (!made) return NULL;
    made->next = tables->allocations;
    tables->allocations = made;
    return made->memory;
}

void halogen_tables_free(halogen_tables *tables)
{
    while (tables->allocations) {
        halogen_allocation *first = tables->allocations;
        tables->allocations = first->next;
        free(first);
    }
}

static void close_tables(halogen_exchange *exchange)
{
    halogen_tables_free(halogen_tables_of(exchange));
}

const halogen_extension halogen_tables_extension = {.close_exchange = close_tables};

size_t halogen_array_points(const halogen_lowering *field, int domain)
{
    const halogen_topology *topology = field->topology;
    if (field->member->size >= 0) return (size_t)field->member->size;
    if (!topology) return (size_t)field->member->packed->sizes[domain];
    return (size_t)halogen_points_of(topology, domain,
                                     topology->outline->pattern_locations[field->member->pattern]);
}

size_t halogen_spread_points(const halogen_lowering *field, int domain)
{
    const int spread = field->member->spread;
    return halogen_array_points(field, domain) * (size_t)(spread ? spread : 1);
}

static ptrdiff_t padded_points(const halogen_lowering *field, int domain)
{
    return (ptrdiff_t)halogen_round_up(halogen_spread_points(field, domain),
                                       (size_t)field->member->block);
}

halogen_status halogen_add_route(halogen_lowering *field, const halogen_pair *link,
                                 halogen_table_route **route)
{
    *route = halogen_tables_take(field->tables, 1, sizeof **route);
    if (!*route) return HALOGEN_OUT_OF_MEMORY("a link");
    **route =
        (halogen_table_route){halogen_from(link),
                              halogen_to(link),
                              halogen_flags(link),
                              padded_points(halogen_source_of(field, link), halogen_from(link)),
                              padded_points(field, halogen_to(link)),
                              .receiver = *route,
                              .next = field->routes};
    field->routes = *route;
    return HALOGEN_OK;
}

void halogen_note_reach(halogen_table_route *route, const halogen_pair *first,
                        const halogen_pair *end)
{
    for (const halogen_pair *one = first; one < end; ++one) {
        if (halogen_htob(one) >= route->from_reach) route->from_reach = halogen_htob(one) + 1;
    }
    route->to_reach = halogen_btoh(end - 1) + 1;
}

halogen_role halogen_role_of(halogen_kind kind)
{
    switch (kind) {
    case HALOGEN_KIND_PACK:
    case HALOGEN_KIND_PACK_LISTS:
        return HALOGEN_HTOB;
    case HALOGEN_KIND_GATHER_LISTS:
        return HALOGEN_HTOS;
    case HALOGEN_KIND_SCATTER:
        return HALOGEN_STOH;
    case HALOGEN_KIND_CLEAR:
        return HALOGEN_ZTOH;
    case HALOGEN_KIND_UNPACK:
    case HALOGEN_KIND_UNPACK_NEGATED:
    case HALOGEN_KIND_COMBINE:
        return HALOGEN_BTOH;
    case HALOGEN_KIND_STASH:
        return HALOGEN_BTOS;
    case HALOGEN_KIND_FOLD_LISTS:
        return HALOGEN_FOLD;
    case HALOGEN_KIND_WATCH:
        return HALOGEN_HTOW;
    default:
        return HALOGEN_HTOH;
    }
}

halogen_status halogen_add_job(halogen_lowering *field, halogen_table_route *route,
                               halogen_table_job job, uint32_t **points)
{
    *points = NULL;
    if (job.rows == 0) return HALOGEN_OK;
    halogen_table_job *made = halogen_tables_take(field->tables, 1, sizeof *made);
    job.points =
        halogen_tables_take(field->tables, (size_t)(job.rows * job.columns), sizeof **points);
    if (!made || !job.points) return HALOGEN_OUT_OF_MEMORY("a table of points");
    *made = job;
    *points = job.points;
    /* In the order of their roles, which is the order in which they run. */
    halogen_table_job **place = &route->jobs;
    while (*place && halogen_role_of((*place)->kind) <= halogen_role_of(job.kind))
        place = &(*place)->next;
    made->next = *place;
    *place = made;
    return HALOGEN_OK;
}
