/* The dataflow executor: each node is a task, which StarPU orders by the handles that it names. */
#include "crew.h"
#include "node.h"

#include <pthread.h>
#include <stdlib.h>

static struct starpu_codelet codelets[WF_EXCHANGE + 1];

/* Arrays never leave their lane, so the addresses in the node are those of the buffers. */
static void run_task(void *buffers[], void *node)
{
    (void)buffers;
    wf_node_run(node);
}

static void make_codelets(void)
{
    for (int kernel = 0; kernel < WF_KERNEL_COUNT; kernel++)
        codelets[kernel] = wf_codelet_of(wf_kernel_row_of(kernel).name, run_task);
    codelets[WF_EXCHANGE] = wf_codelet_of("exchange", run_task);
}

static void name_buffer(struct starpu_task *task, const weft_context *context, wf_use use, int lane)
{
    const int index = task->nbuffers++;
    wf_handle *handle = wf_array_handle(use.array, lane);
    STARPU_TASK_SET_HANDLE(task, wf_handle_register(handle, wf_crew_worker(context, lane)), index);
    (task->dyn_modes ? task->dyn_modes : task->modes)[index] = use.writes ? STARPU_RW : STARPU_R;
}

static void submit_node(wf_operation *operation, int lane)
{
    weft_context *context = operation->context;
    wf_node *node = &operation->nodes[lane];
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelets[operation->kernel];
    task->cl_arg = node;

    const int64_t buffers = operation->use_count + node->copy_count;
    if (buffers > STARPU_NMAXBUFS) { /* StarPU frees both with the task */
        task->dyn_handles = wf_allocate(&context->failure, buffers, sizeof(starpu_data_handle_t));
        task->dyn_modes = wf_allocate(&context->failure, buffers, sizeof *task->dyn_modes);
        if (!task->dyn_handles || !task->dyn_modes) {
            task->destroy = 0;
            starpu_task_destroy(task);
            return;
        }
    }
    for (int i = 0; i < operation->use_count; i++)
        name_buffer(task, context, operation->uses[i], lane);
    for (int64_t i = 0; i < node->copy_count; i++)
        name_buffer(task, context, (wf_use){operation->source, false}, node->copies[i].from_lane);
    wf_crew_submit(context, lane, task);
}

void wf_dataflow_submit(wf_operation *operation)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_codelets);
    FOR_LANES (lane, operation->context) {
        const wf_node *node = &operation->nodes[lane];
        const bool has_work = node->launch.items > 0 || node->launch.totals || node->copy_count > 0;
        if (has_work && !wf_failed(operation->context))
            submit_node(operation, lane);
    }
}

void wf_dataflow_repeat(wf_graph *graph)
{
    weft_context *context = graph->context;
    int stop = 0;
    do {
        for (wf_operation *operation = graph->first; operation; operation = operation->next)
            wf_dataflow_submit(operation);
    } while (wf_array_peek(context, graph->guard, sizeof stop, &stop) && !stop);
}
