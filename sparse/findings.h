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
