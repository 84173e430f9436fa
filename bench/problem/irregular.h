/* Matrices that are hard on a product. Their rows may be unsorted and hold duplicates. */
#ifndef BENCH_IRREGULAR_H
#define BENCH_IRREGULAR_H

#include "host_matrix.h"

/* Row lengths from a Pareto distribution with a mean of about 16, and scattered columns. */
host_matrix power_law_matrix(int64_t rows);

/* Tridiagonal, but for a dense first row and first column. */
host_matrix arrow_matrix(int64_t rows);

/* P A P^T for a random permutation P: the same operator, with no locality left. */
host_matrix shuffled_matrix(const host_matrix *a);

#endif
