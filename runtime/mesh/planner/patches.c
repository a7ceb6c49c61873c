/* Finds the faces and edges among the copies that a gather-scatter joins, however its elements are
 * ordered and turned. generator/plan/patches.py does the same for a mesh that is compiled in. */
#include "mesh/planner/planner.h"

#include <stdlib.h>

#define LONGEST_LINE 8
#define MOST_LINES 32
#define SHORTEST_AXIS 3
#define LONGEST_STRIDE 256
/* The rows of an element's faces alternate, so a row's neighbour is one of the next few. */
#define CANDIDATES 64
#define SAMPLED_ROWS 2048
#define FEWEST_ROWS_IN_A_PATCH 4

typedef struct finder {
    const halogen_table_job *job;
    /* By first point: 1 + the number of its row, while that is in no patch. */
    uint32_t *free_rows;
    ptrdiff_t point_count;
} finder;

/* Whether each row of the patch's first line is still free when shifted by `times` strides. */
static bool is_free(const finder *all, const halogen_patch *patch, const int32_t *strides,
                    int times)
{
    for (int i = 0; i < patch->length; ++i) {
        const uint32_t *row = NULL;
        for (int k = 0; k < patch->copy_count; ++k) {
            const ptrdiff_t point =
                (ptrdiff_t)patch->copies[k].start + i * patch->copies[k].along + times * strides[k];
            if (k == 0 && (point >= all->point_count || !all->free_rows[point])) return false;
            if (k == 0) row = &all->job->points[(all->free_rows[point] - 1) * all->job->columns];
            if (row[k] != point) return false;
        }
    }
    return true;
}

/* Returns the length of the first axis that leads from the row to one of the next, or 1. */
static int find_axis(const finder *all, const halogen_patch *patch, ptrdiff_t row, int longest,
                     int32_t *strides)
{
    const halogen_table_job *job = all->job;
    for (ptrdiff_t other = row + 1; other < job->rows && other < row + CANDIDATES; ++other) {
        const uint32_t *points = &job->points[other * job->columns];
        bool is_near = all->free_rows[*points] && *points > (uint32_t)patch->copies->start;
        for (int k = 0; is_near && k < patch->copy_count; ++k) {
            strides[k] = (int32_t)points[k] - patch->copies[k].start;
            is_near = abs(strides[k]) <= LONGEST_STRIDE;
        }
        int length = 1;
        while (is_near && length < longest && is_free(all, patch, strides, length)) ++length;
        if (length >= SHORTEST_AXIS) return length;
    }
    return 1;
}

static void take_rows(const finder *all, const halogen_patch *patch)
{
    uint32_t *line = &all->free_rows[patch->copies->start];
    for (ptrdiff_t j = 0; j < patch->lines; ++j) {
        for (ptrdiff_t i = 0; i < patch->length; ++i)
            line[j * patch->copies->across + i * patch->copies->along] = 0;
    }
}

static uint8_t form_of(const halogen_patch *patch)
{
    bool is_contiguous = patch->length >= 4;
    bool are_alike = true;
    for (int k = 0; k < patch->copy_count; ++k) {
        is_contiguous &= patch->copies[k].along == 1;
        are_alike &= patch->copies[k].along == patch->copies->along &&
                     patch->copies[k].across == patch->copies->across;
    }
    if (is_contiguous) return HALOGEN_PATCH_CONTIGUOUS;
    return are_alike ? HALOGEN_PATCH_ALIKE : HALOGEN_PATCH_TURNED;
}

static halogen_patch grow_patch(const finder *all, ptrdiff_t row)
{
    const halogen_table_job *job = all->job;
    halogen_patch patch = {(uint8_t)job->columns, 1, .lines = 1};
    for (int k = 0; k < patch.copy_count; ++k)
        patch.copies[k].start = (int32_t)job->points[row * job->columns + k];
    int32_t strides[HALOGEN_PATCH_COPIES] = {0};
    patch.length = (uint8_t)find_axis(all, &patch, row, LONGEST_LINE, strides);
    for (int k = 0; patch.length > 1 && k < patch.copy_count; ++k)
        patch.copies[k].along = (int16_t)strides[k];
    take_rows(all, &patch);
    if (patch.length > 1) patch.lines = (uint8_t)find_axis(all, &patch, row, MOST_LINES, strides);
    for (int k = 0; patch.lines > 1 && k < patch.copy_count; ++k)
        patch.copies[k].across = (int16_t)strides[k];
    take_rows(all, &patch);
    patch.form = form_of(&patch);
    return patch;
}

/* Lists them in `found`, with a key for each in `order`. Returns false once they prove too many. */
static bool list_patches(finder *all, const halogen_table_route *route, size_t room,
                         halogen_patch *found, halogen_pairs *order)
{
    size_t rows = 0;
    for (all->job = route->jobs; all->job; all->job = all->job->next) {
        const halogen_table_job *job = all->job;
        if (!halogen_fits_patches(job)) continue;
        for (ptrdiff_t row = 0; row < job->rows; ++row)
            all->free_rows[job->points[row * job->columns]] = (uint32_t)row + 1;
        for (ptrdiff_t row = 0; row < job->rows; ++row, ++rows) {
            if (!all->free_rows[job->points[row * job->columns]]) continue;
            if (order->count == room || FEWEST_ROWS_IN_A_PATCH * order->count > rows + SAMPLED_ROWS)
                return false;
            const halogen_patch patch = found[order->count] = grow_patch(all, row);
            order->items[order->count] =
                (halogen_pair){(uint64_t)patch.copies[patch.copy_count - 1].start, order->count};
            ++order->count;
        }
    }
    return true;
}

static halogen_status keep_patches(halogen_tables *tables, halogen_table_route *route,
                                   const halogen_patch *found, halogen_pairs *order)
{
    HALOGEN_TRY(halogen_pairs_sort(order, HALOGEN_BY_MAJOR));
    halogen_patch *kept = halogen_tables_take(tables, order->count, sizeof *kept);
    if (!kept) return HALOGEN_OUT_OF_MEMORY("the faces and edges of a mesh");
    for (size_t i = 0; i < order->count; ++i) kept[i] = found[order->items[i].minor];
    route->patches = kept;
    route->patch_count = (ptrdiff_t)order->count;
    return HALOGEN_OK;
}

halogen_status halogen_find_patches(halogen_tables *tables, halogen_table_route *route)
{
    size_t rows = 0;
    for (const halogen_table_job *job = route->jobs; job; job = job->next)
        rows += halogen_fits_patches(job) ? (size_t)job->rows : 0;
    const size_t room = rows / FEWEST_ROWS_IN_A_PATCH;
    if (room == 0) return HALOGEN_OK;
    const size_t bytes = (size_t)route->to_reach * sizeof(uint32_t);
    finder all = {NULL, halogen_in_huge_pages(calloc(bytes, 1), bytes), route->to_reach};
    halogen_patch *found = malloc(room * sizeof *found);
    halogen_pairs order = {0};
    halogen_status status = all.free_rows && found
                                ? halogen_pairs_reserve(&order, room)
                                : HALOGEN_OUT_OF_MEMORY("the faces and edges of a mesh");
    if (status == HALOGEN_OK && list_patches(&all, route, room, found, &order))
        status = keep_patches(tables, route, found, &order);
    halogen_pairs_free(&order);
    free(found);
    free(all.free_rows);
    return status;
}
