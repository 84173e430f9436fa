/* Diagonal blocks that overlap. Column i of a triangular inverse depends only on the rows up to i,
 * and mostly on those near it, so a block of rows is widened by its earlier neighbours. */
#pragma once

#include "../prepare/draft.h"

/* The rows that a rank knows: its own, and the entries of the others' that its windows take in. */
typedef struct {
    wf_draft own;
    struct wf_borrowed_entry *borrowed; /* sorted by row */
    int64_t borrowed_count;
} wf_known_rows;

/* Collective. */
wf_known_rows wf_known_rows_create(weft_matrix *a, wf_preparation how);
void wf_known_rows_destroy(wf_known_rows *known);

/* The `overlap` rows in `earlier`, in rising order, then `count` from `first`. All are global. */
typedef struct {
    int64_t first, count;
    int64_t *earlier, overlap;
} wf_window;

/* Some of the rank's rows, and the earlier ones that they reach in a few steps. Free `earlier`. */
wf_window wf_window_around(const wf_known_rows *known, int64_t first, int64_t count);

/* The entries whose row and column both lie in the window, numbered by their places in it. */
wf_rows wf_window_block(const wf_known_rows *known, const wf_window *window);

static inline int64_t wf_window_row(const wf_window *window, int64_t place)
{
    return place < window->overlap ? window->earlier[place]
                                   : window->first + place - window->overlap;
}
