#include "status.h"

#include "progress.h"
#include "ranks.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 8192 }; /* holds the longest path and a message of the library */

static exit_status worst = STATUS_DONE;
static char worst_message[MESSAGE_SIZE];

exit_status worst_status(void)
{
    return worst;
}

bool complain(exit_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    progress_hide();
    if (ranks_is_first())
        (void)fprintf(stderr, "weft: %s\n", message);
    if (status > worst) {
        worst = status;
        memcpy(worst_message, message, strlen(message) + 1);
    }
    return false;
}

void share_worst_status(void)
{
    int gravest = (int)worst;
    const int holder = ranks_find_max(&gravest);
    worst = (exit_status)gravest;
    if (holder == 0)
        return;
    ranks_broadcast(holder, worst_message, sizeof worst_message);
    complain(worst, "rank %d: %s", holder, worst_message);
}

bool on_every_rank(bool ok)
{
    if (!ranks_any(!ok))
        return true;
    share_worst_status();
    return false;
}

static bool complain_of_library(weft_status status, const char *subject)
{
    const bool is_bad_input = status == WEFT_BAD_ARGUMENT || status == WEFT_BAD_FILE;
    const exit_status gravity = is_bad_input ? STATUS_BAD_INPUT : STATUS_MACHINE_FAILURE;
    const char *message = weft_error_message();
    if (subject && !strstr(message, subject))
        return complain(gravity, "%s: %s", subject, message);
    return complain(gravity, "%s", message);
}

bool succeeded(weft_status status, const char *subject)
{
    return on_every_rank(status == WEFT_OK || complain_of_library(status, subject));
}
