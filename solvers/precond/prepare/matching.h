/* Large entries for the diagonal: Duff and Koster, SIAM J. Matrix Anal. Appl. 22 (2001). */
#pragma once

#include "scaling.h"

/* Gives each column j of a square matrix a row `row_of[j]`, so that the product of these entries'
 * moduli is the largest possible. Under the scaling that it returns they are 1, and none is larger.
 *
 * If the matrix is structurally singular, as many columns as possible get a nonzero, and the others
 * a spare row, their own if they can. Then, or if that scaling would overflow, it returns the
 * matrix's equilibration. */
wf_scaling wf_match(const wf_rows *a, int32_t *row_of, wf_failure *failure);
