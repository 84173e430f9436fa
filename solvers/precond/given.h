/* A preconditioner that is not built from A itself. */
#pragma once

#include "preconditioner.h"
#include "problem.h"

/* M^-1 is the first of these that is given, or else the identity. */
typedef struct {
    weft_matrix *inverse;
    wf_user_operator *user;
    weft_matrix *source; /* of the option pc */
} wf_pc_origin;

/* As their namesakes in preconditioner.h. The arguments must outlive it. */
wf_preconditioner *wf_given_pc_create(const wf_problem *a, const wf_pc_origin *origin,
                                      const wf_options *options, weft_type type);
bool wf_given_pc_can_stay(const wf_preconditioner *pc);
bool wf_given_pc_refresh(wf_preconditioner *pc);
