#include "sums.h"

#include "communicator.h"
#include "crew.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

void wf_sums_create(wf_sums *sums, weft_context *context, int most_groups)
{
    const int64_t most = (int64_t)(most_groups + 1) * WF_MOST_SUMS; /* one deferred */
    const wf_extent of_one = wf_each(context, most),
                    of_all = wf_each(context, most * context->lanes);
    *sums = (wf_sums){.context = context, .most = most};
    for (int turn = 0; turn < 2; turn++)
        sums->of_lane[turn] = wf_array_create(context, &of_one, sizeof(wf_number));
    if (context->lanes > 1 || context->ranks > 1) {
        sums->fetched = wf_array_create(context, &of_all, sizeof(wf_number));
        sums->totals = wf_array_create(context, &of_one, sizeof(wf_number));
    }
    if (WF_HAS_GPU(context)) {
        const wf_extent of_blocks = wf_each(context, (int64_t)WF_MOST_BLOCKS * WF_MOST_SUMS);
        const wf_extent one = wf_each(context, 1);
        sums->of_blocks = wf_array_create(context, &of_blocks, sizeof(wf_number));
        sums->arrivals = wf_array_of(context, &one, sizeof(unsigned), (unsigned[WF_MAX_GPUS]){0});
    }
    if (context->ranks > 1 && !wf_failed(context)) {
        const int64_t count = most * (1 + context->lanes + context->ranks);
        sums->on_host =
            WF_HAS_GPU(context)
                ? wf_gpu_allocate_pinned(context->gpu[0], (size_t)count * sizeof(wf_number))
                : wf_allocate(&context->failure, count, sizeof(wf_number));
        sums->request = wf_allocate(&context->failure, 1, sizeof(MPI_Request));
    }
}

void wf_sums_destroy(wf_sums *sums)
{
    WF_DESTROY(sums->of_lane[0], sums->of_lane[1], sums->fetched, sums->totals, sums->of_blocks,
               sums->arrivals);
    if (WF_HAS_GPU(sums->context) && sums->on_host) {
        wf_wait(sums->context);
        wf_gpu_free_pinned(sums->context->gpu[0], sums->on_host);
    } else {
        free(sums->on_host);
    }
    free(sums->request);
}

wf_exchange *wf_sums_exchange(const wf_sums *sums, int count)
{
    weft_context *context = sums->context;
    const int64_t pairs = (int64_t)context->lanes * context->lanes;
    wf_transfer *transfers = wf_allocate(&context->failure, pairs, sizeof *transfers);
    if (!transfers)
        return NULL;
    FOR_LANES (to, context)
        FOR_LANES (from, context)
            transfers[to * context->lanes + from] =
                (wf_transfer){from, to, 0, (int64_t)from * count, count, 0};
    wf_exchange *exchange =
        wf_exchange_create(context, sums->of_lane[sums->turn], sums->fetched, transfers, pairs);
    free(transfers);
    return exchange;
}

static void add_sets(wf_number *totals, const wf_number *sets, int set_count, int count)
{
    memset(totals, 0, (size_t)count * sizeof *totals);
    for (int set = 0; set < set_count; set++, sets += count)
        for (int which = 0; which < count; which++) {
            totals[which].re += sets[which].re;
            totals[which].im += sets[which].im;
        }
}

static wf_number *sums_of_ranks(const wf_sums *sums)
{
    return sums->on_host + sums->most * (1 + sums->context->lanes);
}

/* Returns this rank's sums, on the host. */
static const wf_number *add_lanes(const wf_rank_sum *step)
{
    const weft_context *context = step->sums->context;
    const int count = step->count;
    wf_number *totals = step->sums->on_host, *of_lanes = totals + step->sums->most;
    FOR_LANES (lane, context)
        wf_lane_copy(context, lane, of_lanes + (ptrdiff_t)lane * count,
                     wf_array_memory(step->of_lane, lane), count * sizeof(wf_number));
    wf_wait_for_streams(context); /* also for the upload of the last totals */
    add_sets(totals, of_lanes, context->lanes, count);
    return totals;
}

/* MPI_Allreduce may add in a different order on each rank, so the sums are gathered instead. */
static void add_ranks(const wf_rank_sum *step)
{
    const wf_sums *sums = step->sums;
    const weft_context *context = sums->context;
    add_sets(sums->on_host, sums_of_ranks(sums), context->ranks, step->count);
    FOR_LANES (lane, context)
        wf_lane_copy(context, lane, wf_array_memory(sums->fetched, lane), sums->on_host,
                     step->count * sizeof(wf_number));
}

void wf_sum_over_ranks(void *argument)
{
    const wf_rank_sum *step = argument;
    weft_context *context = step->sums->context;
    const int parts = 2 * step->count;
    wf_mpi_check(context,
                 MPI_Allgather(add_lanes(step), parts, MPI_DOUBLE, sums_of_ranks(step->sums), parts,
                               MPI_DOUBLE, context->communicator->handle));
    add_ranks(step);
}

void wf_sums_post(void *argument)
{
    const wf_rank_sum *step = argument;
    weft_context *context = step->sums->context;
    const int parts = 2 * step->count;
    MPI_Request *request = step->sums->request;
    *request = MPI_REQUEST_NULL;
    wf_mpi_check(context,
                 MPI_Iallgather(add_lanes(step), parts, MPI_DOUBLE, sums_of_ranks(step->sums),
                                parts, MPI_DOUBLE, context->communicator->handle, request));
}

void wf_sums_complete(void *argument)
{
    const wf_rank_sum *step = argument;
    wf_mpi_check(step->sums->context, MPI_Wait(step->sums->request, MPI_STATUS_IGNORE));
    add_ranks(step);
}
