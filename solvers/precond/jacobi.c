/* M = diag(A) */
#include "preconditioner.h"

#include <string.h>

int64_t wf_jacobi_create(const weft_matrix *matrix, wf_preconditioner *jacobi)
{
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    const wf_variant variant = wf_variant_of(matrix->type);
    wf_array *diagonal = wf_array_zeros(context, &rows->count, wf_size_of(matrix->type));
    wf_array *inverse = wf_array_create(context, &rows->count, wf_size_of(matrix->type));
    wf_array *on_lanes = wf_array_record(context, sizeof(wf_diagonal_report));
    WF_RECORD(context->now, extract_diagonal, variant, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, .value = matrix->value, .diagonal = diagonal);
    WF_RECORD(context->now, invert_diagonal, variant, &rows->count, .diagonal = diagonal,
              .inverse = inverse, .report = on_lanes);
    wf_diagonal_report report[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, on_lanes, NULL, report);
    wf_array_destroy(diagonal);
    wf_array_destroy(on_lanes);

    /* Of the rows with a zero, the first is the one furthest from the end. */
    int64_t rows_from_zero = 0;
    bool varies = false;
    FOR_LANES (lane, context) {
        if (report[lane].zero && !rows_from_zero)
            rows_from_zero =
                rows->size - rows->first.of[lane] - wf_first_position(report[lane].zero);
        varies |= report[lane].varies || report[lane].first_entry.re != report->first_entry.re ||
                  report[lane].first_entry.im != report->first_entry.im;
    }
    rows_from_zero = wf_ranks_max(context, rows_from_zero);
    if (rows_from_zero) {
        wf_array_destroy(inverse);
        return rows->size - rows_from_zero;
    }
    int64_t bits[2];
    memcpy(bits, &report->first_entry, sizeof bits);
    const bool is_uniform = !wf_ranks_max(context, varies) && wf_ranks_same(context, bits[0]) &&
                            wf_ranks_same(context, bits[1]);
    *jacobi = (wf_preconditioner){"jacobi", inverse, is_uniform};
    return -1;
}
