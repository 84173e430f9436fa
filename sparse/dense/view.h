/* A dense operand is a view: a block of a store, which several views may share. */
#pragma once

#include "panel.h"
#include "vector.h"

#include <weft/weft_dense.h>

/* Its values have a vector's record, and so go from sibling to sibling as a vector's do. */
typedef struct {
    int references;
    int graphs;          /* steps of public graphs that know its addresses, which must then stay */
    weft_vector *vector; /* the one that it views, or else `own` */
    weft_vector own;
    int64_t cols;
    weft_order order;
    wf_strides strides;

    char *lent; /* the caller's first element, if it is borrowed and not empty */
    weft_memory memory;
    bool is_mirrored; /* the lanes cannot reach that memory, so the first has room for a copy */

    wf_workspace *workspace; /* of its last call */
} wf_store;

struct weft_dense {
    wf_store *store;
    int64_t first_row, first_col, rows, cols;
};

static inline bool wf_views_vector(const wf_store *store)
{
    return store->vector != &store->own;
}

/* `array` is valid, with its defaults filled in. Without values, the store has zeros of its own. */
wf_store *wf_store_create(weft_context *context, const weft_dense_array *array);
void wf_store_release(wf_store *store);

/* Moves the store's rows to these lanes, if they are free to move. */
void wf_store_resplit(wf_store *store, const wf_split *split);

wf_split wf_split_of(const weft_context *context, const wf_layout *layout);

/* The view, given where its store's values are and how they are split. */
wf_panel wf_panel_of(const weft_context *context, const weft_dense *view, wf_array *values,
                     const wf_layout *layout);

/* In elements: from the store's first to the view's first, and from that to just past its last. */
int64_t wf_dense_offset(const weft_dense *view);
int64_t wf_dense_span(const weft_dense *view);

/* Copies a mirrored view, from its first element to its last, to its lane or back. */
void wf_mirror_copy(const weft_dense *view, bool back);

/* It errs, towards true, only for two borrowed arrays that interleave with different strides. */
bool wf_dense_overlap(const weft_dense *a, const weft_dense *b);
