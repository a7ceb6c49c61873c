/* Linked into a module of the Python interface with --wrap, this times the C update within each
 * call. What is left of the call is what Python adds. */
#include "halogen_update.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
halogen_status __real_halogen_group_start(halogen_group *group, const halogen_field *fields,
                                          int count);
halogen_status __real_halogen_group_wait(halogen_group *group);

bool is_clocked; /* only in rounds of their own, since reading the clock takes time too */
double seconds_in_c;

halogen_status __wrap_halogen_group_start(halogen_group *group, const halogen_field *fields,
                                          int count)
{
    if (is_clocked) seconds_in_c = -MPI_Wtime();
    return __real_halogen_group_start(group, fields, count);
}

halogen_status __wrap_halogen_group_wait(halogen_group *group)
{
    const halogen_status status = __real_halogen_group_wait(group);
    if (is_clocked) seconds_in_c += MPI_Wtime();
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */
