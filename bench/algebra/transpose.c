/* A^T, with its symbolic phase. */
#include "contest.h"

#include <weft/weft_structure.h>

#include <math.h>

static weft_status transpose(const problem *given, weft_matrix **t)
{
    return weft_matrix_transpose(given->matrix, WEFT_TRANSPOSE, t);
}

outcome transpose_by_weft(const problem *given)
{
    return time_making(transpose, given);
}

typedef struct {
    const problem *given;
    double *value;
    workspace space;
} conversion;

static bool convert(void *state)
{
    conversion *s = state;
    const device_csr *a = &s->given->csr;
    const int rows = (int)a->rows, entries = (int)a->entries;
    int *start = workspace_take(&s->space, (size_t)(a->rows + 1) * sizeof(int));
    int *row = workspace_take(&s->space, (size_t)entries * sizeof(int));
    s->value = workspace_take(&s->space, (size_t)entries * sizeof(double));
    size_t bytes = 0;
#define CONVERSION                                                                                 \
    s->given->sparse, rows, rows, entries, a->value, a->start, a->column, s->value, start, row,    \
        CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1
    CHECK(cusparseCsr2cscEx2_bufferSize(CONVERSION, &bytes));
    void *buffer = workspace_take(&s->space, bytes);
    return !s->space.has_run_out && !cusparseCsr2cscEx2(CONVERSION, buffer);
}

static void end(void *state)
{
    workspace_empty(&((conversion *)state)->space);
}

outcome transpose_by_cusparse(const problem *given)
{
    conversion s = {.given = given};
    outcome result = {best_seconds(convert, end, &s), 0, "csr2csc"};
    if (isfinite(result.seconds))
        result.norm = norm_on_device(given, s.value, given->csr.entries);
    end(&s);
    workspace_trim();
    return result;
}
