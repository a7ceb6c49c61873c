/* The kernel that serves any field of an update, for one value of one row of a table. The host runs
 * it where no generated kernel suits, and devices always. It needs no MPI, and is also C++.
 *
 * Values are held as bits, so it gives those of halogen_reduce.h under any compiler flags.
 * Generated kernels share its conversions for `wire: float32`. */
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

/* ---- float64 that travels as float32 ----
 *
 * Narrowing rounds to nearest, with ties to even, and gives the bits that a buffer holds.
 * Processors differ in what they keep of a NaN, so it becomes the canonical one. */

#define HALOGEN_WIRE_SIGN UINT32_C(0x80000000)
#define HALOGEN_WIRE_INFINITY UINT32_C(0x7F800000)
#define HALOGEN_WIRE_NAN UINT32_C(0x7FC00000)
#define HALOGEN_WIRE_BIAS (1023 - 127) /* between the exponents of the two types */

/* These three use integers alone, since a device's flags or modes may flush subnormals. */
HALOGEN_INLINE uint32_t halogen_narrow_bits(uint64_t bits)
{
    const uint64_t one = UINT64_C(1) << 52;
    const uint32_t sign = (uint32_t)(bits >> 32) & HALOGEN_WIRE_SIGN;
    const int exponent = (int)(bits >> 52 & 0x7FF) - HALOGEN_WIRE_BIAS;
    if (bits << 1 > UINT64_C(0x7FF) << 53) return HALOGEN_WIRE_NAN;
    if (exponent >= 0xFF) return sign | HALOGEN_WIRE_INFINITY;
    if (exponent < -23) return sign;
    const uint64_t digits = one | (bits & (one - 1));
    const int dropped = exponent > 0 ? 29 : 30 - exponent;
    const uint64_t half = (UINT64_C(1) << (dropped - 1)) - 1 + (digits >> dropped & 1);
    /* The leading digit adds 1 to the exponent, and so does a carry, even into infinity. */
    const uint32_t scale = exponent > 0 ? (uint32_t)(exponent - 1) << 23 : 0;
    return sign | (scale + (uint32_t)((digits + half) >> dropped));
}

HALOGEN_INLINE uint64_t halogen_widen_bits(uint32_t bits)
{
    const uint64_t sign = (uint64_t)(bits & HALOGEN_WIRE_SIGN) << 32;
    uint64_t magnitude = bits & ~HALOGEN_WIRE_SIGN;
    if (magnitude == 0) return sign;
    uint64_t bias = magnitude < HALOGEN_WIRE_INFINITY ? HALOGEN_WIRE_BIAS : 0x7FF - 0xFF;
    for (; magnitude >> 23 == 0; magnitude <<= 1) --bias;
    return sign | ((magnitude << 29) + (bias << 52));
}

HALOGEN_INLINE uint64_t halogen_round_bits(uint64_t bits)
{
    return halogen_widen_bits(halogen_narrow_bits(bits));
}

#ifndef __cplusplus
/* The same in the host's instructions, which the runtime runs in the default mode. Under relaxed
 * flags, the compilers below could take a narrowing and a widening to cancel. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#endif
#if defined(__clang__) || defined(__INTEL_COMPILER)
#pragma float_control(precise, on, push)
#endif

typedef union halogen_narrowed {
    float number;
    uint32_t bits;
} halogen_narrowed;

/* -ffinite-math-only would remove a test on the number, and without a mask gcc uses no vectors. */
static inline uint32_t halogen_narrow(double value)
{
    const halogen_narrowed narrow = {.number = (float)value};
    const bool is_nan =
        (int32_t)(narrow.bits & ~HALOGEN_WIRE_SIGN) > (int32_t)HALOGEN_WIRE_INFINITY;
    const uint32_t mask = 0U - is_nan;
    return (narrow.bits & ~mask) | (HALOGEN_WIRE_NAN & mask);
}

static inline double halogen_widen(uint32_t bits)
{
    const halogen_narrowed narrow = {.bits = bits};
    return narrow.number;
}

static inline double halogen_round(double value)
{
    return halogen_widen(halogen_narrow(value));
}

/* A copy of these loops in every kernel would gain little, and take long to compile. */
#ifdef __GNUC__
#define HALOGEN_OUT_OF_LINE __attribute__((noinline, unused)) static
#else
#define HALOGEN_OUT_OF_LINE static inline
#endif

/* Converts the values from `begin` up to `end`. Pieces of a fixed length become vectors at -O2 too.
 * The last may overlap the one before. */
#define HALOGEN_WIRE_PIECE 8
#define HALOGEN_WIRE_RUN(convert, to_type, from_type)                                              \
    static inline void convert##_piece(to_type to[restrict], const from_type from[restrict])       \
    {                                                                                              \
        for (int i = 0; i < HALOGEN_WIRE_PIECE; ++i) to[i] = convert(from[i]);                     \
    }                                                                                              \
    HALOGEN_OUT_OF_LINE void convert##_run(to_type to[restrict], const from_type from[restrict],   \
                                           ptrdiff_t begin, ptrdiff_t end)                         \
    {                                                                                              \
        const ptrdiff_t last = end - HALOGEN_WIRE_PIECE;                                           \
        if (last < begin) {                                                                        \
            for (ptrdiff_t i = begin; i < end; halogen_keep_as_written(), ++i)                     \
                to[i] = convert(from[i]);                                                          \
            return;                                                                                \
        }                                                                                          \
        for (ptrdiff_t i = begin; i < last; halogen_keep_as_written(), i += HALOGEN_WIRE_PIECE)    \
            convert##_piece(&to[i], &from[i]);                                                     \
        convert##_piece(&to[last], &from[last]);                                                   \
    }

HALOGEN_WIRE_RUN(halogen_narrow, uint32_t, double)
HALOGEN_WIRE_RUN(halogen_widen, double, uint32_t)
HALOGEN_WIRE_RUN(halogen_round, double, double)

#if defined(__clang__) || defined(__INTEL_COMPILER)
#pragma float_control(pop)
#endif
#ifdef __clang__
#pragma clang diagnostic pop
#endif
#endif

/* ---- Places ---- */

/* Of `count` values. It halves last, since a second size of value costs a device more registers. */
HALOGEN_INLINE ptrdiff_t halogen_bytes_in(const halogen_values *values, bool is_field,
                                          ptrdiff_t count)
{
    return count * values->bytes >> (values->wire_float32 && !is_field);
}

/* `points` counts those that pad the last block. */
HALOGEN_INLINE halogen_layer halogen_padded_layer(const halogen_values *values, const void *array,
                                                  bool is_field, ptrdiff_t points, ptrdiff_t layer)
{
    const ptrdiff_t stride =
        is_field && values->point_stride ? values->point_stride : values->width;
    const ptrdiff_t bytes = halogen_bytes_in(values, is_field, layer * points * stride);
    const halogen_layer found = {(char *)array + bytes, is_field};
    return found;
}

HALOGEN_INLINE halogen_layer halogen_layer_of(const halogen_values *values, const void *array,
                                              bool is_field, ptrdiff_t points, ptrdiff_t layer)
{
    if (is_field && values->nproma)
        points += (values->nproma - points % values->nproma) % values->nproma;
    return halogen_padded_layer(values, array, is_field, points, layer);
}

/* A device finds this without dividing. */
#ifndef HALOGEN_IN_BLOCK
#define HALOGEN_IN_BLOCK(values, point) ((point) % (uint32_t)(values)->nproma)
#endif

HALOGEN_INLINE char *halogen_value_in(const halogen_values *values, halogen_layer layer,
                                      ptrdiff_t point, ptrdiff_t value)
{
    ptrdiff_t place = point * values->width + value;
    if (layer.is_field && values->point_stride) {
        place = point * values->point_stride +
                halogen_in_section(values->value_stride, values->inner, value);
    } else if (layer.is_field && values->nproma) {
        const ptrdiff_t in_block = HALOGEN_IN_BLOCK(values, (uint32_t)point);
        place = (point - in_block) * values->width + in_block * values->inner +
                halogen_in_section(values->nproma * values->inner, values->inner, value);
    }
    return layer.start + halogen_bytes_in(values, layer.is_field, place);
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

HALOGEN_INLINE void halogen_round_value(void *to, bool to_field, const void *from, bool from_field,
                                        bool negates)
{
    uint32_t bits =
        from_field ? halogen_narrow_bits(*(const uint64_t *)from) : *(const uint32_t *)from;
    if (negates) bits ^= HALOGEN_WIRE_SIGN;
    if (to_field) {
        *(uint64_t *)to = halogen_widen_bits(bits);
    } else {
        *(uint32_t *)to = bits;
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
        const void *source = halogen_value_in(values, from, read, value);
        if (values->wire_float32) {
            halogen_round_value(place, to.is_field, source, from.is_field,
                                halogen_negates(row.kind));
            return;
        }
        uint64_t bits = halogen_load(values, source);
        if (halogen_negates(row.kind)) bits = halogen_negated(values, bits);
        if (row.kind == HALOGEN_KIND_COMBINE)
            bits = halogen_canonical(values,
                                     halogen_combined(values, halogen_load(values, place), bits));
        halogen_store(values, place, bits);
    } else if (row.kind == HALOGEN_KIND_CLEAR) {
        halogen_store(values, halogen_value_in(values, to, row.table[row.number], value),
                      values->fill);
    } else {
        halogen_fold_value(values, row, to, from, value, stash_layer);
    }
}

#endif
