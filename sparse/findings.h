/* What the passes of a set-up report to the host. */
#pragma once

#include "matrix.h"

/* A wf_findings of each lane, with the flags joined over all lanes and ranks. */
typedef struct {
    bool has_changed, has_conflict;
    wf_extent count;
} wf_found;

wf_array *wf_findings_create(weft_context *context);

/* Collective. Reads the findings, and clears them for the next pass. */
wf_found wf_findings_take(weft_context *context, wf_array *findings);

/* The first global row of those that this rank's lanes have noted, or -1. The second reads the
 * notes from an array with one on each lane. */
int64_t wf_first_row(const weft_context *context, const wf_first *noted, const wf_layout *rows);
int64_t wf_read_first_row(weft_context *context, const wf_array *noted, const wf_layout *rows);
