/* Which lane owns which rows or columns: each a consecutive range, which may be empty. */
#pragma once

#include "extent.h"
#include "ranks.h"

/* A lane numbers its rows, and its columns with its ghosts, in 32 bits. */
enum { WF_MOST_PER_LANE = INT32_MAX };

/* A row costs a lane about as much in vector operations as this many entries do in products. */
enum { WF_ROW_WEIGHT = 6 };

typedef struct {
    int64_t size, local;    /* over all ranks, and on this one */
    wf_extent first, count; /* of this rank's lanes; `first` counts over all ranks */
} wf_layout;

typedef struct {
    int64_t first, count;
} wf_range;

/* Part `index` of `parts` that follow each other, cover 0 to `size`, and differ by at most 1. */
wf_range wf_even_part(int64_t size, int64_t index, int64_t parts);

/* The split near `wanted` of `count` rows that cuts no block of up to 8 rows, unless that would
 * unbalance its `parts`. */
int64_t wf_split_near(int64_t wanted, int64_t count, int parts);

/* Collective. Splits this rank's `local` of `what` evenly; fails if its lanes cannot
 * number them. */
wf_layout wf_layout_even(weft_context *context, int64_t local, const char *what);

/* Collective. Lanes with these counts, one after another. */
wf_layout wf_layout_of(weft_context *context, const wf_extent *count);

/* The same rank's range, with lanes that start at `first` within it. */
wf_layout wf_layout_resplit(const weft_context *context, const wf_layout *layout,
                            const wf_extent *first);

bool wf_layout_equal(const weft_context *context, const wf_layout *a, const wf_layout *b);

/* Collective. Where each lane of each rank starts, for free(). Ranks with fewer than `*per_rank`
 * lanes are filled up with empty ones. */
int64_t *wf_layout_gather(weft_context *context, const wf_layout *layout, int *per_rank);

/* Of `count` ranges that start at `first`, the one that holds `index`. */
int64_t wf_owner_of(const int64_t *first, int64_t count, int64_t index);
