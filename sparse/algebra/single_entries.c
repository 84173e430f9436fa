#include "single_entries.h"

#include "assembly.h"
#include "findings.h"

wf_extent wf_diagonal_length(const weft_matrix *matrix)
{
    wf_extent length = matrix->rows.count;
    FOR_LANES (lane, matrix->context) {
        const int64_t left = matrix->cols.size - matrix->rows.first.of[lane];
        if (length.of[lane] > left)
            length.of[lane] = left > 0 ? left : 0;
    }
    return length;
}

void wf_assemble_single_entries(weft_matrix *matrix, wf_index_form form, const wf_array *given,
                                const char *name)
{
    if (!matrix)
        return;
    weft_context *context = matrix->context;
    const wf_extent entries = wf_diagonal_length(matrix);
    const wf_extent starts = wf_plus(context, &matrix->rows.count, 1);
    wf_array *start = wf_array_create(context, &starts, sizeof(int64_t));
    wf_array *global = wf_array_create(context, &entries, sizeof(int64_t));
    wf_array *noted = wf_array_record(context, sizeof(wf_first));
    WF_RECORD(context->now, lay_out_single_entries, WF_INDEX, &starts,
              .first_row = &matrix->rows.first, .entries = &entries, .form = form, .given = given,
              .cols = matrix->cols.size, .start = start, .global = global, .bad_row = noted);
    const long long bad = wf_read_first_row(context, noted, &matrix->rows) + 1;
    if (bad)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "index %lld of %s is not from %d to %lld",
                bad, name, form.base, (long long)matrix->cols.size - 1 + form.base);
    wf_array_destroy(noted);
    wf_assemble_pattern(matrix, &entries, start, global);
}
