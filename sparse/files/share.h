/* One of several readers, each of which keeps a part of the same matrix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int index, count;
} wf_share;

#define WF_WHOLE ((wf_share){0, 1})

typedef struct {
    int64_t first, count;
} wf_range;

/* The ranges of all shares follow each other, and cover 0 to `size`, which is below 2^32. */
static inline wf_range wf_share_evenly(wf_share share, int64_t size)
{
    const int64_t first = size * share.index / share.count;
    return (wf_range){first, size * (share.index + 1) / share.count - first};
}

static inline bool wf_range_has(wf_range range, int64_t index)
{
    return index >= range.first && index - range.first < range.count;
}
