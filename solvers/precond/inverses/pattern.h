/* The patterns of sparse approximate inverses: lower triangles with a full diagonal. All calls are
 * collective, and give a matrix whose values mean nothing to the caller, or NULL after a failure.
 */
#pragma once

#include "../preconditioner.h"

/* A longer row keeps this many of its largest entries, and its diagonal. */
enum { WF_LONGEST_INVERSE_ROW = 64 };

/* The lower triangle of the matrix to the power `degree`, once the entries with |a_ij| < `filter`
 * sqrt|a_ii a_jj| are gone and its pattern is made symmetric. Both are options. */
weft_matrix *wf_power_pattern(const wf_preconditioner *pc);

/* The same with degree 1, and a filter that suits the matrix. */
weft_matrix *wf_thrifty_pattern(const wf_preconditioner *pc);

/* Grown from the diagonal in `degree` steps, for the Hermitian part of the filtered matrix. */
weft_matrix *wf_adaptive_pattern(const wf_preconditioner *pc);
