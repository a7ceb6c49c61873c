/* The arrays that Fortran gives to the start of a declared exchange. */
#include "fortran/fortran.h"
#include "mesh/mesh.h"

#include <stdio.h>

/* Its state has a `halogen_form` for each of the exchange's arrays. */
static const halogen_extension declared_forms = {0};

/* A builder's sizes stand in place of those that were compiled in. */
static int64_t built_points(const halogen_exchange *exchange, const halogen_topology *topology,
                            int field, int domain)
{
    const halogen_member *member = &exchange->generated->recipe->members[field];
    if (member->size >= 0) return member->size;
    return halogen_points_of(topology, domain,
                             topology->outline->pattern_locations[member->pattern]);
}

/* Create calls this for each array. Among the `axes`, -1 stands for the points, and -n for their
 * blocks of n. `shape` has the number of points, and then any shape of their location. */
void halogen_fortran_declare(halogen_exchange *exchange, int field, int local, int rank,
                             const int *axes, int shape_length, const int64_t *shape)
{
    const halogen_context *context = exchange->context;
    halogen_form *forms = halogen_attached(&exchange->attachments, &declared_forms);
    if (field == 0 && local == 0) {
        forms = halogen_attach(&exchange->attachments, &declared_forms,
                               exchange->array_count * sizeof *forms);
    }
    if (!forms) return; /* as for an exchange that C made, start then checks only sizes */

    const halogen_topology *topology = halogen_topology_of(context);
    const int domain = context->local_domains[local];
    const int64_t points = topology ? built_points(exchange, topology, field, domain) : shape[0];
    int64_t in_grid[4] = {points};
    const bool is_grid = topology && topology->shapes;
    if (is_grid) {
        const int pattern = exchange->generated->recipe->members[field].pattern;
        const ptrdiff_t *lengths =
            halogen_shape_of(topology, local, topology->outline->pattern_locations[pattern]);
        shape_length = 1 + topology->frame->axis_count;
        for (int i = 1; i < shape_length; ++i) in_grid[i] = lengths[i - 1];
        shape = in_grid;
    }
    int64_t in_shape = 1;
    for (int i = 1; i < shape_length; ++i) in_shape *= shape[i];
    const bool has_shape =
        shape_length > 1 && in_shape == points && (is_grid || !(topology && exchange->uses_tables));

    halogen_form *form = &forms[field * context->local_count + local];
    for (int axis = 0; axis < rank; ++axis) {
        const int64_t length = axes[axis];
        if (length == -1 && has_shape) {
            for (int i = 1; i < shape_length; ++i) form->extents[form->rank++] = shape[i];
        } else {
            form->extents[form->rank++] = length > 0 ? length : (points - length - 1) / -length;
        }
    }
}

#define REFUSE_ARRAY(format, ...)                                                                  \
    HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,                                                           \
                 "exchange %s: the array of field %s for domain %d " format, exchange->plan->name, \
                 exchange->layouts[field].field, exchange->context->local_domains[local],          \
                 __VA_ARGS__)

static halogen_status check_array(const halogen_exchange *exchange, int field, int local, int type,
                                  const halogen_form *forms, const halogen_array *array)
{
    if (array->type == HALOGEN_NO_ARRAY) return HALOGEN_OK;
    if (array->type != type) {
        return REFUSE_ARRAY("is %s, but must be %s", halogen_fortran_type_name(array->type),
                            halogen_fortran_type_name(type));
    }
    const char *fault = halogen_array_fault(array);
    if (fault || !array->is_contiguous)
        return REFUSE_ARRAY("%s", fault ? fault : "is not contiguous");

    const size_t index = (size_t)field * (size_t)exchange->context->local_count + (size_t)local;
    const size_t reach = exchange->array_needs[index];
    const size_t bytes = reach ? halogen_skipped_bytes(exchange, field, local) + reach : 0;
    const size_t needed = bytes / (size_t)array->value_bytes;
    const halogen_form *form = forms && needed ? &forms[index] : NULL;
    const bool is_too_small = (size_t)array->size < needed;
    if (!is_too_small && (!form || halogen_has_form(array, form))) return HALOGEN_OK;
    char shapes[2 * sizeof(halogen_text) + 64] = "";
    if (form) {
        snprintf(shapes, sizeof shapes, ": its shape is %s, and the field's is %s",
                 halogen_shape_text(array->rank, array->extents).text,
                 halogen_shape_text(form->rank, form->extents).text);
    }
    if (!is_too_small) return REFUSE_ARRAY("does not fit%s", shapes);
    return REFUSE_ARRAY("is too small: it has %lld values, and the exchange reaches %zu%s",
                        (long long)array->size, needed, shapes);
}

int halogen_fortran_list_length(const halogen_exchange *exchange)
{
    return exchange ? exchange->context->local_count : 0;
}

/* Leaves a missing array, or an exchange of another name, for start to report. */
halogen_status halogen_fortran_take(const halogen_exchange *exchange, int field, int type,
                                    int count, const halogen_array *arrays, void **addresses)
{
    const int domains = halogen_fortran_list_length(exchange);
    for (int i = 0; i < domains; ++i) addresses[i] = NULL;
    if (!domains || field >= exchange->plan->field_count) return HALOGEN_OK;
    if (count == 1) arrays = halogen_items_of(arrays, &count);
    if (count != domains) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT,
                            "exchange %s: field %s is given %d array%s, but this rank holds %d "
                            "domain%s: pass a list with a halogen_array for each",
                            exchange->plan->name, exchange->layouts[field].field, count,
                            count == 1 ? "" : "s", domains, domains == 1 ? "" : "s");
    }
    const halogen_form *forms = halogen_attached(&exchange->attachments, &declared_forms);
    for (int i = 0; i < domains; ++i) {
        if (arrays[i].type == HALOGEN_OTHER_TYPE) HALOGEN_TRY(halogen_check_descriptors());
        HALOGEN_TRY(check_array(exchange, field, i, type, forms, &arrays[i]));
        if (arrays[i].size > 0) addresses[i] = arrays[i].address;
    }
    return HALOGEN_OK;
}

/* Thread 0 calls this in place of start, so that the others return its failure. */
halogen_status halogen_fortran_refuse_team(halogen_exchange *exchange, halogen_team team)
{
    return halogen_exchange_start_team(exchange, NULL, NULL, team);
}
