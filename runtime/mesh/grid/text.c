/* A grid as a description would have it. */
#include "mesh/grid/grid.h"

static void write_numbers(FILE *file, const char *key, const int *numbers, int count)
{
    fprintf(file, "  %s: [", key);
    for (int i = 0; i < count; ++i) fprintf(file, "%s%d", i ? ", " : "", numbers[i]);
    fputs("]\n", file);
}

static void write_borders(const halogen_grid *grid, int axis_count, FILE *file)
{
    static const char *const folds[] = {
        [HALOGEN_NO_FOLD] = "",
        [HALOGEN_FOLD_NORTH_F] = "  fold: north\n  pivot: F\n",
        [HALOGEN_FOLD_NORTH_T] = "  fold: north\n  pivot: T\n",
        [HALOGEN_FOLD_POLES] = "  fold: poles\n",
    };
    for (int axis = 0; axis < axis_count; ++axis)
        fprintf(file, "%s%s", axis ? ", " : "  periodic: [",
                grid->periodic[axis] ? "true" : "false");
    fprintf(file, "]\n%s", folds[grid->fold]);
    int walls = 0;
    for (int side = 0; side < 2 * axis_count; ++side) {
        const halogen_wall wall = halogen_wall_at(grid, side);
        if (!wall) continue;
        fprintf(file, "%s%s: %s", walls++ ? ", " : "  walls: {", halogen_side_names[side],
                wall == HALOGEN_WALL_MIRROR ? "mirror" : "nearest");
    }
    if (walls) fputs("}\n", file);
}

static void write_blocks(const halogen_grid_layout *layout, FILE *file)
{
    fputs("  blocks:\n", file);
    for (int axis = 0; axis < layout->frame.axis_count; ++axis) {
        const int *cuts = layout->cuts[axis];
        for (int part = 0; part < layout->part_counts[axis]; ++part)
            fprintf(file, "%s%d", part ? ", " : "    - [", cuts[part + 1] - cuts[part]);
        fputs("]\n", file);
    }
}

static void write_land(const halogen_grid_layout *layout, FILE *file)
{
    const char *heading = "  omit:\n";
    int parts[3];
    for (parts[2] = 0; parts[2] < layout->part_counts[2]; ++parts[2]) {
        for (parts[1] = 0; parts[1] < layout->part_counts[1]; ++parts[1]) {
            for (parts[0] = 0; parts[0] < layout->part_counts[0]; ++parts[0]) {
                if (halogen_domain_at(layout, parts) >= 0) continue;
                fputs(heading, file);
                heading = "";
                for (int axis = 0; axis < layout->frame.axis_count; ++axis)
                    fprintf(file, "%s%d", axis ? ", " : "    - [", parts[axis]);
                fputs("]\n", file);
            }
        }
    }
}

void halogen_write_grid(const halogen_grid_layout *layout, FILE *file)
{
    const halogen_grid *grid = &layout->grid;
    const int axis_count = layout->frame.axis_count;
    fputs("mesh:\n  kind: cartesian\n", file);
    write_numbers(file, "size", grid->size, axis_count);
    write_numbers(file, "halo", grid->halo, axis_count);
    write_borders(grid, axis_count, file);
    fputs("  staggered: true\n", file);
    if (grid->nonsymmetric) fputs("  symmetric: false\n", file);
    if (grid->without_corners) fputs("  corners: false\n", file);
    if (grid->block_size[0]) write_numbers(file, "block_size", grid->block_size, axis_count);
    write_blocks(layout, file);
    write_land(layout, file);
}
