/* The calling thread's last error. */
#include "core/base.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[HALOGEN_MESSAGE_LENGTH];

const char *halogen_last_error(void)
{
    return last_error;
}

void halogen_set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
}

void halogen_set_mpi_error(int code, const char *function)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    halogen_set_error("%s failed: %s", function, text);
}

halogen_status halogen_check_mpi_is_running(void)
{
    int initialised = 0;
    int finalised = 0;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    if (initialised && !finalised) return HALOGEN_OK;
    return HALOGEN_FAIL(HALOGEN_ERROR_STATE, "halogen was called %s",
                        finalised ? "after MPI_Finalize" : "before MPI_Init");
}
