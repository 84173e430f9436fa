/* Scalings of rows and columns, which make the sizes of a matrix's entries comparable. */
#pragma once

#include "rows.h"

/* Entry (i, j) counts as row[i] a(i, j) column[j]. */
typedef struct {
    double *row, *column;
} wf_scaling;

/* Brings the largest entry of each row and column of a square matrix near 1 (Ruiz, 2001). The two
 * scalings of a Hermitian matrix are equal. */
wf_scaling wf_equilibrate(const wf_rows *a, wf_failure *failure);
void wf_scaling_destroy(wf_scaling *scaling);

void wf_scale_rows(wf_rows *a, const wf_scaling *scaling);
