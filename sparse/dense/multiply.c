/* Y = alpha op(A) X + beta Y for a sparse A: column by column in the matrix's storage, or several
 * columns in each pass over its CSR, whichever reads less. */
#include "call.h"
#include "companions.h"
#include "formats/storage.h"

typedef struct {
    weft_matrix *a;
    weft_transposition op;
    bool is_by_columns;
} product;

/* ---- Column by column ---- */

/* What does not suit the product of a vector passes through a column of scratch. */
static void multiply_column(wf_panel_work *work, const wf_operator *a, const wf_factor *alpha,
                            const wf_panel *x, const wf_factor *beta, const wf_panel *y)
{
    const bool is_direct = y->strides.row == 1 && !alpha->times && !beta->times;
    const wf_panel from = x->strides.row == 1 ? *x : wf_panel_pack(work, x, false);
    const wf_panel to = is_direct ? *y : wf_panel_scratch(work, &y->split, y->rows, 1);
    wf_product one = {.alpha = (is_direct ? alpha : &wf_one)->value,
                      .beta = (is_direct ? beta : &wf_zero)->value};
    one.x = wf_panel_array(work, &from);
    one.y = wf_panel_array(work, &to);
    wf_record_product(work->graph, a, one);
    if (!is_direct)
        wf_panel_add(work, &to, y, (wf_addition){.alpha = alpha, .beta = beta});
}

static void multiply_by_columns(wf_panel_work *work, weft_matrix *a, const wf_factor *alpha,
                                const wf_panel *x, const wf_factor *beta, const wf_panel *y)
{
    const wf_operator *exact = wf_exact_operator(a);
    const int in_use = work->scratch_in_use;
    for (int64_t j = 0; j < y->cols && !wf_failed(work->context); j++) {
        const wf_panel from = wf_panel_columns(work->context, x, j, 1);
        const wf_panel to = wf_panel_columns(work->context, y, j, 1);
        work->scratch_in_use = in_use;
        multiply_column(work, exact, alpha, &from, beta, &to);
    }
}

/* ---- Several columns at once ---- */

static void fetch_ghosts(const wf_panel_work *work, const wf_halo_buffers *halo, const wf_panel *x)
{
    if (!halo->exchange)
        return;
    wf_panel own = *x;
    own.split.first = wf_each(work->context, 0); /* as the halo counts rows */
    const wf_panel sent = {.values = halo->sent,
                           .strides = {WF_COLUMNS_AT_ONCE, 1},
                           .cols = x->cols,
                           .split.count = halo->halo->sent};
    wf_panel_add(work, &own, &sent, (wf_addition){.index = halo->halo->index});
    wf_halo_fetch(work->graph, halo, NULL);
}

/* A pass gives a row only a few threads, so that a very long one would outlast all the others. */
static bool has_very_long_row(const weft_matrix *a)
{
    enum { ENTRIES_STREAMED_PER_ENTRY = 4096 };
    return a->longest_row > WF_LONGEST_ROW &&
           a->longest_row > a->all_entries / a->context->ranks / ENTRIES_STREAMED_PER_ENTRY;
}

/* How many threads share a row's entries: enough that each has about two batches of them. */
static int threads_along(const weft_context *context, const wf_extent *rows, int64_t entries)
{
    enum { ENTRIES_OF_THREAD = 8, MOST = WF_SLICE_ROWS / WF_THREADS_ACROSS };
    int along = 1;
    while (context->on_gpu && along < MOST &&
           entries > wf_total(context, rows) * along * ENTRIES_OF_THREAD)
        along *= 2;
    return along;
}

/* What a pass takes as its rows. */
typedef struct {
    const wf_extent *count;
    int64_t entries; /* about, over the lanes */
    const wf_array *start, *stop;
    bool skips_long;
} pass_rows;

static void record_pass(const wf_panel_work *work, const weft_matrix *a, pass_rows rows,
                        const wf_array *ghost, const wf_factor *alpha, const wf_panel *x,
                        const wf_factor *beta, const wf_panel *y)
{
    const weft_context *context = work->context;
    const bool shares_columns = context->on_gpu && x->strides.column < x->strides.row;
    const int along = shares_columns ? 1 : threads_along(context, rows.count, rows.entries);
    const int across = shares_columns ? WF_THREADS_ACROSS : 1;
    const wf_extent teams = wf_blocks(context, rows.count, WF_SLICE_ROWS / along / across);
    const wf_call pass = {.kernel = shares_columns ? WF_KERNEL_multiply_adjacent_columns
                                                   : WF_KERNEL_multiply_columns,
                          .variant = wf_variant_of(a->type),
                          .items = &teams};
    wf_graph_call(work->graph, pass,
                  WF_OPERANDS(multiply_columns, .rows = rows.count, .start = rows.start,
                              .stop = rows.stop, .skips_long = rows.skips_long, .column = a->column,
                              .value = a->value, .own = &a->cols.count, .ghost = ghost,
                              .cols = (int)x->cols, .along = along, WF_FACTOR(alpha, alpha),
                              WF_PANEL(x, x), WF_FACTOR(beta, beta), WF_PANEL(y, y)));
}

static void multiply_long_rows(const wf_panel_work *work, const weft_matrix *a,
                               const wf_long_rows *cut, const wf_array *ghost,
                               const wf_factor *alpha, const wf_panel *x, const wf_factor *beta,
                               const wf_panel *y)
{
    const pass_rows cuts = {&cut->cuts, wf_total(work->context, &cut->cuts) * WF_CUT_SIZE,
                            cut->cut_start, cut->cut_stop, false};
    const wf_panel sums = {.values = cut->sums, .strides = {WF_COLUMNS_AT_ONCE, 1}};
    record_pass(work, a, cuts, ghost, &wf_one, x, &wf_zero, &sums);
    WF_RECORD(work->graph, add_cuts, wf_variant_of(a->type), &cut->count, .rows = cut->rows,
              .cols = (int)x->cols, WF_FACTOR(alpha, alpha), WF_PANEL(x, &sums),
              WF_FACTOR(beta, beta), WF_PANEL(y, y));
}

static void multiply_at_once(wf_panel_work *work, weft_matrix *a, const wf_factor *alpha,
                             const wf_panel *x, const wf_factor *beta, const wf_panel *y)
{
    const weft_context *context = work->context;
    const wf_halo_buffers *halo = wf_kept_wide_halo(a);
    const wf_long_rows *cut = has_very_long_row(a) ? wf_kept_long_rows(a) : NULL;
    const pass_rows rows = {&a->rows.count, wf_total(context, &a->entries), a->start, NULL,
                            cut != NULL};
    for (int64_t j = 0; halo && j < y->cols; j += WF_COLUMNS_AT_ONCE) {
        const int cols = y->cols - j < WF_COLUMNS_AT_ONCE ? (int)(y->cols - j) : WF_COLUMNS_AT_ONCE;
        const wf_panel from = wf_panel_columns(context, x, j, cols);
        const wf_panel to = wf_panel_columns(context, y, j, cols);
        fetch_ghosts(work, halo, &from);
        record_pass(work, a, rows, halo->ghost, alpha, &from, beta, &to);
        if (cut)
            multiply_long_rows(work, a, cut, halo->ghost, alpha, &from, beta, &to);
    }
}

/* ---- The call ---- */

static void record_product(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const product *p = frame->arguments;
    weft_matrix *a = wf_kept_transpose(p->a, p->op);
    if (!a)
        return;
    const wf_split of_x = wf_split_of(work->context, &a->cols);
    const wf_split of_y = wf_split_of(work->context, &a->rows);
    const wf_panel x = wf_panel_fetch(work, &frame->of[WF_INPUT], &of_x),
                   *y = &frame->of[WF_OUTPUT];
    const bool is_in_place = wf_split_equal(work->context, &y->split, &of_y);
    const wf_panel to = is_in_place ? *y : wf_panel_scratch(work, &of_y, y->rows, y->cols);
    (p->is_by_columns ? multiply_by_columns
                      : multiply_at_once)(work, a, is_in_place ? &frame->alpha : &wf_one, &x,
                                          is_in_place ? &frame->beta : &wf_zero, &to);
    if (!is_in_place)
        wf_panel_deliver(work, &frame->alpha, &to, &frame->beta, y);
}

/* Collective. As with constant diagonals, whose storage is next to nothing. */
static bool storage_reads_less(weft_matrix *a, int64_t cols)
{
    weft_context *context = a->context;
    if (!wf_exact_operator(a))
        return false;
    const int64_t size = wf_size_of(a->type);
    const int64_t stored = wf_total(context, &a->storage->main_values) +
                           wf_total(context, &a->storage->remainder.entries);
    const int64_t of_csr = wf_total(context, &a->entries) * (size + (int64_t)sizeof(int32_t));
    const int64_t of_pass = cols < WF_COLUMNS_AT_ONCE ? cols : WF_COLUMNS_AT_ONCE;
    return wf_ranks_sum(context, of_pass * stored * size - of_csr) < 0;
}

/* Collective, as the two ways exchange different halos. */
static bool goes_by_columns(weft_matrix *a, int64_t cols, bool needs_no_copy)
{
    return cols == 1 || (!wf_ranks_max(a->context, !needs_no_copy) &&
                         (has_very_long_row(a) || storage_reads_less(a, cols)));
}

static void take_product(wf_dense_call *call, product p, int64_t cols, bool needs_no_copy)
{
    weft_matrix *a = wf_kept_transpose(p.a, p.op);
    if (!a)
        return;
    const wf_split of_x = wf_split_of(a->context, &a->cols);
    const wf_split of_y = wf_split_of(a->context, &a->rows);
    wf_dense_prefer(call, WF_INPUT, &of_x);
    wf_dense_prefer(call, WF_OUTPUT, &of_y);
    p.is_by_columns = goes_by_columns(a, cols, needs_no_copy);
    wf_dense_take(call, &(wf_dense_step){record_product, WF_ARGUMENTS(p),
                                         .needs_host = p.op != WEFT_AS_IS, .matrix = p.a});
}

weft_status weft_matrix_multiply_dense(weft_scalar alpha, weft_transposition op, weft_matrix *a,
                                       weft_dense *x, weft_scalar beta, weft_dense *y)
{
    if (!a)
        return wf_refuse("weft_matrix_multiply_dense: a is NULL");
    weft_context *context = a->context;
    const wf_layout *rows = op == WEFT_AS_IS ? &a->rows : &a->cols;
    const wf_layout *cols = op == WEFT_AS_IS ? &a->cols : &a->rows;
    wf_enter(context);
    wf_dense_call *call = wf_dense_begin(
        context, a,
        &(wf_dense_operands){"weft_matrix_multiply_dense", {{"y", y}, {"x", x}}, alpha, beta});
    if (call && wf_require_transposition(context, op, __func__, "op") &&
        wf_dense_has_shape(call, WF_OUTPUT, rows->local, y->cols) &&
        wf_dense_has_shape(call, WF_INPUT, cols->local, y->cols) &&
        wf_require_same(context, y->cols << 2 | op, __func__, "op or the columns of y"))
        take_product(call, (product){.a = a, .op = op}, y->cols,
                     x->store->strides.row == 1 && y->store->strides.row == 1 && !alpha.times &&
                         !beta.times);
    wf_dense_end(call);
    return wf_finish_together(context);
}
