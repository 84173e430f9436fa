/* For programs that show what Weft does, as `weft` itself does. docs/inspecting.md is the manual
 * for this header, and the rules at the top of weft.h hold here too. */
#ifndef WEFT_WEFT_INSPECT_H
#define WEFT_WEFT_INSPECT_H

#include <weft/weft_loop.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WEFT_WORD_SIZE = 32 };

/* ---- While work is under way ---- */

/* A solve calls `pulse` at its start and then several times a second, where it pauses anyway. If it
 * returns true on any rank, the solve ends as WEFT_INTERRUPTED. It must not call Weft. NULL removes
 * it, and may be given by some ranks. */
WEFT_API weft_status weft_solver_set_pulse(weft_solver *solver,
                                           bool (*pulse)(void *data, const weft_progress *),
                                           void *data);

/* Local, and any thread may call it at any time. How many bytes weft_source_open has read of this
 * rank's part of its file, and how many there are; both are 0 if that is not known. */
WEFT_API weft_status weft_context_get_reading(const weft_context *context, int64_t *done,
                                              int64_t *total);

/* ---- Choices ---- */

/* What a solver would try, in order. Lists are such as "amg, ilut". */
typedef struct {
    const char *pc;      /* a static string */
    bool is_mixed;       /* with it in float */
    char ksp[128];       /* the methods for it; CG and MINRES drop out if it proves unsymmetric */
    char fallbacks[128]; /* the preconditioners that would follow */
    char reasons[256];
} weft_preview;

/* Chooses as weft_solver_create would, at the cost of a few products, and sets nothing up. */
WEFT_API weft_status weft_solver_preview(weft_matrix *matrix, const char *options,
                                         weft_preview *preview);

/* Local. The value that one of the solver's options has, in the form that would set it. */
WEFT_API weft_status weft_solver_get_option(weft_solver *solver, const char *key,
                                            char value[WEFT_WORD_SIZE]);

/* ---- Costs ---- */

typedef struct {
    char name[WEFT_WORD_SIZE]; /* of a kernel, a transfer or a step of MPI */
    int64_t calls;             /* on all lanes of this rank */
    double seconds;            /* the mean over those lanes */
} weft_cost;

enum { WEFT_MOST_COSTS = 64 };

typedef struct {
    int count;
    weft_cost costs[WEFT_MOST_COSTS]; /* the dearest first */
} weft_profile;

/* As weft_solver_solve, but times each of this rank's first 200,000 launches. On a GPU it launches
 * them one by one, which slows a small system. */
WEFT_API weft_status weft_solver_profile(weft_solver *solver, weft_vector *b, weft_vector *x,
                                         weft_result *result, weft_profile *profile);

/* The least memory traffic of y = A x on all ranks: the matrix as it is stored, x and y. */
WEFT_API weft_status weft_matrix_get_product_bytes(weft_matrix *matrix, int64_t *bytes);

/* ---- Keeping what was found ---- */

/* Writes the file of the option `trace` now, and traces no more. Destroying the context does the
 * same, but has no status. */
WEFT_API weft_status weft_context_end_trace(weft_context *context);

/* Local. As with weft_vector_write, an existing file is replaced only by a complete new one. */
WEFT_API weft_status weft_text_write(const char *text, const char *path);

#ifdef __cplusplus
}
#endif

#endif
