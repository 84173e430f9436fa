/* A solver whose preconditioner is under test, and small matrices to test it on. */
#pragma once

#include "models.h"

typedef struct {
    weft_context *context;
    const reference *a;
    weft_matrix *matrix;
    weft_solver *solver;
} factored;

factored factor(weft_context *context, const reference *a, const char *options);

/* `a` has the entries of the matrix, in the same order. */
void set_values(factored *f, const reference *a);

/* M^-1, from what it does to the unit vectors, and M. Both are dense, by rows. */
number *inverse_of(factored f);
number *preconditioner_of(factored f);

/* Fails unless a random system is truly solved. */
weft_result solve_with(factored f);

/* Fails unless making the solver is refused with a message that holds `words`. */
void expect_refused(weft_context *context, const reference *a, const char *options,
                    const char *words);

/* Fails unless a system is solved in fewer iterations with `pc`, in float if the type is complex,
 * than with Jacobi. */
void expect_gain_on_jacobi(weft_context *context, const reference *a, const char *ksp,
                           const char *pc);

/* S A S, for a diagonal S of powers of two that range from 1 / 8 to 8. */
reference *unevenly_scaled(const reference *a);

/* Of 24 rows. */
reference *grid(const scalar_type *type, symmetry kind, bool corners);

/* Diagonally dominant. */
reference *unsymmetric_pattern(const scalar_type *type, int64_t order);
