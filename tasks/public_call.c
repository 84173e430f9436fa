/* What surrounds a public call: the caller's device, traps and memory, and the report at its end.
 */
#include "crew.h"
#include "gpu.h"
#include "loan.h"
#include "queue.h"
#include "ranks.h"
#include "trace.h"

#include <string.h>

void wf_enter(weft_context *context)
{
    wf_queue_drain(context);
    if (context->depth++ > 0)
        return;
    context->callers_traps = wf_traps_suspend();
    if (WF_HAS_GPU(context)) {
        const wf_gpu *first = context->root->gpu[0]; /* NULL if it did not open */
        context->callers_device = first ? wf_gpu_receive_caller(first) : wf_gpu_current();
    }
}

static void return_callers_memory(weft_context *context)
{
    while (context->loans)
        wf_loan_close(context, context->loans);
    if (WF_HAS_GPU(context) && context->has_used_device_memory) {
        wf_crew_wait(context);
        wf_gpu_restore(context->callers_device);
        FOR_LANES (lane, context)
            wf_gpu_precede(context->gpu[lane], context->root->callers_stream);
    }
    context->has_used_device_memory = false;
}

void wf_leave(weft_context *context)
{
    if (context->depth == 1)
        return_callers_memory(context);
    if (--context->depth > 0)
        return;
    if (WF_HAS_GPU(context))
        wf_gpu_restore(context->callers_device);
    if (context->crew)
        wf_crew_rest(context);
    wf_traps_restore(context->callers_traps);
}

weft_status wf_finish(weft_context *context)
{
    if (wf_failed(context) && context->crew)
        wf_wait(context); /* so that no task latches the same failure for the next call */
    if (wf_failed(context) && !wf_is_in_job())
        context->root->has_failed_while_recording = true;
    wf_leave(context);
    context->has_agreed_on_failure = false;
    return wf_report(&context->failure);
}

bool wf_pass_on(weft_status status, wf_failure *failure)
{
    return status == WEFT_OK || wf_fail(failure, status, "%s", weft_error_message());
}

bool wf_forgive(weft_context *context, weft_status *status)
{
    wf_wait(context);
    if (wf_agree(context))
        return false;
    *status = context->failure.status;
    if (*status != WEFT_OUT_OF_MEMORY && *status != WEFT_BAD_ARGUMENT)
        return false;
    context->has_agreed_on_failure = false;
    context->failure.status = WEFT_OK;
    return true;
}

weft_status wf_finish_together(weft_context *context)
{
    if (context->depth == 1)
        return_callers_memory(context);
    if (!wf_agree(context))
        return wf_finish(context);
    wf_leave(context); /* a task that fails from here on is the next call's to report */
    return WEFT_OK;
}

weft_status wf_call_out(weft_context *context, weft_status (*run)(void *argument), void *argument)
{
    struct weft_graph *recording = context->root->recording;
    const int depth = context->depth;
    wf_loan *loans = context->loans;
    const bool has_used_device_memory = context->has_used_device_memory;
    context->root->recording = NULL;
    context->loans = NULL;
    context->depth = 1;
    wf_leave(context);
    const weft_status status = run(argument);
    wf_enter(context);
    context->depth = depth;
    context->loans = loans;
    context->has_used_device_memory = has_used_device_memory;
    context->root->recording = recording;
    return status;
}

bool wf_check_memory(weft_context *context, weft_memory memory)
{
    if (memory != WEFT_HOST && (memory != WEFT_DEVICE || !WF_HAS_GPU(context)))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "memory must be WEFT_HOST, or WEFT_DEVICE in a context that runs on a GPU");
    return !wf_failed(context);
}

bool wf_accept_memory(weft_context *context, weft_memory memory)
{
    if (wf_check_memory(context, memory) && memory == WEFT_DEVICE && WF_HAS_GPU(context)) {
        wf_gpu_restore(context->callers_device);
        wf_gpu_follow(context->gpu, context->lanes, context->root->callers_stream);
        context->has_used_device_memory = true;
    }
    return !wf_failed(context);
}

void wf_fetch(weft_context *context, void *to, const void *from, int64_t bytes, weft_memory memory)
{
    if (memory == WEFT_DEVICE && WF_HAS_GPU(context)) {
        context->root->copied_bytes += bytes;
        const wf_span span = wf_trace_begin(context, WF_TRACK_TRANSFERS, 0, "download");
        wf_gpu_copy(context->gpu[0], to, from, (size_t)bytes);
        wf_trace_end(context, span);
        wf_gpu_wait(context->gpu[0]);
    } else {
        memcpy(to, from, (size_t)bytes);
    }
}
