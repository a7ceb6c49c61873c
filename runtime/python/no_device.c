/* What a module with no back end for devices links in its place. */
#include "python/python.h"

const char *halogen_current_device(int *number)
{
    *number = -1;
    return "there is no back end for devices";
}

halogen_status halogen_group_start_device(halogen_group *group, void *stream,
                                          const halogen_field *fields, int count)
{
    (void)group, (void)stream, (void)fields, (void)count;
    return HALOGEN_FAIL(HALOGEN_ERROR_DEVICE, "there is no back end for devices");
}
