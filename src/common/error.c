#include "src/common/error.h"

#include "src/common/c_locale.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(bc_error *error, bc_status status, const char *format, ...)
{
    IN_C_LOCALE;
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    error->status = status;
}

void error_prefix(bc_error *error, const char *format, ...)
{
    const bc_error cause = *error;
    char context[sizeof error->message / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(error, cause.status, "%s: %s", context, cause.message);
}
