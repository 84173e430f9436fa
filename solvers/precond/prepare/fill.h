/* Where the incomplete factors of a square matrix may have entries. */
#pragma once

#include "rows.h"

#include <stdlib.h>

/* The patterns of L and U, by rows, without the diagonal. They may lack entries of the matrix. */
typedef struct {
    wf_rows lower, upper;
    int32_t *row_at; /* the matrix's row at each place in them; NULL for fill by levels */
} wf_fill;

typedef struct {
    bool is_hermitian; /* L mirrors U */
    int levels;
    double drop, fill;
    int64_t most_entries; /* in a factor, for which there is memory */
    bool exchanges_rows;  /* for larger pivots, in a threshold factorisation */
} wf_fill_rule;

/* The entries of level `levels` at most. The matrix's have level 0, and an update from entries of
 * levels p and q has p + q + 1. */
wf_fill wf_fill_by_levels(const wf_rows *a, wf_fill_rule rule, wf_failure *failure);

/* The entries that a factorisation of the equilibrated `a` keeps, if it drops those below `drop`
 * times the smaller of the pivot and their row's largest (in L, their column's), and adds no more
 * than `fill` times the matrix's entries. */
wf_fill wf_fill_by_threshold(const wf_rows *a, wf_fill_rule rule, wf_failure *failure);

/* Makes room for `entries` in a factor, if the rule allows. */
static inline bool wf_fill_reserve(wf_rows *factor, int64_t entries, const wf_fill_rule *rule,
                                   wf_failure *failure)
{
    if (entries > rule->most_entries)
        return wf_fail(failure, WEFT_OUT_OF_MEMORY,
                       "the incomplete factors would not fit in memory: ask for less fill");
    return wf_rows_reserve(factor, entries, failure);
}

static inline void wf_fill_destroy(wf_fill *fill)
{
    wf_rows_destroy(&fill->lower);
    wf_rows_destroy(&fill->upper);
    free(fill->row_at);
}
