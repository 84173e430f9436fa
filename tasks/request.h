/* A request: a blocking call that waits for its turn in a context's queue, and then its outcome. */
#pragma once

#include "queue.h"

#include <weft/weft_async.h>

typedef struct {
    const char *name; /* in a trace */
    int64_t size;     /* of a record that begins with the request */
    weft_status (*call)(weft_request *request);
    void (*release)(weft_request *request); /* what the record holds, on the caller's thread */
} wf_request_kind;

struct weft_request {
    wf_job job;
    const wf_request_kind *kind;
    weft_context *context;
    int64_t turn;
    int device; /* the caller's */

    weft_request *source; /* makes the handle that this call needs; NULL if that was ready */
    void *made;           /* the handle that this call made, */
    void *destination;    /* and where the caller wants it */
    wf_failure failure;

    int references;
    weft_request *older; /* in the root's list of those that are not complete */
};

/* The request that has yet to store a handle at this address, if any. */
weft_request *wf_request_for(const weft_context *root, const void *destination);

/* Collective. The zeroed record of a request that will run in `system`; `source` and `destination`
 * may be NULL. Gives NULL if `failure` holds one on any rank, and `system` may then be NULL. */
void *wf_request_create(weft_context *root, weft_context *system, const wf_request_kind *kind,
                        weft_request *source, void *destination, wf_failure *failure);

/* Ends an asynchronous call, which can no longer fail. */
weft_status wf_request_submit(weft_request *made, weft_request **request);
