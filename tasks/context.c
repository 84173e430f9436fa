#include "context.h"

#include "crew.h"
#include "gpu.h"
#include "graph.h"

#include <stdlib.h>
#include <time.h>

const char *weft_version(void)
{
    return WF_VERSION;
}

double wf_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool choose_device(weft_context *context)
{
    const wf_options *options = &context->options;
    if (wf_chose(options->device, "cpu"))
        return true;
#ifdef WF_GPU
    const char *absence = wf_gpu_absence();
    if (!absence) {
        context->gpu = wf_gpu_open(&context->failure);
        return context->gpu;
    }
#else
    const char *absence = "Weft was built against a StarPU with no GPU driver";
#endif
    return (wf_chose(options->device, "auto") && options->gpus == 0) ||
           wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "there is no GPU to use: %s", absence);
}

weft_status weft_context_create(const char *options, weft_context **context)
{
    if (!context)
        return wf_refuse("weft_context_create: context is NULL");
    wf_failure failure = {0};
    weft_context *made = *context = wf_allocate(&failure, 1, sizeof *made);
    if (!made)
        return wf_report(&failure);

    made->references = 1;
    if (wf_options_for_context(&made->options, options, &made->failure) && choose_device(made) &&
        wf_crew_hire(made)) {
        wf_enter(made);
        made->now = wf_graph_create_eager(made);
        wf_leave(made);
    }
    const weft_status status = wf_report(&made->failure);
    if (status != WEFT_OK) {
        weft_context_destroy(made);
        *context = NULL;
    }
    return status;
}

weft_context *wf_context_retain(weft_context *context)
{
    context->references++;
    return context;
}

void weft_context_destroy(weft_context *context)
{
    if (!context || --context->references > 0)
        return;
    if (context->crew) {
        wf_enter(context);
        wf_graph_destroy(context->now);
        wf_leave(context);
        wf_crew_dismiss(context);
    }
    if (WF_HAS_GPU(context))
        wf_gpu_close(context->gpu);
    free(context);
}

weft_status weft_context_get_info(const weft_context *context, weft_context_info *info)
{
    if (!context || !info)
        return wf_refuse("weft_context_get_info: %s is NULL", context ? "info" : "context");
    *info =
        (weft_context_info){.on_gpu = WF_HAS_GPU(context),
                            .device_name = WF_HAS_GPU(context) ? wf_gpu_name(context->gpu) : "CPU",
                            .lanes = context->lanes,
                            .bytes = context->bytes,
                            .peak_bytes = context->peak_bytes};
    return WEFT_OK;
}

weft_status weft_context_wait(weft_context *context)
{
    if (!context)
        return wf_refuse("weft_context_wait: context is NULL");
    wf_enter(context);
    wf_wait(context);
    return wf_finish(context);
}

void wf_enter(weft_context *context)
{
    if (context->depth++ > 0)
        return;
    wf_workers_hold();
    if (WF_HAS_GPU(context))
        wf_gpu_enter(context->gpu);
}

void wf_leave(weft_context *context)
{
    if (--context->depth > 0)
        return;
    if (WF_HAS_GPU(context))
        wf_gpu_leave(context->gpu);
    wf_workers_release();
}

weft_status wf_finish(weft_context *context)
{
    if (wf_failed(context))
        wf_wait(context); /* so that no task latches the same failure for the next call */
    wf_leave(context);
    return wf_report(&context->failure);
}

bool wf_wait(weft_context *context)
{
    wf_crew_wait(context);
    if (WF_HAS_GPU(context))
        wf_gpu_wait(context->gpu);
    return !wf_failed(context);
}

bool wf_accept_memory(weft_context *context, weft_memory memory)
{
    if (memory == WEFT_DEVICE && WF_HAS_GPU(context))
        wf_gpu_wait_for_caller(context->gpu);
    else if (memory != WEFT_HOST)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "memory must be WEFT_HOST, or WEFT_DEVICE in a context that runs on a GPU");
    return !wf_failed(context);
}
