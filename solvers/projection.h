/* A first guess from earlier solutions. */
#pragma once

#include "bundle.h"

struct wf_solve;

/* All zeros until a solve asks for it. */
typedef struct {
    int count;
    wf_array *difference[WF_MOST_HISTORY]; /* the latest solution, and its backward differences */
    wf_bundle images;                      /* scratch: A times each */
    wf_array *dots;
} wf_history;

void wf_history_destroy(wf_history *history);

/* Under guess=projection, the first improves the solve's x, and keeps its residual and norm up to
 * date; it spoils `best`. The second adds x to the history. */
void wf_project_guess(struct wf_solve *s);
void wf_remember_solution(struct wf_solve *s);
