/* Along one axis of a grid: the place that an array's index stands for, and who owns that. */
#include "mesh/grid/grid.h"

/* Into 1 to `length`, since a face between two blocks belongs to the lower one. */
static int wrapped(int place, int length)
{
    return ((place - 1) % length + length) % length + 1;
}

static int far_end(const halogen_grid *grid, int axis)
{
    return 2 * grid->size[axis] - (axis == 1 && grid->fold == HALOGEN_FOLD_NORTH_T);
}

static bool is_folded(const halogen_grid *grid, int axis, bool at_far_end)
{
    return axis == 1 && (at_far_end ? grid->fold : grid->fold == HALOGEN_FOLD_POLES);
}

/* A halo may be wider than the grid, and then meets both ends in turn. */
static void bring_in(const halogen_grid *grid, int axis, halogen_place *place)
{
    const int end = far_end(grid, axis);
    if (grid->periodic[axis]) place->at = wrapped(place->at, end);
    while (place->at < 0 || place->at > end) {
        const bool is_far = place->at > end;
        const halogen_wall wall = halogen_wall_at(grid, 2 * axis + is_far);
        if (wall == HALOGEN_WALL_NEAREST) {
            const int inside = place->at % 2 != 0;
            place->at = is_far ? end - inside : inside;
        } else if (wall || is_folded(grid, axis, is_far)) {
            place->at = is_far ? 2 * end - place->at : -place->at;
            place->is_mirrored ^= wall == HALOGEN_WALL_MIRROR;
            place->is_turned ^= !wall;
        } else {
            place->part = -1;
            return;
        }
    }
    place->is_on_fold = (place->at == 0 || place->at == end) && is_folded(grid, axis, place->at);
}

static int across_fold(const halogen_grid *grid, int x)
{
    if (grid->fold == HALOGEN_FOLD_POLES) return x + grid->size[0];
    return (grid->fold == HALOGEN_FOLD_NORTH_T ? 2 : 0) - x;
}

halogen_place halogen_find_place(const halogen_grid_layout *layout, halogen_span span, int index,
                                 const halogen_place *row)
{
    const halogen_grid *grid = &layout->grid;
    const int axis = span.axis;
    const int *cuts = layout->cuts[axis];
    const int lead = grid->halo[axis] - (span.is_staggered && grid->nonsymmetric);
    halogen_place place = {.at = 2 * (cuts[span.part] + index - lead) + !span.is_staggered};
    if (row && row->is_turned) {
        place.at = across_fold(grid, place.at);
        place.is_turned = true;
    }
    bring_in(grid, axis, &place);
    if (place.part < 0) return place;
    /* A point on a fold has two names, and the western one owns it. */
    const int twin = wrapped(across_fold(grid, place.at), 2 * grid->size[0]);
    if (row && row->is_on_fold && twin < place.at) {
        place.at = twin;
        place.is_turned ^= true;
    }
    place.part = halogen_part_with(layout, axis, place.at > 0 ? (place.at - 1) / 2 : 0);
    place.index = place.at / 2 - cuts[place.part] + lead;
    return place;
}
