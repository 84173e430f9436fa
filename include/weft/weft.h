/* Weft: sparse linear solvers on GPUs and CPU cores. docs/api.md is the manual for this header.
 *
 * A call that fails returns a status other than WEFT_OK, sets the handle it would have created to
 * NULL and leaves a message for weft_error_message(). A context and its objects serve one thread
 * at a time. Objects may be destroyed in any order, and destroying NULL does nothing.
 *
 * In a context of several MPI ranks (weft_mpi.h), each rank holds consecutive rows, in rank order.
 * Calls marked "local" concern one rank. All others are collective, and return the same status and
 * message on every rank. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_API __attribute__((visibility("default")))

typedef struct weft_context weft_context;
typedef struct weft_matrix weft_matrix;
typedef struct weft_vector weft_vector;
typedef struct weft_source weft_source;
typedef struct weft_solver weft_solver;

typedef enum {
    WEFT_OK = 0,
    WEFT_BAD_ARGUMENT,  /* an argument, an option or a matrix entry is invalid */
    WEFT_BAD_FILE,      /* a file cannot be opened, or its content is invalid */
    WEFT_OUT_OF_MEMORY, /* on the host or on the device, or under the option memory */
    WEFT_SYSTEM_FAILURE /* the GPU, StarPU or the disk failed, or there is no GPU */
} weft_status;

/* A complex value is its real part followed by its imaginary part. */
typedef enum { WEFT_DOUBLE = 0, WEFT_FLOAT, WEFT_COMPLEX_DOUBLE, WEFT_COMPLEX_FLOAT } weft_type;
typedef enum { WEFT_INT32 = 0, WEFT_INT64 } weft_index_type;
typedef enum { WEFT_HOST = 0, WEFT_DEVICE } weft_memory;

typedef struct {
    double re, im;
} weft_complex;

WEFT_API const char *weft_version(void);

/* Why this thread's last failed call failed. Valid until its next failure. */
WEFT_API const char *weft_error_message(void);

/* ---- Options: "key=value" words, separated by white space. ---- */

typedef struct {
    const char *key;
    const char *values; /* what it accepts, such as "auto, cpu, gpu" */
    const char *default_value;
    const char *description;
} weft_option_info;

/* Describes option number `index`, from 0; false past the last. */
WEFT_API bool weft_option_describe(int index, weft_option_info *info);

/* ---- Contexts: the workers and the memory that everything else lives on. ---- */

typedef struct {
    bool on_gpu;
    const char *device_name; /* the GPU's name, or "CPU"; lives as long as the context */
    int lanes;               /* this rank's workers, which share its rows */
    int rank, ranks;
    int64_t bytes; /* memory held now by this rank's objects */
    int64_t peak_bytes;

    /* Totals that a loop of time steps should leave as they are. */
    int64_t allocations; /* of the lanes' memory */
    int64_t
        copied_bytes; /* of arrays, into and out of that memory; counts and flags are left out */
} weft_context_info;

/* `options`, which may be NULL, override $WEFT_OPTIONS and are the defaults of every solver. */
WEFT_API weft_status weft_context_create(const char *options, weft_context **context);
WEFT_API void weft_context_destroy(weft_context *context);
/* Local. */
WEFT_API weft_status weft_context_get_info(const weft_context *context, weft_context_info *info);

/* Local. Returns when all work submitted so far is done. */
WEFT_API weft_status weft_context_wait(weft_context *context);

/* ---- Vectors ---- */

/* A vector of zeros, with `size` values on this rank. */
WEFT_API weft_status weft_vector_create(weft_context *context, weft_type type, int64_t size,
                                        weft_vector **vector);
WEFT_API void weft_vector_destroy(weft_vector *vector);

/* Local. */
WEFT_API weft_status weft_vector_fill(weft_vector *vector, double value);

/* Local. Copy this rank's values, of the vector's type, in or out; complete on return. */
WEFT_API weft_status weft_vector_set(weft_vector *vector, const void *values, weft_memory memory);
WEFT_API weft_status weft_vector_get(weft_vector *vector, void *values, weft_memory memory);

/* Writes a Matrix Market array if `path` ends in .mtx or .mtx.gz, else a PETSc binary vector.
 * An existing file is replaced only by a complete new one. */
WEFT_API weft_status weft_vector_write(weft_vector *vector, const char *path);

/* ---- Matrices ---- */

/* The caller's arrays. Entries may come in any order, and duplicates are summed. Fields left at
 * zero mean double values and 0-based 32-bit indices in host memory.
 *
 * With several ranks, `rows` is how many this rank is to hold, and `cols` is the matrix's. Columns
 * and the rows of COO are numbered over all ranks, and COO entries may belong to any rank. */
typedef struct {
    int64_t rows, cols, entries;
    const void *row;    /* CSR: rows + 1 row starts. COO: the row of each entry. */
    const void *column; /* the column of each entry */
    const void *value;
    weft_type type;
    weft_index_type index_type; /* of `row` and `column` */
    int index_base;             /* 0 or 1, of `row` and `column` */
    weft_memory memory;         /* of all three arrays */
} weft_arrays;

typedef struct {
    int64_t rows, cols;
    int64_t entries; /* stored, after duplicates were summed */
    weft_type type;
    double frobenius;
    bool symmetric; /* A equals its transpose exactly */
    bool hermitian; /* A equals its conjugate transpose exactly */

    /* This rank's share: y has `local_rows` values here, and x has `local_cols`. */
    int64_t first_row, local_rows, local_cols, local_entries;
} weft_matrix_info;

/* The arrays are copied, and are the caller's again on return. */
WEFT_API weft_status weft_matrix_create_csr(weft_context *context, const weft_arrays *csr,
                                            weft_matrix **matrix);
WEFT_API weft_status weft_matrix_create_coo(weft_context *context, const weft_arrays *coo,
                                            weft_matrix **matrix);
WEFT_API void weft_matrix_destroy(weft_matrix *matrix);

/* Gives the matrix new values, of its type: one for each entry of the arrays that this rank made it
 * from, in their order, or for a matrix of a source in the order of weft_matrix_get_csr. Complete
 * on return. If they are refused, as when one is not finite, the matrix is unchanged. */
WEFT_API weft_status weft_matrix_set_values(weft_matrix *matrix, const void *value,
                                            weft_memory memory);

/* Local, and cheap: the numbers of values that this rank holds of y and of x in y = A x. */
WEFT_API weft_status weft_matrix_get_local_size(const weft_matrix *matrix, int64_t *rows,
                                                int64_t *cols);
WEFT_API weft_status weft_matrix_get_info(weft_matrix *matrix, weft_matrix_info *info);

/* How products store the matrix, such as "diagonals"; lives as long as the matrix. Makes the
 * analysis that the first product or solver would make. */
WEFT_API weft_status weft_matrix_get_storage(weft_matrix *matrix, const char **storage);

/* Local. Copies this rank's rows to host arrays as sorted 0-based CSR: local_rows + 1 starts, and
 * `local_entries` columns and values. */
WEFT_API weft_status weft_matrix_get_csr(weft_matrix *matrix, int64_t *row_start, int64_t *column,
                                         void *value);

/* Writes the format that the name asks for, as weft_vector_write does. */
WEFT_API weft_status weft_matrix_write(weft_matrix *matrix, const char *path);

/* y = alpha A x + beta y; with beta = 0, y is not read. Returns once the work is submitted: later
 * calls see its result. x and y must be different vectors. */
WEFT_API weft_status weft_matrix_multiply(weft_matrix *matrix, double alpha, weft_vector *x,
                                          double beta, weft_vector *y);
WEFT_API weft_status weft_matrix_multiply_complex(weft_matrix *matrix, weft_complex alpha,
                                                  weft_vector *x, weft_complex beta,
                                                  weft_vector *y);

/* ---- Sources: a file read into host memory, or a matrix of the gallery. ---- */

typedef struct {
    int64_t rows, cols; /* of the matrix; a lone vector counts as a matrix of one column */
    bool is_complex;
    bool has_rhs; /* the file holds a right-hand side after the matrix */
} weft_source_info;

/* `name` is "gallery:KIND:SIZE", or a Matrix Market or PETSc binary file, gzipped or not. Each
 * rank keeps only its share of a matrix. */
WEFT_API weft_status weft_source_open(weft_context *context, const char *name,
                                      weft_source **source);
WEFT_API void weft_source_close(weft_source *source);
/* Local. */
WEFT_API weft_status weft_source_get_info(const weft_source *source, weft_source_info *info);

/* Makes the source's matrix. A complex source needs a complex `type`. */
WEFT_API weft_status weft_source_get_matrix(weft_source *source, weft_type type,
                                            weft_matrix **matrix);

/* Sets `vector` to the source's right-hand side, or else to its only column or row. */
WEFT_API weft_status weft_source_get_vector(weft_source *source, weft_vector *vector);

/* ---- Solvers ---- */

typedef enum {
    WEFT_CONVERGED = 0,   /* x is finite and ||b - A x|| <= max(rtol ||b||, atol), recomputed */
    WEFT_ITERATION_LIMIT, /* max-it was reached */
    WEFT_STAGNATED,       /* restarts no longer reduce the true residual */
    WEFT_BREAKDOWN,       /* the method would divide by zero */
    WEFT_INDEFINITE,      /* CG met a matrix or a preconditioner that is not definite */
    WEFT_DIVERGED,        /* the residual grew without bound */
    WEFT_ACCEPTED,        /* by the caller's own test (weft_loop.h); it counts as converged */
    WEFT_STOPPED,         /* that test gave up */
    WEFT_INTERRUPTED      /* by the caller's pulse (weft_inspect.h) */
} weft_reason;

typedef enum { WEFT_KEPT = 0, WEFT_REFRESHED, WEFT_REBUILT } weft_reuse;

typedef struct {
    bool converged;
    weft_reason reason;
    int64_t iterations;       /* in all */
    int64_t float_iterations; /* those of them made in float on a double system */
    double residual;          /* ||b - A x|| / ||b||, recomputed; 0 if b is 0 */
    const char *ksp, *pc;     /* as chosen; static strings */
    const char *ordering;     /* of a factorisation, or NULL */
    int block_size;
    double shift; /* the part of its diagonal that was added to make a factorisation work; else 0 */
    bool repartitioned;
    double setup_seconds; /* from CSR arrays in the device's memory to the first iteration */
    double solve_seconds;
    weft_reuse reuse;        /* what became of the preconditioner since the solve before */
    double initial_residual; /* as `residual`, before the first iteration */
    double b_norm;           /* by which both are divided */
    double inconsistency;    /* the part of b that lay in the null space, and was left out of it */
} weft_result;

/* A word such as "iteration-limit", and a sentence on what happened and what to try. */
WEFT_API const char *weft_reason_name(weft_reason reason);
WEFT_API const char *weft_reason_advice(weft_reason reason);

/* Sets up a solver for a square matrix. `options`, which may be NULL, override the context's. */
WEFT_API weft_status weft_solver_create(weft_matrix *matrix, const char *options,
                                        weft_solver **solver);
WEFT_API void weft_solver_destroy(weft_solver *solver);

/* Recomputes the preconditioner for the matrix's new values, keeping its ordering and pattern. A
 * solve does so by itself if it is needed, unless the option reuse says otherwise. */
WEFT_API weft_status weft_solver_refresh(weft_solver *solver);

/* Solves A x = b, starting from x. WEFT_OK means that the solve ran: `result` says how it ended. */
WEFT_API weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x,
                                       weft_result *result);

/* Local. What `auto` chose and why, and how each method fared in the last solve: a sentence for
 * people, which lasts until the solver's next call. */
WEFT_API weft_status weft_solver_get_choices(weft_solver *solver, const char **text);

/* z = M^-1 r, for the solver's preconditioner M. Returns once the work is submitted. */
WEFT_API weft_status weft_solver_precondition(weft_solver *solver, weft_vector *r, weft_vector *z);

#ifdef __cplusplus
}
#endif

#endif
