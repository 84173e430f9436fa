/* What a level applies in place of A's inverse. */
#include "level.h"

#include "findings.h"
#include "row_teams.h"

static bool suits_dense_inverse(const wf_level *level)
{
    const wf_layout *rows = &level->a->rows;
    if (rows->size > WF_MOST_DENSE_ROWS)
        return false;
    bool is_split = false;
    FOR_LANES (lane, level->context)
        is_split |= rows->count.of[lane] > 0 && rows->count.of[lane] < rows->size;
    return !wf_ranks_max(level->context, is_split);
}

static void invert(wf_level *level)
{
    weft_context *context = level->context;
    const weft_matrix *a = level->a;
    const wf_extent *rows = &a->rows.count, entries = wf_times(context, rows, rows);
    const wf_variant variant = wf_variant_of(level->type);
    const int size = (int)a->rows.local;
    for (int k = 0; k < 2; k++)
        if (!level->dense[k])
            level->dense[k] = wf_array_create(context, &entries, sizeof(wf_number));
    WF_RECORD(context->direct, spread_coarsest, variant, rows, WF_VALUES_OF(a), .own = rows,
              .floor = level->floor, .dense = level->dense[size % 2]);
    for (int pivot = 0; pivot < size; pivot++)
        WF_RECORD(context->direct, eliminate_column, variant, rows, .pivot = pivot, .own = rows,
                  .floor = level->floor, .dense = level->dense[(size - pivot) % 2],
                  .next = level->dense[(size - pivot - 1) % 2]);
}

static int64_t invert_row_norms(wf_level *level)
{
    weft_context *context = level->context;
    const weft_matrix *a = level->a;
    if (!level->weight) {
        level->weight = wf_array_create(context, &a->rows.count, wf_size_of(level->type));
        level->bad_row = wf_array_record(context, sizeof(wf_first));
    }
    const int shift = wf_shift_for_longest_row(a);
    const wf_extent threads = wf_scaled(context, &a->rows.count, 1 << shift);
    WF_RECORD(context->direct, invert_row_norms, wf_variant_of(level->type), &threads,
              .shift = shift, WF_VALUES_OF(a), .is_finest = level->depth == 0,
              .floor = level->floor, .weight = level->weight, .bad = level->bad_row);
    if (level->depth > 0)
        return -1;
    return wf_ranks_first(context, wf_read_first_row(context, level->bad_row, &a->rows));
}

/* A coarse matrix may be singular, which no factorisation allows. Jacobi then stays. */
static bool prepare_smoother(wf_level *level, const wf_options *options)
{
    wf_matrix_measure(level->a);
    if (level->smoother) {
        const int64_t layout = level->smoother->layout_version;
        return wf_preconditioner_refresh(level->smoother) &&
               level->smoother->layout_version == layout;
    }
    if (level->correction)
        return true;
    level->correction =
        wf_array_create(level->context, &level->a->rows.count, wf_size_of(level->type));
    int64_t bad_row;
    level->smoother =
        wf_preconditioner_try(level->a, options, options->smoother, level->type, &bad_row);
    return true;
}

bool wf_prepare_smoothing(wf_level *level, const wf_options *options, int64_t *bad_row)
{
    *bad_row = invert_row_norms(level);
    if (*bad_row >= 0 || wf_failed(level->context))
        return false;
    if (level->dense[0] || suits_dense_inverse(level))
        invert(level);
    else if (!wf_chose(options->smoother, "jacobi"))
        return prepare_smoother(level, options);
    return true;
}
