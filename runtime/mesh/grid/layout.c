/* From the blocks that each rank names to the rows and columns of the whole grid. */
#include "mesh/grid/grid.h"

#include <stdlib.h>
#include <string.h>

typedef struct held_block {
    halogen_grid_block block;
    int rank;
} held_block;

/* The first axis is fastest. It also orders a `held_block`, which begins with its block. */
static int by_first_cell(const void *left, const void *right)
{
    const halogen_grid_block *blocks[] = {left, right};
    int axis = 2;
    while (axis > 0 && blocks[0]->first[axis] == blocks[1]->first[axis]) --axis;
    return blocks[0]->first[axis] - blocks[1]->first[axis];
}

static int ascending(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* ---- Gathering ---- */

/* Collective. Says where this rank's blocks are among all. */
static halogen_status count_blocks(MPI_Comm comm, int rank, int own_count, int *start, int *total)
{
    int rank_count = 0;
    MPI_Comm_size(comm, &rank_count);
    int *counts = calloc((size_t)rank_count, sizeof *counts);
    halogen_status status =
        halogen_agree(comm, counts ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a grid"), NULL, NULL);
    if (counts && status == HALOGEN_OK) {
        counts[rank] = own_count;
        status = halogen_reduce_in_place(comm, counts, (size_t)rank_count, MPI_INT, MPI_SUM);
    }
    int64_t sum = 0;
    for (int other = 0; counts && other < rank_count; sum += counts[other++]) {
        if (other == rank) *start = (int)sum;
    }
    free(counts);
    HALOGEN_TRY(status);
    if (sum == 0) return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "no rank has given a block");
    if (sum > HALOGEN_MOST_DOMAINS) {
        return HALOGEN_FAIL(HALOGEN_ERROR_LIMIT, "the ranks hold %lld blocks, which is too many",
                            (long long)sum);
    }
    *total = (int)sum;
    return HALOGEN_OK;
}

static halogen_grid_layout *new_layout(const halogen_frame *own, size_t count)
{
    halogen_grid_layout *made = calloc(1, sizeof *made);
    if (!made) return NULL;
    *made = (halogen_grid_layout){*own, *own->grid, .block_count = (int)count};
    made->frame.grid = &made->grid;
    made->frame.blocks = made->blocks = calloc(count + 1, sizeof *made->blocks);
    made->ranks = calloc(count + 1, sizeof *made->ranks);
    bool has_room = made->blocks && made->ranks;
    for (int axis = 0; axis < 3; ++axis) {
        made->cuts[axis] = calloc(2 * count + 2, sizeof **made->cuts);
        has_room = has_room && made->cuts[axis];
    }
    if (!has_room) halogen_free_layout(made);
    return has_room ? made : NULL;
}

void halogen_free_layout(halogen_grid_layout *layout)
{
    if (!layout) return;
    for (int axis = 0; axis < 3; ++axis) free(layout->cuts[axis]);
    free(layout->blocks);
    free(layout->ranks);
    free(layout);
}

/* ---- Rows and columns ---- */

static void find_cuts(halogen_grid_layout *layout, int axis)
{
    int *cuts = layout->cuts[axis];
    size_t count = 0;
    cuts[count++] = 0;
    cuts[count++] = layout->grid.size[axis];
    for (int domain = 0; domain < layout->block_count; ++domain) {
        const halogen_grid_block *block = &layout->blocks[domain];
        cuts[count++] = block->first[axis];
        cuts[count++] = block->first[axis] + block->count[axis];
    }
    qsort(cuts, count, sizeof *cuts, ascending);
    int *last = &layout->part_counts[axis];
    for (size_t i = 1; i < count; ++i) {
        if (cuts[i] != cuts[*last]) cuts[++*last] = cuts[i];
    }
}

int halogen_part_with(const halogen_grid_layout *layout, int axis, int cell)
{
    int low = 0;
    for (int high = layout->part_counts[axis]; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(layout->cuts[axis][middle] <= cell ? &low : &high) = middle;
    }
    return low;
}

void halogen_parts_of(const halogen_grid_layout *layout, const halogen_grid_block *block,
                      int parts[3])
{
    for (int axis = 0; axis < 3; ++axis)
        parts[axis] = halogen_part_with(layout, axis, block->first[axis]);
}

int halogen_domain_at(const halogen_grid_layout *layout, const int parts[3])
{
    halogen_grid_block wanted = {.first = {0}};
    for (int axis = 0; axis < 3; ++axis) wanted.first[axis] = layout->cuts[axis][parts[axis]];
    const halogen_grid_block *found =
        bsearch(&wanted, layout->blocks, (size_t)layout->block_count, sizeof wanted, by_first_cell);
    return found ? (int)(found - layout->blocks) : -1;
}

/* ---- Checking ---- */

static bool overlap_along(const halogen_grid_block *one, const halogen_grid_block *other, int axis)
{
    return one->first[axis] < other->first[axis] + other->count[axis] &&
           other->first[axis] < one->first[axis] + one->count[axis];
}

/* Names the block that overlaps `domain`, or else one that ends or begins within its span. */
static halogen_status refuse_misfit(const halogen_grid_layout *layout, int index_base, int domain,
                                    int axis)
{
    const halogen_grid_block *block = &layout->blocks[domain];
    int culprit = domain;
    bool overlaps = false;
    for (int number = 0; number < layout->block_count && !overlaps; ++number) {
        const halogen_grid_block *other = &layout->blocks[number];
        if (number == domain || !overlap_along(block, other, axis)) continue;
        overlaps = overlap_along(block, other, 0) && overlap_along(block, other, 1) &&
                   overlap_along(block, other, 2);
        if (overlaps || other->first[axis] != block->first[axis] ||
            other->count[axis] != block->count[axis])
            culprit = number;
    }
    char fault[128] = "overlap";
    if (!overlaps) {
        snprintf(fault, sizeof fault, "do not line up in %c: all rows must be cut alike",
                 "xyz"[axis]);
    }
    const int axes = layout->frame.axis_count;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "the blocks %s of rank %d and %s of rank %d %s",
                        halogen_name_block(axes, index_base, block).text, layout->ranks[domain],
                        halogen_name_block(axes, index_base, &layout->blocks[culprit]).text,
                        layout->ranks[culprit], fault);
}

static halogen_status check_blocks(const halogen_grid_layout *layout, int index_base)
{
    for (int domain = 0; domain < layout->block_count; ++domain) {
        const halogen_grid_block *block = &layout->blocks[domain];
        int parts[3];
        halogen_parts_of(layout, block, parts);
        for (int axis = 0; axis < 3; ++axis) {
            if (layout->cuts[axis][parts[axis] + 1] != block->first[axis] + block->count[axis])
                return refuse_misfit(layout, index_base, domain, axis);
        }
        if (domain > 0 && by_first_cell(block - 1, block) == 0)
            return refuse_misfit(layout, index_base, domain - 1, 0);
    }
    return HALOGEN_OK;
}

halogen_status halogen_lay_out_grid(MPI_Comm comm, const halogen_frame *own, int own_count,
                                    int index_base, halogen_grid_layout **layout)
{
    int rank = 0;
    int start = 0;
    int count = 0;
    MPI_Comm_rank(comm, &rank);
    HALOGEN_TRY(count_blocks(comm, rank, own_count, &start, &count));
    held_block *all = calloc((size_t)count + 1, sizeof *all);
    halogen_grid_layout *made = *layout = new_layout(own, (size_t)count);
    halogen_status status =
        halogen_agree(comm, all && made ? HALOGEN_OK : HALOGEN_OUT_OF_MEMORY("a grid"), NULL, NULL);
    if (all && made && status == HALOGEN_OK) {
        for (int i = 0; i < own_count; ++i) all[start + i] = (held_block){own->blocks[i], rank};
        status = halogen_reduce_in_place(comm, all, (size_t)count * (sizeof *all / sizeof(int)),
                                         MPI_INT, MPI_SUM);
    }
    if (all && made && status == HALOGEN_OK) {
        qsort(all, (size_t)count, sizeof *all, by_first_cell);
        for (int domain = 0; domain < count; ++domain) {
            made->blocks[domain] = all[domain].block;
            made->ranks[domain] = all[domain].rank;
        }
        for (int axis = 0; axis < 3; ++axis) find_cuts(made, axis);
        status = check_blocks(made, index_base);
    }
    free(all);
    return status;
}

bool halogen_is_compiled_grid(const halogen_grid_layout *layout, const halogen_mesh *mesh)
{
    const halogen_frame *compiled = mesh->outline->frame;
    return layout->block_count == mesh->domain_count &&
           halogen_digest_grid(compiled->grid) == halogen_digest_grid(&layout->grid) &&
           memcmp(compiled->blocks, layout->blocks,
                  (size_t)layout->block_count * sizeof *layout->blocks) == 0;
}

/* ---- A context's ---- */

static halogen_status close_layout(halogen_context *context);
static const halogen_extension layout_extension = {.close_context = close_layout};

static halogen_status close_layout(halogen_context *context)
{
    halogen_free_layout(
        *(halogen_grid_layout **)halogen_attached(&context->attachments, &layout_extension));
    return HALOGEN_OK;
}

halogen_status halogen_give_layout(halogen_context *context, halogen_grid_layout *layout)
{
    halogen_grid_layout **kept =
        halogen_attach(&context->attachments, &layout_extension, sizeof(void *));
    if (kept) {
        *kept = layout;
        return HALOGEN_OK;
    }
    halogen_free_layout(layout);
    return HALOGEN_OUT_OF_MEMORY("a grid");
}

const halogen_grid_layout *halogen_layout_of(const halogen_context *context)
{
    halogen_grid_layout *const *kept = halogen_attached(&context->attachments, &layout_extension);
    return kept ? *kept : NULL;
}
