/* The dataflow executor: each node is a task, which StarPU orders by the handles that it names. */
#include "crew.h"
#include "gpu.h"
#include "node.h"
#include "ranks.h"

#include <pthread.h>
#include <stdlib.h>

static struct starpu_codelet kernel_codelets[WF_KERNEL_COUNT + 1], copy_codelet;

/* Arrays never leave their lane, so the addresses in the node are those of the buffers. */
static void run_task(void *buffers[], void *node)
{
    (void)buffers;
    wf_node_run(node);
}

/* The tasks that wrote the sources have only queued their kernels, and those that overwrite them
 * next are in other streams. So on GPUs this task waits, before and after. */
static void run_copies(void *buffers[], void *argument)
{
    const wf_node *node = argument;
    const weft_context *context = node->operation->context;
    wf_wait_for_streams(context);
    run_task(buffers, argument);
    if (WF_HAS_GPU(context))
        wf_gpu_wait(context->gpu[node->lane]);
}

static void make_codelets(void)
{
    for (int kernel = 0; kernel < WF_KERNEL_COUNT; kernel++)
        kernel_codelets[kernel] = wf_codelet_of(wf_kernel_row_of(kernel).name, run_task);
    kernel_codelets[WF_KERNEL_COUNT] = wf_codelet_of("foreign kernel", run_task);

    /* StarPU orders the copies by their handles, but is not to fetch whole arrays for them. */
    static int nowhere[WF_MAX_LANES + 1];
    for (int i = 0; i <= WF_MAX_LANES; i++)
        nowhere[i] = STARPU_SPECIFIC_NODE_NONE;
    copy_codelet = wf_codelet_of("exchange", run_copies);
    copy_codelet.specific_nodes = 1;
    copy_codelet.dyn_nodes = nowhere;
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
    const wf_exchange *exchange = operation->exchange;
    const int64_t copies =
        exchange ? exchange->first_copy[lane + 1] - exchange->first_copy[lane] : 0;
    const wf_launch *launch = &operation->nodes[lane].launch;
    if (launch->items == 0 && !launch->totals && copies == 0)
        return;
    struct starpu_task *task = starpu_task_create();
    task->cl = exchange ? &copy_codelet : &kernel_codelets[operation->kernel];
    task->cl_arg = &operation->nodes[lane];

    const int64_t buffers = operation->use_count + copies;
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
    for (int64_t i = 0; i < copies; i++)
        name_buffer(task, context, (wf_use){exchange->source, false},
                    exchange->copies[exchange->first_copy[lane] + i].from_lane);
    wf_crew_submit(context, lane, task);
}

void wf_dataflow_submit(wf_operation *operation)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_codelets);
    wf_crew_wake(operation->context);
    for (int lane = 0; lane < operation->context->lanes && !wf_failed(operation->context); lane++)
        submit_node(operation, lane);
}

void wf_dataflow_submit_segment(weft_context *context, wf_operation *first)
{
    for (wf_operation *operation = first; wf_is_in_segment(operation); operation = operation->next)
        if (operation->kind == WF_HOST_STEP) {
            wf_crew_wait(context);
            wf_host_step_run(context, operation->step);
        } else {
            wf_dataflow_submit(operation);
        }
}

/* A rank that fails still takes the host steps of the pass, which the others wait in. */
void wf_dataflow_repeat(wf_graph *graph, int passes)
{
    weft_context *context = graph->context;
    for (int stop = 0; !stop && passes > 0 && wf_agree(context); passes--) {
        wf_dataflow_submit_segment(context, graph->first);
        wf_array_peek(context, graph->guard, sizeof stop, &stop);
    }
}
