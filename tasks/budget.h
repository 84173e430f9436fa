/* The count of the memory that a rank's lanes hold, and its cap: the option `memory`. Siblings
 * share their root's. */
#pragma once

#include "context.h"

/* Counts memory that is about to be allocated, or fails if that would pass the cap. */
bool wf_budget_claim(weft_context *context, int64_t bytes);
void wf_budget_release(weft_context *context, int64_t bytes);

/* Notes a claim that was met. */
void wf_budget_note_allocation(weft_context *context);

/* Local. How many more bytes the cap allows this rank's lanes, in all; INT64_MAX without one. The
 * machine may have fewer. Ranks differ, so a choice must follow from the least of them. */
int64_t wf_budget_left(const weft_context *context);

/* Local. Fails unless the host has this many more bytes than CPU lanes hold of it. */
bool wf_host_can_hold(weft_context *context, double more);

/* Local. Fails before long work begins, if each lane and the host cannot take this many more bytes
 * at once. It reserves nothing. */
bool wf_budget_foresee(weft_context *context, const double *of_lane, double of_host);
