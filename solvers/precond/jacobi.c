/* M = diag(A) */
#include "preconditioner.h"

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

    bool is_uniform = true;
    FOR_LANES (lane, context) {
        if (report[lane].zero) {
            wf_array_destroy(inverse);
            return rows->first.of[lane] + wf_first_position(report[lane].zero);
        }
        is_uniform &= !report[lane].varies &&
                      report[lane].first_entry.re == report->first_entry.re &&
                      report[lane].first_entry.im == report->first_entry.im;
    }
    *jacobi = (wf_preconditioner){"jacobi", inverse, is_uniform};
    return -1;
}
