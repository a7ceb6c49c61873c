/* The kernel that serves any field of an update, for one value of one row of a table. The host runs
 * it where no generated kernel suits, and devices always. It needs no MPI, and is also C++.
 *
 * Values are held as bits, so it gives those of halogen_reduce.h under any compiler flags. */
#ifndef HALOGEN_GENERAL_H
#define HALOGEN_GENERAL_H

#include "halogen_blocked.h"
#include "halogen_kinds.h"

/* As `halogen_op`. */
enum {
    HALOGEN_GENERAL_ADD = 1,
    HALOGEN_GENERAL_MUL,
    HALOGEN_GENERAL_MIN,
    HALOGEN_GENERAL_MAX
};

/* One layer of a field's array, a buffer or a scratch array. */
typedef struct halogen_layer {
    char *start;
    bool is_field;
} halogen_layer;

typedef struct halogen_row {
    halogen_kind kind;
    const uint32_t *table;
    ptrdiff_t number, first[2];
} halogen_row;

/* ---- Places ---- */

HALOGEN_INLINE halogen_layer halogen_layer_of(const halogen_values *values, const void *array,
                                              bool is_field, ptrdiff_t points, ptrdiff_t layer)
{
    if (is_field && values->nproma)
        points += (values->nproma - points % values->nproma) % values->nproma;
    const ptrdiff_t stride =
        is_field && values->point_stride ? values->point_stride : values->width;
    const halogen_layer found = {(char *)array + layer * points * stride * values->bytes, is_field};
    return found;
}

HALOGEN_INLINE char *halogen_value_in(const halogen_values *values, halogen_layer layer,
                                      ptrdiff_t point, ptrdiff_t value)
{
    ptrdiff_t place = point * values->width + value;
    if (layer.is_field && values->point_stride) {
        place = point * values->point_stride +
                halogen_in_section(values->value_stride, values->inner, value);
    } else if (layer.is_field && values->nproma) {
        const ptrdiff_t in_block = (uint32_t)point % (uint32_t)values->nproma;
        place = (point - in_block) * values->width + in_block * values->inner +
                halogen_in_section(values->nproma * values->inner, values->inner, value);
    }
    return layer.start + place * values->bytes;
}

HALOGEN_INLINE uint64_t halogen_load(const halogen_values *values, const void *place)
{
    if (values->bytes == 8) return *(const uint64_t *)place;
    if (values->bytes == 4) return *(const uint32_t *)place;
    return values->bytes == 2 ? *(const uint16_t *)place : *(const uint8_t *)place;
}

HALOGEN_INLINE void halogen_store(const halogen_values *values, void *place, uint64_t bits)
{
    if (values->bytes == 8) {
        *(uint64_t *)place = bits;
    } else if (values->bytes == 4) {
        *(uint32_t *)place = (uint32_t)bits;
    } else if (values->bytes == 2) {
        *(uint16_t *)place = (uint16_t)bits;
    } else {
        *(uint8_t *)place = (uint8_t)bits;
    }
}

/* ---- Arithmetic. An integer may have stray bits above its own, which no store keeps. ---- */

HALOGEN_INLINE uint64_t halogen_sign_of(const halogen_values *values)
{
    return UINT64_C(1) << (8 * values->bytes - 1);
}

HALOGEN_INLINE uint64_t halogen_negated(const halogen_values *values, uint64_t bits)
{
    return values->is_float ? bits ^ halogen_sign_of(values) : 0 - bits;
}

HALOGEN_INLINE bool halogen_is_nan(const halogen_values *values, uint64_t bits)
{
    const uint64_t infinity = values->bytes == 8 ? UINT64_C(0x7FF) << 52 : UINT64_C(0xFF) << 23;
    return values->is_float && (bits & ~halogen_sign_of(values)) > infinity;
}

HALOGEN_INLINE uint64_t halogen_canonical(const halogen_values *values, uint64_t bits)
{
    if (!halogen_is_nan(values, bits)) return bits;
    return values->bytes == 8 ? UINT64_C(0x7FF8) << 48 : UINT64_C(0x7FC) << 20;
}

/* Ascends with the value, and puts -0 before +0. */
HALOGEN_INLINE uint64_t halogen_order_of(const halogen_values *values, uint64_t bits)
{
    const uint64_t sign = halogen_sign_of(values);
    return values->is_float && (bits & sign) ? bits ^ (sign | (sign - 1)) : bits ^ sign;
}

/* No flag lets a compiler merge this operation with another, since its operands are volatile. */
#define HALOGEN_ROUNDED(name, type, integer)                                                       \
    HALOGEN_INLINE integer halogen_rounded_##name(bool adds, integer left, integer right)          \
    {                                                                                              \
        union {                                                                                    \
            integer bits;                                                                          \
            type number;                                                                           \
        } one = {left}, other = {right};                                                           \
        const volatile type first = one.number, second = other.number;                             \
        one.number = adds ? first + second : first * second;                                       \
        return one.bits;                                                                           \
    }
HALOGEN_ROUNDED(float64, double, uint64_t)
HALOGEN_ROUNDED(float32, float, uint32_t)

HALOGEN_INLINE uint64_t halogen_combined(const halogen_values *values, uint64_t left,
                                         uint64_t right)
{
    if (values->op == HALOGEN_GENERAL_MIN || values->op == HALOGEN_GENERAL_MAX) {
        if (halogen_is_nan(values, left)) return left;
        if (halogen_is_nan(values, right)) return right;
        const bool ascends = halogen_order_of(values, left) < halogen_order_of(values, right);
        return ascends == (values->op == HALOGEN_GENERAL_MIN) ? left : right;
    }
    const bool adds = values->op == HALOGEN_GENERAL_ADD;
    if (!values->is_float) return adds ? left + right : left * right;
    return values->bytes == 8 ? halogen_rounded_float64(adds, left, right)
                              : halogen_rounded_float32(adds, (uint32_t)left, (uint32_t)right);
}

/* ---- The kinds ---- */

HALOGEN_INLINE bool halogen_negates(halogen_kind kind)
{
    return kind == HALOGEN_KIND_COPY_NEGATED || kind == HALOGEN_KIND_UNPACK_NEGATED;
}

/* False unless the row takes one point to another. */
HALOGEN_INLINE bool halogen_ends_of(halogen_row row, ptrdiff_t *to, ptrdiff_t *from)
{
    switch (row.kind) {
    case HALOGEN_KIND_PACK:
    case HALOGEN_KIND_WATCH:
    case HALOGEN_KIND_STASH:
        *to = row.first[0] + row.number;
        *from = row.table[row.number];
        return true;
    case HALOGEN_KIND_UNPACK:
    case HALOGEN_KIND_UNPACK_NEGATED:
        *to = row.table[row.number];
        *from = row.first[0] + row.number;
        return true;
    case HALOGEN_KIND_COPY:
    case HALOGEN_KIND_COPY_NEGATED:
    case HALOGEN_KIND_SCATTER:
    case HALOGEN_KIND_COMBINE:
        *to = row.table[2 * row.number];
        *from = row.table[2 * row.number + 1];
        return true;
    default:
        return false;
    }
}

HALOGEN_INLINE void halogen_fold_value(const halogen_values *values, halogen_row row,
                                       halogen_layer to, halogen_layer from, ptrdiff_t value,
                                       ptrdiff_t stash_layer)
{
    const bool joins = row.kind >= HALOGEN_KIND_JOIN_TWO && row.kind <= HALOGEN_KIND_JOIN_LISTS;
    const bool is_last = row.kind == HALOGEN_KIND_FOLD_LISTS;
    const ptrdiff_t length = row.kind == HALOGEN_KIND_JOIN_TWO    ? 2
                             : row.kind == HALOGEN_KIND_JOIN_FOUR ? 4
                                                                  : row.first[1];
    const uint32_t *list = &row.table[length * row.number];
    uint64_t result = 0;
    uint64_t partial = 0;
    for (ptrdiff_t turn = 0; turn < length; ++turn) {
        const uint32_t point = list[turn] & ~HALOGEN_NEGATED;
        const bool is_in_place = joins || (is_last && turn == row.first[0]);
        const char *place = halogen_value_in(values, is_in_place ? to : from, point, value);
        if (!is_in_place && stash_layer >= 0) {
            const halogen_stashed stashed = ((const halogen_stashed *)from.start)[point];
            place = stashed.first_layer + stashed.layer_bytes * stash_layer + value * values->bytes;
        }
        uint64_t term = halogen_load(values, place);
        /* The mark is HALOGEN_BRACKETED in the last fold, and HALOGEN_NEGATED in the others. */
        const bool is_marked = point != list[turn];
        if (is_marked && !is_last) term = halogen_negated(values, term);
        const bool follows = is_last && turn > 0 && (list[turn - 1] & HALOGEN_BRACKETED);
        partial = follows ? halogen_combined(values, partial, term) : term;
        if (turn == 0) {
            result = partial;
        } else if (!(is_marked && is_last)) {
            result = halogen_combined(values, result, partial);
        }
    }
    result = halogen_canonical(values, result);
    for (ptrdiff_t turn = 0; turn < (joins ? length : 1); ++turn) {
        const ptrdiff_t point = joins     ? list[turn]
                                : is_last ? list[row.first[0]] & ~HALOGEN_BRACKETED
                                          : row.first[0] + row.number;
        halogen_store(values, halogen_value_in(values, to, point, value), result);
    }
}

/* `stash_layer` is -1, unless `from` starts at a list of `halogen_stashed`. */
HALOGEN_INLINE void halogen_run_value(const halogen_values *values, halogen_row row,
                                      halogen_layer to, halogen_layer from, ptrdiff_t value,
                                      ptrdiff_t stash_layer)
{
    ptrdiff_t written = 0;
    ptrdiff_t read = 0;
    if (halogen_ends_of(row, &written, &read)) {
        char *place = halogen_value_in(values, to, written, value);
        uint64_t bits = halogen_load(values, halogen_value_in(values, from, read, value));
        if (halogen_negates(row.kind)) bits = halogen_negated(values, bits);
        if (row.kind == HALOGEN_KIND_COMBINE)
            bits = halogen_canonical(values,
                                     halogen_combined(values, halogen_load(values, place), bits));
        halogen_store(values, place, bits);
    } else {
        halogen_fold_value(values, row, to, from, value, stash_layer);
    }
}

#endif
