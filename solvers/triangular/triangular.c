/* Triangular solves, by the sweeps of incomplete factors.
 *
 * With no updates, those factors are A = D (I + L + U), so a triangle of A is D (I + L) or
 * D (I + U), and needs one sweep. Its transpose is the other triangle of A^T, and its conjugate
 * transpose solves as that does, with B and X conjugated. */
#include "dense/call.h"
#include "dense/companions.h"
#include "precond/incomplete/factors.h"

#include <stdlib.h>

typedef struct {
    wf_factors factors; /* with no matrix until they are needed */
    int64_t version;    /* of the matrix whose values they have, or -1 */
} side;

struct weft_triangular {
    weft_matrix *matrix;
    int references;
    bool is_lower, has_unit_diagonal;
    side as_is, transposed;
};

/* Collective. A later call must find the analysis on all ranks or on none. */
static void analyse(side *s, const weft_matrix *a)
{
    wf_factors *f = &s->factors;
    wf_factors_create(f, a, a->type, 1, WF_NATURAL, true);
    WF_DESTROY(f->forward, f->backward); /* each solve lends its own */
    f->forward = f->backward = NULL;
    s->version = -1;
    wf_wait(a->context);
    if (!wf_agree(a->context)) {
        wf_factors_destroy(f);
        *f = (wf_factors){0};
    }
}

static void load_with_unit_diagonal(const wf_factors *f)
{
    const weft_matrix *a = f->matrix;
    const wf_variant variant = wf_variant_of(a->type);
    WF_RECORD(a->context->now, load_triangles, variant, &a->entries, WF_ROWS_OF(a),
              .column = a->column, .given = a->value, .factor = 1, .block = 1,
              .position = f->order.position, .count = &f->order.count, .factor_start = f->start,
              .factor_column = f->column, .value = f->value, .pivot = f->pivot);
    WF_RECORD(a->context->now, fill, variant, &f->order.count, .value = {1, 0}, .y = f->pivot);
}

static void load_and_scale(const wf_factors *f)
{
    const int64_t row = wf_factors_eliminate(f, 1, (wf_elimination){.updates = WF_UPDATE_NONE});
    if (row >= 0)
        wf_fail(&f->matrix->context->failure, WEFT_BAD_ARGUMENT,
                "the pivot of row %lld is zero, or too small to divide its row by",
                (long long)row + 1);
}

/* Collective. The factors of A or of A^T, with its present values; NULL on failure. */
static const wf_factors *factors_of(weft_triangular *t, bool is_transposed)
{
    weft_context *context = t->matrix->context;
    side *s = is_transposed ? &t->transposed : &t->as_is;
    const weft_matrix *a =
        wf_kept_transpose(t->matrix, is_transposed ? WEFT_TRANSPOSE : WEFT_AS_IS);
    if (a && !s->factors.matrix)
        analyse(s, a);
    if (s->factors.matrix && !wf_failed(context) && s->version != t->matrix->version) {
        (t->has_unit_diagonal ? load_with_unit_diagonal : load_and_scale)(&s->factors);
        s->version = wf_agree(context) ? t->matrix->version : -1;
    }
    return wf_failed(context) ? NULL : &s->factors;
}

weft_status weft_triangular_create(weft_matrix *matrix, weft_part part, bool has_unit_diagonal,
                                   weft_triangular **t)
{
    if (t)
        *t = NULL;
    if (!matrix || !t)
        return wf_refuse("weft_triangular_create: %s is NULL", matrix ? "t" : "matrix");
    weft_context *context = matrix->context;
    wf_enter(context);
    if (part != WEFT_LOWER && part != WEFT_UPPER)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "part must be WEFT_LOWER or WEFT_UPPER");
    if (matrix->rows.size != matrix->cols.size)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "a triangular solve needs a square matrix");
    weft_triangular *made = NULL;
    if (wf_require_same(context, (int64_t)part << 1 | has_unit_diagonal, __func__,
                        "part or has_unit_diagonal"))
        made = wf_allocate(&context->failure, 1, sizeof *made);
    if (made) {
        *made = (weft_triangular){wf_matrix_retain(matrix), 1, part == WEFT_LOWER,
                                  .has_unit_diagonal = has_unit_diagonal};
        factors_of(made, false);
    }
    const weft_status status = wf_finish_together(context);
    if (status == WEFT_OK)
        *t = made;
    else
        weft_triangular_destroy(made);
    return status;
}

void weft_triangular_destroy(weft_triangular *t)
{
    if (!t || --t->references > 0)
        return;
    wf_enter(t->matrix->context);
    if (t->as_is.factors.matrix)
        wf_factors_destroy(&t->as_is.factors);
    if (t->transposed.factors.matrix)
        wf_factors_destroy(&t->transposed.factors);
    wf_leave(t->matrix->context);
    weft_matrix_destroy(t->matrix);
    free(t);
}

static void release(void *t)
{
    weft_triangular_destroy(t);
}

/* ---- Solving ---- */

typedef struct {
    weft_triangular *t;
    weft_transposition op;
} solve;

enum { MOST_VECTORS = 8 }; /* of one sweep, whose waits they share */

/* Solves for the columns of X in batches, in scratch. The last batch may repeat some columns. */
static void sweep_columns(const wf_dense_frame *frame, const wf_factors *f, const wf_panel *b,
                          const wf_panel *x)
{
    wf_panel_work *work = frame->work;
    weft_context *context = work->context;
    const solve *s = frame->arguments;
    const bool conjugates = s->op == WEFT_CONJUGATE_TRANSPOSE;
    const int64_t most = f->order.phase_count > 1 ? 1 : MOST_VECTORS;
    const int64_t batches = (x->cols + most - 1) / most,
                  vectors = (x->cols + batches - 1) / batches;
    const wf_panel given = wf_panel_scratch(work, &b->split, b->rows, vectors);
    const wf_panel found = wf_panel_scratch(work, &b->split, b->rows, vectors);
    wf_array *unknown =
        wf_panel_scratch(work, &(wf_split){.count = f->order.count}, 0, vectors).values;
    const wf_extent unknowns = wf_scaled(context, &f->order.count, vectors);
    for (int64_t batch = 0; batch < batches && !wf_failed(context); batch++) {
        const int64_t first = batch + 1 < batches ? batch * vectors : x->cols - vectors;
        const wf_panel from = wf_panel_columns(context, b, first, vectors);
        const wf_panel to = wf_panel_columns(context, x, first, vectors);
        wf_panel_add(work, &from, &given, (wf_addition){.conjugates = conjugates});
        WF_RECORD(work->graph, mark_pending, wf_variant_of(work->type), &unknowns, .x = unknown);
        wf_factors_sweep(work->graph, f,
                         (wf_sweep){s->t->is_lower == (s->op == WEFT_AS_IS), (int)vectors, 1,
                                    given.values, unknown, NULL, found.values});
        wf_panel_add(work, &found, &to, (wf_addition){&frame->alpha, .conjugates = conjugates});
    }
}

static void record_solve(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const solve *s = frame->arguments;
    const wf_factors *f = factors_of(s->t, s->op != WEFT_AS_IS);
    if (!f)
        return;
    const wf_split split = wf_split_of(work->context, &f->matrix->rows);
    const wf_panel b = wf_panel_fetch(work, &frame->of[WF_INPUT], &split),
                   *x = &frame->of[WF_OUTPUT];
    const bool is_in_place = wf_split_equal(work->context, &x->split, &split);
    const wf_panel to = is_in_place ? *x : wf_panel_scratch(work, &split, x->rows, x->cols);
    if (x->cols > 0)
        sweep_columns(frame, f, &b, &to);
    if (!is_in_place)
        wf_panel_deliver(work, &wf_one, &to, &wf_zero, x);
}

weft_status weft_triangular_solve(weft_scalar alpha, weft_transposition op, weft_triangular *t,
                                  weft_dense *b, weft_dense *x)
{
    if (!t)
        return wf_refuse("weft_triangular_solve: t is NULL");
    weft_context *context = t->matrix->context;
    const wf_layout *rows = &t->matrix->rows;
    wf_enter(context);
    wf_dense_call *call = wf_dense_begin(
        context, t->matrix,
        &(wf_dense_operands){"weft_triangular_solve", {{"x", x}, {"b", b}}, .alpha = alpha});
    if (call && wf_require_transposition(context, op, __func__, "op") &&
        wf_dense_has_shape(call, WF_OUTPUT, rows->local, x->cols) &&
        wf_dense_has_shape(call, WF_INPUT, rows->local, x->cols) &&
        wf_require_same(context, x->cols << 2 | op, __func__, "op or the columns of x")) {
        const wf_split split = wf_split_of(context, rows);
        const solve arguments = {t, op};
        wf_dense_prefer(call, WF_INPUT, &split);
        wf_dense_prefer(call, WF_OUTPUT, &split);
        wf_dense_take(call, &(wf_dense_step){record_solve, WF_ARGUMENTS(arguments),
                                             .needs_host = true, .matrix = t->matrix, .object = t,
                                             .references = &t->references, .destroy = release});
    }
    wf_dense_end(call);
    return wf_finish_together(context);
}
