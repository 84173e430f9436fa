/* A public call on dense operands: their checks, and the step that it takes.
 *
 *     wf_dense_call *call = wf_dense_begin(context, matrix, &operands);
 *     if (call && wf_dense_has_shape(call, ...))
 *         wf_dense_take(call, &step);
 *     wf_dense_end(call); */
#pragma once

#include "algebra/checks.h"
#include "algebra/step.h"
#include "view.h"

typedef enum { WF_OUTPUT, WF_INPUT, WF_SECOND_INPUT, WF_DENSE_ROLES } wf_dense_role;

typedef struct {
    const char *name; /* of the public call; static */
    struct {
        const char *name; /* NULL if the call has no such operand */
        const weft_dense *view;
    } of[WF_DENSE_ROLES];
    weft_scalar alpha, beta;
} wf_dense_operands;

/* What a call finds each time that it is recorded. */
typedef struct {
    wf_panel_work *work;
    const void *arguments;
    wf_panel of[WF_DENSE_ROLES];
    wf_factor alpha, beta;
} wf_dense_frame;

typedef struct {
    void (*record)(const wf_dense_frame *frame);
    const void *arguments; /* copied */
    size_t bytes;
    bool needs_host; /* as in wf_step */
    bool scatters;   /* and so writes only some rows of the output */

    /* A public graph keeps these alive. */
    weft_matrix *matrix;
    void *object;
    int *references; /* of the object */
    void (*destroy)(void *object);
} wf_dense_step;

typedef struct wf_dense_call wf_dense_call;

/* After wf_enter. Checks the operands, which must have the type of the output unless `matrix` is
 * given, and brings them to the context. NULL on failure. */
wf_dense_call *wf_dense_begin(weft_context *context, const weft_matrix *matrix,
                              const wf_dense_operands *operands);
void wf_dense_end(wf_dense_call *call);

/* Fails with the argument's name, and returns whether all is well. */
bool wf_dense_has_shape(wf_dense_call *call, wf_dense_role role, int64_t rows, int64_t cols);

/* Moves the operand's rows to these lanes for good, if it can. If not, its panel must be fetched.
 */
void wf_dense_prefer(wf_dense_call *call, wf_dense_role role, const wf_split *split);
wf_split wf_dense_split(const wf_dense_call *call, wf_dense_role role);

void wf_dense_take(wf_dense_call *call, const wf_dense_step *step);

static inline weft_context *wf_context_of(const weft_dense *view)
{
    return view->store->vector->context;
}
