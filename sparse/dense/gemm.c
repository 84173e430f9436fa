/* Products of dense operands. Each lane makes one call of the BLAS, on its own rows of A. */
#include "call.h"

/* ---- Panels as the BLAS takes them ---- */

static bool is_row_major(const wf_panel *panel)
{
    return panel->strides.column == 1 && panel->strides.row >= panel->cols;
}

static wf_blas_matrix as_it_is(const wf_panel *panel, bool by_rows)
{
    return (wf_blas_matrix){.values = panel->values,
                            .offset = panel->offset,
                            .leading = by_rows ? panel->strides.row : panel->strides.column,
                            .is_row_major = by_rows};
}

static bool suits_blas(const weft_context *context, const wf_panel *panel)
{
    if (is_row_major(panel))
        return panel->strides.row <= INT32_MAX;
    FOR_LANES (lane, context)
        if (panel->strides.column < panel->split.count.of[lane])
            return false;
    return panel->strides.row == 1 && panel->strides.column <= INT32_MAX;
}

static bool conjugates(const wf_panel_work *work, weft_transposition op)
{
    return op == WEFT_CONJUGATE_TRANSPOSE && wf_is_complex(work->type);
}

/* op(panel), for a product in the given order; a copy, if the BLAS cannot take it as it is. */
static wf_blas_matrix operand_of(wf_panel_work *work, const wf_panel *panel, weft_transposition op,
                                 bool into_rows)
{
    const bool suits = suits_blas(work->context, panel) &&
                       (!conjugates(work, op) || is_row_major(panel) == into_rows);
    const wf_panel taken = suits ? *panel : wf_panel_pack(work, panel, conjugates(work, op));
    wf_blas_matrix matrix = as_it_is(&taken, is_row_major(&taken));
    matrix.is_row_major ^= op != WEFT_AS_IS;
    matrix.is_conjugated = suits && conjugates(work, op);
    return matrix;
}

/* Where the BLAS leaves a product: in the output, or in scratch, to be scaled on its way there. */
typedef struct {
    wf_panel panel;
    bool is_output, by_rows;
} target;

static target target_of(const wf_dense_frame *frame, const wf_split *split, bool output_suits)
{
    const wf_panel *c = &frame->of[WF_OUTPUT];
    if (output_suits && !frame->alpha.times && !frame->beta.times &&
        wf_split_equal(frame->work->context, &c->split, split))
        return (target){*c, true, is_row_major(c)};
    return (target){wf_panel_scratch(frame->work, split, c->rows, c->cols), false, true};
}

/* A lane with an empty sum gives zeros, and so needs a target in scratch. */
static void multiply(const wf_dense_frame *frame, wf_gemm *gemm, const target *to)
{
    wf_panel_work *work = frame->work;
    wf_extent zeros = wf_scaled(work->context, &to->panel.split.count, to->panel.cols);
    FOR_LANES (lane, work->context)
        zeros.of[lane] *= gemm->k.of[lane] == 0;
    if (wf_total(work->context, &zeros) > 0)
        WF_RECORD(work->graph, fill, wf_variant_of(work->type), &zeros, .y = to->panel.values);
    if (!work->workspace->blas)
        work->workspace->blas = wf_blas_open(work->context);
    gemm->type = work->type;
    gemm->alpha = to->is_output ? frame->alpha.value : wf_one.value;
    gemm->beta = to->is_output ? frame->beta.value : wf_zero.value;
    wf_record_gemm(work->graph, work->workspace->blas, gemm);
}

static void deliver(const wf_dense_frame *frame, const target *from)
{
    if (!from->is_output)
        wf_panel_deliver(frame->work, &frame->alpha, &from->panel, &frame->beta,
                         &frame->of[WF_OUTPUT]);
}

/* ---- One product ---- */

typedef struct {
    weft_transposition of_a, of_b;
} transpositions;

/* B is the panel that faces A; the caller fills in `k`. */
static wf_gemm describe(const wf_dense_frame *frame, const wf_panel *b, const target *to)
{
    wf_panel_work *work = frame->work;
    const transpositions *op = frame->arguments;
    wf_gemm gemm = {.m = to->panel.split.count,
                    .n = wf_each(work->context, to->panel.cols),
                    .batch = wf_each(work->context, 1),
                    .c = as_it_is(&to->panel, to->by_rows)};
    gemm.a = operand_of(work, &frame->of[WF_INPUT], op->of_a, to->by_rows);
    gemm.b = operand_of(work, b, op->of_b, to->by_rows);
    return gemm;
}

/* Every lane gets all of B. */
static void record_by_rows(const wf_dense_frame *frame)
{
    const weft_context *context = frame->work->context;
    const wf_panel *a = &frame->of[WF_INPUT], *given = &frame->of[WF_SECOND_INPUT];
    const wf_split everywhere = wf_on_every_lane(context, given->rows);
    const wf_panel b = wf_panel_fetch(frame->work, given, &everywhere);
    const target to =
        target_of(frame, &a->split, a->cols > 0 && suits_blas(context, &frame->of[WF_OUTPUT]));
    wf_gemm gemm = describe(frame, &b, &to);
    gemm.k = wf_each(context, a->cols);
    multiply(frame, &gemm, &to);
    deliver(frame, &to);
}

/* Each lane's term has the order of A, which then needs no conjugated copy. */
static target target_of_terms(const wf_dense_frame *frame)
{
    const weft_context *context = frame->work->context;
    const transpositions *op = frame->arguments;
    const wf_panel *a = &frame->of[WF_INPUT], *c = &frame->of[WF_OUTPUT];
    const wf_split everywhere = wf_on_every_lane(context, c->rows);
    const bool has_one_term = context->lanes == 1 && context->ranks == 1 && a->rows > 0;
    const bool order_suits =
        !conjugates(frame->work, op->of_a) || is_row_major(a) == is_row_major(c);
    target to =
        target_of(frame, &everywhere, has_one_term && order_suits && suits_blas(context, c));
    if (!to.is_output && !is_row_major(a)) {
        to.by_rows = false;
        to.panel.strides = (wf_strides){1, c->rows};
    }
    return to;
}

/* A lane gets the rows of B that face its rows of A or, if B is transposed too, all of B. */
static void record_by_terms(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const transpositions *op = frame->arguments;
    const wf_panel *a = &frame->of[WF_INPUT], *given = &frame->of[WF_SECOND_INPUT];
    const wf_split everywhere = wf_on_every_lane(work->context, given->rows);
    const wf_panel b =
        wf_panel_fetch(work, given, op->of_b == WEFT_AS_IS ? &a->split : &everywhere);
    target to = target_of_terms(frame);
    wf_gemm gemm = describe(frame, &b, &to);
    gemm.k = a->split.count;
    for (int lane = 0; op->of_b != WEFT_AS_IS && lane < work->context->lanes; lane++)
        gemm.b.offset.of[lane] +=
            a->split.first.of[lane] * (gemm.b.is_row_major ? gemm.b.leading : 1);
    multiply(frame, &gemm, &to);
    if (to.is_output)
        return;

    /* Ranks may differ in the order of A, but not in that of what they exchange. */
    if (!to.by_rows && (work->context->lanes > 1 || work->context->ranks > 1))
        to.panel = wf_panel_pack(work, &to.panel, false);
    const wf_panel of_rank = wf_panel_sum_lanes(work, &to.panel);
    to.panel = wf_panel_sum_ranks(work, &of_rank);
    deliver(frame, &to);
}

static bool has_shape(wf_dense_call *call, wf_dense_role role, weft_transposition op, int64_t rows,
                      int64_t cols)
{
    const bool is_turned = op != WEFT_AS_IS;
    return wf_dense_has_shape(call, role, is_turned ? cols : rows, is_turned ? rows : cols);
}

static void take_product(wf_dense_call *call, transpositions op)
{
    const wf_split of_a = wf_dense_split(call, WF_INPUT);
    if (op.of_a == WEFT_AS_IS || op.of_b == WEFT_AS_IS)
        wf_dense_prefer(call, op.of_a == WEFT_AS_IS ? WF_OUTPUT : WF_SECOND_INPUT, &of_a);
    wf_dense_take(call, &(wf_dense_step){op.of_a == WEFT_AS_IS ? record_by_rows : record_by_terms,
                                         WF_ARGUMENTS(op)});
}

weft_status weft_dense_multiply(weft_scalar alpha, weft_transposition op_a, weft_dense *a,
                                weft_transposition op_b, weft_dense *b, weft_scalar beta,
                                weft_dense *c)
{
    if (!c)
        return wf_refuse("weft_dense_multiply: c is NULL");
    weft_context *context = wf_context_of(c);
    const bool sums = op_a != WEFT_AS_IS;
    wf_enter(context);
    wf_dense_call *call = wf_dense_begin(
        context, NULL,
        &(wf_dense_operands){"weft_dense_multiply", {{"c", c}, {"a", a}, {"b", b}}, alpha, beta});
    if (call && wf_require_transposition(context, op_a, __func__, "op_a") &&
        wf_require_transposition(context, op_b, __func__, "op_b") &&
        has_shape(call, WF_INPUT, op_a, c->rows, sums ? a->rows : a->cols) &&
        has_shape(call, WF_SECOND_INPUT, op_b, sums ? a->rows : a->cols, c->cols) &&
        wf_require_same(context, sums ? c->rows << 31 | c->cols : -1, __func__,
                        "op_a or the shape of c"))
        take_product(call, (transpositions){op_a, op_b});
    wf_dense_end(call);
    return wf_finish_together(context);
}

/* ---- A batch ---- */

typedef struct {
    weft_transposition op;
    bool by_rows;
    int64_t leading;
} member_form;

static wf_panel with_adjacent_columns(wf_panel_work *work, const wf_panel *panel)
{
    return panel->strides.column == 1 ? *panel : wf_panel_pack(work, panel, false);
}

/* Each row of the panel as a matrix of one column. */
static wf_blas_matrix vectors_of(const wf_panel *panel, bool by_rows)
{
    return (wf_blas_matrix){panel->values, panel->offset, by_rows ? 1 : panel->cols,
                            panel->strides.row, .is_row_major = by_rows};
}

/* The vectors are given the order of A, which then needs no conjugated copy. */
static void record_batch(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const member_form *form = frame->arguments;
    const wf_panel a = with_adjacent_columns(work, &frame->of[WF_INPUT]);
    const wf_panel fetched = wf_panel_fetch(work, &frame->of[WF_SECOND_INPUT], &a.split);
    const wf_panel x = with_adjacent_columns(work, &fetched);
    const target to =
        target_of(frame, &a.split, x.cols > 0 && frame->of[WF_OUTPUT].strides.column == 1);
    wf_gemm gemm = {.m = wf_each(work->context, to.panel.cols),
                    .n = wf_each(work->context, 1),
                    .k = wf_each(work->context, x.cols),
                    .batch = a.split.count,
                    .a = {a.values, a.offset, form->leading, a.strides.row,
                          form->by_rows != (form->op != WEFT_AS_IS), conjugates(work, form->op)},
                    .b = vectors_of(&x, form->by_rows),
                    .c = vectors_of(&to.panel, form->by_rows)};
    multiply(frame, &gemm, &to);
    deliver(frame, &to);
}

/* For op(A) of m x n, in a row of so many elements. Fills in the default of `leading`. */
static bool check_form(weft_context *context, member_form *form, int64_t m, int64_t n,
                       int64_t elements)
{
    const bool lines_have_n = form->by_rows == (form->op == WEFT_AS_IS);
    const int64_t line = lines_have_n ? n : m, lines = lines_have_n ? m : n;
    form->leading = form->leading ? form->leading : line;
    if (form->leading < line || form->leading > INT32_MAX)
        return wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                       "leading is %lld, but must be from %lld to %d", (long long)form->leading,
                       (long long)line, INT32_MAX);
    const int64_t needed = m > 0 && n > 0 ? (lines - 1) * form->leading + line : 0;
    return needed <= elements || wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                                         "a has %lld columns, but each of its matrices needs %lld",
                                         (long long)elements, (long long)needed);
}

weft_status weft_dense_multiply_batch(weft_scalar alpha, weft_transposition op, weft_dense *a,
                                      weft_order order, int64_t leading, weft_dense *x,
                                      weft_scalar beta, weft_dense *y)
{
    if (!y || (unsigned)order > WEFT_ROW_MAJOR)
        return wf_refuse("weft_dense_multiply_batch: %s",
                         y ? "order is not a weft_order" : "y is NULL");
    weft_context *context = wf_context_of(y);
    member_form form = {op, order == WEFT_ROW_MAJOR, leading};
    wf_enter(context);
    wf_dense_call *call = wf_dense_begin(
        context, NULL,
        &(wf_dense_operands){
            "weft_dense_multiply_batch", {{"y", y}, {"a", a}, {"x", x}}, alpha, beta});
    if (call && wf_require_transposition(context, op, __func__, "op") &&
        wf_dense_has_shape(call, WF_INPUT, y->rows, a->cols) &&
        wf_dense_has_shape(call, WF_SECOND_INPUT, y->rows, x->cols) &&
        check_form(context, &form, y->cols, x->cols, a->cols))
        wf_dense_take(call, &(wf_dense_step){record_batch, WF_ARGUMENTS(form)});
    wf_dense_end(call);
    return wf_finish(context);
}
