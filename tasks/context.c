#include "context.h"

#include "crew.h"
#include "devices.h"
#include "gpu.h"
#include "graph.h"
#include "manners.h"
#include "queue.h"
#include "trace.h"

#include <weft/weft_bindings.h>
#include <weft/weft_loop.h>
#include <weft/weft_mpi.h>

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

static void require_same(weft_context *context, const char *option, bool is_on)
{
    if (!wf_ranks_same(context, is_on))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the ranks differ on the option %s", option);
}

static void start(weft_context *context, MPI_Comm communicator, const char *options)
{
    wf_options_for_context(&context->options, options, &context->failure);
    const wf_gpu_view gpus = wf_devices_view(context);
    context->callers_device = gpus.current;
    const wf_neighbours neighbours = wf_communicator_open(context, communicator, gpus);
    if (!wf_failed(context) && wf_devices_open(context, &neighbours))
        wf_crew_hire(context, neighbours.sharing_cores);
    wf_communicator_choose_memory(context);
    wf_communicator_claim_gangs(context);
    wf_graphs_open(context);
    if (!wf_ranks_same(context, context->on_gpu))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "some ranks would run on a GPU and some on the CPU: set the option device");
    require_same(context, "check", wf_chose(context->options.check, "nan"));
    require_same(context, "dump", *context->options.dump);
    require_same(context, "trace", *context->options.trace);
    wf_trace_open(context);
}

static weft_status create(MPI_Comm communicator, const char *options, weft_context **context)
{
    wf_failure failure = {0};
    weft_context *made = wf_allocate(&failure, 1, sizeof *made);
    *context = NULL;
    if (!wf_all_can(communicator, made) || !made) {
        wf_replace_failure(&failure, WEFT_OUT_OF_MEMORY, "out of host memory for a context");
        free(made);
        return wf_report(&failure);
    }
    made->references = made->ranks = made->depth = 1;
    made->root = made;
    made->callers_traps = wf_traps_suspend();
    start(made, communicator, options);
    const weft_status status = wf_finish_together(made);
    if (status == WEFT_OK)
        *context = made;
    else
        weft_context_destroy(made);
    return status;
}

weft_status weft_context_create(const char *options, weft_context **context)
{
    if (!context)
        return wf_refuse("weft_context_create: context is NULL");
    return create(MPI_COMM_NULL, options, context);
}

weft_status weft_context_create_mpi(MPI_Comm communicator, const char *options,
                                    weft_context **context)
{
    if (!context)
        return wf_refuse("weft_context_create_mpi: context is NULL");
    *context = NULL;
    int is_inter = 0;
    if (!wf_mpi_is_running())
        return wf_refuse("weft_context_create_mpi: MPI is not running");
    if (communicator == MPI_COMM_NULL || MPI_Comm_test_inter(communicator, &is_inter) || is_inter)
        return wf_refuse("weft_context_create_mpi: communicator is not an intracommunicator");
    return create(communicator, options, context);
}

weft_status weft_context_create_fortran_mpi(int communicator, const char *options,
                                            weft_context **context)
{
    /* Open MPI aborts if asked before MPI_Init, and gives 0 for a handle that it does not know. */
    MPI_Comm in_c = wf_mpi_is_running() ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL;
    return weft_context_create_mpi(in_c ? in_c : MPI_COMM_NULL, options, context);
}

static weft_status start_sibling(weft_context *sibling, weft_context *root)
{
    *sibling = (weft_context){.options = root->options,
                              .host_threads = root->host_threads,
                              .trace = root->trace,
                              .on_gpu = root->on_gpu,
                              .meets_by_flags = root->meets_by_flags,
                              .ranks = 1,
                              .spans_nodes = root->spans_nodes,
                              .root = wf_context_retain(root),
                              .next_sibling = root->next_sibling,
                              .number = ++root->siblings_made,
                              .references = 1};
    root->next_sibling = sibling;
    wf_enter(sibling);
    wf_communicator_open_sibling(sibling);
    if (wf_devices_open_sibling(sibling))
        wf_crew_hire_sibling(sibling);
    wf_communicator_claim_gangs(sibling);
    wf_graphs_open(sibling);
    return wf_finish_together(sibling);
}

weft_context *wf_sibling_create(weft_context *root, wf_failure *failure)
{
    if (root->avoids_threads)
        return wf_context_retain(root);
    weft_context *sibling = wf_allocate(failure, 1, sizeof *sibling);
    if (!wf_callers_agree(root, failure) || !sibling) {
        free(sibling);
        return NULL;
    }
    if (wf_pass_on(start_sibling(sibling, root), failure))
        return sibling;
    weft_context_destroy(sibling);
    return NULL;
}

weft_context *wf_context_retain(weft_context *context)
{
    context->references++;
    return context;
}

static void end(weft_context *context)
{
    for (weft_context *other = context->root; other; other = other->next_sibling)
        if (other->next_sibling == context)
            other->next_sibling = context->next_sibling;
    wf_queue_close(context);
    wf_enter(context);
    if (context->crew) {
        if (context == context->root)
            wf_trace_close(context);
        wf_graphs_close(context);
        wf_crew_dismiss(context);
    }
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes; lane++)
        wf_gpu_close(context->gpu[lane]);
    wf_leave(context);
    wf_communicator_close(context);
    free(context);
}

void weft_context_destroy(weft_context *context)
{
    while (context && --context->references == 0) {
        weft_context *root = context == context->root ? NULL : context->root;
        end(context);
        context = root;
    }
}

weft_status weft_context_get_info(const weft_context *context, weft_context_info *info)
{
    if (!context || !info)
        return wf_refuse("weft_context_get_info: %s is NULL", context ? "info" : "context");
    *info = (weft_context_info){.on_gpu = WF_HAS_GPU(context),
                                .device_name =
                                    WF_HAS_GPU(context) ? wf_gpu_name(context->gpu[0]) : "CPU",
                                .lanes = context->lanes,
                                .rank = context->rank,
                                .ranks = context->ranks,
                                .bytes = context->bytes,
                                .peak_bytes = context->peak_bytes,
                                .allocations = context->allocations,
                                .copied_bytes = context->copied_bytes};
    return WEFT_OK;
}

weft_status weft_context_get_reading(const weft_context *context, int64_t *done, int64_t *total)
{
    if (!context || !done || !total)
        return wf_refuse("%s: an argument is NULL", __func__);
    *total = context->bytes_to_read;
    *done = context->bytes_read;
    *done = *done < *total ? *done : *total;
    return WEFT_OK;
}

weft_status weft_context_set_stream(weft_context *context, void *stream)
{
    if (!context)
        return wf_refuse("weft_context_set_stream: context is NULL");
    if (stream && !WF_HAS_GPU(context))
        return wf_refuse("weft_context_set_stream: the context runs on the CPU");
    context->callers_stream = stream;
    return WEFT_OK;
}

static bool wait_for_all_of(weft_context *context, wf_failure *failure)
{
    wf_enter(context);
    wf_wait(context);
    return wf_pass_on(wf_finish(context), failure);
}

/* A context is settled before it gets a request, so a busy queue has nothing before it. */
bool wf_settle(weft_context *context, wf_failure *failure)
{
    return !wf_queue_is_idle(context) || wait_for_all_of(context, failure);
}

weft_status weft_context_wait(weft_context *context)
{
    if (!context)
        return wf_refuse("weft_context_wait: context is NULL");
    wf_failure failure = {0};
    for (weft_context *each = context; each; each = each->next_sibling)
        wait_for_all_of(each, &failure);
    return wf_report(&failure);
}
