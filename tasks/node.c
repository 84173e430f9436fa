#include "node.h"

#include "gpu.h"

#include <string.h>

static void run_copies(const wf_exchange *exchange, int lane)
{
    const weft_context *context = exchange->context;
    for (int64_t i = exchange->first_copy[lane]; i < exchange->first_copy[lane + 1]; i++) {
        const wf_copy *copy = &exchange->copies[i];
        if (WF_HAS_GPU(context))
            wf_gpu_copy(context->gpu[lane], copy->to, copy->from, copy->bytes);
        else
            memcpy(copy->to, copy->from, copy->bytes);
    }
}

void wf_node_run(const wf_node *node)
{
    const wf_operation *operation = node->operation;
    if (operation->kind != WF_KERNEL) {
        run_copies(operation->exchange, node->lane);
        return;
    }
    const int error = operation->launcher(&node->launch, node->operands);
    if (error && WF_HAS_GPU(operation->context))
        wf_gpu_check(operation->context->gpu[node->lane], error, operation->name);
}
