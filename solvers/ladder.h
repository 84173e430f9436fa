/* What `auto` means for the preconditioner: a ladder of them, which a solve climbs until one works.
 */
#pragma once

#include "matrix.h"

enum { WF_MOST_RUNGS = 6 };

typedef struct {
    const char *pc;    /* a value of the option, or "diagonal" for Jacobi where it can be had */
    bool is_tentative; /* it is left as soon as it stalls, and passed over if it cannot be made */
    bool is_hermitian; /* and tentative, so that only the methods for such systems are tried */
    double drop, fill; /* of a threshold factorisation, unless the options give them; else 0 */
    bool gathers;      /* likewise: on one lane, whose factors lose nothing between lanes */
} wf_rung;

typedef struct {
    wf_rung rungs[WF_MOST_RUNGS];
    int count;
    const char *reason;     /* for the first; NULL if the caller chose it */
    bool has_zero_diagonal; /* as far as is known */
} wf_ladder;

/* What the solver knows before any rows are read. */
typedef struct {
    double rtol;
    bool is_hermitian;
    bool must_be_hermitian; /* the preconditioners, for a method that was named */
    bool has_zero_diagonal; /* for certain; a sample may miss a few such rows */
} wf_premises;

/* Collective. One rung, which is not tentative, can always be made. */
wf_ladder wf_ladder_for(const weft_matrix *matrix, wf_premises known);

/* Whether the first rung is Jacobi, for values that were easy and may not stay so. */
bool wf_ladder_counts_on_jacobi(const wf_ladder *ladder);

/* Whether a rung that finds no usable pivot shows that a later one would not either. */
bool wf_rung_shares_failure(const wf_rung *failed, const wf_rung *later);

/* The options with which to make a rung's preconditioner. */
wf_options wf_rung_options(const wf_rung *rung, const wf_options *given);
