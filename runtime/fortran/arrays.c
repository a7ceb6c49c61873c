/* What starts and updates both ask of an array, and how their messages speak of it. */
#include "fortran/fortran.h"

const char *halogen_fortran_type_name(int type)
{
    static const char *const names[] = {
        [HALOGEN_FLOAT64] = "real(8)",      [HALOGEN_FLOAT32] = "real(4)",
        [HALOGEN_INT64] = "integer(8)",     [HALOGEN_INT32] = "integer(4)",
        [HALOGEN_INT16] = "integer(2)",     [HALOGEN_INT8] = "integer(1)",
        [HALOGEN_LOGICAL] = "logical",      [HALOGEN_COMPLEX128] = "complex(8)",
        [HALOGEN_COMPLEX64] = "complex(4)", [HALOGEN_ARRAY_LIST] = "a list"};
    return type >= 0 && type <= HALOGEN_ARRAY_LIST ? names[type] : "of another type";
}

const char *halogen_array_fault(const halogen_array *array)
{
    if (array->type == HALOGEN_NO_ARRAY) return "is not set";
    if (array->type == HALOGEN_ARRAY_LIST)
        return "is a list, which must be contiguous and in no other list";
    if (array->type < 0 || array->type > HALOGEN_ARRAY_LIST) {
        return "must be real or complex of kind 4 or 8, integer of kind 1, 2, 4 or 8, or default "
               "logical";
    }
    if (!array->address && array->size) return "is not allocated";
    if (array->size < 0) return "has an assumed size: pass a section with its bounds";
    return NULL;
}

const halogen_array *halogen_items_of(const halogen_array *array, int *count)
{
    const bool is_list =
        array->type == HALOGEN_ARRAY_LIST && array->size >= 0 && array->is_contiguous;
    *count = is_list ? (int)array->size : 1;
    return is_list ? array->address : array;
}
