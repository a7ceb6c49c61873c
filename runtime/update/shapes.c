/* What the fields of a call are, apart from their arrays: their shapes, and the rules for those. */
#include "update/update.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST 1024 /* no halo is wider */
#define ALL_SIDES (2 * HALOGEN_TOP - 1)

static const char *const type_names[] = {"float64", "float32", "int64",      "int32",    "int16",
                                         "int8",    "logical", "complex128", "complex64"};
static const char *const op_names[] = {"copy", "add", "mul", "min", "max"};

/* ---- Reading ---- */

halogen_status halogen_check_has_updates(const halogen_context *context)
{
    if (!context) return HALOGEN_IS_NULL("the context");
    if (context->mesh->updates) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "the description %s has no updates: add the key `updates` to it",
                        context->mesh->name);
}

static const char *pattern_name(const halogen_updates *updates, int pattern)
{
    return updates->outline->patterns[updates->patterns[pattern].number];
}

static int find_with_depth(const halogen_updates *updates, const char *name, int *layer_count)
{
    const char *tail = name && updates->outline->frame ? strrchr(name, '_') : NULL;
    if (!tail || !tail[1] || tail[1 + strspn(tail + 1, "0123456789")]) return -1;
    const size_t length = (size_t)(tail - name);
    for (int i = 0; i < updates->pattern_count; ++i) {
        const char *known = pattern_name(updates, i);
        if (strncmp(name, known, length) != 0 || known[length] || !strstr(known, "_halo")) continue;
        const long depth = strtol(tail + 1, NULL, 10);
        const int named = 1 + (int)(depth < DEEPEST ? depth : DEEPEST);
        if (*layer_count == 0 || named < *layer_count) *layer_count = named;
        return i;
    }
    return -1;
}

int halogen_find_pattern(const halogen_updates *updates, const char *name, int *layer_count)
{
    for (int i = 0; name && i < updates->pattern_count; ++i) {
        /* Names are short, and in a small round a call into libc shows. */
        const char *known = pattern_name(updates, i);
        size_t same = 0;
        while (name[same] && name[same] == known[same]) ++same;
        if (name[same] == known[same]) return i;
    }
    return find_with_depth(updates, name, layer_count);
}

/* By comparing for equality, which is defined for a pointer to anything. */
static int32_t partner_number(const halogen_field *fields, int count, const halogen_field *partner)
{
    for (int i = 0; i < count; ++i) {
        if (partner == &fields[i]) return i + 1;
    }
    return -1;
}

/* It is that of the copy without rounding. */
static void turn_into_adjoint(halogen_field_shape *shape)
{
    shape->adjoint = shape->op == HALOGEN_COPY ? 1 : -1;
    shape->op = HALOGEN_ADD;
    shape->reverse = (int8_t)!shape->reverse;
    shape->wire_float32 = false;
}

uint64_t halogen_read_shapes(const halogen_updates *updates, const halogen_field *fields, int count,
                             halogen_field_shape *shapes)
{
    uint64_t key = 0;
    for (int i = 0; i < count; ++i) {
        const halogen_field *field = &fields[i];
        const int64_t width = field->width ? field->width : 1;
        const int64_t value_stride = field->value_stride && width > 1 ? field->value_stride : 1;
        int layer_count = 0;
        if (field->depth)
            layer_count =
                field->depth < 0 ? -1 : 1 + (field->depth < DEEPEST ? field->depth : DEEPEST);
        const int pattern = halogen_find_pattern(updates, field->pattern, &layer_count);
        halogen_field_shape shape = {
            width,
            field->layers ? field->layers : 1,
            field->point_stride
                ? field->point_stride
                : (int64_t)((uint64_t)width *
                            (uint64_t)(field->value_stride ? field->value_stride : 1)),
            value_stride,
            field->nproma,
            pattern,
            field->partner ? partner_number(fields, count, field->partner) : 0,
            (int32_t)field->type,
            (int32_t)field->op,
            (int8_t)field->vector,
            (int8_t)field->reverse,
            (int8_t)field->wire_float32,
            (int8_t)(field->fill != NULL),
            (int16_t)layer_count,
            (int8_t)((unsigned)field->sides > ALL_SIDES ? -1 : field->sides),
            0};
        if (field->adjoint) turn_into_adjoint(&shape);
        shapes[i] = shape;
        key += (uint64_t)shape.width + ((uint64_t)shape.layers << 16) +
               ((uint64_t)shape.pattern << 32) + ((uint64_t)shape.type << 40);
        key *= UINT64_C(0x9E3779B97F4A7C15);
    }
    return key;
}

static bool is_complex(const halogen_field_shape *shape)
{
    return shape->type == HALOGEN_COMPLEX128 || shape->type == HALOGEN_COMPLEX64;
}

static bool is_section(const halogen_field_shape *shape)
{
    return shape->point_stride != shape->width || shape->value_stride != 1;
}

halogen_selection halogen_selection_of_shape(const halogen_field_shape *shape)
{
    return (halogen_selection){0, shape->layer_count,
                               shape->sides ? ALL_SIDES & ~(unsigned)shape->sides : 0};
}

halogen_layout halogen_layout_of_shape(const halogen_field_shape *shape)
{
    const ptrdiff_t parts = is_complex(shape) ? 2 : 1;
    halogen_layout layout = {.type = (halogen_type)shape->type,
                             .is_complex = is_complex(shape),
                             .width = shape->width * parts,
                             .layers = shape->layers,
                             .nproma = (size_t)shape->nproma,
                             .inner = (size_t)parts,
                             .op = shape->op,
                             .wire_float32 = shape->wire_float32};
    if (parts == 2)
        layout.type = shape->type == HALOGEN_COMPLEX128 ? HALOGEN_FLOAT64 : HALOGEN_FLOAT32;
    if (is_section(shape)) {
        layout.point_stride = shape->point_stride * parts;
        layout.value_stride = shape->value_stride * parts;
    }
    return layout;
}

/* ---- Naming ---- */

#ifdef __GNUC__
__attribute__((format(printf, 3, 4)))
#endif
static void
append(char *text, size_t room, const char *format, ...)
{
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, room - length, format, arguments);
    va_end(arguments);
}

static const char *name_in(const char *const *names, int count, int32_t number)
{
    return number >= 0 && number < count ? names[number] : "?";
}

/* Such as "update add(3 x nodes float64 width=47, cells int32)". */
void halogen_describe_call(const halogen_field *fields, const halogen_field_shape *shapes,
                           int count, char *name, size_t room)
{
    snprintf(name, room, "update");
    if (shapes->op != HALOGEN_COPY)
        append(name, room, " %s", name_in(op_names, HALOGEN_MAX + 1, shapes->op));
    for (int first = 0, end = 0; first < count; first = end) {
        const halogen_field_shape *shape = &shapes[first];
        while (end < count && memcmp(shape, &shapes[end], sizeof *shape) == 0) ++end;
        append(name, room, first ? ", " : "(");
        if (end - first > 1) append(name, room, "%d x ", end - first);
        append(name, room, "%s %s", shape->pattern < 0 ? "?" : fields[first].pattern,
               name_in(type_names, HALOGEN_COMPLEX64 + 1, shape->type));
        if (shape->width != 1) append(name, room, " width=%" PRId64, shape->width);
        if (shape->layers != 1) append(name, room, " layers=%" PRId64, shape->layers);
        if (is_section(shape)) append(name, room, " point_stride=%" PRId64, shape->point_stride);
        if (shape->value_stride != 1)
            append(name, room, " value_stride=%" PRId64, shape->value_stride);
        if (shape->nproma) append(name, room, " nproma=%" PRId64, shape->nproma);
        if (fields[first].depth) append(name, room, " depth=%d", fields[first].depth);
        if (shape->adjoint) append(name, room, " adjoint");
        if (shape->sides) append(name, room, " sides=%d", fields[first].sides);
        append(name, room, "%s%s%s%s%s", shape->vector ? " vector" : "",
               shape->partner ? " paired" : "",
               shape->reverse != (shape->adjoint != 0) ? " reversed" : "",
               shape->wire_float32 ? " wire=float32" : "", shape->fills ? " filled" : "");
    }
    append(name, room, ")");
}

/* ---- Checking ---- */

halogen_status halogen_refuse_pattern(const halogen_context *context, const char *name)
{
    const halogen_updates *updates = context->mesh->updates;
    char known[HALOGEN_MESSAGE_LENGTH / 2] = "";
    for (int i = 0; i < updates->pattern_count; ++i)
        append(known, sizeof known, "%s%s", i ? ", " : "", pattern_name(updates, i));
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                        "an update names the pattern %.80s, but those of %s's updates are: %s",
                        name ? name : "NULL", context->mesh->name, known);
}

/* These four return why a field is refused, or NULL. */
static const char *fault_of_values(const halogen_field_shape *shape, int32_t op)
{
    if (shape->type < 0 || shape->type > HALOGEN_COMPLEX64) return "its type is no halogen_type";
    if (shape->op < 0 || shape->op > HALOGEN_MAX) return "its op is no halogen_op";
    if (shape->adjoint < 0) return "it has an op, and only a copy has an adjoint";
    if (shape->op != op) return "its op differs from that of the first field, and a call has one";
    if (shape->vector && shape->type == HALOGEN_LOGICAL)
        return "it cannot be a vector: a logical value has no sign";
    if (shape->wire_float32 && shape->type != HALOGEN_FLOAT64)
        return "it has wire_float32, which is only for float64 values";
    if (shape->wire_float32 && op != HALOGEN_COPY)
        return "it has wire_float32, which is only for copies: a reduction rounds only in its own "
               "type";
    if (shape->fills && (shape->adjoint ? !shape->reverse : op != HALOGEN_COPY || shape->reverse))
        return "it has a fill, which is only for copies that are not reversed: no other sets a "
               "halo";
    if (op == HALOGEN_COPY || shape->type <= HALOGEN_INT32) return NULL;
    if (!is_complex(shape)) return "int8, int16 and logical values are only copied";
    return op == HALOGEN_ADD ? NULL : "complex values are only copied and added";
}

static const char *fault_of_extents(const halogen_field_shape *shape)
{
    const int64_t extents[] = {shape->width, shape->layers, shape->nproma, shape->point_stride,
                               shape->value_stride};
    for (size_t i = 0; i < sizeof extents / sizeof *extents; ++i) {
        if (extents[i] < 0 || extents[i] > INT_MAX)
            return "width, layers, nproma and the strides must be from 0 to 2^31 - 1";
    }
    if (shape->point_stride <= (shape->width - 1) * shape->value_stride)
        return "its points overlap: point_stride is too short for its width";
    return shape->nproma && is_section(shape) ? "a field with nproma cannot have strides" : NULL;
}

static const char *fault_of_part(const halogen_context *context, const halogen_field_shape *shape)
{
    if (!shape->layer_count && !shape->sides) return NULL;
    const halogen_topology *built = halogen_topology_of(context);
    const halogen_frame *frame = built ? built->frame : context->mesh->updates->outline->frame;
    if (!frame) {
        return built ? "depth and sides need a grid, and the builder was given lists"
                     : "depth and sides need a Cartesian or tiled mesh; on others, name a pattern "
                       "that has only some layers";
    }
    if (shape->layer_count < 0) return "its depth is negative";
    if (shape->sides < 0) return "its sides are no sum of halogen_halo_side values";
    return shape->sides >> 2 * frame->axis_count ? "it names a side of an axis that the mesh lacks"
                                                 : NULL;
}

static const char *fault_of_pair(const halogen_field_shape *shapes, int index)
{
    const halogen_field_shape *shape = &shapes[index];
    if (shape->partner == 0) return NULL;
    if (shape->partner < 0) return "its partner is not in the same list";
    if (shape->partner == index + 1) return "it cannot be its own partner";
    halogen_field_shape other = shapes[shape->partner - 1];
    if (other.partner != index + 1) return "its partner does not name it in turn";
    other.pattern = shape->pattern;
    other.partner = shape->partner;
    other.fills = shape->fills;
    if (memcmp(&other, shape, sizeof other) == 0) return NULL;
    return "values pass between partners, so only their patterns, arrays, sizes and fills may "
           "differ";
}

/* As `_check_partner` in generator/validate.py. `cause` has room for a message. */
static void find_fault_on_pattern(const halogen_updates *updates, const halogen_field_shape *shape,
                                  const halogen_field_shape *partner, char *cause, size_t room)
{
    const halogen_outline *outline = updates->outline;
    const halogen_update_pattern *pattern = &updates->patterns[shape->pattern];
    const halogen_update_pattern *read = &updates->patterns[(partner ? partner : shape)->pattern];
    const char *read_location = outline->locations[outline->pattern_locations[read->number]];
    if (shape->vector && pattern->vector_advice) {
        append(cause, room, "it is a vector, and the pattern is for scalars: %s",
               pattern->vector_advice);
    } else if (partner && pattern->pair_advice) {
        append(cause, room, "it has a partner, but the pattern never swaps at a rotated seam: %s",
               pattern->pair_advice);
    } else if (partner && shape->vector && pattern->component && read->component &&
               strcmp(pattern->component, read->component) == 0) {
        append(cause, room,
               "both partners are on patterns for %s: use one u pattern and one v pattern",
               pattern->component);
    } else if (pattern->partner_location &&
               (strcmp(pattern->partner_location, read_location) != 0 ||
                (shape->vector && !partner && pattern->is_computed))) {
        append(cause, room,
               "across a rotated seam x and y trade places, so it needs a partner on location %s",
               pattern->partner_location);
    }
}

halogen_status halogen_check_shapes(const halogen_context *context, const halogen_field *fields,
                                    const halogen_field_shape *shapes, int count)
{
    for (int i = 0; i < count; ++i) {
        if (shapes[i].pattern < 0) return halogen_refuse_pattern(context, fields[i].pattern);
    }
    for (int i = 0; i < count; ++i) {
        const halogen_field_shape *shape = &shapes[i];
        const char *fault = fault_of_values(shape, shapes->op);
        if (!fault) fault = fault_of_extents(shape);
        if (!fault) fault = fault_of_part(context, shape);
        if (!fault) fault = fault_of_pair(shapes, i);
        char cause[HALOGEN_MESSAGE_LENGTH] = "";
        if (!fault) {
            find_fault_on_pattern(context->mesh->updates, shape,
                                  shape->partner ? &shapes[shape->partner - 1] : NULL, cause,
                                  sizeof cause);
        }
        if (!fault && !*cause) continue;
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "field #%d of an update, on %s: %s", i + 1,
                            fields[i].pattern, fault ? fault : cause);
    }
    return HALOGEN_OK;
}
