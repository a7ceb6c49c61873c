/* Fortran's updates on device arrays. Only a back end's library has them. */
#include "halogen_fortran.h"

void halogen_fortran_update_device(halogen_context *const *context, void *const *stream,
                                   HALOGEN_PARAMETERS)
{
    const halogen_field *fields = NULL;
    const int count = halogen_fortran_fields(*context, HALOGEN_ARGUMENTS, &fields);
    halogen_fortran_report(halogen_update_device(*context, *stream, fields, count), status);
}

void halogen_fortran_group_start_device(halogen_fortran_group *const *group, void *const *stream,
                                        int *status)
{
    halogen_fortran_report(halogen_fortran_start_with(*group, halogen_group_start_device, *stream),
                           status);
}
