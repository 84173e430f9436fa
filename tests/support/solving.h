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

/* "ksp=auto" for index 0, then an option for each method that the library lists, then NULL. */
const char *ksp_option(int index);

/* Deals cases out to the configurations, which would take too long if each ran them all. Of `turns`
 * consecutive indices, a configuration gets one, and those of 1, 2, 3 and more lanes get all
 * between them. A lone GPU gets all. `turns` is at most MOST_TURNS. */
enum { MOST_TURNS = 4 };
bool has_turn(const weft_context *context, int index, int turns);

/* Runs `check` on each method, as a case of its own, in the types whose turn it is: of all four, or
 * of the two that can be mixed with float. `ksp` is such as "ksp=cg". */
typedef void method_check(weft_context *context, const scalar_type *type, const char *ksp);
void for_each_method_and_type(weft_context *context, method_check *check);
void for_each_method_and_double_type(weft_context *context, method_check *check);

/* A right-hand side that has a solution, rounded to the type. */
const number *in_range_of(const reference *a);

/* A small, well-conditioned, Hermitian positive definite matrix, which every method solves. */
reference *easy_matrix(const scalar_type *type);
