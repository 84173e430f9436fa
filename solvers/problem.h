/* The A of A x = b: a matrix, or a user's operator. */
#pragma once

#include "krylov/method.h"
#include "user_operator.h"

typedef struct {
    weft_context *context;
    weft_type type;
    const wf_layout *rows;
    weft_matrix *matrix; /* one of these two */
    wf_user_operator *user;
} wf_problem;

wf_problem wf_problem_of_matrix(weft_matrix *matrix);
wf_problem wf_problem_of_user(wf_user_operator *user);

/* A product with no `d` or `v`, in A's own type. */
void wf_problem_multiply(const wf_problem *a, wf_graph *graph, wf_product product);

/* On vectors like A's, at once: y = value, y = x, and y = alpha x + beta y. */
void wf_problem_fill(const wf_problem *a, double value, wf_array *y);
void wf_problem_copy(const wf_problem *a, const wf_array *x, wf_array *y);
void wf_problem_combine(const wf_problem *a, wf_number alpha, const wf_array *x, double beta,
                        wf_array *y);

/* Fills y, like A's vectors but of `type`, with noise; see the kernel randomize. */
void wf_problem_randomize(const wf_problem *a, weft_type type, int seed, const wf_array *weight,
                          wf_array *y);

/* Collective. Finds the size of a user's operator by applying it. The arrays are scratch: two
 * vectors and a wf_measure. */
void wf_problem_gauge(const wf_problem *a, wf_array *x, wf_array *y, wf_array *record);

/* The e for which A / 2^e is near 1. */
int wf_problem_exponent(const wf_problem *a);

/* When it changes, loops must be recorded again. */
int64_t wf_problem_layout_version(const wf_problem *a);
