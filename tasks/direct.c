/* An operation that the calling thread puts in the GPUs' streams itself, with no task. */
#include "crew.h"
#include "gpu.h"
#include "node.h"

/* Later work of each lane waits for what all have in their streams now. */
static void meet(const weft_context *context)
{
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++) {
        wf_gpu_select(context->gpu[lane]);
        wf_gpu_signal(context->gpu[lane]);
    }
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++) {
        wf_gpu_select(context->gpu[lane]);
        FOR_LANES (other, context)
            if (other != lane)
                wf_gpu_await(context->gpu[lane], context->gpu[other]);
    }
}

/* Copies wait for their sources to be written, and the next writes for the copies. */
void wf_launch_directly(const wf_operation *operation)
{
    weft_context *context = operation->context;
    const wf_exchange *exchange = operation->exchange;
    const bool crosses_lanes =
        exchange && context->lanes > 1 && exchange->first_copy[context->lanes] > 0;
    wf_crew_wait(context);
    if (crosses_lanes)
        meet(context);
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++) {
        wf_gpu_select(context->gpu[lane]);
        wf_node_run(&operation->nodes[lane]);
    }
    if (crosses_lanes)
        meet(context);
}
