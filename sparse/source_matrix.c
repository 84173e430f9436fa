/* Makes a matrix from this rank's share of a source. */
#include "source.h"

#include "assembly.h"
#include "budget.h"
#include "files/bounds.h"
#include "ranks.h"

#include <stdlib.h>

typedef struct {
    const wf_gallery *gallery;
    weft_matrix *matrix;
    weft_arrays piece[WF_MAX_LANES];
} generation;

static void generate_rows(void *argument, int lane)
{
    generation *job = argument;
    const weft_matrix *matrix = job->matrix;
    wf_failure *failure = &matrix->context->failure;
    const int threads = matrix->context->host_threads / matrix->context->lanes;
    weft_arrays piece;
    if (!wf_gallery_generate(job->gallery, matrix->rows.first.of[lane], matrix->rows.count.of[lane],
                             threads > 1 ? threads : 1, &piece, failure))
        return;
    if (piece.type != matrix->type) {
        void *generated = (void *)piece.value;
        piece.value = wf_retype(piece.type, generated, piece.entries, matrix->type, failure);
        piece.type = matrix->type;
        free(generated);
    }
    job->piece[lane] = piece;
}

static bool may_fit(const wf_gallery *gallery, const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    double of_lane[WF_MAX_LANES], of_host = 0;
    FOR_LANES (lane, context) {
        const int64_t rows = matrix->rows.count.of[lane];
        const weft_arrays piece = {.rows = rows,
                                   .entries = wf_gallery_least_entries(gallery, rows),
                                   .type = matrix->type,
                                   .index_type = WEFT_INT64};
        of_lane[lane] = wf_bytes_to_assemble(context, &piece, true);
        of_host += (double)((rows + piece.entries) * wf_index_size(&piece) +
                            piece.entries * wf_size_of(piece.type));
    }
    return wf_budget_foresee(context, of_lane, of_host);
}

static weft_matrix *generate(wf_gallery *gallery, weft_context *context, weft_type type)
{
    const int64_t order = wf_gallery_order(gallery);
    const int64_t rows = wf_share_evenly(context, order).count;
    generation job = {.gallery = gallery, .matrix = wf_matrix_create(context, type, rows, order)};
    if (job.matrix && may_fit(gallery, job.matrix) &&
        wf_gallery_prepare(gallery, &context->failure))
        wf_run_on_lanes(context, generate_rows, &job);
    if (!wf_failed(context)) {
        wf_given given = wf_given_borrow(context, job.piece, true);
        wf_assemble_rows(job.matrix, &given);
    }
    FOR_LANES (lane, context)
        wf_arrays_free(&job.piece[lane]);
    return job.matrix;
}

static weft_matrix *load(const weft_source *source, weft_type type)
{
    weft_context *context = source->context;
    const wf_file *file = &source->file;
    weft_arrays arrays = file->matrix;
    if (!wf_check_filled(&context->failure, source->name, file->rows, arrays.cols,
                         wf_ranks_sum(context, arrays.entries)))
        return NULL;
    void *retyped = NULL;
    wf_check_underflow(source, arrays.value, arrays.entries, type);
    if (arrays.type != type) {
        arrays.value = retyped =
            wf_retype(arrays.type, arrays.value, arrays.entries, type, &context->failure);
        arrays.type = type;
    }
    weft_matrix *matrix = wf_matrix_from_arrays(context, &arrays, file->is_csr);
    free(retyped);
    return matrix;
}

weft_status weft_source_get_matrix(weft_source *source, weft_type type, weft_matrix **matrix)
{
    if (matrix)
        *matrix = NULL;
    if (!source)
        return wf_refuse("weft_source_get_matrix: source is NULL");
    weft_context *context = source->context;
    wf_enter(context);
    if (!matrix) {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_source_get_matrix: matrix is NULL");
        return wf_finish_together(context);
    }
    weft_matrix *made = NULL;
    if (wf_source_check_type(source, type))
        made = source->gallery ? generate(source->gallery, context, type) : load(source, type);
    return wf_matrix_deliver(context, made, matrix);
}
