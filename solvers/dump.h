/* The option dump: a solve's system, in files that `weft solve` replays. */
#pragma once

#include "solver.h"

/* Collective, before a solve. Returns a copy of the first guess if the dump must await the result,
 * and otherwise NULL. */
weft_vector *wf_dump_begin(weft_solver *solver, const wf_array *b, const wf_array *x);

/* Collective, after it. Takes that copy over. */
void wf_dump_end(weft_solver *solver, const wf_array *b, weft_vector *guess,
                 const weft_result *result);
