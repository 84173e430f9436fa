/* Reference matrices with a chosen structure. */
#pragma once

#include "reference.h"

typedef enum { GENERAL, SYMMETRIC, HERMITIAN } symmetry;

typedef struct {
    int64_t nx, ny, nz;
    symmetry symmetry;
    bool varies;  /* else every row has the same coefficients */
    bool corners; /* 27 points in three dimensions, not 7 */
} stencil;

/* Diagonally dominant, so a Hermitian one is positive definite. Rows at the grid's faces are
 * shorter, which leaves holes in the diagonals. */
reference *stencil_matrix(const scalar_type *type, stencil shape);

/* A band whose value is 0 is not stored. */
reference *tridiagonal_matrix(const scalar_type *type, int64_t order, number below, number diagonal,
                              number above);

/* Each row has from 0 to `longest` entries, in random columns. */
reference *random_matrix(const scalar_type *type, int64_t rows, int64_t cols, int64_t longest);

/* Adds `count` random entries to a row, in distinct columns that spread over the whole of it. */
void add_random_row(reference *a, int64_t row, int64_t count);

/* Diagonally dominant and Hermitian, with couplings between all lanes and one dense row. */
reference *irregular_matrix(const scalar_type *type, int64_t order);

/* Diffusion on a grid with no flux through its faces, so that constants are the null space. */
reference *no_flux_matrix(const scalar_type *type, stencil shape);

/* Diffusion on a square with fixed boundary values, and upwind transport at this cell Peclet
 * number. */
reference *transport_matrix(const scalar_type *type, int64_t side, double peclet);

/* A strip of springs, with both diagonals, held at its left end. `position` gets the coordinates.
 */
reference *truss_matrix(const scalar_type *type, int64_t length, int64_t height, double **position);
