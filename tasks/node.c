#include "node.h"

#include "crew.h"
#include "gpu.h"
#include "trace.h"

static void run_copies(const wf_exchange *exchange, int lane)
{
    for (int64_t i = exchange->first_copy[lane]; i < exchange->first_copy[lane + 1]; i++) {
        const wf_copy *copy = &exchange->copies[i];
        wf_lane_copy(exchange->context, lane, copy->to, copy->from, copy->bytes);
    }
}

static void run_kernel(const wf_node *node)
{
    const wf_operation *operation = node->operation;
    if (WF_HAS_GPU(operation->context)) {
        wf_gpu_begin_range(operation->name);
        wf_gpu_check(operation->context->gpu[node->lane],
                     operation->launcher(&node->launch, node->operands), operation->name);
        wf_gpu_end_range();
    } else {
        operation->launcher(&node->launch, node->operands);
    }
}

void wf_node_run(const wf_node *node)
{
    const wf_operation *operation = node->operation;
    const bool is_kernel = operation->kind == WF_KERNEL;
    const wf_span span =
        wf_trace_begin(operation->context, is_kernel ? WF_TRACK_KERNELS : WF_TRACK_TRANSFERS,
                       node->lane, operation->name);
    if (is_kernel)
        run_kernel(node);
    else
        run_copies(operation->exchange, node->lane);
    wf_trace_end(operation->context, span);
}

void wf_host_step_run(const weft_context *context, wf_host_step step)
{
    const wf_span span = wf_trace_begin(context, WF_TRACK_MPI, 0, step.name);
    step.run(step.argument);
    wf_trace_end(context, span);
}

bool wf_writes(const wf_operation *operation, const wf_array *array)
{
    for (int i = 0; i < operation->use_count; i++)
        if (operation->uses[i].writes &&
            wf_array_handle(operation->uses[i].array, 0) == wf_array_handle(array, 0))
            return true;
    return false;
}
