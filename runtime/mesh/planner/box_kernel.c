/* Moves boxes of any type and width, as bytes. Each box gets a loop that suits its lines, and cache
 * lines are asked for as generator/plan/prefetch.py would have a specialised kernel do. */
#include "mesh/planner/planner.h"

#include "halogen_kernel.h"

#include <stdlib.h>

#define CACHE_LINE 64
#define SMALLEST_PREFETCHED_ARRAY (512 << 10)
#define MOST_ROWS_A_LAYER_AHEAD 4096
#define CACHE_LINES_AHEAD 128
#define LONGEST_PREFETCH 1024 /* after which the processor has seen a stream */
#define SHEETS_AT_ONCE 32

#ifdef __GNUC__
#define SPECIALISED static inline __attribute__((always_inline))
#else
#define SPECIALISED static inline
#endif

/* How a box lies in one of its two arrays, in bytes. */
typedef struct sheet_end {
    ptrdiff_t start, step, twin;
    ptrdiff_t ahead;                /* each line asks for what lies so far on, unless it is 0 */
    ptrdiff_t row_start, row_bytes; /* or if they are dense, all of them are asked for at once */
} sheet_end;

/* A box within one layer. */
typedef struct sheet sheet;
typedef void sheet_loop(char *restrict to, const char *restrict from, const sheet *box);
struct sheet {
    sheet_loop *loop;
    sheet_end to, from;
    ptrdiff_t lines, span, twin_span;
    uint64_t signs; /* the bits to flip in eight bytes */
};

/* ---- Loops ---- */

#define EACH_LINE(box)                                                                             \
    for (ptrdiff_t left = (box).lines; left > 0;                                                   \
         --left, to += (box).to.step, from += (box).from.step)

SPECIALISED void ask_ahead(const sheet *box, const char *to, const char *from, ptrdiff_t bytes)
{
    if (box->to.ahead) HALOGEN_PREFETCH(*to, box->to.ahead, (size_t)bytes);
    if (box->from.ahead) HALOGEN_PREFETCH(*from, box->from.ahead, (size_t)bytes);
}

/* Of one to two pieces. Its end is moved in a piece that may overlap the first. Stores to a message
 * wait for the reader's core, so there are no more of them than this needs. */
SPECIALISED void move_span(char *restrict to, const char *restrict from, const sheet *box,
                           ptrdiff_t span, ptrdiff_t piece)
{
    memcpy(to, from, (size_t)piece);
    if (span > piece + piece / 2) {
        memcpy(to + span - piece, from + span - piece, (size_t)piece);
    } else if (span > piece) {
        memcpy(to + span - piece / 2, from + span - piece / 2, (size_t)piece / 2);
    }
    ask_ahead(box, to, from, 1);
    if (piece == CACHE_LINE && span > piece) ask_ahead(box, to + piece, from + piece, 1);
}

SPECIALISED void move_lines(char *restrict to, const char *restrict from, sheet box,
                            ptrdiff_t piece, bool has_twins, bool asks_to, bool asks_from)
{
    box.to.ahead *= asks_to;
    box.from.ahead *= asks_from;
    EACH_LINE(box)
    {
        move_span(to, from, &box, box.span, piece);
        if (has_twins)
            move_span(to + box.to.twin, from + box.from.twin, &box, box.twin_span, piece);
    }
}

/* A pack and an unpack get loops that know their prefetches, since branches show in so short a one.
 */
SPECIALISED void move_short_lines(char *restrict to, const char *restrict from, const sheet *box,
                                  ptrdiff_t piece, bool has_twins)
{
    if (box->to.ahead && !box->from.ahead) {
        move_lines(to, from, *box, piece, has_twins, true, false);
    } else if (box->from.ahead && !box->to.ahead) {
        move_lines(to, from, *box, piece, has_twins, false, true);
    } else {
        move_lines(to, from, *box, piece, has_twins, true, true);
    }
}

#define DEFINE_LOOPS(piece)                                                                        \
    static void move_##piece(char *restrict to, const char *restrict from, const sheet *box)       \
    {                                                                                              \
        move_short_lines(to, from, box, piece, false);                                             \
    }                                                                                              \
    static void move_twins_##piece(char *restrict to, const char *restrict from, const sheet *box) \
    {                                                                                              \
        move_short_lines(to, from, box, piece, true);                                              \
    }
#define LOOPS(piece)                                                                               \
    {                                                                                              \
        move_##piece, move_twins_##piece                                                           \
    }

DEFINE_LOOPS(4)
DEFINE_LOOPS(8)
DEFINE_LOOPS(16)
DEFINE_LOOPS(32)
DEFINE_LOOPS(64)

/* In values of four or eight bytes, which a compiler moves in vectors. */
#define DEFINE_VALUE_LOOPS(bits)                                                                   \
    SPECIALISED void flip_##bits(char *restrict to, const char *restrict from, ptrdiff_t bytes,    \
                                 ptrdiff_t direction, uint64_t signs)                              \
    {                                                                                              \
        for (ptrdiff_t i = 0; i < bytes; i += (bits) / 8) {                                        \
            uint##bits##_t value = 0;                                                              \
            memcpy(&value, from + direction * i, sizeof value);                                    \
            value ^= (uint##bits##_t)signs;                                                        \
            memcpy(to + i, &value, sizeof value);                                                  \
        }                                                                                          \
    }                                                                                              \
    static void reverse_##bits(char *restrict to, const char *restrict from, const sheet *box)     \
    {                                                                                              \
        flip_##bits(to, from, (bits) / 8 * box->lines, -1, box->signs);                            \
    }                                                                                              \
    static void negate_##bits(char *restrict to, const char *restrict from, const sheet *given)    \
    {                                                                                              \
        const sheet box = *given;                                                                  \
        EACH_LINE(box)                                                                             \
        {                                                                                          \
            if (box.span == (bits) / 8) {                                                          \
                flip_##bits(to, from, (bits) / 8, 1, box.signs);                                   \
                ask_ahead(&box, to, from, 1);                                                      \
            } else {                                                                               \
                flip_##bits(to, from, box.span, 1, box.signs);                                     \
                ask_ahead(&box, to, from, head_of(box.span));                                      \
            }                                                                                      \
        }                                                                                          \
    }

static ptrdiff_t head_of(ptrdiff_t span)
{
    return span < LONGEST_PREFETCH ? span : LONGEST_PREFETCH;
}

DEFINE_VALUE_LOOPS(32)
DEFINE_VALUE_LOOPS(64)

static void move_any(char *restrict to, const char *restrict from, const sheet *given)
{
    const sheet box = *given;
    EACH_LINE(box)
    {
        halogen_move(to, from, (size_t)box.span);
        ask_ahead(&box, to, from, head_of(box.span));
        if (!box.twin_span) continue;
        halogen_move(to + box.to.twin, from + box.from.twin, (size_t)box.twin_span);
        ask_ahead(&box, to + box.to.twin, from + box.from.twin, head_of(box.twin_span));
    }
}

static sheet_loop *choose_loop(const sheet *box, ptrdiff_t value_bytes)
{
    static sheet_loop *const by_piece[][2] = {LOOPS(4), LOOPS(8), LOOPS(16), LOOPS(32), LOOPS(64)};
    const ptrdiff_t span = box->span;
    const ptrdiff_t twin = box->twin_span ? box->twin_span : span;
    if (span == value_bytes && span >= 4 && box->to.step == span && box->from.step == -span &&
        !box->twin_span)
        return span == 8 ? reverse_64 : reverse_32; /* along a fold */
    if (box->signs) return value_bytes == 8 ? negate_64 : negate_32;
    const ptrdiff_t shorter = span < twin ? span : twin;
    const ptrdiff_t longer = span + twin - shorter;
    int size = 0;
    while (size < 4 && 8 << size <= shorter) ++size;
    const ptrdiff_t piece = 4 << size;
    if (shorter < piece || longer > 2 * piece) return move_any;
    return by_piece[size][box->twin_span > 0];
}

/* ---- From boxes to sheets ---- */

/* How one of a step's arrays is walked. */
typedef struct walk {
    ptrdiff_t point_bytes, layer_bytes;
    bool is_prefetched, looks_a_layer_ahead;
} walk;

static walk walk_of(const halogen_work *work, bool is_field, ptrdiff_t value_bytes,
                    ptrdiff_t points)
{
    const ptrdiff_t layer_bytes = points * work->width * value_bytes;
    return (walk){work->width * value_bytes, layer_bytes,
                  is_field && work->width == 1 &&
                      layer_bytes * work->layout->layers >= SMALLEST_PREFETCHED_ARRAY,
                  work->layers > 1 && work->step->rows <= MOST_ROWS_A_LAYER_AHEAD};
}

static sheet_end end_in(walk array, halogen_box box, ptrdiff_t start, ptrdiff_t step,
                        ptrdiff_t twin)
{
    const ptrdiff_t point = array.point_bytes;
    sheet_end end = {start * point, step * point, .twin = twin * point};
    const bool is_dense = labs(end.step) < CACHE_LINE && !box.twin_span;
    if (!array.is_prefetched) return end;
    if (array.looks_a_layer_ahead && is_dense) {
        const ptrdiff_t reach = end.step * (box.lines - 1);
        end.row_start = end.start + (reach < 0 ? reach : 0) + array.layer_bytes;
        end.row_bytes = head_of(labs(reach) + box.span * point);
    } else if (array.looks_a_layer_ahead) {
        end.ahead = array.layer_bytes;
    } else if (!is_dense) {
        end.ahead = end.step * (CACHE_LINES_AHEAD / (box.span * point / CACHE_LINE + 1) + 1);
    }
    return end;
}

/* A thread takes some of the lines, or some of the points of a lone line. */
static halogen_box part_of_box(halogen_box box, halogen_part part)
{
    const bool has_lines = box.lines > 1;
    int32_t *shared = has_lines ? &box.lines : &box.span;
    const int32_t skipped = (int32_t)halogen_cut(*shared, part.begin);
    box.to += skipped * (has_lines ? box.to_step : 1);
    box.from += skipped * (has_lines ? box.from_step : 1);
    *shared = (int32_t)halogen_cut(*shared, part.end) - skipped;
    return box;
}

static sheet sheet_of(halogen_box box, walk target, walk source, ptrdiff_t value_bytes)
{
    const uint64_t signs = value_bytes == 8 ? UINT64_C(1) << 63 : UINT64_C(1) << 31;
    sheet made = {NULL,
                  end_in(target, box, box.to, box.to_step, box.to_twin),
                  end_in(source, box, box.from, box.from_step, box.from_twin),
                  box.lines,
                  box.span * target.point_bytes,
                  box.twin_span * target.point_bytes,
                  box.negates ? signs : 0};
    made.loop = choose_loop(&made, value_bytes);
    return made;
}

void halogen_move_boxes(void *restrict to, const void *restrict from, const halogen_work *work)
{
    const halogen_step *step = work->step;
    const halogen_box *boxes = step->table;
    const ptrdiff_t value_bytes = (ptrdiff_t)halogen_value_bytes(work->layout);
    const walk target =
        walk_of(work, halogen_writes_field(step->role), value_bytes, work->to_points);
    const walk source =
        walk_of(work, halogen_reads_field(step->role), value_bytes, work->from_points);
    for (const halogen_box *end = boxes + step->first[0]; boxes < end;) {
        sheet sheets[SHEETS_AT_ONCE];
        sheet *last = sheets;
        while (boxes < end && last < sheets + SHEETS_AT_ONCE)
            *last++ = sheet_of(part_of_box(*boxes++, work->part), target, source, value_bytes);
        for (ptrdiff_t layer = 0; layer < work->layers; ++layer) {
            char *written = (char *)to + layer * target.layer_bytes;
            const char *read = (const char *)from + layer * source.layer_bytes;
            for (const sheet *one = sheets; one < last; ++one) {
                HALOGEN_PREFETCH(*written, one->to.row_start, (size_t)one->to.row_bytes);
                HALOGEN_PREFETCH(*read, one->from.row_start, (size_t)one->from.row_bytes);
                one->loop(written + one->to.start, read + one->from.start, one);
            }
        }
    }
}
