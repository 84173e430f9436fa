/* Products with several vectors, and solves with the lower triangle, whose analysis is not timed.
 * Both libraries work on the same device memory. */
#include "contest.h"

#include <weft/weft_dense.h>

#include <math.h>
#include <stdlib.h>

static const double one = 1, zero = 0;

typedef struct {
    const problem *given;
    double *x, *y;

    weft_dense *our_x, *our_y;
    weft_triangular *triangle;

    cusparseDnMatDescr_t their_x, their_y;
    cusparseSpMMAlg_t algorithm;
    cusparseSpMatDescr_t lower;
    cusparseSpSMDescr_t plan;
    void *buffer;
} contest;

static contest open_contest(const problem *given)
{
    const dense_form form = given->form;
    const int64_t count = given->csr.rows * form.cols;
    double *values = allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)(i * 7919 % 101) - 50;
    const contest c = {.given = given,
                       .x = device_copy_of(values, count, sizeof *values),
                       .y = device_copy_of(values, count, sizeof *values)};
    free(values);
    return c;
}

static double close_contest(contest *c)
{
    const double norm = norm_on_device(c->given, c->y, c->given->csr.rows * c->given->form.cols);
    device_free(c->x);
    device_free(c->y);
    return norm;
}

static bool run_weft(void *state)
{
    const contest *c = state;
    require(c->triangle
                ? weft_triangular_solve(weft_real(1), WEFT_AS_IS, c->triangle, c->our_x, c->our_y)
                : weft_matrix_multiply_dense(weft_real(1), WEFT_AS_IS, c->given->matrix, c->our_x,
                                             weft_real(0), c->our_y));
    require(weft_context_wait(c->given->context));
    return true;
}

outcome vectors_by_weft(const problem *given)
{
    const dense_form form = given->form;
    contest c = open_contest(given);
    weft_dense_array array = {.rows = given->csr.rows,
                              .cols = form.cols,
                              .values = c.x,
                              .memory = WEFT_DEVICE,
                              .order = form.is_by_rows ? WEFT_ROW_MAJOR : WEFT_COLUMN_MAJOR};
    require(weft_dense_borrow(given->context, &array, &c.our_x));
    array.values = c.y;
    require(weft_dense_borrow(given->context, &array, &c.our_y));
    if (form.solves)
        require(weft_triangular_create(given->matrix, WEFT_LOWER, false, &c.triangle));
    const double seconds = best_seconds(run_weft, NULL, &c);
    weft_triangular_destroy(c.triangle);
    weft_dense_destroy(c.our_x);
    weft_dense_destroy(c.our_y);
    return (outcome){seconds, close_contest(&c), "-"};
}

#define AS_IS CUSPARSE_OPERATION_NON_TRANSPOSE
#define PRODUCT(c)                                                                                 \
    (c)->given->sparse, AS_IS, AS_IS, &one, (c)->given->csr.descriptor, (c)->their_x, &zero,       \
        (c)->their_y, CUDA_R_64F, (c)->algorithm
#define SOLVE(c)                                                                                   \
    (c)->given->sparse, AS_IS, AS_IS, &one, (c)->lower, (c)->their_x, (c)->their_y, CUDA_R_64F,    \
        CUSPARSE_SPSM_ALG_DEFAULT, (c)->plan

static bool run_cusparse(void *state)
{
    const contest *c = state;
    return c->given->form.solves ? !cusparseSpSM_solve(SOLVE(c))
                                 : !cusparseSpMM(PRODUCT(c), c->buffer);
}

static outcome time_products(contest *c)
{
    static const struct {
        const char *name;
        cusparseSpMMAlg_t id;
    } algorithms[] = {{"alg1", CUSPARSE_SPMM_CSR_ALG1},
                      {"alg2", CUSPARSE_SPMM_CSR_ALG2},
                      {"alg3", CUSPARSE_SPMM_CSR_ALG3}};
    outcome best = {INFINITY, 0, "none"};
    for (size_t k = 0; k < sizeof algorithms / sizeof *algorithms; k++) {
        workspace space = {0};
        size_t bytes = 0;
        c->algorithm = algorithms[k].id;
        if (cusparseSpMM_bufferSize(PRODUCT(c), &bytes))
            continue;
        c->buffer = workspace_take(&space, bytes);
        (void)cusparseSpMM_preprocess(PRODUCT(c), c->buffer); /* not all have it */
        const double seconds = best_seconds(run_cusparse, NULL, c);
        if (seconds < best.seconds)
            best = (outcome){seconds, 0, algorithms[k].name};
        workspace_empty(&space);
    }
    return best;
}

static outcome time_solve(contest *c)
{
    const device_csr *a = &c->given->csr;
    cusparseFillMode_t part = CUSPARSE_FILL_MODE_LOWER;
    workspace space = {0};
    size_t bytes = 0;
    CHECK(cusparseCreateCsr(&c->lower, a->rows, a->rows, a->entries, a->start, a->column, a->value,
                            a->index_type, a->index_type, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    CHECK(cusparseSpMatSetAttribute(c->lower, CUSPARSE_SPMAT_FILL_MODE, &part, sizeof part));
    CHECK(cusparseSpSM_createDescr(&c->plan));
    CHECK(cusparseSpSM_bufferSize(SOLVE(c), &bytes));
    CHECK(cusparseSpSM_analysis(SOLVE(c), workspace_take(&space, bytes)));
    const outcome result = {best_seconds(run_cusparse, NULL, c), 0, "spsm"};
    CHECK(cusparseSpSM_destroyDescr(c->plan));
    CHECK(cusparseDestroySpMat(c->lower));
    workspace_empty(&space);
    return result;
}

outcome vectors_by_cusparse(const problem *given)
{
    const dense_form form = given->form;
    contest c = open_contest(given);
    const int64_t rows = given->csr.rows, leading = form.is_by_rows ? form.cols : rows;
    const cusparseOrder_t order = form.is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
    CHECK(cusparseCreateDnMat(&c.their_x, rows, form.cols, leading, c.x, CUDA_R_64F, order));
    CHECK(cusparseCreateDnMat(&c.their_y, rows, form.cols, leading, c.y, CUDA_R_64F, order));
    outcome result = form.solves ? time_solve(&c) : time_products(&c);
    CHECK(cusparseDestroyDnMat(c.their_x));
    CHECK(cusparseDestroyDnMat(c.their_y));
    result.norm = close_contest(&c);
    return result;
}
