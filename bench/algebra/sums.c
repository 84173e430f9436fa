/* A + 2 B, with its symbolic phase. B is A, whose pattern Weft then only copies, or A shifted by a
 * column. */
#include "contest.h"

#include <math.h>

static const double one = 1, two = 2;

static weft_status sum(const problem *given, weft_matrix **c)
{
    return weft_matrix_sum(one, given->matrix, two, given->matrix, c);
}

static weft_status unlike_sum(const problem *given, weft_matrix **c)
{
    return weft_matrix_sum(one, given->matrix, two, given->shifted, c);
}

outcome sum_by_weft(const problem *given)
{
    return time_making(sum, given);
}

outcome unlike_sum_by_weft(const problem *given)
{
    return time_making(unlike_sum, given);
}

typedef struct {
    const problem *given;
    const device_csr *b;
    cusparseMatDescr_t general;
    double *value;
    int entries;
    workspace space;
} geam;

static bool add(void *state)
{
    geam *s = state;
    cusparseHandle_t handle = s->given->sparse;
    const device_csr *a = &s->given->csr, *b = s->b;
    const int rows = (int)a->rows, entries = (int)a->entries, of_b = (int)b->entries;
    size_t bytes;
    int *start = workspace_take(&s->space, (size_t)(a->rows + 1) * sizeof(int));
    CHECK(cusparseDcsrgeam2_bufferSizeExt(
        handle, rows, rows, &one, s->general, entries, a->value, a->start, a->column, &two,
        s->general, of_b, b->value, b->start, b->column, s->general, NULL, start, NULL, &bytes));
    void *buffer = workspace_take(&s->space, bytes);
    if (s->space.has_run_out)
        return false;
    CHECK(cusparseXcsrgeam2Nnz(handle, rows, rows, s->general, entries, a->start, a->column,
                               s->general, of_b, b->start, b->column, s->general, start,
                               &s->entries, buffer));
    int *column = workspace_take(&s->space, (size_t)s->entries * sizeof(int));
    s->value = workspace_take(&s->space, (size_t)s->entries * sizeof(double));
    if (s->space.has_run_out)
        return false;
    CHECK(cusparseDcsrgeam2(handle, rows, rows, &one, s->general, entries, a->value, a->start,
                            a->column, &two, s->general, of_b, b->value, b->start, b->column,
                            s->general, s->value, start, column, buffer));
    return true;
}

static void end(void *state)
{
    workspace_empty(&((geam *)state)->space);
}

static outcome time_geam(const problem *given, const device_csr *b)
{
    geam s = {.given = given, .b = b};
    CHECK(cusparseCreateMatDescr(&s.general));
    outcome result = {best_seconds(add, end, &s), 0, "csrgeam2"};
    if (isfinite(result.seconds))
        result.norm = norm_on_device(given, s.value, s.entries);
    end(&s);
    workspace_trim();
    CHECK(cusparseDestroyMatDescr(s.general));
    return result;
}

outcome sum_by_cusparse(const problem *given)
{
    return time_geam(given, &given->csr);
}

outcome unlike_sum_by_cusparse(const problem *given)
{
    return time_geam(given, &given->shifted_csr);
}
