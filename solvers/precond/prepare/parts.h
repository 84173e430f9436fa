/* Ranges of a draft's rows, each of which finds the fill of its diagonal block on its own thread.
 */
#pragma once

#include "draft.h"

typedef struct {
    int count;
    int64_t first[WF_MAX_LANES + 1]; /* within the rank; no block is cut */
} wf_parts;

/* One part if the fill is to be exact or the rank has few entries. Otherwise each of the `lanes` is
 * a part or, if it is a GPU and few of its entries would fall between them, several. */
wf_parts wf_parts_choose(const wf_draft *draft, const wf_layout *lanes);

/* Runs `job` on all parts at once, unless the context has failed. */
void wf_run_on_parts(weft_context *context, const wf_parts *parts,
                     void (*job)(void *argument, int part), void *argument);
