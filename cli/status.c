#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static exit_status worst = STATUS_DONE;

exit_status worst_status(void)
{
    return worst;
}

bool complain(exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("weft: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    if (status > worst)
        worst = status;
    return false;
}

bool succeeded(weft_status status, const char *subject)
{
    if (status == WEFT_OK)
        return true;
    const bool is_bad_input = status == WEFT_BAD_ARGUMENT || status == WEFT_BAD_FILE;
    const exit_status gravity = is_bad_input ? STATUS_BAD_INPUT : STATUS_MACHINE_FAILURE;
    const char *message = weft_error_message();
    if (subject && !strstr(message, subject))
        return complain(gravity, "%s: %s", subject, message);
    return complain(gravity, "%s", message);
}
