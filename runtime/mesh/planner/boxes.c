/* Finds the boxes among the points that a job moves: the rows and columns of a structured mesh. */
#include "mesh/planner/planner.h"

#include <string.h>

/* Points in a box, on average. Below this, its set-up costs more than a table's loads. All layers
 * share most of that set-up. */
#define SMALLEST_BOX 32
#define SMALLEST_LAYERED_BOX 12
#define FEWEST_LINES 3 /* any two would make a box, and the second may begin a real one */

static bool is_negating(const halogen_table_job *job)
{
    return job->kind == HALOGEN_KIND_COPY_NEGATED || job->kind == HALOGEN_KIND_UNPACK_NEGATED;
}

/* One row of a job that only moves values. */
static halogen_box move_at(const halogen_table_job *job, ptrdiff_t row)
{
    const int32_t listed = (int32_t)job->points[job->columns * row];
    const int32_t other =
        (int32_t)(job->columns == 2 ? job->points[2 * row + 1] : job->first[0] + row);
    const bool packs = job->kind == HALOGEN_KIND_PACK;
    return (halogen_box){packs ? other : listed, packs ? listed : other, .span = 1, .lines = 1};
}

/* The consecutive points from `*row` on, which it moves past them. Its span is 0 at the end. */
static halogen_box take_line(const halogen_table_job *job, ptrdiff_t *row)
{
    if (*row == job->rows) return (halogen_box){0};
    halogen_box line = move_at(job, (*row)++);
    for (; *row < job->rows; ++*row, ++line.span) {
        const halogen_box next = move_at(job, *row);
        if (next.to - line.to != line.span || next.from - line.from != line.span) break;
    }
    return line;
}

/* Whether the line follows the box's last. A second one sets its steps. */
static bool continues(halogen_box *box, halogen_box line)
{
    if (box->lines == 1) {
        box->to_step = line.to - box->to;
        box->from_step = line.from - box->from;
    }
    return line.span == box->span && line.span > 0 && line.twin_span == box->twin_span &&
           line.to_twin == box->to_twin && line.from_twin == box->from_twin &&
           line.to - box->to == (int64_t)box->lines * box->to_step &&
           line.from - box->from == (int64_t)box->lines * box->from_step;
}

/* A line, and the next one as its twin if that is asked for. */
static halogen_box take_lines(const halogen_table_job *job, ptrdiff_t *row, bool with_twin)
{
    halogen_box line = take_line(job, row);
    if (!with_twin) return line;
    const halogen_box twin = take_line(job, row);
    line.twin_span = twin.span;
    line.to_twin = twin.to - line.to;
    line.from_twin = twin.from - line.from;
    return line;
}

static halogen_box take_box(const halogen_table_job *job, ptrdiff_t row, bool with_twin)
{
    halogen_box box = take_lines(job, &row, with_twin);
    while (continues(&box, take_lines(job, &row, with_twin))) ++box.lines;
    return box;
}

/* Returns how many there are, or more than `most`. It lists them unless `boxes` is NULL. */
static ptrdiff_t list_boxes(const halogen_table_job *job, ptrdiff_t most, halogen_box *boxes)
{
    const bool negates = is_negating(job);
    ptrdiff_t count = 0;
    for (ptrdiff_t row = 0; row < job->rows && count <= most; ++count) {
        halogen_box box = take_box(job, row, false);
        if (box.lines < FEWEST_LINES && !negates) box = take_box(job, row, true);
        if (box.lines < FEWEST_LINES) box = (halogen_box){box.to, box.from, box.span, .lines = 1};
        box.negates = negates;
        row += ((ptrdiff_t)box.span + box.twin_span) * box.lines;
        if (boxes) boxes[count] = box;
    }
    return count;
}

halogen_box_use halogen_box_use_of(const halogen_layout *layout)
{
    if (layout->nproma || layout->point_stride || layout->wire_float32) return HALOGEN_NO_BOXES;
    return halogen_values_of(layout).is_float ? HALOGEN_ALL_BOXES : HALOGEN_UNSIGNED_BOXES;
}

halogen_status halogen_find_boxes(halogen_tables *tables, const halogen_table_job *job,
                                  const halogen_layout *layout, halogen_step *step)
{
    if (halogen_box_use_of(layout) <
        (is_negating(job) ? HALOGEN_ALL_BOXES : HALOGEN_UNSIGNED_BOXES))
        return HALOGEN_OK;
    const ptrdiff_t most = job->rows / (layout->layers > 1 ? SMALLEST_LAYERED_BOX : SMALLEST_BOX);
    const ptrdiff_t count = list_boxes(job, most, NULL);
    if (count > most) return HALOGEN_OK;
    halogen_box *boxes = halogen_tables_take(tables, (size_t)count, sizeof *boxes);
    if (!boxes) return HALOGEN_OUT_OF_MEMORY("a table of boxes");
    list_boxes(job, most, boxes);
    step->kernel = halogen_move_boxes;
    step->table = boxes;
    step->first[0] = count;
    return HALOGEN_OK;
}

bool halogen_join_boxes(halogen_tables *tables, halogen_step *before, const halogen_step *step)
{
    if (before->kernel != halogen_move_boxes || step->kernel != halogen_move_boxes ||
        before->role != step->role)
        return false;
    const size_t counts[] = {(size_t)before->first[0], (size_t)step->first[0]};
    halogen_box *both = halogen_tables_take(tables, counts[0] + counts[1], sizeof *both);
    if (!both) return false;
    memcpy(both, before->table, counts[0] * sizeof *both);
    memcpy(both + counts[0], step->table, counts[1] * sizeof *both);
    before->table = both;
    before->rows += step->rows;
    before->first[0] += step->first[0];
    return true;
}
