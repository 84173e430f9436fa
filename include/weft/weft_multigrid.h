/* What a caller can tell multigrid about a system of equations. docs/multigrid.md is the manual for
 * this header, and the rules at the top of weft.h hold here too.
 *
 * Each call replaces what an earlier one said, and holds for the solvers that are set up after it.
 */
#ifndef WEFT_WEFT_MULTIGRID_H
#define WEFT_WEFT_MULTIGRID_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WEFT_MOST_NEAR_NULL_VECTORS = 8 };

/* Vectors that A nearly annihilates, and which are copied. A `count` of 0 returns to a constant for
 * each unknown of a node. `block_size` is the rows of a node, up to 8, or 0 to have it found. */
WEFT_API weft_status weft_matrix_set_near_null_space(weft_matrix *matrix, int block_size, int count,
                                                     weft_vector *const *vectors);

/* For elasticity in 2 or 3 dimensions, with a node's displacements in adjacent rows: takes the
 * rigid motions as those vectors. `position` has a value for each of this rank's rows. */
WEFT_API weft_status weft_matrix_set_coordinates(weft_matrix *matrix, int dimensions,
                                                 const double *position, weft_memory memory);

#ifdef __cplusplus
}
#endif

#endif
