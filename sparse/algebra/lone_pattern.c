#include "lone_pattern.h"

void wf_adopt_pattern(weft_matrix *result, const wf_node_rows *pattern)
{
    weft_context *context = result->context;
    result->entries = result->order.count = pattern->entries;
    result->all_entries = wf_total(context, &pattern->entries);
    result->start = pattern->start;
    result->column = pattern->column;
    result->value = wf_array_create(context, &pattern->entries, wf_size_of(result->type));
    wf_array *longest = wf_array_record(context, sizeof result->longest_row);
    WF_RECORD(context->direct, measure_longest_result, WF_INDEX, &pattern->rows,
              .start = pattern->start, .longest = longest);
    wf_array_peek(context, longest, sizeof result->longest_row, &result->longest_row);
    wf_array_destroy(longest);
}
