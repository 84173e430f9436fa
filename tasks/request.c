#include "request.h"

#include "gpu.h"
#include "ranks.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>

weft_request *wf_request_for(const weft_context *root, const void *destination)
{
    weft_request *request = root->requests;
    while (request && request->destination != destination)
        request = request->older;
    return request;
}

static void inherit(wf_failure *failure, const wf_failure *from)
{
    if (from->status != WEFT_OK)
        wf_fail(failure, from->status, "%s", from->message);
}

/* After a source has failed, the call gets NULL for its handle, and refuses it. */
static void run(wf_job *job)
{
    weft_request *request = (weft_request *)job;
    weft_context *context = request->context;
    if (WF_HAS_GPU(context))
        wf_gpu_restore(request->device);
    if (request->source)
        inherit(&request->failure, &request->source->failure);
    const wf_span span = wf_trace_begin(context, WF_TRACK_REQUESTS, 0, request->kind->name);
    wf_pass_on(request->kind->call(request), &request->failure);
    wf_wait(context);
    wf_trace_end(context, span);
}

void *wf_request_create(weft_context *root, weft_context *system, const wf_request_kind *kind,
                        weft_request *source, void *destination, wf_failure *failure)
{
    weft_request *request = NULL;
    if (failure->status == WEFT_OK && wf_settle(system, failure) && wf_queue_open(system, failure))
        request = wf_allocate(failure, 1, kind->size);
    if (!wf_callers_agree(root, failure) || !request) {
        free(request);
        return NULL;
    }
    *request =
        (weft_request){.job = {run, NULL},
                       .kind = kind,
                       .context = wf_context_retain(system),
                       .turn = wf_queue_next_turn(system),
                       .device = WF_HAS_GPU(system) ? wf_gpu_receive_caller(system->gpu[0]) : 0,
                       .source = source,
                       .destination = destination,
                       .references = 1,
                       .older = root->requests};
    root->requests = request;
    if (source)
        source->references++;
    return request;
}

weft_status wf_request_submit(weft_request *made, weft_request **request)
{
    wf_queue_submit(made->context, &made->job);
    *request = made;
    return WEFT_OK;
}

/* A request keeps its source, and so the handle that it needs, alive. */
static void release(weft_request *request)
{
    while (request && --request->references == 0) {
        weft_request *source = request->source;
        request->kind->release(request);
        weft_context_destroy(request->context);
        free(request);
        request = source;
    }
}

static weft_status complete(weft_request **handle)
{
    weft_request *request = *handle, **link = &request->context->root->requests;
    while (*link != request)
        link = &(*link)->older;
    *link = request->older;
    if (request->destination)
        memcpy(request->destination, (const void *)&request->made, sizeof request->made);
    wf_failure failure = {0};
    inherit(&failure, &request->failure);
    release(request);
    *handle = NULL;
    return wf_report(&failure);
}

weft_status weft_request_wait(weft_request **request)
{
    if (!request)
        return wf_refuse("weft_request_wait: request is NULL");
    if (!*request)
        return WEFT_OK;
    wf_queue_await((*request)->context, (*request)->turn);
    return complete(request);
}

weft_status weft_request_test(weft_request **request, bool *is_complete)
{
    if (!request || !is_complete)
        return wf_refuse("weft_request_test: %s is NULL", request ? "is_complete" : "request");
    *is_complete = !*request || wf_queue_test((*request)->context, (*request)->turn);
    return *is_complete ? weft_request_wait(request) : WEFT_OK;
}
