/* The calls that give a builder a grid and this rank's blocks, and how those become domains. */
#include "mesh/builder/builder.h"

#include <stdlib.h>

static halogen_status check_has_frame(const halogen_builder *builder)
{
    if (builder->mesh->outline->frame) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "the mesh %s is no grid: give its description 'mesh: {kind: runtime_grid, "
                        "axes: 2}', or give lists",
                        builder->mesh->name);
}

/* The description's frame, with what this rank gave. */
static halogen_frame given_frame(const halogen_builder *builder)
{
    halogen_frame frame = *builder->mesh->outline->frame;
    frame.grid = &builder->grid;
    frame.blocks = builder->blocks;
    return frame;
}

halogen_status halogen_builder_check_axes(halogen_builder *builder, const char *list, int length)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    HALOGEN_TRY(halogen_builder_note(builder, check_has_frame(builder)));
    const int axis_count = builder->mesh->outline->frame->axis_count;
    if (length == axis_count) return HALOGEN_OK;
    return halogen_builder_note(
        builder, HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                              "%s has %d values, but the description's grid has 'axes: %d'", list,
                              length, axis_count));
}

static halogen_status set_grid(halogen_builder *builder, const halogen_grid *grid)
{
    HALOGEN_TRY(check_has_frame(builder));
    if (!grid) return HALOGEN_IS_NULL("the grid");
    if (builder->grid.size[0])
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "the builder has been given a grid already");
    halogen_grid settled = *grid;
    HALOGEN_TRY(halogen_settle_grid(builder->mesh->outline->frame->axis_count, &settled));
    builder->grid = settled;
    return HALOGEN_OK;
}

halogen_status halogen_builder_grid(halogen_builder *builder, const halogen_grid *grid)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    return halogen_builder_note(builder, set_grid(builder, grid));
}

static halogen_status append_block(halogen_builder *builder, const int *first, const int *count)
{
    if (!builder->grid.size[0])
        return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "halogen_builder_grid comes before the blocks");
    if (!first || !count) return HALOGEN_IS_NULL("a block's first cell or count");
    const halogen_frame frame = given_frame(builder);
    halogen_grid_block block = {.first = {0}};
    for (int axis = 0; axis < frame.axis_count; ++axis) {
        block.first[axis] = first[axis];
        block.count[axis] = count[axis];
    }
    HALOGEN_TRY(halogen_settle_block(&frame, builder->index_base, &block));
    halogen_grid_block *blocks =
        realloc(builder->blocks, ((size_t)builder->block_count + 1) * sizeof *blocks);
    if (!blocks) return HALOGEN_OUT_OF_MEMORY("the list of blocks");
    builder->blocks = blocks;
    blocks[builder->block_count++] = block;
    return HALOGEN_OK;
}

halogen_status halogen_builder_block(halogen_builder *builder, const int *first, const int *count)
{
    if (!builder) return HALOGEN_IS_NULL("the builder");
    return halogen_builder_note(builder, append_block(builder, first, count));
}

halogen_status halogen_check_builder_form(const halogen_builder *builder)
{
    const halogen_mesh *mesh = builder->mesh;
    if (builder->grid.size[0] && builder->domain_count > 0) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "the builder was given a grid and also halogen_builder_points: a grid "
                            "works out its own points and lists");
    }
    if (builder->grid.size[0] || !mesh->outline->frame || mesh->domain_count > 0) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE,
                        "the mesh %s is a grid, so every rank calls halogen_builder_grid",
                        mesh->name);
}

static halogen_status add_domains(halogen_builder *builder, const halogen_grid_layout *layout)
{
    const halogen_outline *outline = builder->mesh->outline;
    for (int i = 0; i < builder->block_count; ++i) {
        int parts[3];
        halogen_parts_of(layout, &builder->blocks[i], parts);
        const int domain = halogen_domain_at(layout, parts);
        for (int location = 0; location < outline->location_count; ++location) {
            int points = 1;
            for (int axis = 0; axis < layout->frame.axis_count; ++axis)
                points *= halogen_array_length(&layout->frame, location, domain, axis);
            HALOGEN_TRY(
                halogen_builder_points(builder, domain, outline->locations[location], points));
        }
    }
    return HALOGEN_OK;
}

halogen_status halogen_number_blocks(halogen_builder *builder, MPI_Comm comm,
                                     halogen_grid_layout **layout)
{
    const halogen_frame frame = given_frame(builder);
    halogen_status status =
        halogen_lay_out_grid(comm, &frame, builder->block_count, builder->index_base, layout);
    if (status == HALOGEN_OK) status = add_domains(builder, *layout);
    return halogen_agree(comm, status, NULL, NULL);
}
