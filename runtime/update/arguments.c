/* From the arrays of an update in Fortran or Python to a list of fields. */
#include "update/strided.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* What a field points to once the list no longer moves. */
struct halogen_field_notes {
    halogen_text pattern;
    int partner; /* or -1 */
    bool fills;
    halogen_any_value fill;
};

static halogen_status reserve_fields(halogen_field_list *list, int domains, ptrdiff_t more)
{
    if (more <= list->capacity - list->count) return HALOGEN_OK;
    if (more > INT_MAX / 2 - list->count) return HALOGEN_OUT_OF_MEMORY("the fields of an update");
    const size_t capacity = 2 * (size_t)(list->count + more);
    const size_t arrays = capacity * (size_t)domains + 1;
    void *grown[] = {realloc(list->fields, capacity * sizeof *list->fields),
                     realloc(list->notes, capacity * sizeof *list->notes),
                     realloc(list->arrays, arrays * sizeof *list->arrays),
                     realloc(list->sizes, arrays * sizeof *list->sizes)};
    if (grown[0]) list->fields = grown[0];
    if (grown[1]) list->notes = grown[1];
    if (grown[2]) list->arrays = grown[2];
    if (grown[3]) list->sizes = grown[3];
    if (!grown[0] || !grown[1] || !grown[2] || !grown[3])
        return HALOGEN_OUT_OF_MEMORY("the fields of an update");
    list->capacity = (int)capacity;
    return HALOGEN_OK;
}

void halogen_free_field_list(halogen_field_list *list)
{
    free(list->fields);
    free(list->notes);
    free(list->arrays);
    free(list->sizes);
}

halogen_status halogen_refuse_argument(const halogen_context *context,
                                       const halogen_argument *given, int local, const char *why)
{
    char name[32] = "the partner";
    char domain[32] = "";
    char copy[HALOGEN_MESSAGE_LENGTH]; /* `why` may be the last error */
    if (given->number) snprintf(name, sizeof name, "array %d", given->number);
    if (local >= 0)
        snprintf(domain, sizeof domain, " for domain %d", context->local_domains[local]);
    snprintf(copy, sizeof copy, "%s", why);
    return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "update on %s: %s%s %s", given->pattern.text, name,
                        domain, copy);
}

halogen_status halogen_check_array_count(const halogen_context *context,
                                         const halogen_argument *given, int count,
                                         const char *advice)
{
    const int domains = context->local_count;
    if (domains ? count == domains : count > 0) return HALOGEN_OK;
    char why[160];
    snprintf(why, sizeof why, "gives %d array%s, but this rank holds %d domain%s: pass %s", count,
             count == 1 ? "" : "s", domains, domains == 1 ? "" : "s",
             domains ? advice : "an array with no points, and the other ranks' extents");
    return halogen_refuse_argument(context, given, -1, why);
}

halogen_status halogen_section_of(const halogen_context *context, const halogen_argument *given,
                                  int local, const halogen_array *array, halogen_section *section)
{
    halogen_points points = {0};
    HALOGEN_TRY(halogen_update_points(context, given->pattern.text, local, &points));
    const int nproma = (int)given->options.nproma;
    int place = points.are_slowest ? HALOGEN_POINTS_SLOWEST : 1;
    if (nproma) place = array->rank < 3 ? 2 : 3;
    if (given->place) place = given->place;
    if (halogen_find_section(array, &points, place, nproma, section) == HALOGEN_OK)
        return HALOGEN_OK;
    return halogen_refuse_argument(context, given, local, halogen_last_error());
}

static bool are_alike(const halogen_section *one, const halogen_section *other)
{
    bool alike = one->width == other->width && one->value_stride == other->value_stride &&
                 one->point_stride == other->point_stride && one->layers == other->layers &&
                 one->outer_count == other->outer_count;
    for (int i = 0; alike && i < one->outer_count; ++i)
        alike = one->outer[i].extent == other->outer[i].extent;
    return alike;
}

static void *field_address(const halogen_array *array, const halogen_section *section,
                           ptrdiff_t field)
{
    ptrdiff_t offset = 0;
    for (int i = 0; i < section->outer_count; ++i) {
        offset += field % section->outer[i].extent * section->outer[i].stride;
        field /= section->outer[i].extent;
    }
    return (char *)array->address + offset * array->value_bytes;
}

static void append_field(halogen_field_list *list, const halogen_argument *given, int type,
                         const halogen_section *section, halogen_any_value fill)
{
    halogen_field *field = &list->fields[list->count];
    *field = given->options;
    field->type = (halogen_type)type;
    field->width = section->width;
    field->layers = section->layers;
    if (section->value_stride != 1) field->value_stride = section->value_stride;
    if (section->point_stride != section->width * section->value_stride)
        field->point_stride = section->point_stride;
    list->notes[list->count++] =
        (struct halogen_field_notes){given->pattern, -1, given->fill != NULL, fill};
}

halogen_status halogen_add_argument(halogen_field_list *list, const halogen_context *context,
                                    const halogen_argument *given, const halogen_array *items)
{
    const int domains = context->local_count;
    /* An empty array says little about its strides, so the first with values sets the layout. */
    int model = 0;
    while (model < domains - 1 && items[model].size == 0) ++model;
    halogen_section layout;
    HALOGEN_TRY(halogen_section_of(context, given, domains ? model : -1, &items[model], &layout));
    halogen_any_value fill = {{0, 0}};
    const char *fault =
        given->fill ? halogen_convert_fill(given->fill, items[model].type, &fill) : NULL;
    if (fault) return halogen_refuse_argument(context, given, -1, fault);
    HALOGEN_TRY(reserve_fields(list, domains, layout.field_count));
    for (int local = 0; local < domains; ++local) {
        const halogen_array *array = &items[local];
        halogen_section other;
        if (local != model) HALOGEN_TRY(halogen_section_of(context, given, local, array, &other));
        const halogen_section *section = local == model ? &layout : &other;
        if (array->type != items[model].type ||
            ((section->size || array->size) && !are_alike(section, &layout))) {
            return halogen_refuse_argument(
                context, given, local,
                "differs from the others in its list: in its type, or in an "
                "extent or stride besides those of the points");
        }
        for (ptrdiff_t field = 0; field < layout.field_count; ++field) {
            const ptrdiff_t index = (list->count + field) * domains + local;
            list->arrays[index] = array->size ? field_address(array, section, field) : NULL;
            list->sizes[index] = section->size;
        }
    }
    for (ptrdiff_t field = 0; field < layout.field_count; ++field)
        append_field(list, given, items[model].type, &layout, fill);
    return HALOGEN_OK;
}

halogen_status halogen_pair_fields(halogen_field_list *list, const halogen_context *context,
                                   const halogen_argument *partner, int first, int second)
{
    const int count = second - first;
    if (list->count != second + count)
        return halogen_refuse_argument(context, partner, -1, "is not the same section as array 1");
    for (int i = first; i < second; ++i) {
        list->notes[i].partner = i + count;
        list->notes[i + count].partner = i;
    }
    return HALOGEN_OK;
}

const halogen_field *halogen_listed_fields(halogen_field_list *list, const halogen_context *context)
{
    for (int i = 0; i < list->count; ++i) {
        halogen_field *field = &list->fields[i];
        field->pattern = list->notes[i].pattern.text;
        field->arrays = &list->arrays[(ptrdiff_t)i * context->local_count];
        field->sizes = &list->sizes[(ptrdiff_t)i * context->local_count];
        field->fill = list->notes[i].fills ? &list->notes[i].fill : NULL;
        field->partner = list->notes[i].partner < 0 ? NULL : &list->fields[list->notes[i].partner];
    }
    return list->fields;
}
