#include "user_codelet.h"

#include "node.h"

#include <string.h>

typedef struct {
    char argument[WEFT_MOST_CODELET_BYTES];
    void *values[WEFT_MOST_CODELET_VECTORS];
    int (*function)(const weft_piece *piece);
    const wf_operation *operation;
    int64_t first;
} codelet_operands;

_Static_assert(sizeof(codelet_operands) <= WF_MOST_OPERAND_BYTES, "a node must hold them");

int wf_codelet_vectors(const weft_codelet *codelet)
{
    int count = 0;
    while (count < WEFT_MOST_CODELET_VECTORS && codelet->access[count])
        count++;
    return count;
}

static int launch_codelet(const wf_launch *launch, const void *in_node)
{
    _Alignas(max_align_t) codelet_operands operands;
    memcpy(&operands, in_node, sizeof operands);
    weft_context *context = operands.operation->context;
    if (launch->items == 0 || (!context->on_gpu && launch->stop && *launch->stop))
        return 0;
    const int error = operands.function(&(weft_piece){
        operands.values, launch->items, operands.first, operands.argument, launch->stream});
    if (error)
        wf_fail(&context->failure, WEFT_SYSTEM_FAILURE, "codelet %s returned %d",
                operands.operation->name, error);
    return 0;
}

void wf_graph_call_codelet(wf_graph *graph, const weft_codelet *codelet, const wf_extent *first,
                           const wf_extent *count, wf_array *const *arrays, const void *argument)
{
    wf_operation *operation = wf_foreign_kernel_begin(graph, codelet->name, launch_codelet);
    if (!operation)
        return;
    const weft_context *context = graph->context;
    const int vectors = wf_codelet_vectors(codelet);
    for (int k = 0; k < vectors; k++)
        wf_operation_use(operation, arrays[k], codelet->access[k] != WEFT_READ);

    codelet_operands operands = {.function = context->on_gpu ? codelet->gpu : codelet->cpu,
                                 .operation = operation};
    memcpy(operands.argument, argument, codelet->argument_size);
    FOR_LANES (lane, context) {
        wf_node *node = &operation->nodes[lane];
        operands.first = first->of[lane];
        for (int k = 0; k < vectors; k++)
            operands.values[k] = wf_array_memory(arrays[k], lane);
        memcpy(node->operands, &operands, sizeof operands);
        node->launch.items = count->of[lane];
    }
    wf_operation_end(graph, operation);
}
