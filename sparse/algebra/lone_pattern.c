#include "lone_pattern.h"

#include "assembly.h"

void wf_adopt_pattern(weft_matrix *result, const wf_node_rows *pattern)
{
    weft_context *context = result->context;
    result->entries = result->order.count = pattern->entries;
    result->all_entries = wf_total(context, &pattern->entries);
    result->start = pattern->start;
    result->column = pattern->column;
    result->value = wf_array_create(context, &pattern->entries, wf_size_of(result->type));
    result->longest_row = wf_longest_row(context, &pattern->rows, pattern->start);
}
