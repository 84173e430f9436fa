/* Matrices from the caller's arrays: checking them, and dealing rows to the lanes. */
#include "assembly.h"
#include "block_rows.h"
#include "grouping.h"
#include "routing.h"

#include <weft/weft_loop.h>

#include <stdlib.h>

/* Invalid starts are forced into range here, and refused when the lanes import them. */
static int64_t start_of(weft_context *context, const weft_arrays *csr, int64_t row, int64_t least)
{
    union {
        int32_t narrow;
        int64_t wide;
    } given = {.wide = 0};
    wf_fetch(context, &given, (const char *)csr->row + row * wf_index_size(csr), wf_index_size(csr),
             csr->memory);
    const int64_t start = csr->index_type == WEFT_INT64 ? given.wide : given.narrow;
    if (start < least + csr->index_base)
        return least;
    return start - csr->index_base < csr->entries ? start - csr->index_base : csr->entries;
}

/* Gives the lanes equal work. */
static void balance_rows(weft_context *context, const weft_arrays *csr, wf_layout *rows)
{
    const double work = (double)csr->entries + WF_ROW_WEIGHT * (double)csr->rows;
    wf_extent first = {{0}};
    for (int lane = 1; lane < context->lanes; lane++) {
        int64_t low = first.of[lane - 1], high = csr->rows;
        while (low < high) {
            const int64_t middle = (low + high) / 2;
            if ((double)(start_of(context, csr, middle, 0) + WF_ROW_WEIGHT * middle) <
                work * lane / context->lanes)
                low = middle + 1;
            else
                high = middle;
        }
        first.of[lane] = wf_split_near(low, csr->rows, context->lanes);
    }
    const wf_layout balanced = wf_layout_resplit(context, rows, &first);
    FOR_LANES (lane, context)
        if (balanced.count.of[lane] > WF_MOST_PER_LANE)
            return;
    *rows = balanced;
}

static const void *advance(const void *array, int64_t bytes)
{
    return array ? (const char *)array + bytes : NULL;
}

/* Gives each lane the rows that the matrix's layout says. */
static void deal_rows(weft_matrix *matrix, const weft_arrays *csr)
{
    weft_context *context = matrix->context;
    weft_arrays piece[WF_MAX_LANES];
    wf_extent origin = {{0}};
    int64_t begin = 0;
    FOR_LANES (lane, context) {
        const int64_t first = matrix->rows.first.of[lane] - matrix->rows.first.of[0];
        const int64_t rows = matrix->rows.count.of[lane];
        const int64_t end =
            lane + 1 < context->lanes ? start_of(context, csr, first + rows, begin) : csr->entries;
        piece[lane] = *csr;
        piece[lane].rows = rows;
        piece[lane].entries = end - begin;
        piece[lane].row = advance(csr->row, first * wf_index_size(csr));
        piece[lane].column = advance(csr->column, begin * wf_index_size(csr));
        piece[lane].value = advance(csr->value, begin * wf_size_of(csr->type));
        origin.of[lane] = begin;
        begin = end;
    }
    wf_given given = wf_given_borrow(context, piece, true);
    given.origin = origin;
    wf_assemble_rows(matrix, &given);
}

static void assemble_csr(weft_matrix *matrix, const weft_arrays *csr)
{
    balance_rows(matrix->context, csr, &matrix->rows);
    if (matrix->rows.size == matrix->cols.size)
        matrix->cols = matrix->rows;
    deal_rows(matrix, csr);
}

weft_matrix *wf_matrix_from_rows(weft_context *context, weft_type type, const wf_layout *lanes,
                                 const int64_t *start, const int64_t *column, const void *value)
{
    weft_matrix *matrix = wf_matrix_create_split(context, type, lanes, lanes);
    if (matrix)
        deal_rows(matrix, &(weft_arrays){.rows = lanes->local,
                                         .entries = start[lanes->local],
                                         .row = start,
                                         .column = column,
                                         .value = value,
                                         .type = type,
                                         .index_type = WEFT_INT64});
    return matrix;
}

/* The first lane sorts the entries into CSR, since rows cannot be dealt before they are counted. */
static void assemble_coo(weft_matrix *matrix, const weft_arrays *coo)
{
    weft_context *context = matrix->context;
    const weft_arrays piece[WF_MAX_LANES] = {*coo};
    wf_given given = wf_given_borrow(context, piece, false);
    wf_pairs pairs = wf_pairs_create(context, &given.entries);
    wf_array *on_lanes = wf_array_record(context, sizeof(wf_import_report));
    WF_RECORD(context->now, key_coo, WF_INDEX, &given.entries, .form = given.form,
              .given_row = given.row, .given_column = given.column, .rows = coo->rows,
              .cols = coo->cols, .shift = wf_bits_for(coo->cols), .key = pairs.key,
              .tag = pairs.tag, .report = on_lanes);
    wf_import_report report[WF_MAX_LANES];
    wf_read_reports(matrix, &given, on_lanes, report);
    wf_given sorted = wf_sort_entries(matrix, &given, &pairs);
    wf_array_destroy(on_lanes);
    wf_pairs_destroy(&pairs);
    wf_given_destroy(&given);

    if (wf_wait(context)) {
        const weft_arrays csr = {.rows = coo->rows,
                                 .cols = coo->cols,
                                 .entries = sorted.entries.of[0],
                                 .row = wf_array_memory(sorted.row, 0),
                                 .column = wf_array_memory(sorted.column, 0),
                                 .value = wf_array_memory(sorted.value, 0),
                                 .type = coo->type,
                                 .index_type = WEFT_INT64,
                                 .memory = context->on_gpu ? WEFT_DEVICE : WEFT_HOST};
        assemble_csr(matrix, &csr);
    }
    wf_given_destroy(&sorted);
    wf_entry_order_deal(context, &matrix->order, &matrix->entries);
}

/* The radix sort runs on one lane, and on a CPU takes several times as long as grouping. */
static void assemble_entries(weft_matrix *matrix, const weft_arrays *coo)
{
    weft_context *context = matrix->context;
    if (matrix->order.is_kept || context->on_gpu) {
        assemble_coo(matrix, coo);
        return;
    }
    weft_arrays csr;
    if (wf_group_by_row(context, coo, &csr))
        assemble_csr(matrix, &csr);
    wf_wait(context);
    wf_arrays_free(&csr);
}

static weft_matrix *assemble(weft_context *context, const weft_arrays *arrays, bool is_csr,
                             bool keeps_order)
{
    weft_matrix *matrix = wf_matrix_create(context, arrays->type, arrays->rows, arrays->cols);
    if (!matrix)
        return NULL;
    matrix->order.is_kept = keeps_order;
    /* With no entries the row starts may be left out, and the arrays are then COO just as well. */
    if (is_csr && arrays->row) {
        assemble_csr(matrix, arrays);
    } else if (is_csr || context->ranks == 1) {
        assemble_entries(matrix, arrays);
    } else {
        const weft_arrays own = wf_route_entries(matrix, arrays);
        assemble_entries(matrix, &own);
        wf_arrays_free(&own);
    }
    return matrix;
}

weft_matrix *wf_matrix_from_arrays(weft_context *context, const weft_arrays *arrays, bool is_csr)
{
    return assemble(context, arrays, is_csr, false);
}

static weft_matrix *assemble_blocks(weft_context *context, const weft_arrays *bsr,
                                    wf_block_form form)
{
    wf_block_entries entries = wf_block_entries_create(context, bsr, form);
    const weft_arrays *coo = &entries.coo;
    weft_matrix *matrix = wf_matrix_create(context, coo->type, coo->rows, coo->cols);
    if (matrix) {
        matrix->order.is_kept = true;
        assemble_coo(matrix, coo);
    }
    wf_block_entries_destroy(&entries);
    return matrix;
}

static const char *fault_of(const weft_arrays *arrays, bool is_csr)
{
    if (!arrays)
        return "the weft_arrays is NULL";
    if (arrays->entries < 0)
        return "entries is negative";
    if (arrays->index_type != WEFT_INT32 && arrays->index_type != WEFT_INT64)
        return "index_type is not a weft_index_type";
    if (arrays->index_base != 0 && arrays->index_base != 1)
        return "index_base is neither 0 nor 1";
    if (arrays->entries == 0)
        return NULL;
    if (is_csr && arrays->index_type == WEFT_INT32 && arrays->entries > INT32_MAX)
        return "entries is more than 32-bit row starts can count";
    if (!arrays->row)
        return "row is NULL";
    if (!arrays->column)
        return "column is NULL";
    return arrays->value ? NULL : "value is NULL";
}

static weft_status create(const char *call, weft_context *context, const weft_arrays *arrays,
                          bool is_csr, const wf_block_form *blocks, weft_matrix **matrix)
{
    if (!matrix)
        return wf_refuse("%s: matrix is NULL", call);
    *matrix = NULL;
    if (!context)
        return wf_refuse("%s: context is NULL", call);

    wf_enter(context);
    const char *fault = fault_of(arrays, is_csr);
    weft_matrix *made = NULL;
    if (fault)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s: %s", call, fault);
    else if (wf_accept_memory(context, arrays->memory))
        made = blocks ? assemble_blocks(context, arrays, *blocks)
                      : assemble(context, arrays, is_csr, true);
    return wf_matrix_deliver(context, made, matrix);
}

weft_status weft_matrix_create_csr(weft_context *context, const weft_arrays *csr,
                                   weft_matrix **matrix)
{
    return create(__func__, context, csr, true, NULL, matrix);
}

weft_status weft_matrix_create_coo(weft_context *context, const weft_arrays *coo,
                                   weft_matrix **matrix)
{
    return create(__func__, context, coo, false, NULL, matrix);
}

weft_status weft_matrix_create_bsr(weft_context *context, const weft_arrays *bsr, int block_size,
                                   bool is_column_major, weft_matrix **matrix)
{
    return create(__func__, context, bsr, true, &(wf_block_form){block_size, is_column_major},
                  matrix);
}
