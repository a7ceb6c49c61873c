/* An array's type, extents and strides, from the buffer protocol or from DLPack. */
#include "python/python.h"

static halogen_value_kind kind_of_format(const char *format)
{
    const union {
        uint16_t number;
        char first_byte;
    } one = {1};
    if (!format) return HALOGEN_UNSIGNED;
    if (*format == '@' || *format == '=' || *format == (one.first_byte ? '<' : '>')) ++format;
    const bool is_complex = *format == 'Z';
    format += is_complex;
    if (!format[0] || format[1]) return HALOGEN_UNKNOWN_KIND;
    if (*format == 'd' || *format == 'f') return is_complex ? HALOGEN_COMPLEX : HALOGEN_FLOATING;
    if (is_complex) return HALOGEN_UNKNOWN_KIND;
    for (const char *letter = "lqihb"; *letter; ++letter) {
        if (*format == *letter) return HALOGEN_SIGNED;
        if (*format == *letter - 'a' + 'A') return HALOGEN_UNSIGNED;
    }
    if (*format == 'e') return HALOGEN_FLOATING;
    return *format == '?' ? HALOGEN_BOOLEAN : HALOGEN_UNKNOWN_KIND;
}

static int type_of_kind(int kind, int bytes, bool *is_opaque)
{
    *is_opaque = false;
    if (kind == HALOGEN_FLOATING && bytes == 8) return HALOGEN_FLOAT64;
    if (kind == HALOGEN_FLOATING && bytes == 4) return HALOGEN_FLOAT32;
    if (kind == HALOGEN_COMPLEX && bytes == 16) return HALOGEN_COMPLEX128;
    if (kind == HALOGEN_COMPLEX && bytes == 8) return HALOGEN_COMPLEX64;
    *is_opaque = kind == HALOGEN_UNSIGNED || kind == HALOGEN_BOOLEAN || kind == HALOGEN_FLOATING ||
                 kind == HALOGEN_BRAIN_FLOAT;
    if (kind != HALOGEN_SIGNED && !*is_opaque) return HALOGEN_OTHER_TYPE;
    if (bytes == 8) return HALOGEN_INT64;
    if (bytes == 4) return HALOGEN_INT32;
    if (bytes == 2) return HALOGEN_INT16;
    return bytes == 1 ? HALOGEN_INT8 : HALOGEN_OTHER_TYPE;
}

/* All but the axes. */
static const char *view_values(void *address, int kind, int bytes, int rank, halogen_array *array,
                               bool *is_opaque)
{
    array->address = address;
    array->type = type_of_kind(kind, bytes, is_opaque);
    array->rank = rank;
    array->value_bytes = bytes;
    array->size = 1;
    if (array->type == HALOGEN_OTHER_TYPE) {
        return "must hold integers, booleans, floats of up to 64 bits, or complex64 or complex128 "
               "values, in this machine's byte order";
    }
    if (rank < 1) return "is a scalar";
    if (rank > HALOGEN_MAX_RANK) return "has more than 15 axes";
    const unsigned alignment = (unsigned)(kind == HALOGEN_COMPLEX ? bytes / 2 : bytes);
    return (uintptr_t)address & (alignment - 1) ? "is not aligned to its type" : NULL;
}

const char *halogen_view_buffer(void *address, const char *format, int value_bytes, int rank,
                                const ptrdiff_t *extents, const ptrdiff_t *byte_strides,
                                halogen_array *array, bool *is_opaque)
{
    const char *fault =
        view_values(address, kind_of_format(format), value_bytes, rank, array, is_opaque);
    for (int i = rank - 1; !fault && i >= 0; --i) {
        array->extents[i] = extents[i];
        array->byte_strides[i] = byte_strides ? byte_strides[i] : array->size * value_bytes;
        array->size *= extents[i];
    }
    return fault;
}

const char *halogen_view_tensor(const halogen_tensor *tensor, halogen_array *array, bool *is_opaque)
{
    const int bytes = tensor->lanes == 1 && tensor->bits % 8 == 0 ? tensor->bits / 8 : 0;
    char *address = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    const char *fault = view_values(address, tensor->kind, bytes, tensor->rank, array, is_opaque);
    for (int i = tensor->rank - 1; !fault && i >= 0; --i) {
        array->extents[i] = tensor->extents[i];
        array->byte_strides[i] = (tensor->strides ? tensor->strides[i] : array->size) * bytes;
        array->size *= tensor->extents[i];
    }
    return fault || address || !array->size ? fault : "has no memory";
}
