#include "pattern.h"

#include <stdlib.h>

wf_pattern wf_pattern_create(int64_t rows, int64_t entries, wf_failure *failure)
{
    wf_pattern pattern = {rows, wf_allocate(failure, rows + 1, sizeof *pattern.start),
                          wf_allocate(failure, entries, sizeof *pattern.column)};
    if (!pattern.start || !pattern.column)
        wf_pattern_destroy(&pattern);
    return pattern;
}

static bool is_edge(int64_t n, int64_t row, int32_t column)
{
    return column != row && column < n;
}

/* Lists each entry at both of its ends. Rows fill from the back, which leaves their starts. */
static wf_pattern list_both_ends(int64_t n, const int64_t *start, const int32_t *column,
                                 wf_failure *failure)
{
    wf_pattern both = {.rows = n, .start = wf_allocate(failure, n + 1, sizeof *both.start)};
    if (!both.start)
        return both;
    for (int64_t row = 0; row < n; row++)
        for (int64_t j = start[row]; j < start[row + 1]; j++)
            if (is_edge(n, row, column[j])) {
                both.start[row]++;
                both.start[column[j]]++;
            }
    for (int64_t row = 1; row <= n; row++)
        both.start[row] += both.start[row - 1];

    both.column = wf_allocate(failure, both.start[n], sizeof *both.column);
    for (int64_t row = n - 1; both.column && row >= 0; row--)
        for (int64_t j = start[row + 1] - 1; j >= start[row]; j--)
            if (is_edge(n, row, column[j])) {
                both.column[--both.start[row]] = column[j];
                both.column[--both.start[column[j]]] = (int32_t)row;
            }
    return both;
}

static void drop_repeats(wf_pattern *pattern, bool *is_listed)
{
    int64_t kept = 0;
    for (int64_t row = 0; row < pattern->rows; row++) {
        const int64_t first = kept;
        for (int64_t j = pattern->start[row]; j < pattern->start[row + 1]; j++) {
            const int32_t column = pattern->column[j];
            pattern->column[kept] = column;
            kept += !is_listed[column];
            is_listed[column] = true;
        }
        pattern->start[row] = first;
        for (int64_t j = first; j < kept; j++)
            is_listed[pattern->column[j]] = false;
    }
    pattern->start[pattern->rows] = kept;
}

wf_pattern wf_symmetrise(int64_t n, const int64_t *start, const int32_t *column,
                         wf_failure *failure)
{
    wf_pattern pattern = list_both_ends(n, start, column, failure);
    bool *is_listed = wf_allocate(failure, n, sizeof *is_listed);
    if (pattern.column && is_listed)
        drop_repeats(&pattern, is_listed);
    else
        wf_pattern_destroy(&pattern);
    free(is_listed);
    return pattern;
}

void wf_pattern_destroy(wf_pattern *pattern)
{
    free(pattern->start);
    free(pattern->column);
    *pattern = (wf_pattern){0};
}
