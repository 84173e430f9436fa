#include "block_size.h"

#include "findings.h"

bool wf_cuts_blocks(const weft_matrix *matrix, int block)
{
    bool cuts = false;
    FOR_LANES (lane, matrix->context)
        cuts |= matrix->rows.count.of[lane] % block != 0;
    return wf_ranks_max(matrix->context, cuts);
}

bool wf_has_blocks(const weft_matrix *matrix, int block)
{
    weft_context *context = matrix->context;
    if (block == 1)
        return true;
    bool misfits = matrix->longest_row % block != 0;
    FOR_LANES (lane, context)
        misfits |= matrix->rows.count.of[lane] % block != 0 ||
                   matrix->entries.of[lane] % ((int64_t)block * block) != 0;
    if (wf_ranks_max(context, misfits))
        return false;
    wf_array *findings = wf_findings_create(context);
    WF_RECORD(context->now, check_blocks, WF_INDEX, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, WF_COLUMNS(&matrix->cols, matrix->ghost), .block = block,
              .row_start = matrix->start, .findings = findings);
    misfits = wf_findings_take(context, findings).has_conflict;
    wf_array_destroy(findings);
    return !misfits;
}

int wf_find_block_size(const weft_matrix *matrix)
{
    int block = WF_LARGEST_BLOCK;
    while (!wf_has_blocks(matrix, block))
        block--;
    return block;
}
