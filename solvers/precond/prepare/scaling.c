#include "scaling.h"

#include <stdlib.h>

/* A sweep halves the exponents of the largest entries, so these do for any range of doubles. */
enum { MOST_SWEEPS = 12 };

/* Divides each scale by the root of its `largest`, and clears that. Returns whether all were
 * near 1. */
static bool rescale(int64_t count, double *scale, double *largest)
{
    bool is_balanced = true;
    for (int64_t i = 0; i < count; i++)
        if (largest[i] > 0) {
            is_balanced &= largest[i] > 0.5 && largest[i] < 2;
            scale[i] /= sqrt(largest[i]);
            largest[i] = 0;
        }
    return is_balanced;
}

static bool sweep(const wf_rows *a, const wf_scaling *scaling, double *of_row, double *of_column)
{
    for (int64_t i = 0; i < a->count; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int64_t j = a->column[k];
            const double size = scaling->row[i] * wf_rough_abs(a->value[k]) * scaling->column[j];
            of_row[i] = size > of_row[i] ? size : of_row[i];
            of_column[j] = size > of_column[j] ? size : of_column[j];
        }
    const bool are_rows_balanced = rescale(a->count, scaling->row, of_row);
    return rescale(a->count, scaling->column, of_column) && are_rows_balanced;
}

wf_scaling wf_equilibrate(const wf_rows *a, wf_failure *failure)
{
    const int64_t n = a->count;
    const wf_scaling scaling = {wf_allocate(failure, n, sizeof(double)),
                                wf_allocate(failure, n, sizeof(double))};
    double *largest = wf_allocate(failure, 2 * n, sizeof *largest);
    if (!failure->status) {
        for (int64_t i = 0; i < n; i++)
            scaling.row[i] = scaling.column[i] = 1;
        for (int done = 0; done < MOST_SWEEPS; done++)
            if (sweep(a, &scaling, largest, largest + n))
                break;
    }
    free(largest);
    return scaling;
}

void wf_scaling_destroy(wf_scaling *scaling)
{
    free(scaling->row);
    free(scaling->column);
    *scaling = (wf_scaling){0};
}

void wf_scale_rows(wf_rows *a, const wf_scaling *scaling)
{
    for (int64_t i = 0; i < a->count; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            a->value[k] = scaling->row[i] * a->value[k] * scaling->column[a->column[k]];
}
