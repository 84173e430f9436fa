/* What an application's time loop needs. docs/time-loop.md is the manual for this header, and the
 * rules at the top of weft.h hold here too. */
#ifndef WEFT_WEFT_LOOP_H
#define WEFT_WEFT_LOOP_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The caller's memory and stream ---- */

/* Local. Work on the caller's device memory follows what is in this hipStream_t or cudaStream_t,
 * and what is put in it later follows that work. NULL, as at first, is the default stream. */
WEFT_API weft_status weft_context_set_stream(weft_context *context, void *stream);

/* A vector whose values are the caller's `size` values, used in place where the lanes reach them.
 * They are the caller's between calls: on return in host memory, and in stream order on a GPU. */
WEFT_API weft_status weft_vector_borrow(weft_context *context, weft_type type, int64_t size,
                                        void *values, weft_memory memory, weft_vector **vector);

/* Block CSR: `rows`, `cols`, `entries` and the indices count blocks, and each block has
 * block_size^2 values. weft_matrix_set_values takes the values in the same order. */
WEFT_API weft_status weft_matrix_create_bsr(weft_context *context, const weft_arrays *bsr,
                                            int block_size, bool is_column_major,
                                            weft_matrix **matrix);

/* Solves for `count` right-hand sides in the caller's memory, of the solver's type, in place where
 * the lanes reach it. Those of b, and of x, begin `leading` values apart; 0 leaves no gaps.
 * `results` has `count` elements. Complete on return. */
WEFT_API weft_status weft_solver_solve_arrays(weft_solver *solver, int64_t count, const void *b,
                                              void *x, int64_t leading, weft_memory memory,
                                              weft_result *results);

/* z = M^-1 r in the caller's memory. Complete on return on the host, and in stream order on a GPU.
 */
WEFT_API weft_status weft_solver_precondition_arrays(weft_solver *solver, const void *r, void *z,
                                                     weft_memory memory);

/* ---- Between solves ---- */

/* Changes options, or if they are refused leaves all as it was. These need no new set-up: rtol,
 * atol, max-it, min-it, reuse, rebuild-growth, guess, history and test-every. A new value of any
 * other sets the solver up anew. */
WEFT_API weft_status weft_solver_set_options(weft_solver *solver, const char *options);

/* A's null space: the constant vector, and `count` others, which are copied and need not be
 * orthonormal. With neither, it has none. */
WEFT_API weft_status weft_solver_set_null_space(weft_solver *solver, bool has_constant, int count,
                                                weft_vector *const *vectors);

/* ---- Watching a solve. Both callbacks run on the caller's thread, on all ranks. ---- */

typedef struct {
    int64_t iteration;    /* 0 before the first */
    double residual_norm; /* ||b - A x||, by the method's recurrence unless x is given */
    double b_norm;
    weft_vector *x, *residual; /* for a test: the iterate and its true residual, to be read only */
} weft_progress;

typedef enum { WEFT_GO_ON = 0, WEFT_ACCEPT, WEFT_GIVE_UP } weft_verdict;

/* `monitor` hears of every iteration, in order. NULL removes it, and may be given by some ranks. */
WEFT_API weft_status weft_solver_set_monitor(weft_solver *solver,
                                             void (*monitor)(void *data, const weft_progress *),
                                             void *data);

/* `test` takes the place of rtol and atol. The solve ends as WEFT_ACCEPTED (converged) or
 * WEFT_STOPPED. NULL removes it. */
WEFT_API weft_status weft_solver_set_convergence_test(
    weft_solver *solver, weft_verdict (*test)(void *data, const weft_progress *), void *data);

#ifdef __cplusplus
}
#endif

#endif
