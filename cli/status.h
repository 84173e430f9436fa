/* What went wrong: messages on standard error, and the exit status that they add up to. */
#pragma once

#include <weft/weft.h>

typedef enum {
    STATUS_DONE = 0,
    STATUS_NOT_CONVERGED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_MACHINE_FAILURE = 3
} exit_status;

/* Prints a line on standard error, if this is the first rank. Returns false, so that a function
 * can end with `return complain(...)`. With STATUS_DONE it is only a remark. */
__attribute__((format(printf, 2, 3))) bool complain(exit_status status, const char *format, ...);

/* Collective. Gives all ranks the gravest status of any, and prints the complaint behind it if the
 * first rank had none as grave. */
void share_worst_status(void);

/* Collective. Whether `ok` holds on every rank. Whatever may fail on one rank alone goes through
 * here, or the others would wait for that rank in their next call. */
bool on_every_rank(bool ok);

/* Collective. Whether a library call succeeded on every rank; if not, complains. `subject` is the
 * file or matrix that the call concerned, or NULL. */
bool succeeded(weft_status status, const char *subject);

/* The gravest status complained of so far. */
exit_status worst_status(void);

/* Collective. Whether every rank's allocations succeeded; if not, complains. */
static inline bool has_memory(bool has_own)
{
    return on_every_rank(has_own || complain(STATUS_MACHINE_FAILURE, "out of host memory")) &&
           has_own;
}
