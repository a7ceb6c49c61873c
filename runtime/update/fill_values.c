/* The argument `fill` in Fortran and Python. Constants seldom have an array's kind, and one call
 * may have arrays of several, so any number serves each type that holds it exactly. Floats are
 * converted as bits, which no flag or trap of the model's affects. */
#include "update/strided.h"

#include "halogen_general.h"

#include <string.h>

#define EXACT_INTEGERS (INT64_C(1) << 53)

typedef union float64_bits {
    uint64_t bits;
    double number;
} float64_bits;

static bool is_integer_type(int type)
{
    return type >= HALOGEN_INT64 && type <= HALOGEN_INT8;
}

static bool is_complex_type(int type)
{
    return type == HALOGEN_COMPLEX128 || type == HALOGEN_COMPLEX64;
}

/* False unless it is a real number that a float64 holds. */
static bool read_real(const halogen_array *given, const halogen_any_value *value,
                      float64_bits *real)
{
    const halogen_values values = {.bytes = given->value_bytes};
    if (is_complex_type(given->type)) return value->words[0] == 0 && value->words[1] == 0;
    const uint64_t bits = halogen_load(&values, value);
    real->bits = given->type == HALOGEN_FLOAT32 ? halogen_widen_bits((uint32_t)bits) : bits;
    if (!is_integer_type(given->type)) return true;
    const int64_t whole = (int64_t)((bits ^ halogen_sign_of(&values)) - halogen_sign_of(&values));
    if (whole < -EXACT_INTEGERS || whole > EXACT_INTEGERS) return false;
    real->number = (double)whole;
    return true;
}

/* False unless the type holds it. */
static bool write_real(float64_bits real, int type, halogen_any_value *value)
{
    const halogen_values wide = {.bytes = 8, .is_float = true};
    *value = (halogen_any_value){{0, 0}};
    if (is_complex_type(type)) return real.bits == 0;
    const halogen_values values = {
        .bytes = (int)halogen_value_bytes(&(halogen_layout){.type = (halogen_type)type})};
    if (!is_integer_type(type)) {
        halogen_store(&values, value,
                      type == HALOGEN_FLOAT64 ? real.bits : halogen_narrow_bits(real.bits));
        return type == HALOGEN_FLOAT64 || halogen_is_nan(&wide, real.bits) ||
               halogen_round_bits(real.bits) == real.bits;
    }
    const float64_bits limit = {.number = (double)halogen_sign_of(&values)};
    const uint64_t sign = real.bits & halogen_sign_of(&wide);
    if (real.bits - sign >= limit.bits + (sign != 0)) return false;
    const int64_t whole = (int64_t)real.number;
    halogen_store(&values, value, (uint64_t)whole);
    return (float64_bits){.number = (double)whole}.bits << 1 == real.bits << 1;
}

const char *halogen_convert_fill(const halogen_array *given, int type, halogen_any_value *value)
{
    if (given->rank || given->type > HALOGEN_COMPLEX64)
        return "has a `fill` that is not one number or one default logical";
    *value = (halogen_any_value){{0, 0}};
    memcpy(value, given->address, (size_t)given->value_bytes);
    if (given->type == type) return NULL;
    if (given->type == HALOGEN_LOGICAL || type == HALOGEN_LOGICAL)
        return "and its `fill` must both be logical, or both be numbers";
    float64_bits real = {0};
    if (read_real(given, value, &real) && write_real(real, type, value)) return NULL;
    return is_complex_type(type)
               ? "is complex, so its `fill` must be 0"
               : "can't hold its `fill` exactly: give that the array's type and kind";
}
