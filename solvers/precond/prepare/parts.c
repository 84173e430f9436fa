#include "parts.h"

#include "threads.h"

#include <stdlib.h>

enum { FEW_ENTRIES = 500000, MOST_THREADS = 16, LEAST_ENTRIES_OF_THREAD = 100000 };

/* The share of a GPU's entries that may fall between its parts, where they cause no fill. */
static const double HARMLESS_CUT = 0.03;

/* An entry at distance d from the diagonal falls between parts of m rows with a chance of d / m.
 * The count depends on the matrix alone, so that the factors do not change with the host. */
static int parts_of_gpu(const wf_draft *draft, int64_t first, int64_t count)
{
    double entries = 0, distances = 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = draft->row_at[first + i];
        for (int64_t k = draft->start[row]; k < draft->start[row + 1]; k++) {
            const int64_t j = draft->column[k] - draft->first - first;
            if (j >= 0 && j < count) {
                entries++;
                distances += (double)llabs(j - i);
            }
        }
    }
    const double harmless = 1 + HARMLESS_CUT * (double)count * entries / distances;
    const int threads = MOST_THREADS / draft->context->lanes;
    return (int)fmax(1, fmin(threads, fmin(harmless, entries / LEAST_ENTRIES_OF_THREAD)));
}

wf_parts wf_parts_choose(const wf_draft *draft, const wf_layout *lanes)
{
    const weft_context *context = draft->context;
    if (wf_failed(context) || draft->how.is_exact || draft->start[draft->count] < FEW_ENTRIES)
        return (wf_parts){1, {0, draft->count}};
    const int size = draft->how.block_size;
    wf_parts parts = {0};
    FOR_LANES (lane, context) {
        const int64_t first = lanes->first.of[lane] - draft->first, count = lanes->count.of[lane];
        const int pieces = context->on_gpu ? parts_of_gpu(draft, first, count) : 1;
        for (int piece = 1; piece <= pieces; piece++)
            parts.first[++parts.count] = first + count / size * piece / pieces * size;
    }
    return parts;
}

void wf_run_on_parts(weft_context *context, const wf_parts *parts,
                     void (*job)(void *argument, int part), void *argument)
{
    if (wf_failed(context))
        return;
    if (context->on_gpu || parts->count == 1)
        wf_run_on_threads(parts->count, job, argument);
    else
        wf_run_on_lanes(context, job, argument);
}
