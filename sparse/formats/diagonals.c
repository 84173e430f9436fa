/* Builds the format of diagonals: spreads them out, surveys them, and packs what must be kept. */
#include "storage.h"

#include <stdlib.h>

/* Packing needs room for a second copy, so it must save at least a quarter of the first. */
static const double most_kept = 0.75;

static bool repeats_opposite(const wf_diagonal_survey *diagonal)
{
    return diagonal->opposite >= 0 &&
           !(diagonal->differs_from_opposite && diagonal->differs_from_conjugate);
}

/* Only a stored diagonal can lend its values. */
static bool is_borrowed(const wf_diagonal_survey *survey, int k)
{
    return survey[k].varies && repeats_opposite(&survey[k]) && survey[survey[k].opposite].varies;
}

static int count_kept(const wf_diagonal_survey *survey, int count)
{
    int kept = 0;
    for (int k = 0; k < count; k++)
        kept += survey[k].varies && !is_borrowed(survey, k);
    return kept;
}

/* Lays out one lane's packed diagonals; returns the number of values. A borrower is listed next to
 * its lender, so that their values are read twice from the cache but once from memory. */
static int64_t plan_packed(const wf_diagonal_survey *survey, int count, int64_t stride,
                           wf_diagonal *plan, int64_t *stored)
{
    int64_t values = 0;
    int planned = 0;
    for (int k = 0; k < count; k++) {
        if (!survey[k].varies || is_borrowed(survey, k))
            continue;
        plan[planned++] = (wf_diagonal){values, survey[k].offset, (int16_t)k, false, false};
        for (int lower = 0; lower < k; lower++)
            if (survey[lower].opposite == k && is_borrowed(survey, lower))
                plan[planned++] =
                    (wf_diagonal){values + survey[lower].offset, survey[lower].offset,
                                  (int16_t)lower, true, survey[lower].differs_from_opposite != 0};
        values += stride;
    }
    *stored = planned;
    for (int k = 0; k < count; k++)
        if (!survey[k].varies)
            plan[planned++] = (wf_diagonal){values++, survey[k].offset, (int16_t)k, false, false};
    return values;
}

static int64_t plan_spread(const wf_diagonal_survey *survey, int count, int64_t stride,
                           wf_diagonal *plan, int64_t *stored)
{
    for (int k = 0; k < count; k++)
        plan[k] = (wf_diagonal){k * stride, survey[k].offset, (int16_t)k, false, false};
    *stored = count;
    return count * stride;
}

/* Returns whether the plan is for packed values. */
static bool plan_lanes(const weft_matrix *matrix, const wf_diagonal_survey *survey,
                       wf_diagonal *plan)
{
    const weft_context *context = matrix->context;
    wf_diagonals *diagonals = &matrix->storage->diagonals;
    int64_t kept = 0, first = 0;
    FOR_LANES (lane, context) {
        kept += count_kept(survey + first, (int)diagonals->count.of[lane]);
        first += diagonals->count.of[lane];
    }
    const bool packs = !diagonals->stays_spread && (double)kept <= most_kept * (double)first;

    FOR_LANES (lane, context) {
        const int count = (int)diagonals->count.of[lane];
        matrix->storage->main_values.of[lane] = (packs ? plan_packed : plan_spread)(
            survey, count, diagonals->stride.of[lane], plan, &diagonals->stored.of[lane]);
        for (int k = 0; k < count; k++)
            if (abs(survey[k].offset) > diagonals->reach.of[lane])
                diagonals->reach.of[lane] = abs(survey[k].offset);
        survey += count;
        plan += count;
    }
    return packs;
}

static wf_array *pack(const weft_matrix *matrix, const wf_array *spread)
{
    weft_context *context = matrix->context;
    wf_diagonals *diagonals = &matrix->storage->diagonals;
    wf_extent constant = diagonals->count;
    FOR_LANES (lane, context)
        constant.of[lane] -= diagonals->stored.of[lane];
    const wf_extent planes = wf_blocks(context, &constant, WF_MASK_BITS);
    const wf_extent mask_bytes = wf_times(context, &planes, &diagonals->stride);
    diagonals->mask = wf_array_zeros(context, &mask_bytes, 1);
    diagonals->is_broken = wf_array_record(context, sizeof(int));
    wf_array *value =
        wf_array_zeros(context, &matrix->storage->main_values, wf_size_of(matrix->type));
    WF_RECORD(context->now, pack_diagonals, wf_variant_of(matrix->type), &matrix->rows.count,
              .stored = &diagonals->stored, .count = &diagonals->count,
              .stride = &diagonals->stride, .diagonal = diagonals->diagonal,
              .survey = diagonals->survey, .spread = spread, .value = value,
              .mask = diagonals->mask);
    return value;
}

void wf_diagonals_build(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    wf_storage *storage = matrix->storage;
    wf_diagonals *diagonals = &storage->diagonals;
    const wf_variant variant = wf_variant_of(matrix->type);
    diagonals->stride = wf_padded(context, &matrix->rows.count);
    const wf_extent slots = wf_times(context, &diagonals->count, &diagonals->stride);
    wf_array *spread = storage->exact.main =
        wf_array_zeros(context, &slots, wf_size_of(matrix->type));
    WF_RECORD(context->now, spread_diagonals, variant, &matrix->entries, WF_ROWS_OF(matrix),
              .column = matrix->column, .value = matrix->value, .own = &matrix->cols.count,
              .longest = storage->longest, .count = &diagonals->count, .survey = diagonals->survey,
              .stride = &diagonals->stride, .spread = spread);
    WF_RECORD(context->now, survey_diagonals, variant, &matrix->rows.count,
              .own = &matrix->cols.count, .count = &diagonals->count, .stride = &diagonals->stride,
              .spread = spread, .survey = diagonals->survey);

    const int64_t count = wf_total(context, &diagonals->count);
    wf_diagonal_survey *survey = wf_allocate(&context->failure, count, sizeof *survey);
    wf_diagonal *plan = wf_allocate(&context->failure, count, sizeof *plan);
    if (wf_array_read_all(context, diagonals->survey, &diagonals->count, survey)) {
        const bool packs = plan_lanes(matrix, survey, plan);
        diagonals->diagonal = wf_array_of(context, &diagonals->count, sizeof *plan, plan);
        if (packs) {
            storage->exact.main = pack(matrix, spread);
            wf_array_destroy(spread);
        }
    }
    free(survey);
    free(plan);
}

bool wf_diagonals_refill(const weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const wf_storage *storage = matrix->storage;
    const wf_diagonals *diagonals = &storage->diagonals;
    const wf_variant variant = wf_variant_of(matrix->type);
    if (wf_total(context, &diagonals->stored) < wf_total(context, &diagonals->count))
        WF_RECORD(context->direct, refill_constants, variant, &diagonals->count,
                  WF_GIVEN_ROWS(matrix), .longest = storage->longest, .stored = &diagonals->stored,
                  .diagonal = diagonals->diagonal, .survey = diagonals->survey,
                  .value = storage->exact.main);
    WF_RECORD(context->direct, refill_diagonals, variant, &matrix->rows.count,
              WF_GIVEN_ROWS(matrix), .longest = storage->longest, .stored = &diagonals->stored,
              .count = &diagonals->count, .stride = &diagonals->stride,
              .diagonal = diagonals->diagonal, .value = storage->exact.main,
              .mask = diagonals->mask, .is_broken = diagonals->is_broken);

    int is_broken[WF_MAX_LANES] = {0}, any = 0;
    if (diagonals->is_broken)
        wf_array_read_each(context, diagonals->is_broken, NULL, is_broken);
    FOR_LANES (lane, context)
        any |= is_broken[lane];
    return !any;
}

void wf_diagonals_unpack(const weft_matrix *matrix)
{
    wf_storage *storage = matrix->storage;
    wf_diagonals *diagonals = &storage->diagonals;
    if (!diagonals->is_broken)
        return;
    WF_DESTROY(storage->exact.main, diagonals->diagonal, diagonals->mask, diagonals->is_broken);
    diagonals->diagonal = diagonals->mask = diagonals->is_broken = NULL;
    diagonals->stays_spread = true;
    wf_diagonals_build(matrix);
}

void wf_diagonals_multiply(wf_graph *graph, const wf_diagonals *diagonals, const wf_operator *a,
                           const wf_product *product, wf_sums_fate sums)
{
    const wf_call call = {.kernel = WF_KERNEL_diagonals_product,
                          .variant = wf_variant_of(a->type),
                          .items = &a->matrix->rows.count,
                          .sums = sums};
    wf_graph_call(graph, call,
                  WF_OPERANDS(diagonals_product, .own = &a->matrix->cols.count,
                              .reach = &diagonals->reach, .stored = &diagonals->stored,
                              .count = &diagonals->count, .stride = &diagonals->stride,
                              .diagonal = diagonals->diagonal, .mask = diagonals->mask,
                              .value = a->main, WF_MAIN_PRODUCT_OPERANDS(product)));
}
