#include "product.h"

#include "algebra/step.h"
#include "formats/storage.h"

const wf_operator *wf_exact_operator(weft_matrix *matrix)
{
    if (!matrix->storage)
        wf_analyse(matrix);
    return matrix->storage ? &matrix->storage->exact : NULL;
}

void wf_operator_add_buffers(wf_operator *a)
{
    weft_context *context = a->matrix->context;
    const wf_storage *storage = a->matrix->storage;
    a->halo = wf_halo_buffers_create(&storage->halo, wf_size_of(a->type));
    if (storage->remainder.has_segments)
        a->segment_sum =
            wf_array_create(context, &storage->remainder.segments, wf_size_of(a->type));
}

void wf_operator_renarrow(wf_operator *narrowed, const wf_operator *exact, double factor)
{
    wf_graph *now = exact->matrix->context->now;
    const wf_storage *storage = exact->matrix->storage;
    const wf_variant variant = wf_mixed_variant(exact->type, narrowed->type);
    WF_RECORD(now, convert, variant, &storage->main_values, .factor = factor, .x = exact->main,
              .y = narrowed->main);
    if (exact->remainder)
        WF_RECORD(now, convert, variant, &storage->remainder.entries, .factor = factor,
                  .x = exact->remainder, .y = narrowed->remainder);
}

wf_operator wf_operator_narrow(const wf_operator *exact, double factor)
{
    weft_context *context = exact->matrix->context;
    const wf_storage *storage = exact->matrix->storage;
    wf_operator a = {.matrix = exact->matrix, .type = wf_single_of(exact->type)};
    a.main = wf_array_create(context, &storage->main_values, wf_size_of(a.type));
    if (exact->remainder)
        a.remainder = wf_array_create(context, &storage->remainder.entries, wf_size_of(a.type));
    wf_operator_renarrow(&a, exact, factor);
    wf_operator_add_buffers(&a);
    return a;
}

void wf_operator_destroy(wf_operator *a)
{
    wf_halo_buffers_destroy(&a->halo);
    WF_DESTROY(a->main, a->remainder, a->segment_sum);
}

/* The main part needs no ghosts, and runs while they travel. */
void wf_record_product(wf_graph *graph, const wf_operator *a, wf_product product)
{
    if (!a)
        return;
    const wf_storage *storage = a->matrix->storage;
    if (product.beta.re == 0 && product.beta.im == 0)
        product.d = product.v = NULL;
    else if (!product.v)
        product.v = product.y;
    const wf_sums_fate last = product.w ? WF_CONCLUDE_SUMS : WF_DROP_SUMS;
    const wf_sums_fate first = product.w && a->remainder ? WF_CARRY_SUMS : last;
    wf_halo_pack(graph, &a->halo, product.x);
    wf_graph_begin_exchange(graph, a->halo.exchange);
    if (storage->is_plain) {
        wf_graph_end_exchange(graph, a->halo.exchange);
        wf_plain_multiply(graph, a, &product, last);
        return;
    }
    if (storage->diagonals.survey)
        wf_diagonals_multiply(graph, &storage->diagonals, a, &product, first);
    else
        wf_slices_multiply(graph, &storage->slices, a, &product, first);
    wf_graph_end_exchange(graph, a->halo.exchange);
    if (a->remainder)
        wf_remainder_multiply(graph, &storage->remainder, a, &product, last);
}

void wf_record_combination(wf_graph *graph, weft_type type, const wf_extent *count,
                           const wf_array *diagonal, wf_product product)
{
    const bool has_beta = product.beta.re != 0 || product.beta.im != 0;
    wf_graph_call(graph,
                  (wf_call){.kernel = WF_KERNEL_combine,
                            .variant = wf_variant_of(type),
                            .items = count,
                            .sums = product.w ? WF_CONCLUDE_SUMS : WF_DROP_SUMS},
                  WF_OPERANDS(combine, .alpha = product.alpha, .d = diagonal, .x = product.x,
                              .beta = product.beta, .v = has_beta ? product.y : NULL,
                              .y = product.y, .w = product.w, .dots = product.dots));
}

void wf_record_exact_residual(const weft_matrix *matrix, const wf_array *b, const wf_array *x,
                              wf_array *r)
{
    WF_RECORD(matrix->context->now, exact_residual, wf_variant_of(matrix->type),
              &matrix->rows.count, .start = matrix->start, .column = matrix->column,
              .value = matrix->value, .own = &matrix->cols.count, .x = x,
              .ghost = matrix->storage->exact.halo.ghost, .b = b, .r = r);
}

typedef struct {
    weft_matrix *matrix;
    wf_number alpha, beta;
} multiplication;

static void record_multiplication(const wf_step_call *call)
{
    const multiplication *m = call->arguments;
    wf_record_product(
        call->graph, wf_exact_operator(m->matrix),
        (wf_product){
            .alpha = m->alpha, .x = call->values[0], .beta = m->beta, .y = call->values[1]});
}

weft_status weft_matrix_multiply_complex(weft_matrix *matrix, weft_complex alpha, weft_vector *x,
                                         weft_complex beta, weft_vector *y)
{
    if (!matrix)
        return wf_refuse("weft_matrix_multiply: matrix is NULL");
    weft_context *context = matrix->context;
    wf_enter(context);
    if (x && x == y)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "x and y are the same vector");
    if (!wf_is_complex(matrix->type) && (alpha.im != 0 || beta.im != 0))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "a real matrix needs a real alpha and beta");
    const multiplication arguments = {matrix, {alpha.re, alpha.im}, {beta.re, beta.im}};
    const wf_access y_access = beta.re == 0 && beta.im == 0 ? WF_WRITES : WF_UPDATES;
    wf_take_step(context, &(wf_step){.name = "weft_matrix_multiply",
                                     .record = record_multiplication,
                                     WF_ARGUMENTS(arguments),
                                     .heeds_guard = true,
                                     .type = matrix->type,
                                     .vectors = {{"x", x, WF_READS, &matrix->cols},
                                                 {"y", y, y_access, &matrix->rows}},
                                     .matrices = {matrix}});
    return wf_finish_together(context);
}

weft_status weft_matrix_multiply(weft_matrix *matrix, double alpha, weft_vector *x, double beta,
                                 weft_vector *y)
{
    return weft_matrix_multiply_complex(matrix, (weft_complex){alpha, 0}, x,
                                        (weft_complex){beta, 0}, y);
}
