/* The device kernel of updates. A back end's source names its device in HALOGEN_UPDATE_DEVICE.
 *
 * A thread takes several turns of a kind that only moves values, and one of any other kind. */
#ifndef HALOGEN_DEVICE_UPDATE_H
#define HALOGEN_DEVICE_UPDATE_H

#include "halogen_device_kernel.h"

/* Here all `halogen_values` are the first member of a `halogen_device_layout`. */
#define HALOGEN_IN_BLOCK(values, point)                                                            \
    ((point)-halogen_divide(point, ((const halogen_device_layout *)(values))->by_nproma) *         \
     (uint32_t)(values)->nproma)

#include "halogen_general.h"

/* The kinds that only move values are the first. */
#define HALOGEN_LAST_MOVING_KIND HALOGEN_KIND_UNPACK_NEGATED

typedef struct halogen_ends {
    uint32_t to, from;
} halogen_ends;

/* `halogen_ends_of` for those kinds. It has no branch, so the loads of all turns overlap. */
HALOGEN_INLINE halogen_ends halogen_read_ends(const halogen_item *item, uint32_t row)
{
    const bool has_two = item->to_array && item->from_array;
    const uint32_t *points = HALOGEN_FROM(const uint32_t, item->table, row << has_two);
    const uint32_t first = HALOGEN_READ(points[0]), last = HALOGEN_READ(points[has_two]);
    const uint32_t counted = (uint32_t)item->first[0] + row;
    const halogen_ends ends = {item->to_array ? first : counted, item->from_array ? last : counted};
    return ends;
}

/* The target or the source of a thread's moves. */
typedef struct halogen_operand {
    uintptr_t value;        /* the thread's, of point 0 in its first layer */
    ptrdiff_t point, block; /* as in `halogen_strides` */
    ptrdiff_t layer;
} halogen_operand;

HALOGEN_INLINE halogen_operand halogen_operand_of(const halogen_item *item,
                                                  const halogen_device_layout *layout,
                                                  uintptr_t array, bool is_field, ptrdiff_t points,
                                                  halogen_place at)
{
    halogen_strides strides;
    HALOGEN_FETCH(strides, item->layout + (is_field ? offsetof(halogen_device_layout, in_field)
                                                    : offsetof(halogen_device_layout, in_buffer)));
    const uint32_t value = at.unit * item->span;
    const uint32_t bytes =
        (uint32_t)layout->values.bytes >> (layout->values.wire_float32 && !is_field);
    const ptrdiff_t layer = points * strides.layer;
    const ptrdiff_t offset = layer * at.layer + (ptrdiff_t)value * bytes +
                             halogen_divide(value, layout->by_inner) * strides.group;
    const halogen_operand operand = {array + (uintptr_t)offset, strides.point, strides.block,
                                     layer};
    return operand;
}

HALOGEN_INLINE char *halogen_point_in(halogen_operand operand, halogen_divisor by_nproma,
                                      uint32_t point)
{
    return HALOGEN_FROM(char, operand.value,
                        point *operand.point + halogen_divide(point, by_nproma) * operand.block);
}

HALOGEN_INLINE void halogen_move_values(const halogen_values *values, const halogen_item *item,
                                        const halogen_moves *moves)
{
    if (item->span > 1) {
        halogen_move_wide(moves, (size_t)values->bytes);
        return;
    }
    /* A float's sign is flipped. So are all of an integer's bits, and then it gains 1. */
    const bool negates = halogen_negates((halogen_kind)item->kind);
    const uint64_t flip = !negates ? 0 : values->is_float ? halogen_sign_of(values) : UINT64_MAX;
    const uint32_t gain = negates && !values->is_float;
    if (values->wire_float32) {
        if (!item->to_array) {
            HALOGEN_MOVE(moves, 1, uint32_t, uint64_t, halogen_narrow_bits(value));
        } else if (!item->from_array) {
            HALOGEN_MOVE(moves, 1, uint64_t, uint32_t, halogen_widen_bits(value) ^ flip);
        } else {
            HALOGEN_MOVE(moves, 1, uint64_t, uint64_t, halogen_round_bits(value) ^ flip);
        }
    } else if (values->bytes == 8) {
        HALOGEN_MOVE(moves, 1, uint64_t, uint64_t, (value ^ flip) + gain);
    } else if (values->bytes == 4) {
        HALOGEN_MOVE(moves, 1, uint32_t, uint32_t, (value ^ flip) + gain);
    } else if (values->bytes == 2) {
        HALOGEN_MOVE(moves, 1, uint16_t, uint16_t, (value ^ flip) + gain);
    } else {
        HALOGEN_MOVE(moves, 1, uint8_t, uint8_t, (value ^ flip) + gain);
    }
}

/* By layers, all turns have one row. */
HALOGEN_INLINE void halogen_find_moves(halogen_moves *moves, bool by_layers, uintptr_t to,
                                       uintptr_t from, const halogen_item *item,
                                       const halogen_device_layout *layout, halogen_place at)
{
    const uint32_t row = by_layers ? at.row : halogen_first_row(at, HALOGEN_MOST_TURNS);
    const halogen_operand target =
        halogen_operand_of(item, layout, to, item->to_array, item->to_points, at);
    const halogen_operand source =
        halogen_operand_of(item, layout, from, item->from_array, item->from_points, at);
    moves->left = by_layers ? item->layers - at.layer
                            : (item->rows - row + HALOGEN_ROW_STEP - 1) / HALOGEN_ROW_STEP;
    HALOGEN_EACH (turn, HALOGEN_MOST_TURNS) {
        if (by_layers && turn > 0) {
            moves->to[turn] = (char *)moves->to[turn - 1] + target.layer;
            moves->from[turn] = (const char *)moves->from[turn - 1] + source.layer;
        } else {
            const halogen_ends ends =
                halogen_read_ends(item, row + HALOGEN_ROW_STEP * (uint32_t)turn);
            moves->to[turn] = halogen_point_in(target, layout->by_nproma, ends.to);
            moves->from[turn] = halogen_point_in(source, layout->by_nproma, ends.from);
        }
    }
}

HALOGEN_PIECE(move_turns)
{
    const halogen_device_layout layout = halogen_layout_of(item);
    halogen_moves moves = {HALOGEN_MOST_TURNS, 1, 0, {NULL}, {NULL}};
    if (item->layer_step > 1) {
        halogen_find_moves(&moves, true, to, from, item, &layout, at);
    } else {
        at.layer = 0; /* the only one */
        halogen_find_moves(&moves, false, to, from, item, &layout, at);
    }
    halogen_move_values(&layout.values, item, &moves);
}

HALOGEN_PIECE(run_value)
{
    const halogen_device_layout layout = halogen_layout_of(item);
    const halogen_values *values = &layout.values;
    const halogen_row row = {(halogen_kind)item->kind,
                             HALOGEN_FROM(const uint32_t, item->table, 0),
                             at.row,
                             {item->first[0], item->first[1]}};
    const bool reads_stash = row.kind == HALOGEN_KIND_FOLD_LISTS;
    const halogen_layer target =
        halogen_padded_layer(values, HALOGEN_GLOBAL(to), item->to_array, item->to_points, at.layer);
    const halogen_layer source =
        halogen_padded_layer(values, HALOGEN_GLOBAL(from), item->from_array, item->from_points,
                             reads_stash ? 0 : at.layer);
    halogen_run_value(values, row, target, source, at.unit, reads_stash ? (ptrdiff_t)at.layer : -1);
}

HALOGEN_PIECE(update)
{
    if (item->kind <= HALOGEN_LAST_MOVING_KIND) {
        move_turns(to, from, item, at);
    } else {
        run_value(to, from, item, at);
    }
}

HALOGEN_KERNEL(update, HALOGEN_HAS_EVERYTHING)

/* NOLINTNEXTLINE(misc-definitions-in-headers): each library has one source that includes this */
HALOGEN_EXPORT const halogen_device_plan *halogen_update_device_plan(void)
{
    static const halogen_case cases[HALOGEN_KIND_COUNT] = {
        {HALOGEN_MOST_TURNS, HALOGEN_BY_EITHER, true},  /* pack */
        {HALOGEN_MOST_TURNS, HALOGEN_BY_EITHER, true},  /* copy */
        {HALOGEN_MOST_TURNS, HALOGEN_BY_EITHER, false}, /* copy, negated */
        {HALOGEN_MOST_TURNS, HALOGEN_BY_EITHER, true},  /* unpack */
        {HALOGEN_MOST_TURNS, HALOGEN_BY_EITHER, false}, /* unpack, negated */
    };
    static const halogen_device_plan plan = {0,
                                             HALOGEN_UPDATE_DEVICE,
                                             {launch_update, launch_update, launch_update},
                                             {cases, cases, cases},
                                             0,
                                             NULL,
                                             NULL,
                                             NULL};
    return &plan;
}

#endif
