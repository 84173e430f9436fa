/* A solve that has ended, with all that it was made from. */
#pragma once

#include "problem.h"

typedef struct {
    const cli_problem *problem;
    weft_matrix *matrix;
    weft_solver *solver;
    weft_vector *b, *x;
    double rtol, atol;
    weft_result result;
} cli_outcome;

/* The relative residual that counts as converged. */
static inline double outcome_goal(const cli_outcome *outcome, double b_norm)
{
    const double absolute = b_norm > 0 ? outcome->atol / b_norm : 0;
    return outcome->rtol > absolute ? outcome->rtol : absolute;
}
