#include "host_matrix.h"

#include "support.h"

#include <math.h>
#include <stdlib.h>

host_matrix host_matrix_allocate(int64_t rows, int64_t entries)
{
    return (host_matrix){.rows = rows,
                         .start = allocate(rows + 1, sizeof(int64_t)),
                         .column = allocate(entries, sizeof(int64_t)),
                         .value = allocate(entries, sizeof(double))};
}

void host_matrix_free(host_matrix *a)
{
    free(a->start);
    free(a->column);
    free(a->value);
}

host_matrix host_matrix_from_source(weft_source *source)
{
    weft_matrix *matrix;
    weft_matrix_info info;
    require(weft_source_get_matrix(source, WEFT_DOUBLE, &matrix));
    require(weft_matrix_get_info(matrix, &info));
    if (info.rows != info.cols)
        fail("the matrix is not square");
    const host_matrix a = host_matrix_allocate(info.rows, info.entries);
    require(weft_matrix_get_csr(matrix, a.start, a.column, a.value));
    weft_matrix_destroy(matrix);
    return a;
}

double host_matrix_mismatch(const host_matrix *a, const double *x, const double *y)
{
    /* In long double, so that the check's own rounding does not show in a very long row. */
    long double error = 0, scale = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        long double difference = y[i];
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            difference -= (long double)a->value[k] * x[a->column[k]];
        error += difference * difference;
        scale += (long double)y[i] * y[i];
    }
    return error == 0 ? 0 : (double)sqrtl(error / scale);
}
