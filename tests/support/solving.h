/* Solves whose verdict is checked against the reference. */
#pragma once

#include "reference.h"

typedef struct {
    const reference *a;
    const number *b;     /* NULL for a random one */
    const number *guess; /* NULL for zeros */
    double rtol;         /* 0 for the type's usual one */
    const char *options;
} solve_request;

typedef struct {
    weft_result result;
    const number *x;
} solve_outcome;

/* Fails unless x is finite, the reported residual is the true one, and a claim of convergence
 * holds. */
void expect_true_verdict(const reference *a, const number *b, double rtol, solve_outcome outcome);

/* However the solve ends, fails unless its verdict is true and b is unchanged. */
solve_outcome solve(weft_context *context, solve_request request);

/* The same, and fails unless the solve ends for `reason`. */
solve_outcome expect_ending(weft_context *context, weft_reason reason, solve_request request);
solve_outcome expect_solved(weft_context *context, solve_request request);

/* Runs `check` on each method and type, as a case of its own. `ksp` is such as "ksp=cg". */
void for_each_method_and_type(weft_context *context,
                              void (*check)(weft_context *, const scalar_type *, const char *ksp));

/* A small, well-conditioned, Hermitian positive definite matrix, which every method solves. */
reference *easy_matrix(const scalar_type *type);
