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
                "the pivot of row %lld is zero, or too small to divide its row by", (long long)row);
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
    if (wf_ranks_share(context, (int64_t)part << 1 | has_unit_diagonal,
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

/* One sweep after another, in columns of scratch with room for the ghosts. */
typedef struct {
    wf_panel_work *work;
    wf_factors factors;
    bool is_forward, conjugates;
    wf_panel rhs, unknowns;
} sweeper;

static sweeper make_sweeper(wf_panel_work *work, const wf_factors *f, const solve *s)
{
    const wf_split nodes = {.count = f->order.count};
    sweeper made = {work, *f, s->t->is_lower == (s->op == WEFT_AS_IS),
                    .conjugates = s->op == WEFT_CONJUGATE_TRANSPOSE};
    made.rhs = wf_panel_scratch(work, &nodes, 0, 1);
    made.unknowns = wf_panel_scratch(work, &nodes, 0, 1);
    wf_array *other = wf_panel_scratch(work, &nodes, 0, 1).values;
    made.factors.forward = made.is_forward ? made.unknowns.values : other;
    made.factors.backward = made.is_forward ? other : made.unknowns.values;
    return made;
}

/* The forward sweep takes b in the matrix's order, and the backward one D^-1 b in its own. */
static void sweep(const sweeper *s, wf_panel b)
{
    const wf_panel_work *work = s->work;
    const wf_factors *f = &s->factors;
    const wf_variant variant = wf_variant_of(work->type);
    wf_panel rhs = s->rhs;
    b.split.first = rhs.split.first; /* nodes count from each lane's first row */
    if (s->is_forward)
        rhs.split = b.split;
    wf_panel_add(
        work, &b, &rhs,
        (wf_addition){.index = s->is_forward ? NULL : f->order.node, .conjugates = s->conjugates});
    WF_RECORD(work->graph, mark_pending, variant, &f->order.count, .x = s->unknowns.values);
    if (s->is_forward) {
        wf_factors_forward(work->graph, f, 1, rhs.values);
    } else {
        WF_RECORD(work->graph, multiply, variant, &f->order.count, .d = f->pivot, .x = rhs.values,
                  .y = f->forward);
        wf_factors_backward(work->graph, f, rhs.values);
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
    const sweeper each = make_sweeper(work, f, s);
    for (int64_t j = 0; j < x->cols && !wf_failed(work->context); j++) {
        const wf_panel column = wf_panel_columns(work->context, &to, j, 1);
        sweep(&each, wf_panel_columns(work->context, &b, j, 1));
        wf_panel_add(work, &each.unknowns, &column,
                     (wf_addition){&frame->alpha, .index = f->order.position,
                                   .conjugates = each.conjugates});
    }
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
    if (call && wf_is_transposition(context, "op", op) &&
        wf_dense_has_shape(call, WF_OUTPUT, rows->local, x->cols) &&
        wf_dense_has_shape(call, WF_INPUT, rows->local, x->cols) &&
        wf_ranks_share(context, x->cols << 2 | op, "op or the columns of x")) {
        const wf_split split = wf_split_of(context, rows);
        const solve arguments = {t, op};
        wf_dense_prefer(call, WF_INPUT, &split);
        wf_dense_prefer(call, WF_OUTPUT, &split);
        wf_dense_take(call, &(wf_dense_step){record_solve, WF_ARGUMENTS(arguments),
                                             .needs_host = true, .object = t,
                                             .references = &t->references, .destroy = release});
    }
    wf_dense_end(call);
    return wf_finish_together(context);
}
