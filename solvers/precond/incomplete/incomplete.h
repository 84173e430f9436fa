/* The incomplete factorisations: ilu, ic, ilut, ict, dilu and sgs. */
#pragma once

#include "../preconditioner.h"
#include "factors.h"

/* What the preconditioner's name asks for, with no shift. */
wf_elimination wf_elimination_of(const wf_preconditioner *pc);

/* Whether the options leave the red-black form open. */
bool wf_allows_red_black(const wf_preconditioner *pc);

/* Collective. The numeric phase, with the least `shift` that works. Returns -1, or a row that has
 * no good pivot whatever the shift. */
int64_t wf_eliminate_with_shifts(wf_preconditioner *pc, const wf_factors *factors,
                                 wf_elimination how);
