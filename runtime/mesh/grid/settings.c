/* What one rank can check of a grid and its blocks. */
#include "mesh/grid/grid.h"

#include <limits.h>
#include <string.h>

#define WIDEST_HALO 1024
#define LONGEST_AXIS (1 << 29) /* so that a place beyond a mirror is an int */

#define REFUSE_GRID(...) HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, __VA_ARGS__)

const char *const halogen_side_names[6] = {"west", "east", "south", "north", "bottom", "top"};

static halogen_status check_axis(const halogen_grid *grid, int axis)
{
    const char name = (char)('x' + axis);
    if (grid->size[axis] < 1 || grid->size[axis] > LONGEST_AXIS) {
        return REFUSE_GRID("the grid's size in %c is %d, but must be from 1 to %d", name,
                           grid->size[axis], LONGEST_AXIS);
    }
    if (grid->halo[axis] < 0 || grid->halo[axis] > WIDEST_HALO) {
        return REFUSE_GRID("the grid's halo in %c is %d, but must be from 0 to %d", name,
                           grid->halo[axis], WIDEST_HALO);
    }
    if (grid->nonsymmetric && grid->halo[axis] == 0) {
        return REFUSE_GRID("a nonsymmetric grid has its lower faces in the halo, which is 0 in %c",
                           name);
    }
    if (grid->block_size[axis] < 0 || !grid->block_size[axis] != !grid->block_size[0]) {
        return REFUSE_GRID("the grid's block_size in %c is %d: give it for all axes, or for none",
                           name, grid->block_size[axis]);
    }
    return HALOGEN_OK;
}

static halogen_status check_fold(int axis_count, const halogen_grid *grid)
{
    if ((unsigned)grid->fold > HALOGEN_FOLD_POLES)
        return REFUSE_GRID("the grid's fold is %d, which is no halogen_fold", (int)grid->fold);
    if (axis_count != 2) {
        return REFUSE_GRID("a fold needs a grid of 2 axes, but this has %d: give a vertical axis "
                           "as a field's levels",
                           axis_count);
    }
    if (grid->periodic[1]) return REFUSE_GRID("a grid with a fold wraps in x, and not in y");
    if (grid->size[0] % 2 == 0) return HALOGEN_OK;
    return REFUSE_GRID("a fold needs an even number of cells in x, but there are %d",
                       grid->size[0]);
}

static halogen_status check_wall(const halogen_grid *grid, int side)
{
    const char *name = halogen_side_names[side];
    const halogen_wall wall = halogen_wall_at(grid, side);
    if ((unsigned)wall > HALOGEN_WALL_NEAREST)
        return REFUSE_GRID("the grid's %s wall is %d, which is no halogen_wall", name, (int)wall);
    if (wall && grid->periodic[side / 2])
        return REFUSE_GRID("the grid has a %s wall, but wraps in %c", name, "xyz"[side / 2]);
    const bool is_folded = side == 3 ? grid->fold : grid->fold == HALOGEN_FOLD_POLES;
    return wall && is_folded ? REFUSE_GRID("the grid has both a wall and a fold in the %s", name)
                             : HALOGEN_OK;
}

halogen_status halogen_settle_grid(int axis_count, halogen_grid *grid)
{
    for (int axis = 0; axis < axis_count; ++axis) HALOGEN_TRY(check_axis(grid, axis));
    for (int axis = axis_count; axis < 3; ++axis) {
        if (grid->size[axis] || grid->halo[axis] || grid->periodic[axis] ||
            grid->block_size[axis] || halogen_wall_at(grid, 2 * axis) ||
            halogen_wall_at(grid, 2 * axis + 1)) {
            return REFUSE_GRID("the grid has a setting for %c, but its description has 'axes: %d'",
                               "xyz"[axis], axis_count);
        }
        grid->size[axis] = 1;
    }
    if (grid->fold) {
        HALOGEN_TRY(check_fold(axis_count, grid));
        grid->periodic[0] = true;
    }
    for (int side = 0; side < 2 * axis_count; ++side) HALOGEN_TRY(check_wall(grid, side));
    return HALOGEN_OK;
}

uint64_t halogen_digest_grid(const halogen_grid *grid)
{
    uint64_t digest =
        halogen_digest(grid->fold, 2U * grid->nonsymmetric + (unsigned)grid->without_corners);
    for (int axis = 0; axis < 3; ++axis) {
        const int settings[] = {grid->size[axis],
                                grid->halo[axis],
                                grid->periodic[axis],
                                grid->block_size[axis],
                                (int)halogen_wall_at(grid, 2 * axis),
                                (int)halogen_wall_at(grid, 2 * axis + 1)};
        for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i)
            digest = halogen_digest(digest, (uint64_t)settings[i]);
    }
    return digest;
}

halogen_block_text halogen_name_block(int axis_count, int index_base,
                                      const halogen_grid_block *block)
{
    halogen_block_text name = {""};
    for (int axis = 0; axis < axis_count; ++axis) {
        const long long first = (long long)block->first[axis] + index_base;
        const size_t length = strlen(name.text);
        snprintf(name.text + length, sizeof name.text - length, "%s%lld:%lld%s", axis ? ", " : "(",
                 first, first + block->count[axis] - 1, axis + 1 < axis_count ? "" : ")");
    }
    return name;
}

halogen_status halogen_settle_block(const halogen_frame *frame, int index_base,
                                    halogen_grid_block *block)
{
    const halogen_grid *grid = frame->grid;
    const halogen_block_text name = halogen_name_block(frame->axis_count, 0, block);
    double points = 1;
    for (int axis = 0; axis < frame->axis_count; ++axis) {
        const char letter = "xyz"[axis];
        const int count = block->count[axis];
        const long long first = (long long)block->first[axis] - index_base;
        if (count < 1) return REFUSE_GRID("a block has %d cells in %c", count, letter);
        if (first < 0 || first + count > grid->size[axis]) {
            const bool suits_other_base =
                index_base ? first == -1 : first + count - 1 == grid->size[axis];
            return REFUSE_GRID("the block %s leaves the grid, which has the cells %d:%d in %c%s",
                               name.text, index_base, grid->size[axis] + index_base - 1, letter,
                               suits_other_base ? "; is index_base right?" : "");
        }
        const int most = grid->block_size[axis];
        if (most && count > most) {
            return REFUSE_GRID("the block %s has %d cells in %c, but block_size has %d", name.text,
                               count, letter, most);
        }
        block->first[axis] = (int)first;
        points *= (most ? most : count) + 2.0 * grid->halo[axis] + 1;
    }
    for (int axis = frame->axis_count; axis < 3; ++axis) block->count[axis] = 1;
    if (points <= INT_MAX) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "the block %s has 2^31 points or more with its halo",
                        name.text);
}
