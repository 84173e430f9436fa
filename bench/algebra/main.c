/* weft-bench-algebra FILE [OPERATION]...: times Weft's sparse algebra beside cuSPARSE's, on one GPU
 * and in double. It prints a line for each operation, or for all if none is named:
 *
 *     OPERATION WEFT_MILLISECONDS CUSPARSE_MILLISECONDS SPEED-UP CUSPARSE_VARIANT */
#include "contest.h"
#include "host_matrix.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NORM_TOLERANCE 1e-10

typedef struct {
    const char *name;
    contestant *weft, *cusparse;
    dense_form form;
} operation;

static const operation operations[] = {
    {"square", square_by_weft, square_by_cusparse, {0}},
    {"square-values", square_values_by_weft, square_values_by_cusparse, {0}},
    {"sum", sum_by_weft, sum_by_cusparse, {0}},
    {"unlike-sum", unlike_sum_by_weft, unlike_sum_by_cusparse, {0}},
    {"transpose", transpose_by_weft, transpose_by_cusparse, {0}},
    {"8-vectors-by-rows", vectors_by_weft, vectors_by_cusparse, {8, true, false}},
    {"8-vectors-by-columns", vectors_by_weft, vectors_by_cusparse, {8, false, false}},
    {"solve", vectors_by_weft, vectors_by_cusparse, {1, false, true}},
    {"solve-8", vectors_by_weft, vectors_by_cusparse, {8, false, true}},
};
enum { OPERATIONS = sizeof operations / sizeof *operations };

static const operation *find_operation(const char *name)
{
    for (int i = 0; i < OPERATIONS; i++)
        if (strcmp(name, operations[i].name) == 0)
            return &operations[i];
    fail("unknown operation '%s'", name);
}

static void *upload_indices(const int64_t *indices, int64_t count, cusparseIndexType_t type)
{
    return type == CUSPARSE_INDEX_64I ? device_copy_of(indices, count, sizeof *indices)
                                      : device_narrowed(indices, count);
}

static device_csr upload(const host_matrix *host, cusparseIndexType_t index_type)
{
    device_csr a = {
        .rows = host->rows, .entries = host->start[host->rows], .index_type = index_type};
    a.start = upload_indices(host->start, a.rows + 1, index_type);
    a.column = upload_indices(host->column, a.entries, index_type);
    a.value = device_copy_of(host->value, a.entries, sizeof *a.value);
    CHECK(cusparseCreateCsr(&a.descriptor, a.rows, a.rows, a.entries, a.start, a.column, a.value,
                            index_type, index_type, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return a;
}

static void discard(device_csr *a)
{
    CHECK(cusparseDestroySpMat(a->descriptor));
    device_free(a->start);
    device_free(a->column);
    device_free(a->value);
}

static void shift_columns(host_matrix *a)
{
    int64_t from = 0, to = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        for (; from < a->start[i + 1]; from++)
            if (a->column[from] + 1 < a->rows) {
                a->column[to] = a->column[from] + 1;
                a->value[to++] = a->value[from];
            }
        a->start[i + 1] = to;
    }
}

static problem open_problem(const char *path)
{
    problem given = {0};
    weft_source *source;
    require(weft_context_create("device=gpu gpus=1", &given.context));
    require(weft_source_open(given.context, path, &source));
    require(weft_source_get_matrix(source, WEFT_DOUBLE, &given.matrix));
    host_matrix host = host_matrix_from_source(source);
    weft_source_close(source);
    if (host.start[host.rows] > INT32_MAX)
        fail("the matrix has too many entries for 32-bit indices");
    CHECK(cusparseCreate(&given.sparse));
    CHECK(cublasCreate(&given.blas));
    given.csr = upload(&host, CUSPARSE_INDEX_32I);
    given.wide_csr = upload(&host, CUSPARSE_INDEX_64I);

    shift_columns(&host);
    given.shifted_csr = upload(&host, CUSPARSE_INDEX_32I);
    const weft_arrays shifted = {.rows = host.rows,
                                 .cols = host.rows,
                                 .entries = given.shifted_csr.entries,
                                 .row = given.shifted_csr.start,
                                 .column = given.shifted_csr.column,
                                 .value = given.shifted_csr.value,
                                 .memory = WEFT_DEVICE};
    require(weft_matrix_create_csr(given.context, &shifted, &given.shifted));
    host_matrix_free(&host);
    return given;
}

static void close_problem(problem *given)
{
    discard(&given->csr);
    discard(&given->wide_csr);
    discard(&given->shifted_csr);
    CHECK(cublasDestroy(given->blas));
    CHECK(cusparseDestroy(given->sparse));
    weft_matrix_destroy(given->matrix);
    weft_matrix_destroy(given->shifted);
    weft_context_destroy(given->context);
}

/* What is printed must survive a crash in the next measurement. */
static void flush(void)
{
    if (fflush(stdout) != 0)
        fail("cannot write the result");
}

static void compare(problem *given, const operation *timed)
{
    given->form = timed->form;
    const outcome ours = timed->weft(given);
    printf("%s %.3f", timed->name, 1e3 * ours.seconds);
    flush();
    const outcome theirs = timed->cusparse(given);
    printf(" %.3f %.2f %s\n", 1e3 * theirs.seconds, theirs.seconds / ours.seconds, theirs.variant);
    flush();
    if (isfinite(theirs.seconds) && !(fabs(ours.norm - theirs.norm) <= NORM_TOLERANCE * ours.norm))
        fail("the results of %s differ: their norms are %.15e and %.15e", timed->name, ours.norm,
             theirs.norm);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("expected FILE [OPERATION]...");
    for (int i = 2; i < argc; i++)
        find_operation(argv[i]);

    problem given = open_problem(argv[1]);
    for (int i = 0; i < (argc > 2 ? argc - 2 : OPERATIONS); i++)
        compare(&given, argc > 2 ? find_operation(argv[2 + i]) : &operations[i]);
    close_problem(&given);
    return EXIT_SUCCESS;
}
