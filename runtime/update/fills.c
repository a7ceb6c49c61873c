/* The values that an update's fields fill with. The host's kernels read them from the layouts in
 * each round, so they are no part of the key. A device has them in its work table, so there each
 * list of values is a call of its own. */
#include "update/update.h"

#include "halogen_general.h"

#include <string.h>

uint64_t halogen_fill_bits(const halogen_field *field)
{
    if (!field->fill || field->adjoint || (unsigned)field->type > HALOGEN_COMPLEX64) return 0;
    const halogen_layout layout =
        halogen_layout_of_shape(&(halogen_field_shape){.type = (int32_t)field->type});
    const halogen_values values = halogen_values_of(&layout);
    uint64_t bits = 0;
    for (int part = 0; part <= layout.is_complex; ++part) {
        union {
            uint64_t eight;
            uint32_t four;
            uint16_t two;
        } value = {0};
        memcpy(&value, (const char *)field->fill + (ptrdiff_t)part * values.bytes,
               (size_t)values.bytes);
        bits |= halogen_load(&values, &value);
    }
    return bits;
}

bool halogen_has_fills(const halogen_call *call, const halogen_field *fields)
{
    bool are_equal = true;
    for (int i = 0; are_equal && i < call->count; ++i)
        are_equal = call->exchange->layouts[i].fill == halogen_fill_bits(&fields[i]);
    return are_equal;
}

halogen_status halogen_take_fills(const halogen_call *call, const halogen_field *fields)
{
    for (int i = 0; i < call->count; ++i) {
        halogen_layout *layout = &call->exchange->layouts[i];
        layout->fill = halogen_fill_bits(&fields[i]);
        if (!layout->is_complex || layout->fill == 0) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "field #%d of an update, on %s: a complex field's fill must be +0",
                            i + 1, fields[i].pattern);
    }
    return HALOGEN_OK;
}
