/* Calls that return at once, and leave a request to wait for or to test. docs/overlap.md is the
 * manual for this header.
 *
 * A matrix and its solvers are a system. The calls of one system run in the order in which they
 * were made, and those of different systems side by side. A blocking call on an object, and its
 * destruction, first wait for the requests of its system.
 *
 * Each call does what its namesake in weft.h does. Its own status only says whether it was
 * accepted; if not, `*request` is NULL. */
#ifndef WEFT_WEFT_ASYNC_H
#define WEFT_WEFT_ASYNC_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_request weft_request;

/* Every request must be completed by one of these two, which returns the status of its call, leaves
 * the message for weft_error_message(), stores the handle that the call made, and sets `*request`
 * to NULL. A NULL request is complete. */
WEFT_API weft_status weft_request_wait(weft_request **request);
WEFT_API weft_status weft_request_test(weft_request **request, bool *is_complete);

/* These start a new system. `*matrix` is NULL until the request is complete, and the three arrays
 * must not change until then. */
WEFT_API weft_status weft_matrix_create_csr_async(weft_context *context, const weft_arrays *csr,
                                                  weft_matrix **matrix, weft_request **request);
WEFT_API weft_status weft_matrix_create_coo_async(weft_context *context, const weft_arrays *coo,
                                                  weft_matrix **matrix, weft_request **request);

/* These take the address of a handle, which an earlier request may have yet to store. If that
 * request fails, so does this one, in the same way. */
WEFT_API weft_status weft_solver_create_async(weft_context *context, weft_matrix *const *matrix,
                                              const char *options, weft_solver **solver,
                                              weft_request **request);

/* `*result` is Weft's until the request is complete. b and x join the solver's system. */
WEFT_API weft_status weft_solver_solve_async(weft_context *context, weft_solver *const *solver,
                                             weft_vector *b, weft_vector *x, weft_result *result,
                                             weft_request **request);

#ifdef __cplusplus
}
#endif

#endif
