#include "node.h"

#include "gpu.h"

#include <string.h>

void wf_node_run(const wf_node *node)
{
    const wf_operation *operation = node->operation;
    const weft_context *context = operation->context;
    if (operation->launcher) {
        const int error = operation->launcher(&node->launch, node->operands);
        if (error && WF_HAS_GPU(context))
            wf_gpu_check(context->gpu, error, operation->name);
    }
    for (int64_t i = 0; i < node->copy_count; i++) {
        const wf_copy *copy = &node->copies[i];
        if (WF_HAS_GPU(context))
            wf_gpu_copy(context->gpu, copy->to, copy->from, copy->bytes);
        else
            memcpy(copy->to, copy->from, copy->bytes);
    }
}
