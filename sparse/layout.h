/* Which lane owns which rows or columns: each a consecutive range, which may be empty. */
#pragma once

#include "extent.h"

/* A lane numbers its rows, and its columns with its ghosts, in 32 bits. */
enum { WF_MOST_PER_LANE = INT32_MAX };

typedef struct {
    int64_t size;
    wf_extent first, count;
} wf_layout;

/* Fails if the lanes cannot number `size` of `what`. */
bool wf_check_size(weft_context *context, int64_t size, const char *what);

wf_layout wf_layout_even(const weft_context *context, int64_t size);

/* Each lane's range ends where the next one's starts. */
wf_layout wf_layout_from(const weft_context *context, int64_t size, const wf_extent *first);

bool wf_layout_equal(const weft_context *context, const wf_layout *a, const wf_layout *b);
