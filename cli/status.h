/* What went wrong: messages on standard error, and the exit status that they add up to. */
#pragma once

#include <weft/weft.h>

typedef enum {
    STATUS_DONE = 0,
    STATUS_NOT_CONVERGED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_MACHINE_FAILURE = 3
} exit_status;

/* Prints a line on standard error. Returns false, so that a function can end with
 * `return complain(...)`. */
__attribute__((format(printf, 2, 3))) bool complain(exit_status status, const char *format, ...);

/* Whether a library call succeeded; if not, complains. `subject` is the file or matrix that the
 * call concerned, or NULL. */
bool succeeded(weft_status status, const char *subject);

/* The gravest status complained of so far. */
exit_status worst_status(void);
