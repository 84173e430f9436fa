/* The caller's monitor, convergence test and pulse. */
#pragma once

#include "attempt.h"

#include <weft/weft_loop.h>

struct wf_solve;

typedef struct {
    bool is_monitored; /* on any rank */
    void (*monitor)(void *data, const weft_progress *progress);
    weft_verdict (*test)(void *data, const weft_progress *progress);
    bool (*pulse)(void *data, const weft_progress *progress);
    void *monitor_data, *test_data, *pulse_data;
    int passes_per_pulse;      /* 0 unless a rank has one */
    int longest_pass;          /* of GMRES, that may go without a pulse */
    weft_vector *x, *residual; /* what the test is shown */
} wf_watchers;

void wf_watchers_destroy(wf_watchers *watchers);

/* Tells the monitor of the first guess. */
void wf_announce_start(struct wf_solve *s);

/* Collective. Tells the pulse of the solve's x, if it is due, and so may set `is_interrupted`. */
void wf_take_pulse(struct wf_solve *s);

/* What the solve's next run is to report to. */
wf_observer wf_observer_of(struct wf_solve *s);

/* Sets the verdict on the solve's x, whose residual is known: by the test, or else by the goal. */
void wf_judge(struct wf_solve *s);
