/* The arrays of a structured mesh: their shapes, and which part of a halo a point is in. */
#include "mesh/mesh.h"

#include "halogen_builder.h"

#define LAYER_BITS 64

int halogen_used_length(const halogen_grid *grid, int axis, bool is_staggered, int cells)
{
    return cells + 2 * grid->halo[axis] + (is_staggered && !grid->nonsymmetric);
}

int halogen_array_length(const halogen_frame *frame, int location, int domain, int axis)
{
    const int padded = frame->grid->block_size[axis];
    return halogen_used_length(frame->grid, axis, frame->staggers[location] >> axis & 1,
                               padded ? padded : frame->blocks[domain].count[axis]);
}

uint32_t halogen_point_at(const halogen_frame *frame, int location, int domain, const int *index)
{
    int point = 0;
    for (int axis = frame->axis_count; axis-- > 0;)
        point = point * halogen_array_length(frame, location, domain, axis) + index[axis];
    return (uint32_t)point;
}

halogen_halo_spot halogen_spot_at(const halogen_frame *frame, int location, int domain,
                                  const int *index)
{
    const halogen_grid *grid = frame->grid;
    halogen_halo_spot spot = {0};
    for (int axis = 0; axis < frame->axis_count; ++axis) {
        const bool is_staggered = frame->staggers[location] >> axis & 1;
        const int cells = frame->blocks[domain].count[axis];
        const int halo = grid->halo[axis];
        const int below = halo - index[axis];
        const int above =
            index[axis] + 1 + halo - halogen_used_length(grid, axis, is_staggered, cells);
        spot.sides |= (unsigned)((below > 0) | (above > 0) << 1) << 2 * axis;
        /* Without symmetry, the block's own low face is the first point of its halo. */
        const int layer = below > 0 ? below - (is_staggered && grid->nonsymmetric) : above;
        spot.is_corner |= layer > 0 && spot.layer > 0;
        if (layer > spot.layer) spot.layer = layer;
    }
    return spot;
}

static bool is_selected(halogen_selection selection, halogen_halo_spot spot)
{
    const int bit = spot.layer < LAYER_BITS ? spot.layer : LAYER_BITS - 1;
    return !(spot.sides & selection.skipped_sides) && !(selection.skipped_layers >> bit & 1) &&
           (!selection.layer_count || spot.layer < selection.layer_count);
}

void halogen_select(const halogen_frame *frame, int location, halogen_selection selection,
                    halogen_pairs *transfers, size_t first)
{
    if (halogen_is_whole(selection)) return;
    const size_t end = transfers->count;
    transfers->count = first;
    for (size_t i = first; i < end; ++i) {
        const halogen_pair one = transfers->items[i];
        int index[3] = {0};
        int rest = (int)halogen_btoh(&one);
        for (int axis = 0; axis < frame->axis_count; ++axis) {
            const int length = halogen_array_length(frame, location, halogen_to(&one), axis);
            index[axis] = rest % length;
            rest /= length;
        }
        if (is_selected(selection, halogen_spot_at(frame, location, halogen_to(&one), index)))
            transfers->items[transfers->count++] = one;
    }
}
