#include "assembly.h"

#include "budget.h"

#include <string.h>

void wf_given_destroy(wf_given *given)
{
    WF_DESTROY(given->row, given->column, given->value);
}

/* The given arrays, if they must be copied, and the matrix's CSR or what sorting COO takes. */
double wf_bytes_to_assemble(const weft_context *context, const weft_arrays *piece, bool is_csr)
{
    const double entries = (double)piece->entries, rows = (double)piece->rows;
    const double index = (double)wf_index_size(piece), value = (double)wf_size_of(piece->type);
    const double given = entries * (index + value) + (is_csr ? rows : entries) * index;
    const double own = is_csr ? entries * (sizeof(int32_t) + value) + rows * sizeof(int64_t)
                              : entries * 4 * sizeof(int64_t);
    return own + (wf_can_reach(context, piece->memory) ? 0 : given);
}

wf_given wf_given_borrow(weft_context *context, const weft_arrays *piece, bool is_csr)
{
    double bytes[WF_MAX_LANES];
    FOR_LANES (lane, context)
        bytes[lane] = wf_bytes_to_assemble(context, &piece[lane], is_csr);
    wf_budget_foresee(context, bytes, 0);

    wf_given given = {.form = {piece->index_type == WEFT_INT64, piece->index_base}};
    const void *row[WF_MAX_LANES], *column[WF_MAX_LANES], *value[WF_MAX_LANES];
    FOR_LANES (lane, context) {
        given.rows.of[lane] = piece[lane].rows;
        given.entries.of[lane] = piece[lane].entries;
        row[lane] = piece[lane].row;
        column[lane] = piece[lane].column;
        value[lane] = piece[lane].value;
    }
    const int64_t index_size = wf_index_size(piece);
    const wf_extent row_count = is_csr ? wf_plus(context, &given.rows, 1) : given.entries;
    given.row = wf_array_borrow(context, &row_count, index_size, row, piece->memory);
    if (is_csr && context->on_gpu && !wf_can_reach(context, piece->memory)) {
        given.column = wf_array_create(context, &given.entries, index_size);
        given.value = wf_array_create(context, &given.entries, wf_size_of(piece->type));
        given.pending = piece;
        return given;
    }
    given.column = wf_array_borrow(context, &given.entries, index_size, column, piece->memory);
    given.value =
        wf_array_borrow(context, &given.entries, wf_size_of(piece->type), value, piece->memory);
    return given;
}

/* Messages count rows and entries from 1. */
static long long ordinal(int64_t before, wf_first noted)
{
    return before + wf_first_position(noted) + 1;
}

bool wf_read_reports(const weft_matrix *matrix, const wf_given *given, const wf_array *on_lanes,
                     wf_import_report *report)
{
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    const int base = given->form.base;
    int64_t rows = matrix->rows.first.of[0], entries = 0;
    if (!wf_array_read_each(context, on_lanes, NULL, report))
        return false;
    FOR_LANES (lane, context) {
        const wf_import_report *of_lane = &report[lane];
        if (of_lane->bad_start)
            return wf_fail(
                failure, WEFT_BAD_ARGUMENT,
                "the row starts must run from %d up to entries + %d, but fail at row %lld", base,
                base, ordinal(rows, of_lane->bad_start));
        if (of_lane->bad_row)
            return wf_fail(
                failure, WEFT_BAD_ARGUMENT, "the row of entry %lld is not from %d to %lld",
                ordinal(entries, of_lane->bad_row), base, (long long)matrix->rows.size - 1 + base);
        if (of_lane->bad_column)
            return wf_fail(failure, WEFT_BAD_ARGUMENT,
                           "the column of entry %lld is not from %d to %lld",
                           ordinal(entries, of_lane->bad_column), base,
                           (long long)matrix->cols.size - 1 + base);
        if (of_lane->bad_value)
            return wf_fail(failure, WEFT_BAD_ARGUMENT,
                           "row %lld of the matrix has a value that is not finite in its type",
                           ordinal(rows, of_lane->bad_value));
        rows += given->rows.of[lane];
        entries += given->entries.of[lane];
    }
    return true;
}

double wf_largest_reported(weft_context *context, const wf_import_report *report)
{
    uint64_t bits = 0;
    for (int lane = 0; lane < context->lanes && !wf_failed(context); lane++)
        bits = report[lane].largest_value > bits ? report[lane].largest_value : bits;
    double largest;
    memcpy(&largest, &bits, sizeof largest);
    return wf_ranks_largest(context, largest);
}

wf_given wf_sort_entries(weft_matrix *matrix, const wf_given *given, wf_pairs *pairs)
{
    weft_context *context = matrix->context;
    const int shift = wf_bits_for(matrix->cols.size),
              bits = shift + wf_bits_for(matrix->rows.local);
    if (bits > 64)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "a matrix with rows x cols over 2^64 must be given as sorted CSR");
    wf_pairs_sort(context, pairs, bits);

    const wf_extent starts = wf_plus(context, &given->rows, 1);
    wf_given sorted = {.form = {true, 0}, .rows = given->rows, .entries = pairs->distinct};
    sorted.row = wf_array_create(context, &starts, sizeof(int64_t));
    sorted.column = wf_array_create(context, &sorted.entries, sizeof(int64_t));
    sorted.value = wf_array_create(context, &sorted.entries, wf_size_of(matrix->type));
    WF_RECORD(context->now, find_starts, WF_INDEX, &starts, .count = &pairs->count,
              .key = pairs->key, .rank = pairs->rank, .shift = shift, .start = sorted.row);
    WF_RECORD(context->now, merge_duplicates, wf_variant_of(matrix->type), &pairs->count,
              .count = &pairs->count, .key = pairs->key, .tag = pairs->tag, .rank = pairs->rank,
              .shift = shift, .given_value = given->value, .column = sorted.column,
              .value = sorted.value);
    wf_entry_order_note(context, &matrix->order, pairs);
    return sorted;
}

static void import_entries(const weft_matrix *matrix, const wf_given *given, int64_t first,
                           const wf_extent *count, wf_array *report)
{
    wf_graph_call(matrix->context->now,
                  (wf_call){.kernel = WF_KERNEL_import_entries,
                            .variant = wf_variant_of(matrix->type),
                            .items = count,
                            .first = first},
                  WF_OPERANDS(import_entries, WF_ROWS_OF(matrix), .form = given->form,
                              .given_column = given->column, .given_value = given->value,
                              .cols = matrix->cols.size, .first_own = &matrix->cols.first,
                              .own = &matrix->cols.count, .column = matrix->column,
                              .value = matrix->value, .report = report));
}

/* Each piece is imported while the next uploads. The set-up's time leaves the uploads out, but not
 * the imports that they hide: it counts each as long as the last. */
static void upload_entries(weft_matrix *matrix, const wf_given *given, wf_array *report)
{
    enum { MOST_PIECES = 4, LEAST_PIECE = 1 << 20 };
    weft_context *context = matrix->context;
    const double began = wf_seconds();
    int64_t pieces = 1;
    FOR_LANES (lane, context) {
        const int64_t entries = given->entries.of[lane];
        pieces = entries / LEAST_PIECE < MOST_PIECES ? entries / LEAST_PIECE + 1 : MOST_PIECES;
        for (int64_t piece = 0; piece < pieces && entries > 0 && !wf_failed(context); piece++) {
            const int64_t first = entries * piece / pieces;
            wf_extent count = {{0}};
            count.of[lane] = entries * (piece + 1) / pieces - first;
            wf_array_upload(given->column, lane, first, count.of[lane],
                            given->pending[lane].column);
            wf_array_upload(given->value, lane, first, count.of[lane], given->pending[lane].value);
            import_entries(matrix, given, first, &count, report);
        }
    }
    const double uploaded = wf_seconds();
    wf_wait(context);
    matrix->setup_seconds += (double)(pieces - 1) * (wf_seconds() - uploaded) - (uploaded - began);
}

/* Copies the given rows into the matrix, with its ghosts not yet numbered. */
static bool import_rows(weft_matrix *matrix, const wf_given *given, wf_import_report *report)
{
    weft_context *context = matrix->context;
    const wf_extent starts = wf_plus(context, &given->rows, 1);
    wf_array *on_lanes = wf_array_record(context, sizeof *report);
    matrix->entries = given->entries;
    matrix->start = wf_array_create(context, &starts, sizeof(int64_t));
    WF_RECORD(context->now, import_starts, WF_INDEX, &starts, .form = given->form,
              .given = given->row, .rows = &given->rows, .origin = &given->origin,
              .entries = &given->entries, .start = matrix->start, .report = on_lanes);
    wf_read_reports(matrix, given, on_lanes, report); /* the next kernel trusts the starts */

    matrix->column = wf_array_create(context, &given->entries, sizeof(int32_t));
    matrix->value = wf_array_create(context, &given->entries, wf_size_of(matrix->type));
    if (given->pending)
        upload_entries(matrix, given, on_lanes);
    else
        import_entries(matrix, given, 0, &given->entries, on_lanes);
    const bool is_valid = wf_read_reports(matrix, given, on_lanes, report);
    wf_array_destroy(on_lanes);
    return is_valid;
}

/* Replaces `given` by its sorted form, and empties the matrix for another import. */
static void sort_rows(weft_matrix *matrix, wf_given *given)
{
    weft_context *context = matrix->context;
    WF_DESTROY(matrix->column, matrix->value);
    wf_pairs pairs = wf_pairs_create(context, &given->entries);
    WF_RECORD(context->now, key_csr, WF_INDEX, &given->entries, WF_ROWS_OF(matrix),
              .form = given->form, .given_column = given->column,
              .shift = wf_bits_for(matrix->cols.size), .key = pairs.key, .tag = pairs.tag);
    wf_array_destroy(matrix->start);

    const wf_given sorted = wf_sort_entries(matrix, given, &pairs);
    wf_pairs_destroy(&pairs);
    wf_given_destroy(given);
    *given = sorted;
}

static void number_ghosts(weft_matrix *matrix, const wf_given *given,
                          const wf_extent *ghost_entries)
{
    weft_context *context = matrix->context;
    wf_array *counter = wf_array_record(context, sizeof(wf_import_report));
    wf_pairs pairs = wf_pairs_create(context, ghost_entries);
    WF_RECORD(context->now, list_ghosts, WF_INDEX, &given->entries, .form = given->form,
              .given_column = given->column, .column = matrix->column, .key = pairs.key,
              .tag = pairs.tag, .report = counter);
    wf_pairs_sort(context, &pairs, wf_bits_for(matrix->cols.size));

    matrix->ghosts = pairs.distinct;
    FOR_LANES (lane, context)
        if (matrix->cols.count.of[lane] + matrix->ghosts.of[lane] > WF_MOST_PER_LANE)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "lane %d would use over %d columns: give the context more workers", lane,
                    WF_MOST_PER_LANE);
    matrix->ghost = wf_array_create(context, &matrix->ghosts, sizeof(int64_t));
    WF_RECORD(context->now, number_ghosts, WF_INDEX, ghost_entries, .key = pairs.key,
              .tag = pairs.tag, .rank = pairs.rank, .own = &matrix->cols.count,
              .column = matrix->column, .ghost = matrix->ghost);
    wf_pairs_destroy(&pairs);
    wf_array_destroy(counter);
}

/* Follows the import of the columns, which has found this rank's longest row. */
static void complete_pattern(weft_matrix *matrix, const wf_given *given,
                             const wf_extent *ghost_entries)
{
    weft_context *context = matrix->context;
    if (!matrix->order.origin) {
        matrix->order.count = matrix->entries;
        matrix->order.first = wf_end_to_end(context, &matrix->entries);
    }
    matrix->longest_row = wf_ranks_max(context, matrix->longest_row);
    matrix->all_entries = wf_ranks_sum(context, wf_total(context, &matrix->entries));
    if (wf_total(context, ghost_entries) > 0)
        number_ghosts(matrix, given, ghost_entries);
}

void wf_assemble_rows(weft_matrix *matrix, wf_given *given)
{
    weft_context *context = matrix->context;
    wf_agree(context); /* so that no rank times its wait for the others */
    const double began = wf_seconds();
    wf_import_report report[WF_MAX_LANES];
    bool is_valid = import_rows(matrix, given, report), is_sorted = true;
    for (int lane = 0; is_valid && lane < context->lanes; lane++)
        is_sorted &= !report[lane].unsorted;
    if (!is_sorted) {
        sort_rows(matrix, given);
        is_valid = import_rows(matrix, given, report);
    }

    wf_extent ghost_entries = {{0}};
    for (int lane = 0; is_valid && lane < context->lanes; lane++) {
        ghost_entries.of[lane] = (int64_t)report[lane].ghost_entries;
        if ((int64_t)report[lane].longest_row > matrix->longest_row)
            matrix->longest_row = (int64_t)report[lane].longest_row;
    }
    matrix->largest_value = wf_largest_reported(context, report);
    complete_pattern(matrix, given, &ghost_entries);
    wf_given_destroy(given);
    wf_wait(context);
    matrix->setup_seconds += wf_seconds() - began;
}

int64_t wf_longest_row(weft_context *context, const wf_extent *rows, const wf_array *start)
{
    enum { ROWS_OF_ITEM = 32 };
    wf_array *on_lanes = wf_array_record(context, sizeof(uint64_t));
    const wf_extent items = wf_blocks(context, rows, ROWS_OF_ITEM);
    WF_RECORD(context->direct, find_longest_row, WF_INDEX, &items, .step = &items, .rows = rows,
              .start = start, .longest = on_lanes);
    wf_extent of_lanes = {{0}};
    wf_array_read_each(context, on_lanes, NULL, of_lanes.of);
    wf_array_destroy(on_lanes);
    int64_t longest = 0;
    FOR_LANES (lane, context)
        longest = of_lanes.of[lane] > longest ? of_lanes.of[lane] : longest;
    return longest;
}

void wf_assemble_pattern(weft_matrix *matrix, const wf_extent *entries, wf_array *start,
                         wf_array *global)
{
    weft_context *context = matrix->context;
    matrix->entries = *entries;
    matrix->start = start;
    matrix->longest_row = wf_longest_row(context, &matrix->rows.count, start);
    matrix->column = wf_array_create(context, entries, sizeof(int32_t));
    wf_array *on_lanes = wf_array_record(context, sizeof(uint64_t));
    WF_RECORD(context->now, number_own_columns, WF_INDEX, entries, .global = global,
              .first_own = &matrix->cols.first, .own = &matrix->cols.count,
              .column = matrix->column, .ghost_entries = on_lanes);
    wf_extent ghost_entries = {{0}};
    wf_array_read_each(context, on_lanes, NULL, ghost_entries.of);
    const wf_given given = {.form = {true, 0}, .entries = *entries, .column = global};
    complete_pattern(matrix, &given, &ghost_entries);
    WF_DESTROY(on_lanes, global);
    matrix->value = wf_array_create(context, entries, wf_size_of(matrix->type));
}
