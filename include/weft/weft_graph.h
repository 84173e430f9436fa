/* Graphs of calls, kernels of the caller's own, and solvers that use either. docs/graphs.md is the
 * manual for this header, and the rules at the top of weft.h hold here too. */
#ifndef WEFT_WEFT_GRAPH_H
#define WEFT_WEFT_GRAPH_H

#include <weft/weft.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Vector operations. They are local, and return once the work is submitted. Their vectors
 * have one type and one size, and need not differ. ---- */

/* y = x */
WEFT_API weft_status weft_vector_copy(weft_vector *x, weft_vector *y);

/* y = alpha x + beta y; with beta = 0, y is not read. */
WEFT_API weft_status weft_vector_combine(double alpha, weft_vector *x, double beta, weft_vector *y);
WEFT_API weft_status weft_vector_combine_complex(weft_complex alpha, weft_vector *x,
                                                 weft_complex beta, weft_vector *y);

/* y[i] = d[i] x[i] */
WEFT_API weft_status weft_vector_multiply(weft_vector *d, weft_vector *x, weft_vector *y);

/* ---- Codelets ---- */

enum { WEFT_MOST_CODELET_VECTORS = 8, WEFT_MOST_CODELET_BYTES = 128 };

/* WEFT_WRITE promises to write every value, and to read none before. */
typedef enum { WEFT_READ = 1, WEFT_WRITE = 2, WEFT_READ_WRITE = 3 } weft_access;

/* One lane's share of a codelet's vectors. */
typedef struct {
    void *const *values; /* of each vector, in the lane's memory */
    int64_t count;       /* of values; never 0 */
    int64_t first;       /* the index of the first of them, over all ranks */
    const void *argument;
    void *stream; /* a GPU lane's hipStream_t or cudaStream_t */
} weft_piece;

/* Both functions return 0, or another number to fail. They run on any thread, for several lanes at
 * once, and must not call Weft. `gpu` only launches work in the piece's stream, on the current
 * device. It may be called just once, to be captured in a GPU graph, so it must not wait, allocate
 * or depend on host memory that changes. */
typedef struct {
    const char *name; /* must outlive the context, as a literal does */
    int (*cpu)(const weft_piece *piece);
    int (*gpu)(const weft_piece *piece);           /* only the context's kind is needed */
    weft_access access[WEFT_MOST_CODELET_VECTORS]; /* of each vector; a 0 ends them */
    size_t argument_size;                          /* up to WEFT_MOST_CODELET_BYTES */
} weft_codelet;

/* Local. Runs the codelet on each lane, in order with the other work on its vectors, which have one
 * type and one size. The codelet and the argument are copied. Returns once the work is
 * submitted. */
WEFT_API weft_status weft_codelet_run(const weft_codelet *codelet, weft_vector *const *vectors,
                                      const void *argument);

/* ---- Graphs ---- */

typedef struct weft_graph weft_graph;

/* Until weft_graph_end, the context's products, algebra, vector operations, codelets and replays
 * run as ever, and also join the graph, which keeps their objects alive. */
WEFT_API weft_status weft_graph_begin(weft_context *context, weft_graph **graph);

/* Fails if one of those calls did, and leaves a graph that can only be destroyed. A call that is
 * refused because its first object is NULL reaches no context, and does not count. */
WEFT_API weft_status weft_graph_end(weft_graph *graph);
WEFT_API void weft_graph_destroy(weft_graph *graph);

/* Makes the calls again, on the values that their operands have now. A call that made a matrix
 * recomputes it. */
WEFT_API weft_status weft_graph_replay(weft_graph *graph);

/* ---- Operators ---- */

/* A square linear map y = F x. Give one of `matrix`, `graph` and `callback`, and leave the other
 * fields at zero. A solver keeps the objects alive. */
typedef struct {
    weft_matrix *matrix;

    /* The graph only reads `input`, and writes all of `output` before it reads it. A solver puts
     * its own vectors in their place, so no matrix may be made from either. */
    weft_graph *graph;
    weft_vector *input, *output;

    /* Runs on the caller's thread, on all ranks, with a finite x. It may call Weft, but not on the
     * solver. Any status but WEFT_OK ends the solver's call. To create a solver for a callback,
     * also give any vector of the system's type and size as `input`. */
    weft_status (*callback)(void *data, weft_vector *x, weft_vector *y);
    void *data;
} weft_operator;

/* Sets up a solver for A x = b. The option pc is built from `pc_matrix`, or if that is NULL, from
 * the operator's matrix; with neither, there is no preconditioner. */
WEFT_API weft_status weft_solver_create_operator(const weft_operator *a, weft_matrix *pc_matrix,
                                                 const char *options, weft_solver **solver);

/* From now on, z = M^-1 r is z = `inverse` r. NULL returns to the option pc. */
WEFT_API weft_status weft_solver_set_preconditioner(weft_solver *solver,
                                                    const weft_operator *inverse);

#ifdef __cplusplus
}
#endif

#endif
