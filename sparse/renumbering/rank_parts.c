/* The graph of A + A^T, spread over the ranks as A is, and its partition. */
#include "parts.h"

#include "partitioner.h"

#include <stdlib.h>

/* This rank's rows of A^T. Their columns rise, since notes arrive in the order of A's rows. */
static wf_pattern transpose(weft_context *context, const wf_host_rows *rows)
{
    const wf_pattern *a = &rows->pattern;
    const int64_t entries = a->start[a->rows], first = rows->directory[context->rank];
    wf_note *notes = wf_allocate(&context->failure, entries, sizeof *notes);
    for (int64_t i = 0; notes && i < a->rows; i++)
        for (int64_t j = a->start[i]; j < a->start[i + 1]; j++)
            notes[j] = (wf_note){a->column[j], (int32_t)(first + i)};
    int64_t count = 0;
    wf_note *arrived = wf_tell_owners(context, rows->directory, notes, entries, &count);
    free(notes);

    const wf_pattern t = wf_pattern_create(a->rows, count, &context->failure);
    if (!wf_failed(context)) {
        for (int64_t j = 0; j < count; j++)
            t.start[arrived[j].row]++;
        for (int64_t i = 1; i <= t.rows; i++)
            t.start[i] += t.start[i - 1];
        for (int64_t j = count - 1; j >= 0; j--)
            t.column[--t.start[arrived[j].row]] = arrived[j].value;
    }
    free(arrived);
    return t;
}

/* Lists the columns that row i has in either pattern, but for `diagonal`. Returns their number. */
static int64_t merge_row(const wf_pattern *a, const wf_pattern *b, int64_t i, int64_t diagonal,
                         int32_t *merged)
{
    int64_t count = 0;
    for (int64_t j = a->start[i], k = b->start[i]; j < a->start[i + 1] || k < b->start[i + 1];) {
        const int32_t left = j < a->start[i + 1] ? a->column[j] : INT32_MAX;
        const int32_t right = k < b->start[i + 1] ? b->column[k] : INT32_MAX;
        const int32_t least = left < right ? left : right;
        j += left == least;
        k += right == least;
        if (least != diagonal)
            merged[count++] = least;
    }
    return count;
}

static wf_pattern graph_of(weft_context *context, const wf_host_rows *rows)
{
    const wf_pattern *a = &rows->pattern;
    wf_pattern t = transpose(context, rows), graph = {0};
    if (!wf_failed(context))
        graph = wf_pattern_create(a->rows, a->start[a->rows] + t.start[t.rows], &context->failure);
    for (int64_t i = 0; i < graph.rows; i++)
        graph.start[i + 1] =
            graph.start[i] +
            merge_row(a, &t, i, rows->directory[context->rank] + i, graph.column + graph.start[i]);
    wf_pattern_destroy(&t);
    return graph;
}

void wf_deal_to_ranks(weft_context *context, wf_host_rows *rows)
{
    if (wf_failed(context))
        return;
    wf_pattern graph = graph_of(context, rows);
    int64_t *weight = wf_allocate(&context->failure, graph.rows, sizeof *weight);
    int32_t *rank = wf_allocate(&context->failure, graph.rows, sizeof *rank);
    for (int64_t i = 0; weight && i < graph.rows; i++)
        weight[i] = rows->origin[i].length + WF_ROW_WEIGHT;
    wf_partition_among_ranks(
        context, &(wf_weighted_graph){graph.rows, graph.start, graph.column, weight}, rank);
    wf_pattern_destroy(&graph);
    free(weight);
    wf_host_rows_move(context, rows, rank);
    free(rank);
}
