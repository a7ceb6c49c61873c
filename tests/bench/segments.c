/* Table-driven pack, copy and unpack, as a careful modeller writes them: 32-bit indices in address
 * order, a loop for each type, signs kept out of the plain loops, and memcpy for long points. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

#define SHORTEST_MEMCPY 8

/* One side of a move. A buffer has no list of points. */
typedef struct side {
    void *values;
    const int *points;
    ptrdiff_t layer_points;
} side;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and an operator. */
#define MOVE_LOOPS(type, sign, to_point, from_point)                                               \
    for (ptrdiff_t layer = 0; layer < layers; ++layer) {                                           \
        type *restrict out = (type *)to.values + layer * to.layer_points * width;                  \
        const type *restrict in = (const type *)from.values + layer * from.layer_points * width;   \
        if (width == 1) {                                                                          \
            for (int k = 0; k < count; ++k) out[to_point] = sign in[from_point];                   \
        } else if (!part->negated && width >= SHORTEST_MEMCPY) {                                   \
            for (int k = 0; k < count; ++k) {                                                      \
                memcpy(out + width * to_point, in + width * from_point, part->field->unit_bytes);  \
            }                                                                                      \
        } else {                                                                                   \
            for (int k = 0; k < count; ++k) {                                                      \
                type *restrict out_point = out + width * to_point;                                 \
                const type *restrict in_point = in + width * from_point;                           \
                for (ptrdiff_t v = 0; v < width; ++v) out_point[v] = sign in_point[v];             \
            }                                                                                      \
        }                                                                                          \
    }

#define DEFINE_MOVE(name, type, sign)                                                              \
    static void name(const segment *part, side to, side from)                                      \
    {                                                                                              \
        const ptrdiff_t width = part->field->width;                                                \
        const ptrdiff_t layers = part->field->layers;                                              \
        const int count = part->count;                                                             \
        const int *restrict to_points = to.points;                                                 \
        const int *restrict from_points = from.points;                                             \
        if (!to_points) {                                                                          \
            MOVE_LOOPS(type, +, k, from_points[k])                                                 \
        } else if (!from_points) {                                                                 \
            MOVE_LOOPS(type, sign, to_points[k], k)                                                \
        } else {                                                                                   \
            MOVE_LOOPS(type, sign, to_points[k], from_points[k])                                   \
        }                                                                                          \
    }

#define DEFINE_NEGATE(name, type)                                                                  \
    static void name(const segment *part, side to)                                                 \
    {                                                                                              \
        const ptrdiff_t width = part->field->width;                                                \
        for (ptrdiff_t layer = 0; layer < part->field->layers; ++layer) {                          \
            type *values = (type *)to.values + layer * to.layer_points * width;                    \
            for (int k = 0; k < part->count && width == 1; ++k) {                                  \
                values[to.points[k]] = -values[to.points[k]];                                      \
            }                                                                                      \
            for (int k = 0; k < part->count && width > 1; ++k) {                                   \
                type *point = values + width * to.points[k];                                       \
                for (ptrdiff_t v = 0; v < width; ++v) point[v] = -point[v];                        \
            }                                                                                      \
        }                                                                                          \
    }

#define DEFINE_TYPE(name, type)                                                                    \
    DEFINE_MOVE(move_##name, type, +)                                                              \
    DEFINE_MOVE(move_negated_##name, type, -)                                                      \
    DEFINE_NEGATE(negate_##name, type)
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TYPE(float64, double)
DEFINE_TYPE(float32, float)
DEFINE_TYPE(int32, uint32_t)
DEFINE_TYPE(int64, uint64_t)

static const struct {
    void (*move[2])(const segment *, side, side);
    void (*negate)(const segment *, side);
} by_type[] = {
    [REFERENCE_FLOAT64] = {{move_float64, move_negated_float64}, negate_float64},
    [REFERENCE_FLOAT32] = {{move_float32, move_negated_float32}, negate_float32},
    [REFERENCE_INT32] = {{move_int32, move_negated_int32}, negate_int32},
    [REFERENCE_INT64] = {{move_int64, move_negated_int64}, negate_int64},
};

static void move(const segment *part, side to, side from)
{
    by_type[part->field->reference->type].move[part->negated](part, to, from);
}

static side source_of(const segment *part)
{
    const problem_field *field = part->field;
    return (side){array_of(field, part->from), part->htob, field->reference->size[part->from]};
}

static side target_of(const segment *part)
{
    const problem_field *field = part->field;
    return (side){array_of(field, part->to), part->btoh, field->reference->size[part->to]};
}

static size_t segment_bytes(const segment *part)
{
    return ((size_t)(part->count * part->field->layers) * part->field->unit_bytes + 7) / 8 * 8;
}

size_t segments_bytes(const segments *list)
{
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; ++i) bytes += segment_bytes(&list->items[i]);
    return bytes;
}

void segments_pack(const segments *list, char *buffer)
{
    for (const segment *part = list->items; part < list->items + list->count; ++part) {
        move(part, (side){buffer, NULL, part->count}, source_of(part));
        buffer += segment_bytes(part);
    }
}

void segments_unpack(const segments *list, const char *buffer)
{
    for (const segment *part = list->items; part < list->items + list->count; ++part) {
        move(part, target_of(part), (side){(char *)buffer, NULL, part->count});
        buffer += segment_bytes(part);
    }
}

void segments_copy(const segments *list)
{
    for (const segment *part = list->items; part < list->items + list->count; ++part) {
        move(part, target_of(part), source_of(part));
    }
}

void segments_apply_signs(const segments *list)
{
    for (const segment *part = list->items; part < list->items + list->count; ++part) {
        if (part->negated) by_type[part->field->reference->type].negate(part, target_of(part));
    }
}

static segment make_segment(const problem_field *field, const transfer *first, int count)
{
    segment part = {field, first->from, first->to, first->negated, count, NULL, NULL};
    part.htob = reference_allocate((size_t)count, sizeof *part.htob);
    part.btoh = reference_allocate((size_t)count, sizeof *part.btoh);
    for (int k = 0; k < count; ++k) {
        part.htob[k] = (int)first[k].htob;
        part.btoh[k] = (int)first[k].btoh;
    }
    return part;
}

/* Returns how many segments there are, and makes them unless `items` is NULL. */
static size_t find_segments(const problem *task, int from_rank, int to_rank, segment *items)
{
    size_t count = 0;
    for (int i = 0; i < task->exchange->field_count; ++i) {
        const problem_field *field = &task->fields[i];
        const transfer *last = field->transfers + field->transfer_count;
        for (const transfer *first = field->transfers, *end = first; first < last; first = end) {
            while (end < last && end->from == first->from && end->to == first->to &&
                   end->negated == first->negated) {
                ++end;
            }
            const int sender = task->domain_rank[first->from];
            const bool wanted = from_rank == OTHER_RANKS ? sender != to_rank : sender == from_rank;
            if (!wanted || task->domain_rank[first->to] != to_rank) continue;
            if (items) items[count] = make_segment(field, first, (int)(end - first));
            ++count;
        }
    }
    return count;
}

segments segments_between(const problem *task, int from_rank, int to_rank)
{
    segment *items =
        reference_allocate(find_segments(task, from_rank, to_rank, NULL), sizeof *items);
    return (segments){items, find_segments(task, from_rank, to_rank, items)};
}

void segments_free(segments *list)
{
    for (size_t i = 0; i < list->count; ++i) {
        free(list->items[i].htob);
        free(list->items[i].btoh);
    }
    free(list->items);
}
