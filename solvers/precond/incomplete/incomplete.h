/* The incomplete factorisations: ilu, ic, ilut, ict, dilu and sgs. */
#pragma once

#include "../preconditioner.h"

/* What the preconditioner's name asks for, with no shift. */
wf_elimination wf_elimination_of(const wf_preconditioner *pc);

/* Whether the options leave the red-black form open. */
bool wf_allows_red_black(const wf_preconditioner *pc);
