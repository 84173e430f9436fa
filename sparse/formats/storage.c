/* The analysis, which picks and builds a matrix's storage. */
#include "storage.h"

#include <weft/weft_inspect.h>

#include <math.h>
#include <stdlib.h>

/* A slice takes as many steps as its longest row has entries, while a team of the remainder shares
 * out a row. So the remainder gets rows that are far longer than most and, on a GPU, rows whose
 * steps would outlast the streaming of the whole matrix. */
static int longest_row_of_slices(const weft_matrix *matrix)
{
    enum { ALWAYS_SHORT = 32, ENTRIES_STREAMED_PER_STEP = 1 << 16 };
    const double entries = (double)wf_total(matrix->context, &matrix->entries);
    const double mean = entries / fmax(1, (double)matrix->rows.local);
    double longest = WF_LONGEST_ROW;
    if ((double)matrix->longest_row > 4 * mean + ALWAYS_SHORT)
        longest = fmin(longest, 2 * mean);
    if (matrix->context->on_gpu)
        longest = fmin(longest, entries / ENTRIES_STREAMED_PER_STEP);

    return (int)fmax(longest, ALWAYS_SHORT);
}

/* A later call must find the storage on all ranks or on none. */
static bool keep_unless_failed(weft_matrix *matrix)
{
    wf_wait(matrix->context);
    if (wf_agree(matrix->context))
        return true;
    wf_storage_destroy(matrix->storage);
    matrix->storage = NULL;
    return false;
}

static void build_formats(const weft_matrix *matrix)
{
    wf_storage *storage = matrix->storage;
    storage->longest = WF_MAX_DIAGONALS;
    wf_diagonals_choose(matrix);
    if (!storage->diagonals.survey)
        storage->longest = longest_row_of_slices(matrix);
    wf_array *left_start = wf_remainder_build(matrix);
    if (storage->diagonals.survey)
        wf_diagonals_build(matrix);
    else
        wf_slices_build(matrix, left_start);
    wf_array_destroy(left_start);
}

void wf_analyse(weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const double began = wf_seconds();
    wf_storage *storage = matrix->storage = wf_allocate(&context->failure, 1, sizeof *storage);
    if (!storage)
        return;
    storage->exact = (wf_operator){.matrix = matrix, .type = matrix->type};
    storage->is_plain = matrix->serves_briefly && wf_plain_suits(matrix);
    if (!storage->is_plain)
        build_formats(matrix);
    storage->halo = wf_halo_plan(context, &matrix->cols, &matrix->ghosts, matrix->ghost);
    wf_operator_add_buffers(&storage->exact);

    if (keep_unless_failed(matrix))
        matrix->setup_seconds += wf_seconds() - began;
}

/* All ranks unpack together, so that it happens only once. */
void wf_storage_refill(weft_matrix *matrix)
{
    if (matrix->storage->is_plain)
        return;
    bool is_broken = false;
    if (matrix->storage->exact.remainder)
        wf_remainder_refill(matrix);
    if (matrix->storage->diagonals.survey)
        is_broken = !wf_diagonals_refill(matrix);
    else
        wf_slices_refill(matrix);
    is_broken = wf_ranks_max(matrix->context, is_broken);
    if (is_broken)
        wf_diagonals_unpack(matrix);
    if (!keep_unless_failed(matrix) || is_broken)
        matrix->storage_version++;
}

void wf_storage_destroy(wf_storage *storage)
{
    if (!storage)
        return;
    WF_DESTROY(storage->diagonals.survey, storage->diagonals.diagonal, storage->diagonals.mask,
               storage->diagonals.is_broken, storage->slices.slice, storage->slices.ranking,
               storage->slices.gap, storage->remainder.row, storage->remainder.column,
               storage->remainder.in_one_row);
    wf_halo_destroy(&storage->halo);
    wf_operator_destroy(&storage->exact);
    free(storage);
}

weft_status weft_matrix_get_storage(weft_matrix *matrix, const char **storage)
{
    static const char *const names[2][2] = {{"slices", "slices+remainder"},
                                            {"diagonals", "diagonals+remainder"}};
    if (!matrix || !storage)
        return wf_refuse("weft_matrix_get_storage: %s is NULL", matrix ? "storage" : "matrix");
    wf_enter(matrix->context);
    const wf_operator *exact = wf_exact_operator(matrix);
    if (exact)
        *storage = names[matrix->storage->diagonals.survey != NULL][exact->remainder != NULL];
    return wf_finish_together(matrix->context);
}

static int64_t count_product_bytes(const weft_matrix *matrix)
{
    const wf_storage *storage = matrix->storage;
    const wf_array *const streamed[] = {storage->exact.main,     storage->exact.remainder,
                                        storage->diagonals.mask, storage->slices.slice,
                                        storage->slices.ranking, storage->slices.gap,
                                        storage->remainder.row,  storage->remainder.column};
    int64_t bytes = (matrix->rows.local + matrix->cols.local) * wf_size_of(matrix->type);
    for (size_t i = 0; i < sizeof streamed / sizeof(wf_array *); i++)
        bytes += wf_array_bytes(streamed[i]);
    return bytes;
}

weft_status weft_matrix_get_product_bytes(weft_matrix *matrix, int64_t *bytes)
{
    if (!matrix || !bytes)
        return wf_refuse("%s: %s is NULL", __func__, matrix ? "bytes" : "matrix");
    wf_enter(matrix->context);
    *bytes =
        wf_ranks_sum(matrix->context, wf_exact_operator(matrix) ? count_product_bytes(matrix) : 0);
    return wf_finish_together(matrix->context);
}
