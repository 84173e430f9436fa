/* Counts that differ from lane to lane. */
#pragma once

#include "context.h"

typedef struct {
    int64_t of[WF_MAX_LANES];
} wf_extent;

wf_extent wf_each(const weft_context *context, int64_t count);
wf_extent wf_plus(const weft_context *context, const wf_extent *extent, int64_t more);
/* How many blocks of `size` cover each count. */
wf_extent wf_blocks(const weft_context *context, const wf_extent *extent, int64_t size);
/* Each count rounded up, so that pieces laid end to end all start on a cache line. */
wf_extent wf_padded(const weft_context *context, const wf_extent *extent);
wf_extent wf_sum(const weft_context *context, const wf_extent *a, const wf_extent *b);
wf_extent wf_scaled(const weft_context *context, const wf_extent *extent, int64_t factor);
wf_extent wf_times(const weft_context *context, const wf_extent *extent, const wf_extent *factor);
/* Where stretches of these lengths start, if they are laid end to end. */
wf_extent wf_end_to_end(const weft_context *context, const wf_extent *count);
int64_t wf_total(const weft_context *context, const wf_extent *extent);
