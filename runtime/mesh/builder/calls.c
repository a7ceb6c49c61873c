/* A builder, and the calls that give it this rank's lists. None of them is collective. */
#include "mesh/builder/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

halogen_status halogen_builder_create(const halogen_mesh *mesh, int index_base,
                                      halogen_builder **builder)
{
    if (!builder) return HALOGEN_IS_NULL("the place for the builder");
    *builder = NULL;
    HALOGEN_TRY(halogen_check_mesh(mesh));
    if (!mesh->outline) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "the mesh %s is fixed: use halogen_context_create, or add "
                            "'fallback: true' to its description",
                            mesh->name);
    }
    if (index_base != 0 && index_base != 1)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "index_base is %d, but must be 0 or 1",
                            index_base);
    halogen_builder *made = calloc(1, sizeof *made);
    if (made)
        made->patterns = calloc((size_t)mesh->outline->pattern_count + 1, sizeof *made->patterns);
    if (!made || !made->patterns) {
        free(made);
        return HALOGEN_OUT_OF_MEMORY("a builder");
    }
    made->mesh = mesh;
    made->index_base = index_base;
    *builder = made;
    return HALOGEN_OK;
}

void halogen_builder_destroy(halogen_builder *builder)
{
    if (!builder) return;
    for (int i = 0; i < builder->mesh->outline->pattern_count; ++i) {
        halogen_pairs_free(&builder->patterns[i].sends);
        halogen_pairs_free(&builder->patterns[i].receives);
        halogen_pairs_free(&builder->patterns[i].ids);
    }
    free(builder->patterns);
    free(builder->blocks);
    free(builder->domains);
    free(builder->points);
    free(builder);
}

halogen_status halogen_builder_note(halogen_builder *builder, halogen_status status)
{
    if (status == HALOGEN_OK || builder->failure != HALOGEN_OK) return status;
    builder->failure = status;
    snprintf(builder->failure_message, HALOGEN_MESSAGE_LENGTH, "%s", halogen_last_error());
    return status;
}

static halogen_status find_name(const char *kind, const char *name, const char *const *names,
                                int count, int *number)
{
    if (!name) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the name of the %s is NULL", kind);
    char known[HALOGEN_MESSAGE_LENGTH / 2] = "";
    for (*number = 0; *number < count; ++*number) {
        if (strcmp(name, names[*number]) == 0) return HALOGEN_OK;
        const size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", names[*number]);
    }
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "unknown %s '%.64s'; the description has: %s", kind,
                        name, known);
}

/* The domain's counts by location, or NULL. A model mostly goes on with the one it named last. */
static int *points_of(const halogen_builder *builder, int domain)
{
    for (int i = builder->domain_count; i-- > 0;) {
        if (builder->domains[i] == domain)
            return &builder->points[(size_t)i * (size_t)builder->mesh->outline->location_count];
    }
    return NULL;
}

static halogen_status add_domain(halogen_builder *builder, int domain, int **points)
{
    const size_t locations = (size_t)builder->mesh->outline->location_count;
    if (builder->domain_count == builder->domain_capacity) {
        const size_t capacity = 2 * (size_t)builder->domain_capacity + 4;
        int *domains = realloc(builder->domains, capacity * sizeof *domains);
        if (domains) builder->domains = domains;
        int *counts =
            domains ? realloc(builder->points, capacity * locations * sizeof *counts) : NULL;
        if (!counts) return HALOGEN_OUT_OF_MEMORY("the list of domains");
        builder->points = counts;
        builder->domain_capacity = (int)capacity;
    }
    *points = &builder->points[(size_t)builder->domain_count * locations];
    for (size_t i = 0; i < locations; ++i) (*points)[i] = -1;
    builder->domains[builder->domain_count++] = domain;
    return HALOGEN_OK;
}

static halogen_status check_domain(int domain)
{
    if (domain >= 0 && domain < HALOGEN_MOST_DOMAINS) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "there is no domain %d: they count from 0, and to at most %d", domain,
                        HALOGEN_MOST_DOMAINS - 1);
}

static halogen_status set_points(halogen_builder *builder, int domain, const char *name, int count)
{
    const halogen_outline *outline = builder->mesh->outline;
    int location = 0;
    HALOGEN_TRY(
        find_name("location", name, outline->locations, outline->location_count, &location));
    HALOGEN_TRY(check_domain(domain));
    int *points = points_of(builder, domain);
    if (count < 0 || (points && points[location] >= 0)) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "domain%d is given %d points on %s%s", domain,
                            count, name, count < 0 ? "" : ", where it has some already");
    }
    if (!points) HALOGEN_TRY(add_domain(builder, domain, &points));
    points[location] = count;
    return HALOGEN_OK;
}

halogen_status halogen_builder_points(halogen_builder *builder, int domain, const char *location,
                                      int count)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    return halogen_builder_note(builder, set_points(builder, domain, location, count));
}

/* Where a list belongs. */
typedef struct list_place {
    halogen_given *given;
    const char *location;
    int points;
} list_place;

static halogen_status find_target(halogen_builder *builder, const char *name, int domain,
                                  list_place *found)
{
    const halogen_outline *outline = builder->mesh->outline;
    int pattern = 0;
    HALOGEN_TRY(find_name("pattern", name, outline->patterns, outline->pattern_count, &pattern));
    const int location = outline->pattern_locations[pattern];
    const int *points = points_of(builder, domain);
    *found = (list_place){&builder->patterns[pattern], outline->locations[location],
                          points ? points[location] : -1};
    if (found->points >= 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "pattern %s: this rank has given no number of points on %s for domain%d: "
                        "its holder calls halogen_builder_points before it gives lists",
                        name, found->location, domain);
}

static halogen_status check_signs(const char *pattern, const char *what, const int *signs,
                                  int count)
{
    for (int i = 0; signs && i < count; ++i) {
        if (signs[i] == 1 || signs[i] == -1) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "pattern %s: %s is %d, but must be +1 or -1",
                            pattern, what, signs[i]);
    }
    return HALOGEN_OK;
}

/* The arguments of a call that gives half of a link. */
typedef struct half_link {
    const char *pattern;
    int from, to, count;
    const int *points, *sign;
    bool sends, swaps;
} half_link;

/* Only an exchange knows the partner whose array a swapped source is in, and checks its end. */
static halogen_status check_point(const half_link *half, const list_place *place, int base,
                                  int point)
{
    const bool is_in_partner = half->sends && half->swaps;
    if (point >= base && (is_in_partner || point - base < place->points)) return HALOGEN_OK;
    char range[HALOGEN_MESSAGE_LENGTH / 2] = "points are numbered";
    if (!is_in_partner) {
        snprintf(range, sizeof range, "domain%d has %d points on %s,",
                 half->sends ? half->from : half->to, place->points, place->location);
    }
    const bool suits_other_base = point == (base ? 0 : place->points);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "pattern %s, link domain%d -> domain%d: %s point %d is out of range: "
                        "%s counting from %d%s",
                        half->pattern, half->from, half->to, half->sends ? "HtoB" : "BtoH", point,
                        range, base, suits_other_base ? "; is index_base right?" : "");
}

static halogen_status add_half(halogen_builder *builder, const half_link *half)
{
    const int from = half->from;
    const int to = half->to;
    const bool sends = half->sends;
    list_place place;
    HALOGEN_TRY(check_domain(from));
    HALOGEN_TRY(check_domain(to));
    HALOGEN_TRY(find_target(builder, half->pattern, sends ? from : to, &place));
    if (half->count < 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "pattern %s: a list has %d points",
                            half->pattern, half->count);
    }
    if (half->count > 0 && !half->points) return HALOGEN_IS_NULL(sends ? "HtoB" : "BtoH");
    HALOGEN_TRY(check_signs(half->pattern, "a sign", half->sign, half->count));
    halogen_pairs *list = sends ? &place.given->sends : &place.given->receives;
    HALOGEN_TRY(halogen_pairs_reserve(list, (size_t)half->count));
    for (int i = 0; i < half->count; ++i) {
        HALOGEN_TRY(check_point(half, &place, builder->index_base, half->points[i]));
        const uint32_t point = (uint32_t)(half->points[i] - builder->index_base);
        const halogen_pair transfer = halogen_transfer(
            from, sends ? point : 0, to, sends ? 0 : point, half->sign && half->sign[i] < 0);
        list->items[list->count++] = halogen_with_swap(transfer, half->swaps);
    }
    return HALOGEN_OK;
}

static halogen_status give_half(halogen_builder *builder, half_link half)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    return halogen_builder_note(builder, add_half(builder, &half));
}

halogen_status halogen_builder_send(halogen_builder *builder, const char *pattern, int from, int to,
                                    int count, const int *htob)
{
    return give_half(builder, (half_link){pattern, from, to, count, htob, .sends = true});
}

halogen_status halogen_builder_receive(halogen_builder *builder, const char *pattern, int from,
                                       int to, int count, const int *btoh, const int *sign)
{
    return give_half(builder, (half_link){pattern, from, to, count, btoh, .sign = sign});
}

halogen_status halogen_builder_send_swapped(halogen_builder *builder, const char *pattern, int from,
                                            int to, int count, const int *htob)
{
    return give_half(builder,
                     (half_link){pattern, from, to, count, htob, .sends = true, .swaps = true});
}

halogen_status halogen_builder_receive_swapped(halogen_builder *builder, const char *pattern,
                                               int from, int to, int count, const int *btoh,
                                               const int *sign)
{
    return give_half(builder, (half_link){pattern, from, to, count, btoh, sign, .swaps = true});
}

halogen_status halogen_builder_check_length(halogen_builder *builder, const char *pattern,
                                            int domain, int length, int wanted)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    list_place place;
    HALOGEN_TRY(halogen_builder_note(builder, find_target(builder, pattern, domain, &place)));
    if (wanted < 0) wanted = place.points;
    if (length == wanted) return HALOGEN_OK;
    return halogen_builder_note(
        builder, HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                              "pattern %s, domain%d: a list has %d values for %d points", pattern,
                              domain, length, wanted));
}

static halogen_status add_ids(halogen_builder *builder, const char *pattern, int domain,
                              const int64_t *ids, const int *owned, const int *orientation)
{
    list_place place;
    HALOGEN_TRY(find_target(builder, pattern, domain, &place));
    if (place.points > 0 && !ids) return HALOGEN_IS_NULL("the list of ids");
    HALOGEN_TRY(check_signs(pattern, "an orientation", orientation, place.points));
    halogen_pairs *copies = &place.given->ids;
    HALOGEN_TRY(halogen_pairs_reserve(copies, (size_t)place.points));
    place.given->has_owners |= owned != NULL;
    for (int point = 0; point < place.points; ++point) {
        const bool is_owned = owned && owned[point];
        if (ids[point] >= 0) {
            copies->items[copies->count++] =
                halogen_id_copy(ids[point], domain, (uint32_t)point, is_owned,
                                orientation && orientation[point] < 0);
        } else if (is_owned) {
            return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                                "pattern %s: domain%d[%d] is owned, but has a negative id, which "
                                "marks padding",
                                pattern, domain, point + builder->index_base);
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_builder_ids(halogen_builder *builder, const char *pattern, int domain,
                                   const int64_t *ids, const int *owned, const int *orientation)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    return halogen_builder_note(builder,
                                add_ids(builder, pattern, domain, ids, owned, orientation));
}
