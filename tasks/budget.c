#include "budget.h"

#include "gpu.h"
#include "quota.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

/* Work that needs less than this is short, and may as well fail where it allocates. */
static const double least_foreseen = 1 << 30;

static bool refuse(weft_context *context, double needed, const char *limit, int64_t allowed)
{
    char rank[32] = "";
    if (context->ranks > 1)
        (void)snprintf(rank, sizeof rank, " on rank %d", context->rank);
    return wf_fail(&context->failure, WEFT_OUT_OF_MEMORY,
                   "at least %.0f bytes are needed%s, and %s %lld", needed, rank, limit,
                   (long long)allowed);
}

static bool refuse_for_cap(weft_context *context, int64_t held, double more)
{
    return refuse(context, (double)held + more, "the option memory allows",
                  context->root->options.memory);
}

/* The loops of this file repeat if a sibling has changed the count meanwhile. */
bool wf_budget_claim(weft_context *context, int64_t bytes)
{
    weft_context *root = context->root;
    int64_t held = root->bytes;
    do
        if (root->options.memory && bytes > root->options.memory - held)
            return refuse_for_cap(context, held, (double)bytes);
    while (!atomic_compare_exchange_weak(&root->bytes, &held, held + bytes));
    return true;
}

void wf_budget_release(weft_context *context, int64_t bytes)
{
    context->root->bytes -= bytes;
}

void wf_budget_note_allocation(weft_context *context)
{
    weft_context *root = context->root;
    const int64_t held = root->bytes;
    int64_t peak = root->peak_bytes;
    while (peak < held && !atomic_compare_exchange_weak(&root->peak_bytes, &peak, held))
        continue;
    root->allocations++;
}

int64_t wf_budget_left(const weft_context *context)
{
    const weft_context *root = context->root;
    return root->options.memory ? root->options.memory - root->bytes : INT64_MAX;
}

/* The system would promise more than it has, and then kill the process for using it. */
bool wf_host_can_hold(weft_context *context, double more)
{
    const double needed = more + (context->on_gpu ? 0 : (double)context->root->bytes);
    return needed <= (double)wf_memory_quota() ||
           refuse(context, needed, "the host's memory for this process is", wf_memory_quota());
}

bool wf_budget_foresee(weft_context *context, const double *of_lane, double of_host)
{
    double of_lanes = 0;
    FOR_LANES (lane, context)
        of_lanes += of_lane[lane];
    if (wf_failed(context) || of_lanes + of_host < least_foreseen)
        return !wf_failed(context);
    if (context->root->options.memory && of_lanes > (double)wf_budget_left(context))
        return refuse_for_cap(context, context->root->bytes, of_lanes);
    for (int lane = 0; WF_HAS_GPU(context) && lane < context->lanes && !wf_failed(context); lane++)
        if (of_lane[lane] > 0)
            wf_gpu_foresee(context->gpu[lane], (size_t)fmin(of_lane[lane], 0x1p63));
    return wf_host_can_hold(context, of_host + (context->on_gpu ? 0 : of_lanes)) &&
           !wf_failed(context);
}
