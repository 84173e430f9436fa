/* What a binding for another language needs beyond the other headers. The rules at the top of
 * weft.h hold here too. */
#ifndef WEFT_WEFT_BINDINGS_H
#define WEFT_WEFT_BINDINGS_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As weft_context_create_mpi, for a communicator's Fortran handle. */
WEFT_API weft_status weft_context_create_fortran_mpi(int communicator, const char *options,
                                                     weft_context **context);

/* ---- Checks of arrays that know their type and length. Each is as collective as the call that
 * would take the array, so that a short one on one rank stops them all. ---- */

/* The array that `name` describes has at least `needed` elements. */
WEFT_API weft_status weft_context_check_array(weft_context *context, const char *name,
                                              int64_t length, int64_t needed);

/* Local. It can hold the vector's values. */
WEFT_API weft_status weft_vector_check_array(const weft_vector *vector, weft_type type,
                                             int64_t length);

/* It has the values that weft_matrix_set_values would read. */
WEFT_API weft_status weft_matrix_check_array(weft_matrix *matrix, weft_type type, int64_t length);

/* The array that `name` describes has an element for each of this rank's rows. */
WEFT_API weft_status weft_matrix_check_rows(weft_matrix *matrix, const char *name, int64_t length);

/* Two arrays, the shorter of which has columns of `length`, can hold the solver's vectors.
 * `shapes_agree` is false for two that would have to have one shape, and do not. */
WEFT_API weft_status weft_solver_check_arrays(weft_solver *solver, weft_type type, int64_t length,
                                              bool shapes_agree);

#ifdef __cplusplus
}
#endif

#endif
