#include "row_order.h"

#include "assembly.h"

/* Most matrices need only the first pass. */
enum { FIRST_SPAN = 64, RUNS_PER_MERGE = 8 };

static void swap(wf_array **a, wf_array **b)
{
    wf_array *held = *a;
    *a = *b;
    *b = held;
}

void wf_sort_within_rows(weft_context *context, const wf_extent *rows, const wf_array *start,
                         const wf_extent *entries, wf_array **key, wf_array **tag)
{
    const int64_t longest = wf_longest_row(context, rows, start);
    wf_array *merged_key = wf_array_create(context, entries, sizeof(int64_t));
    wf_array *merged_tag = wf_array_create(context, entries, sizeof(int32_t));
    for (int64_t run = 1, span = FIRST_SPAN; run < longest; run = span, span *= RUNS_PER_MERGE) {
        WF_RECORD(context->now, merge_runs, WF_INDEX, entries, .rows = rows, .start = start,
                  .run = run, .span = span, .key = *key, .tag = *tag, .merged_key = merged_key,
                  .merged_tag = merged_tag);
        swap(key, &merged_key);
        swap(tag, &merged_tag);
    }
    WF_DESTROY(merged_key, merged_tag);
}
