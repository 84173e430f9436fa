/* A cheap test for graphs that no partition helps, and on which a partitioner is slowest. */
#pragma once

#include "matrix.h"

/* Collective. Whether the neighbourhood of a few rows doubles with every step until it holds a
 * quarter of the matrix. In a large mesh it soon grows more slowly. The matrix is square, and has
 * from 1 to INT32_MAX rows. */
bool wf_is_expander(const weft_matrix *matrix);
