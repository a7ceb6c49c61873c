/* The calling thread's last error. */
#include "halogen_internal.h"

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
