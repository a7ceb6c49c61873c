/* A grid's pattern, as far as it has an end on this rank. A rank finds the owner of each point in
 * the halos of its own blocks and of their neighbours, so it needs no message. */
#include "mesh/grid/grid.h"

#include <stdlib.h>

typedef struct halo_maker {
    const halogen_context *context;
    const halogen_grid_layout *layout;
    int location, component;
    bool *held_parts[3]; /* that some block of this rank has */
    halogen_pairs transfers, unreached;
} halo_maker;

static halogen_span span_of(const halo_maker *maker, int axis, int part)
{
    return (halogen_span){axis, part, maker->layout->frame.staggers[maker->location] >> axis & 1};
}

static int cells_of(const halogen_grid_layout *layout, halogen_span span)
{
    return layout->cuts[span.axis][span.part + 1] - layout->cuts[span.axis][span.part];
}

/* The next index, but past those well inside the block, which own themselves. */
static int next_on_rim(const halo_maker *maker, halogen_span span, int index)
{
    const int halo = maker->layout->grid.halo[span.axis];
    const int cells = cells_of(maker->layout, span);
    return index == halo && cells > 2 ? halo + cells - 1 : index + 1;
}

/* Without padding. */
static int length_of(const halo_maker *maker, halogen_span span)
{
    return halogen_used_length(&maker->layout->grid, span.axis, span.is_staggered,
                               cells_of(maker->layout, span));
}

/* Unless it repeats the last. */
static halogen_status add_pair(halogen_pairs *pairs, halogen_pair pair)
{
    const halogen_pair *last = pairs->count ? &pairs->items[pairs->count - 1] : NULL;
    if (last && last->major == pair.major && last->minor == pair.minor) return HALOGEN_OK;
    HALOGEN_TRY(halogen_pairs_reserve(pairs, 1));
    pairs->items[pairs->count++] = pair;
    return HALOGEN_OK;
}

static bool has_mirror(const halogen_grid *grid)
{
    bool found = false;
    for (int side = 0; side < 6; ++side)
        found |= halogen_wall_at(grid, side) == HALOGEN_WALL_MIRROR;
    return found;
}

/* ---- One block's halo ---- */

static bool is_negated(const halo_maker *maker, const halogen_place *owner)
{
    if (maker->component < 0) return owner[0].is_turned && !has_mirror(&maker->layout->grid);
    return owner[maker->component].is_mirrored != (owner[0].is_turned && maker->component < 2);
}

static halogen_status add_point(halo_maker *maker, int domain, const int *index,
                                const halogen_place *owner)
{
    const halogen_grid_layout *layout = maker->layout;
    const halogen_frame *frame = &layout->frame;
    const int parts[] = {owner[0].part, owner[1].part, owner[2].part};
    const bool is_nowhere = parts[0] < 0 || parts[1] < 0 || parts[2] < 0;
    const int source = is_nowhere ? -1 : halogen_domain_at(layout, parts);
    if (!halogen_is_here(maker->context, domain) &&
        (source < 0 || !halogen_is_here(maker->context, source)))
        return HALOGEN_OK;
    const halogen_halo_spot spot = halogen_spot_at(frame, maker->location, domain, index);
    if (spot.is_corner && layout->grid.without_corners) return HALOGEN_OK;
    if (source < 0 && !spot.sides) return HALOGEN_OK;

    const uint32_t point = halogen_point_at(frame, maker->location, domain, index);
    if (source < 0)
        return add_pair(&maker->unreached, halogen_transfer(domain, point, domain, point, false));
    const int there[] = {owner[0].index, owner[1].index, owner[2].index};
    const uint32_t read = halogen_point_at(frame, maker->location, source, there);
    if (source == domain && read == point) return HALOGEN_OK;
    return add_pair(&maker->transfers,
                    halogen_transfer(source, read, domain, point, is_negated(maker, owner)));
}

/* `index` and `owner` have the row's y and z. */
static halogen_status add_row(halo_maker *maker, int domain, const int *parts, int *index,
                              halogen_place *owner)
{
    bool owns_inside = !owner[1].is_turned && !owner[1].is_on_fold;
    for (int axis = 1; axis < 3; ++axis) {
        const int part = owner[axis].part;
        const bool may_send = part >= 0 && maker->held_parts[axis][part];
        if (!may_send && !halogen_is_here(maker->context, domain)) return HALOGEN_OK;
        owns_inside &= part == parts[axis] && owner[axis].index == index[axis];
    }
    const halogen_span span = span_of(maker, 0, parts[0]);
    const int length = length_of(maker, span);
    for (index[0] = 0; index[0] < length;
         index[0] = owns_inside ? next_on_rim(maker, span, index[0]) : index[0] + 1) {
        owner[0] = halogen_find_place(maker->layout, span, index[0], &owner[1]);
        HALOGEN_TRY(add_point(maker, domain, index, owner));
    }
    return HALOGEN_OK;
}

static halogen_status add_block(halo_maker *maker, int domain)
{
    int parts[3];
    int index[3];
    halogen_place owner[3];
    halogen_parts_of(maker->layout, &maker->layout->blocks[domain], parts);
    const halogen_span y = span_of(maker, 1, parts[1]);
    const halogen_span z = span_of(maker, 2, parts[2]);
    for (index[2] = 0; index[2] < length_of(maker, z); ++index[2]) {
        owner[2] = halogen_find_place(maker->layout, z, index[2], NULL);
        for (index[1] = 0; index[1] < length_of(maker, y); ++index[1]) {
            owner[1] = halogen_find_place(maker->layout, y, index[1], NULL);
            HALOGEN_TRY(add_row(maker, domain, parts, index, owner));
        }
    }
    return HALOGEN_OK;
}

/* ---- The neighbours ---- */

static halogen_status add_reader(halogen_pairs *readers, int held, int reader)
{
    return add_pair(readers, (halogen_pair){(uint64_t)held, (uint64_t)reader});
}

/* Pairs of a held part, and a part whose arrays have points of it. */
static halogen_status find_readers(const halo_maker *maker, int axis, halogen_pairs *readers)
{
    const halogen_grid_layout *layout = maker->layout;
    for (int turned = 0; turned <= (axis == 0 && layout->grid.fold); ++turned) {
        const halogen_place row = {.is_turned = turned};
        for (int part = 0; part < layout->part_counts[axis]; ++part) {
            const halogen_span span = span_of(maker, axis, part);
            if (maker->held_parts[axis][part]) HALOGEN_TRY(add_reader(readers, part, part));
            for (int index = 0; index < length_of(maker, span);
                 index = turned ? index + 1 : next_on_rim(maker, span, index)) {
                const int read = halogen_find_place(layout, span, index, &row).part;
                if (read >= 0 && maker->held_parts[axis][read])
                    HALOGEN_TRY(add_reader(readers, read, part));
            }
        }
    }
    return halogen_pairs_sort(readers, HALOGEN_BY_BOTH);
}

/* Moves `*next` to the next new reader of `part`, which it returns; or returns -1. */
static int next_reader(const halogen_pairs *readers, int part, size_t *next)
{
    while (*next < readers->count) {
        const halogen_pair *pair = &readers->items[(*next)++];
        const bool repeats =
            *next > 1 && pair[-1].major == pair->major && pair[-1].minor == pair->minor;
        if (pair->major == (uint64_t)part && !repeats) return (int)pair->minor;
    }
    return -1;
}

/* The domains, itself among them, whose arrays may have points of a block. */
static halogen_status list_neighbours(const halo_maker *maker, const halogen_pairs *readers,
                                      int domain, halogen_pairs *neighbours)
{
    int own[3];
    int parts[3];
    halogen_parts_of(maker->layout, &maker->layout->blocks[domain], own);
    for (size_t z = 0; (parts[2] = next_reader(&readers[2], own[2], &z)) >= 0;) {
        for (size_t y = 0; (parts[1] = next_reader(&readers[1], own[1], &y)) >= 0;) {
            for (size_t x = 0; (parts[0] = next_reader(&readers[0], own[0], &x)) >= 0;) {
                const int neighbour = halogen_domain_at(maker->layout, parts);
                if (neighbour >= 0)
                    HALOGEN_TRY(add_pair(neighbours, (halogen_pair){(uint64_t)neighbour, 0}));
            }
        }
    }
    return HALOGEN_OK;
}

/* `lists` has room for the readers along each axis, and then for the neighbours. */
static halogen_status add_blocks(halo_maker *maker, halogen_pairs *lists)
{
    const halogen_context *context = maker->context;
    const halogen_grid_layout *layout = maker->layout;
    for (int axis = 0; axis < 3; ++axis) {
        bool *held = maker->held_parts[axis] = calloc((size_t)layout->part_counts[axis], 1);
        if (!held) return HALOGEN_OUT_OF_MEMORY("a grid's pattern");
        for (int i = 0; i < context->local_count; ++i) {
            const int first = layout->blocks[context->local_domains[i]].first[axis];
            held[halogen_part_with(layout, axis, first)] = true;
        }
        HALOGEN_TRY(find_readers(maker, axis, &lists[axis]));
    }
    halogen_pairs *neighbours = &lists[3];
    for (int i = 0; i < context->local_count; ++i)
        HALOGEN_TRY(list_neighbours(maker, lists, context->local_domains[i], neighbours));
    HALOGEN_TRY(halogen_pairs_sort(neighbours, HALOGEN_BY_MAJOR));
    for (size_t i = 0; i < neighbours->count; ++i) {
        const halogen_pair *one = &neighbours->items[i];
        if (i == 0 || one[-1].major != one->major) HALOGEN_TRY(add_block(maker, (int)one->major));
    }
    return halogen_pairs_sort(&maker->transfers, HALOGEN_BY_BOTH);
}

/* ---- A pattern ---- */

static halogen_status check_use(const halogen_outline *outline, const halogen_grid *grid,
                                const halogen_member *member, const char *field)
{
    const halogen_rule *rule = &outline->frame->rules[member->pattern];
    const char *pattern = outline->patterns[member->pattern];
    const char *location = outline->locations[outline->pattern_locations[member->pattern]];
    if (!rule->is_known) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "pattern %s has links of its own, which suit only the grid that was "
                            "compiled in, and the builder gave another",
                            pattern);
    }
    if (!member->vector || rule->component >= 0 || !has_mirror(grid)) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "field %s is a vector, but at a mirror wall its components differ in sign, "
                        "and pattern %s is for scalars: use %s_u_halo for a component along x, "
                        "%s_v_halo along y",
                        field, pattern, location, location);
}

static halogen_status make_grid_pattern(const halogen_context *context,
                                        const halogen_member *member, const char *field)
{
    const halogen_topology *topology = halogen_topology_of(context);
    const halogen_outline *outline = topology->outline;
    const halogen_grid_layout *layout = halogen_layout_of(context);
    HALOGEN_TRY(check_use(outline, &layout->grid, member, field));
    halogen_compacted *kept[] = {&topology->transfers[member->pattern],
                                 &topology->unreached[member->pattern]};
    if (kept[0]->count > 0 || kept[1]->count > 0) return HALOGEN_OK;

    const halogen_rule *rule = &layout->frame.rules[member->pattern];
    halo_maker maker = {context, layout, outline->pattern_locations[member->pattern],
                        .component = rule->component};
    halogen_pairs lists[4] = {{0}};
    const halogen_status status = add_blocks(&maker, lists);
    for (int i = 0; i < 4; ++i) halogen_pairs_free(&lists[i]);
    for (int axis = 0; axis < 3; ++axis) free(maker.held_parts[axis]);
    halogen_pairs made[] = {maker.transfers, maker.unreached};
    for (int i = 0; i < 2; ++i) {
        halogen_select(&layout->frame, maker.location, rule->selection, &made[i], 0);
        if (status != HALOGEN_OK || made[i].count == 0) halogen_pairs_free(&made[i]);
        *kept[i] = halogen_keep_whole(made[i]);
    }
    return status;
}

halogen_status halogen_open_grid(const halogen_context *context, halogen_topology *topology)
{
    const halogen_outline *outline = topology->outline;
    const halogen_frame *frame = topology->frame = &halogen_layout_of(context)->frame;
    const int locations = outline->location_count;
    topology->make_pattern = make_grid_pattern;
    topology->unreached = calloc((size_t)outline->pattern_count, sizeof *topology->unreached);
    topology->shapes =
        calloc((size_t)context->local_count * (size_t)locations + 1, sizeof *topology->shapes);
    if (!topology->unreached || !topology->shapes) return HALOGEN_OUT_OF_MEMORY("a grid");
    for (int i = 0; i < context->local_count * locations; ++i) {
        const int domain = context->local_domains[i / locations];
        for (int axis = 0; axis < frame->axis_count; ++axis)
            topology->shapes[i][axis] = halogen_array_length(frame, i % locations, domain, axis);
    }
    return HALOGEN_OK;
}
