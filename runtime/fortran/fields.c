/* From the arguments of a Fortran update to a list of fields. */
#include "fortran/fortran.h"

static halogen_status add_described(halogen_field_list *list, const halogen_context *context,
                                    const halogen_argument *given, halogen_descriptor *descriptor)
{
    halogen_array whole;
    halogen_fortran_describe(descriptor, &whole);
    int count = 0;
    const halogen_array *items = halogen_items_of(&whole, &count);
    HALOGEN_TRY(
        halogen_check_array_count(context, given, count, "a list with a halogen_array for each"));
    for (int i = 0; i < count; ++i) {
        const char *fault = halogen_array_fault(&items[i]);
        if (!fault && items[i].rank == 0) fault = "is a scalar: give `status` and options by name";
        if (fault)
            return halogen_refuse_argument(context, given, context->local_count ? i : -1, fault);
    }
    return halogen_add_argument(list, context, given, items);
}

static halogen_status read_flag(halogen_descriptor *descriptor, const char *name, bool *flag)
{
    if (!descriptor) return HALOGEN_OK;
    halogen_array given;
    halogen_fortran_describe(descriptor, &given);
    if (given.type != HALOGEN_LOGICAL || given.rank)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`%s` must be one default logical", name);
    *flag = *(const int32_t *)given.address != 0;
    return HALOGEN_OK;
}

static halogen_status read_options(const halogen_arguments *arguments, halogen_argument *given)
{
    HALOGEN_TRY(halogen_check_descriptors());
    HALOGEN_TRY(halogen_read_text(arguments->pattern, "pattern", &given->pattern));
    if (arguments->points) given->place = *arguments->points;
    if (arguments->op) given->options.op = (halogen_op)*arguments->op;
    if (arguments->depth) given->options.depth = *arguments->depth;
    if (arguments->sides) given->options.sides = *arguments->sides;
    if (arguments->nproma) given->options.nproma = *arguments->nproma;
    if (arguments->nproma && *arguments->nproma < 1) {
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`nproma` is %d, but must be at least 1",
                            *arguments->nproma);
    }
    if (arguments->points && given->place < 1 && given->place != HALOGEN_POINTS_SLOWEST) {
        return HALOGEN_FAIL(
            HALOGEN_ERROR_ARGUMENT,
            "`points` is %d, but must be an axis, from 1, or HALOGEN_POINTS_SLOWEST", given->place);
    }
    if (arguments->partner_pattern && !arguments->partner)
        return HALOGEN_FAIL(HALOGEN_ERROR_ARGUMENT, "`partner_pattern` needs a `partner`");
    HALOGEN_TRY(read_flag(arguments->vector, "vector", &given->options.vector));
    HALOGEN_TRY(read_flag(arguments->wire_float32, "wire_float32", &given->options.wire_float32));
    return read_flag(arguments->reverse, "reverse", &given->options.reverse);
}

static halogen_status add_arguments(halogen_field_list *list, const halogen_context *context,
                                    const halogen_arguments *arguments)
{
    halogen_argument given = {0};
    HALOGEN_TRY(read_options(arguments, &given));
    halogen_array fill;
    if (arguments->fill) {
        halogen_fortran_describe(arguments->fill, &fill);
        given.fill = &fill;
    }
    const int first = list->count;
    for (given.number = 1; given.number <= HALOGEN_MAX_ARRAYS; ++given.number) {
        halogen_descriptor *descriptor = arguments->arrays[given.number - 1];
        if (!descriptor) continue;
        if (arguments->partner && given.number > 1)
            return halogen_refuse_argument(context, &given, -1,
                                           "can't be in a call that has a `partner`");
        HALOGEN_TRY(add_described(list, context, &given, descriptor));
    }
    if (!arguments->partner) return HALOGEN_OK;

    const int second = list->count;
    given.number = 0;
    if (arguments->partner_pattern)
        HALOGEN_TRY(
            halogen_read_text(arguments->partner_pattern, "partner_pattern", &given.pattern));
    HALOGEN_TRY(add_described(list, context, &given, arguments->partner));
    return halogen_pair_fields(list, context, &given, first, second);
}

halogen_status halogen_add_fields(halogen_field_list *list, const halogen_context *context,
                                  const halogen_arguments *arguments)
{
    const int before = list->count;
    const halogen_status status = add_arguments(list, context, arguments);
    if (status != HALOGEN_OK) list->count = before;
    return status;
}
