/* Block CSR: the entries are sorted by block, and those of one block then have one rank. */
#include "checks.h"
#include "export.h"
#include "move.h"

enum { LARGEST_BLOCK = 1024 };

static bool has_blocks(const weft_matrix *matrix, int size)
{
    weft_context *context = matrix->context;
    if (size < 1 || size > LARGEST_BLOCK)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, WF_EXPORT ": block_size must be from 1 to %d",
                LARGEST_BLOCK);
    else if (wf_require(context, matrix->rows.local % size == 0 && matrix->cols.size % size == 0,
                        WF_EXPORT, "block_size must divide the columns, and each rank's rows"))
        wf_require(context,
                   wf_bits_for(matrix->rows.local / size) + wf_bits_for(matrix->cols.size / size) <=
                       64,
                   WF_EXPORT, "block CSR needs fewer than 2^64 places for blocks");
    return wf_require_same(context, size, WF_EXPORT, "block_size");
}

/* The matrix or, if lanes share a block, a copy in which none do; for weft_matrix_destroy. */
static weft_matrix *with_whole_blocks(weft_matrix *matrix, int size)
{
    weft_context *context = matrix->context;
    wf_extent first = wf_end_to_end(context, &matrix->rows.count);
    FOR_LANES (lane, context)
        first.of[lane] -= first.of[lane] % size;
    const wf_layout rows = wf_layout_resplit(context, &matrix->rows, &first);
    if (!wf_ranks_max(context, !wf_layout_equal(context, &rows, &matrix->rows)))
        return wf_matrix_retain(matrix);
    return wf_matrix_move(
        &(wf_move){WF_EXPORT, matrix, WEFT_AS_IS, .rows = &rows,
                   .cols = rows.size == matrix->cols.size ? &rows : &matrix->cols});
}

static void write_starts(const weft_matrix *matrix, const weft_export *to, const wf_pairs *pairs,
                         int shift)
{
    weft_context *context = matrix->context;
    const wf_extent rows = wf_blocks(context, &matrix->rows.count, to->block_size);
    const wf_extent starts = wf_plus(context, &rows, 1);
    wf_array *start = wf_array_create(context, &starts, sizeof(int64_t));
    WF_RECORD(context->now, find_starts, WF_INDEX, &starts, .count = &pairs->count,
              .key = pairs->key, .rank = pairs->rank, .shift = shift, .start = start);
    wf_export_starts(context, to, start, &rows, &pairs->distinct);
    wf_array_destroy(start);
}

static void write_blocks(const weft_matrix *matrix, const weft_export *to, const wf_pairs *pairs,
                         int shift)
{
    weft_context *context = matrix->context;
    const int64_t area = (int64_t)to->block_size * to->block_size;
    const int words = wf_words_of(matrix->type);
    const wf_extent values = wf_scaled(context, &pairs->distinct, area);
    const wf_target column = wf_target_open_indices(context, to, to->column, &pairs->distinct);
    const wf_target value =
        wf_target_open(context, to, to->value, &values, wf_size_of(matrix->type));
    if (value.array)
        WF_RECORD(context->now, clear_lines, WF_INDEX, &values, .length = &values,
                  .stride = &values, .words = words, .value = value.array);
    WF_RECORD(context->now, export_blocks, WF_INDEX, &pairs->count, .key = pairs->key,
              .tag = pairs->tag, .rank = pairs->rank, .area = area, .shift = shift,
              .form = wf_export_form(to), .to_column = column.array, .words = words,
              .given = matrix->value, .value = value.array);
    wf_target_close(&column);
    wf_target_close(&value);
}

int64_t wf_export_blocks(weft_matrix *matrix, const weft_export *to)
{
    weft_context *context = matrix->context;
    const int size = to->block_size;
    weft_matrix *a = has_blocks(matrix, size) ? with_whole_blocks(matrix, size) : NULL;
    if (!a)
        return 0;
    const int shift = wf_bits_for(a->cols.size / size);
    wf_pairs pairs = wf_pairs_create(context, &a->entries);
    WF_RECORD(context->now, key_by_block, WF_INDEX, &a->entries, WF_ROWS_OF(a), WF_COLUMNS_OF(a),
              .size = size, .shift = shift, .key = pairs.key, .tag = pairs.tag);
    wf_pairs_sort(context, &pairs, shift + wf_bits_for(a->rows.local / size));
    const int64_t blocks = wf_total(context, &pairs.distinct);
    if (wf_export_fits(context, to, blocks, a->rows.size / size, a->cols.size / size)) {
        write_starts(a, to, &pairs, shift);
        write_blocks(a, to, &pairs, shift);
    }
    wf_pairs_destroy(&pairs);
    weft_matrix_destroy(a);
    return blocks;
}
