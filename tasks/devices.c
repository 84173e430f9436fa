#include "devices.h"

#include "gpu.h"

/* Launchers place consecutive ranks on consecutive cores, and GPUs are numbered in the same order,
 * so each rank starts at its proportional place. Ranks share a GPU when there are too few. */
wf_device_list wf_choose_devices(int64_t gpus, int visible, int current,
                                 const wf_neighbours *neighbours)
{
    const bool divides = neighbours->ranks > 1 && neighbours->have_same_gpu;
    const int share = visible > neighbours->ranks ? visible / neighbours->ranks : 1;
    const int first = divides ? neighbours->rank * visible / neighbours->ranks : current;
    wf_device_list list = {.count = gpus ? (int)gpus : 1};
    if (gpus == WF_ALL)
        list.count = share < WF_MAX_GPUS ? share : WF_MAX_GPUS;
    if (list.count > visible)
        list.count = 0;
    for (int i = 0; i < list.count; i++)
        list.number[i] = (first + i) % visible;
    return list;
}

#ifdef WF_GPU

/* Flags need lanes that reach each other's memory. HIP promises that a kernel sees what another GPU
 * writes only for fine-grained memory, which a pool's is not, so AMD does without them. */
static void connect_lanes(weft_context *context)
{
    bool all_reach = true;
    FOR_LANES (owner, context)
        FOR_LANES (reader, context)
            if (owner != reader)
                all_reach &= wf_gpu_share(context->gpu[owner], context->gpu[reader]);
#ifndef WF_GPU_NVIDIA
    all_reach = context->lanes == 1;
#endif
    context->meets_by_flags = all_reach && !wf_chose(context->options.meeting, "events");
    if (!all_reach && wf_chose(context->options.meeting, "flags"))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "meeting=flags needs NVIDIA GPUs with peer access to each other; use events");
}

static bool open_gpus(weft_context *context, int visible, const wf_neighbours *neighbours)
{
    const wf_options *options = &context->options;
    const wf_device_list list =
        options->devices.count
            ? options->devices
            : wf_choose_devices(options->gpus, visible, context->callers_device, neighbours);
    if (list.count == 0)
        return wf_fail(&context->failure, WEFT_SYSTEM_FAILURE,
                       "gpus=%lld was asked for, but %d can be seen", (long long)options->gpus,
                       visible);
    context->on_gpu = true;
    const uint64_t keep = options->memory ? (uint64_t)(options->memory / list.count) : UINT64_MAX;
    for (int lane = 0; lane < list.count; lane++) {
        if (list.number[lane] >= visible)
            return wf_fail(&context->failure, WEFT_SYSTEM_FAILURE,
                           "devices names GPU %d, but %d can be seen", list.number[lane], visible);
        context->gpu[lane] = wf_gpu_open(list.number[lane], keep, &context->failure);
        if (!context->gpu[lane])
            return false;
        context->lanes++;
    }
    connect_lanes(context);
    wf_gpu_select(context->gpu[0]); /* which stays current if the caller had none in use */
    return !wf_failed(context);
}

#endif

wf_gpu_view wf_devices_view(const weft_context *context)
{
    wf_gpu_view view = {"", 0};
    if (wf_failed(context) || wf_chose(context->options.device, "cpu"))
        return view;
#ifdef WF_GPU
    view.current = wf_gpu_current();
    wf_gpu_address(0, view.first, sizeof view.first);
#endif
    return view;
}

bool wf_devices_open(weft_context *context, const wf_neighbours *neighbours)
{
    const wf_options *options = &context->options;
    const char *absence = "Weft was built against a StarPU with no GPU driver";
    if (wf_chose(options->device, "cpu"))
        return true;
#ifdef WF_GPU
    const int visible = wf_gpu_count(&absence);
    if (visible > 0)
        return open_gpus(context, visible, neighbours);
#else
    (void)neighbours;
#endif
    return (wf_chose(options->device, "auto") && !options->gpus && !options->devices.count) ||
           wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "there is no GPU to use: %s", absence);
}

bool wf_devices_open_sibling(weft_context *sibling)
{
    const weft_context *root = sibling->root;
    for (int lane = 0; WF_HAS_GPU(root) && lane < root->lanes && !wf_failed(sibling); lane++) {
        sibling->gpu[lane] = wf_gpu_open_beside(root->gpu[lane], &sibling->failure);
        sibling->lanes += sibling->gpu[lane] != NULL;
    }
    return !wf_failed(sibling);
}
