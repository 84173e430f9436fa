/* The first failure of a piece of work, kept until a public call reports it. */
#pragma once

#include <weft/weft.h>

enum { WF_MESSAGE_SIZE = 1024 };

/* Zero-initialised, it holds no failure. */
typedef struct {
    _Atomic weft_status status;
    char message[WF_MESSAGE_SIZE];
} wf_failure;

/* Records a failure unless one is already held; any thread may call it. Returns false, so that a
 * function can end with `return wf_fail(...)`. */
__attribute__((format(printf, 3, 4))) bool wf_fail(wf_failure *failure, weft_status status,
                                                   const char *format, ...);

/* Puts another failure in the place of the one held, if any. */
void wf_replace_failure(wf_failure *failure, weft_status status, const char *message);

/* Ends a public call: hands the message to weft_error_message, clears it, returns its status. */
weft_status wf_report(wf_failure *failure);

/* Ends a public call that was given a bad argument. */
__attribute__((format(printf, 1, 2))) weft_status wf_refuse(const char *format, ...);

/* Zeroed host memory for free(), or NULL after recording the failure. `count` may be 0. */
void *wf_allocate(wf_failure *failure, int64_t count, int64_t size);
