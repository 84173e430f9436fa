/* Unit upper triangular Z and Y for which Y^T A Z is nearly diagonal, so that Y is the conjugate of
 * the literature's W. Each pivot is y^T A z itself, which a definite matrix cannot make vanish:
 * Benzi, Cullum and Tuma, SIAM J. Sci. Comput. 22 (2000); Benzi and Tuma, ibid. 19 (1998). */
#pragma once

#include "../prepare/rows.h"

typedef struct {
    double drop;      /* for the equilibrated matrix */
    double fill;      /* a column has at most (1 + fill) / 2 times its row's entries, and its 1 */
    double asymmetry; /* what rounding may leave in a Hermitian matrix, once equilibrated */
} wf_conjugation_rule;

typedef struct {
    bool is_hermitian; /* then Y is the conjugate of Z, and is left empty */
    wf_rows z, y;      /* their columns */
    double complex *pivot;
    double shift; /* the most that a diagonal entry of the equilibrated matrix gained */
} wf_conjugates;

/* Leaves `a` equilibrated. */
wf_conjugates wf_biconjugate(wf_rows *a, wf_conjugation_rule rule, wf_failure *failure);
void wf_conjugates_destroy(wf_conjugates *conjugates);
