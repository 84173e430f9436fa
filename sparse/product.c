#include "product.h"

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

static wf_array *narrow(const wf_operator *exact, const wf_array *values, const wf_extent *count,
                        double factor)
{
    weft_context *context = exact->matrix->context;
    const weft_type type = wf_single_of(exact->type);
    wf_array *narrowed = wf_array_create(context, count, wf_size_of(type));
    WF_RECORD(context->now, convert, wf_mixed_variant(exact->type, type), count, .factor = factor,
              .x = values, .y = narrowed);
    return narrowed;
}

wf_operator wf_operator_narrow(const wf_operator *exact, double factor)
{
    const wf_storage *storage = exact->matrix->storage;
    wf_operator a = {.matrix = exact->matrix, .type = wf_single_of(exact->type)};
    a.main = narrow(exact, exact->main, &storage->main_values, factor);
    if (exact->remainder)
        a.remainder = narrow(exact, exact->remainder, &storage->remainder.entries, factor);
    wf_operator_add_buffers(&a);
    return a;
}

void wf_operator_destroy(wf_operator *a)
{
    wf_halo_buffers_destroy(&a->halo);
    wf_array_destroy(a->main);
    wf_array_destroy(a->remainder);
    wf_array_destroy(a->segment_sum);
}

/* The main part needs no ghosts, and runs while they travel. */
void wf_record_product(wf_graph *graph, const wf_operator *a, wf_product product)
{
    if (!a)
        return;
    const wf_storage *storage = a->matrix->storage;
    const wf_sums_fate last = product.w ? WF_CONCLUDE_SUMS : WF_DROP_SUMS;
    const wf_sums_fate first = product.w && a->remainder ? WF_CARRY_SUMS : last;
    wf_halo_pack(graph, &a->halo, product.x);
    wf_graph_begin_exchange(graph, a->halo.exchange);
    if (storage->diagonals.survey)
        wf_diagonals_multiply(graph, &storage->diagonals, a, &product, first);
    else
        wf_slices_multiply(graph, &storage->slices, a, &product, first);
    wf_graph_end_exchange(graph, a->halo.exchange);
    if (a->remainder)
        wf_remainder_multiply(graph, &storage->remainder, a, &product, last);
}

void wf_record_exact_residual(const weft_matrix *matrix, const wf_array *b, const wf_array *x,
                              wf_array *r)
{
    WF_RECORD(matrix->context->now, exact_residual, wf_variant_of(matrix->type),
              &matrix->rows.count, .start = matrix->start, .column = matrix->column,
              .value = matrix->value, .own = &matrix->cols.count, .x = x,
              .ghost = matrix->storage->exact.halo.ghost, .b = b, .r = r);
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
    wf_product product = {.alpha = {alpha.re, alpha.im}, .beta = {beta.re, beta.im}};
    product.x = wf_vector_adopt(x, "x", context, matrix->type, &matrix->cols);
    product.y = wf_vector_adopt(y, "y", context, matrix->type, &matrix->rows);
    if (!wf_failed(context))
        wf_record_product(context->direct, wf_exact_operator(matrix), product);
    return wf_finish_together(context);
}

weft_status weft_matrix_multiply(weft_matrix *matrix, double alpha, weft_vector *x, double beta,
                                 weft_vector *y)
{
    return weft_matrix_multiply_complex(matrix, (weft_complex){alpha, 0}, x,
                                        (weft_complex){beta, 0}, y);
}
