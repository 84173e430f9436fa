/* An entry's level is one less than the length of the shortest path from its row to its column
 * through earlier vertices. So a search finds each row of U from the matrix alone, and on the
 * transpose each column of L (Hysom and Pothen, 2002). */
#include "fill.h"

#include <stdlib.h>

typedef struct {
    const wf_rows *a;
    int64_t *earlier;   /* the search's queue */
    int64_t *seen_from; /* 1 + the last row whose search saw each vertex */
} search;

/* Lists the later vertices that `row` reaches, and returns their number. */
static int64_t search_row(const search *s, int64_t row, int levels, int32_t *later)
{
    int64_t found = 0, next = 0, queued = 1;
    s->earlier[0] = row;
    s->seen_from[row] = row + 1;
    for (int64_t level = 0; level <= levels && next < queued; level++)
        for (const int64_t end = queued; next < end; next++)
            for (int64_t k = s->a->start[s->earlier[next]]; k < s->a->start[s->earlier[next] + 1];
                 k++) {
                const int64_t j = s->a->column[k];
                if (s->seen_from[j] == row + 1)
                    continue;
                s->seen_from[j] = row + 1;
                if (j > row)
                    later[found++] = (int32_t)j;
                else
                    s->earlier[queued++] = j;
            }
    return found;
}

static wf_rows upper_factor(const wf_rows *a, const wf_fill_rule *rule, wf_failure *failure)
{
    const int64_t n = a->count;
    const search s = {a, wf_allocate(failure, n, sizeof(int64_t)),
                      wf_allocate(failure, n, sizeof(int64_t))};
    wf_rows u = wf_rows_create(n, 0, false, failure);
    for (int64_t i = 0; i < n && !failure->status; i++)
        if (wf_fill_reserve(&u, u.start[i] + n - i, rule, failure))
            u.start[i + 1] = u.start[i] + search_row(&s, i, rule->levels, u.column + u.start[i]);
    free(s.earlier);
    free(s.seen_from);
    return u;
}

wf_fill wf_fill_by_levels(const wf_rows *a, wf_fill_rule rule, wf_failure *failure)
{
    wf_fill fill = {.upper = upper_factor(a, &rule, failure)};
    if (rule.is_hermitian) {
        fill.lower = wf_rows_transposed(&fill.upper, failure);
        return fill;
    }
    wf_rows transpose = wf_rows_transposed(a, failure);
    wf_rows columns = upper_factor(&transpose, &rule, failure);
    wf_rows_destroy(&transpose);
    fill.lower = wf_rows_transposed(&columns, failure);
    wf_rows_destroy(&columns);
    return fill;
}
