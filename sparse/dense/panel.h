/* Panels, which are dense operands as the lanes hold them, and the operations that move them. */
#pragma once

#include "workspace.h"

/* Which of this rank's rows each lane holds. */
typedef struct {
    wf_extent first, count;
} wf_split;

wf_split wf_split_evenly(const weft_context *context, int64_t rows);
wf_split wf_on_every_lane(const weft_context *context, int64_t rows);
wf_split wf_on_first_lane(int64_t rows);
bool wf_split_equal(const weft_context *context, const wf_split *a, const wf_split *b);

/* Each lane's part of `rows` rows from `first` on, which are then counted from there. */
wf_split wf_split_within(const weft_context *context, const wf_split *whole, int64_t first,
                         int64_t rows);

typedef struct {
    wf_array *values;
    wf_extent offset; /* of each lane's first element */
    wf_strides strides;
    int64_t rows, cols;
    wf_split split;
} wf_panel;

wf_panel wf_panel_columns(const weft_context *context, const wf_panel *whole, int64_t first,
                          int64_t cols);

/* `value`, times the element at `offset` on each lane if there is an array. */
typedef struct {
    wf_number value;
    const wf_array *times;
    wf_extent offset;
} wf_factor;

extern const wf_factor wf_one, wf_zero;

#define WF_PANEL(name, panel)                                                                      \
    .name = (panel)->values, .name##_offset = &(panel)->offset, .name##_strides = (panel)->strides
#define WF_FACTOR(name, factor)                                                                    \
    .name = (factor)->value, .name##_times = (factor)->times, .name##_offset = &(factor)->offset

/* Where a call records its operations, and what they use. Each recording of the call asks for the
 * same scratch in the same order, so only the first may allocate. */
typedef struct {
    weft_context *context;
    weft_type type;
    wf_graph *graph;
    wf_workspace *workspace;
    wf_scratch *scratch[WF_SCRATCH_SLOTS];
    int scratch_in_use;
    wf_exchange *between_ranks;
    struct wf_column *columns;
} wf_panel_work;

void wf_panel_work_destroy(wf_panel_work *work);

/* Row-major and without gaps. */
wf_panel wf_panel_scratch(wf_panel_work *work, const wf_split *split, int64_t rows, int64_t cols);

/* The first column, whose elements are adjacent, as an array that lasts while the graph needs it.
 * An eager graph needs only the latest two. */
wf_array *wf_panel_array(wf_panel_work *work, const wf_panel *panel);

/* Y = alpha X + beta Y, with the choices of the kernel add_panel. Factors left out are 1 and 0. The
 * panels are split alike, but for one that `index` picks rows of. */
typedef struct {
    const wf_factor *alpha, *beta;
    const wf_array *index;
    bool scatters, conjugates;
    int sets;
} wf_addition;

void wf_panel_add(const wf_panel_work *work, const wf_panel *x, const wf_panel *y, wf_addition how);

/* A copy in scratch. */
wf_panel wf_panel_pack(wf_panel_work *work, const wf_panel *x, bool conjugates);

/* X itself if it is split so, and else a copy that is. */
wf_panel wf_panel_fetch(wf_panel_work *work, const wf_panel *x, const wf_split *split);

/* Y = alpha X + beta Y, however the two are split. */
void wf_panel_deliver(wf_panel_work *work, const wf_factor *alpha, const wf_panel *x,
                      const wf_factor *beta, const wf_panel *y);

/* These add up panels of scratch, in order, and leave the sum on the first lane. For the first,
 * every lane has a term. The second is collective, and takes what the first gives. */
wf_panel wf_panel_sum_lanes(wf_panel_work *work, const wf_panel *term);
wf_panel wf_panel_sum_ranks(wf_panel_work *work, const wf_panel *term);
