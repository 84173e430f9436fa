#include "companions.h"

#include "algebra/derivation.h"
#include "algebra/transpose.h"

#include <stdlib.h>

typedef struct {
    weft_matrix *matrix;
    int64_t version; /* of the original, when it was last computed */
} transpose;

struct wf_companions {
    transpose plain, conjugated;
    int uncounted; /* references of theirs to the original, which would keep it alive for ever */
    wf_halo halo;
    wf_halo_buffers wide_halo;
    wf_long_rows long_rows;
};

static wf_companions *companions_of(weft_matrix *a)
{
    if (!a->companions)
        a->companions = wf_allocate(&a->context->failure, 1, sizeof *a->companions);
    return wf_failed(a->context) ? NULL : a->companions;
}

/* A later call must find a companion on all ranks or on none. */
static bool is_made_everywhere(weft_context *context)
{
    wf_wait(context);
    return wf_agree(context);
}

static void make_transpose(weft_matrix *a, weft_transposition op, transpose *kept)
{
    const int before = a->references;
    weft_matrix *made = wf_matrix_transpose(a, op);
    if (!is_made_everywhere(a->context)) {
        weft_matrix_destroy(made);
        return;
    }
    a->companions->uncounted += a->references - before;
    a->references = before;
    *kept = (transpose){made, a->version};
}

weft_matrix *wf_kept_transpose(weft_matrix *a, weft_transposition op)
{
    if (op == WEFT_AS_IS)
        return a;
    wf_companions *all = companions_of(a);
    if (!all)
        return NULL;
    const bool conjugates = op == WEFT_CONJUGATE_TRANSPOSE && wf_is_complex(a->type);
    transpose *kept = conjugates ? &all->conjugated : &all->plain;
    if (!kept->matrix) {
        make_transpose(a, op, kept);
    } else if (kept->version != a->version) {
        wf_recompute(kept->matrix);
        if (wf_agree(a->context))
            kept->version = a->version;
    }
    return wf_failed(a->context) ? NULL : kept->matrix;
}

static void drop_halo(wf_companions *all)
{
    wf_halo_buffers_destroy(&all->wide_halo);
    wf_halo_destroy(&all->halo);
    all->wide_halo = (wf_halo_buffers){0};
    all->halo = (wf_halo){0};
}

/* It has a plan of its own, as these products need no analysis of the matrix. */
const wf_halo_buffers *wf_kept_wide_halo(weft_matrix *a)
{
    wf_companions *all = companions_of(a);
    if (all && !all->wide_halo.halo) {
        all->halo = wf_halo_plan(a->context, &a->cols, &a->ghosts, a->ghost);
        all->wide_halo =
            wf_halo_buffers_create(&all->halo, WF_COLUMNS_AT_ONCE * wf_size_of(a->type));
        if (!is_made_everywhere(a->context))
            drop_halo(all);
    }
    return all && all->wide_halo.halo ? &all->wide_halo : NULL;
}

static void cut_long_rows(const weft_matrix *a, wf_long_rows *made)
{
    weft_context *context = a->context;
    wf_long_row_count count[WF_MAX_LANES] = {0};
    wf_array *counter = wf_array_record(context, sizeof *count);
    WF_RECORD(context->now, cut_long_rows, WF_INDEX, &a->rows.count, .start = a->start,
              .count = counter);
    wf_array_read_each(context, counter, NULL, count);
    FOR_LANES (lane, context) {
        made->count.of[lane] = (int64_t)count[lane].rows;
        made->cuts.of[lane] = (int64_t)count[lane].cuts;
    }
    made->rows = wf_array_create(context, &made->count, sizeof(wf_long_row));
    made->cut_start = wf_array_create(context, &made->cuts, sizeof(int64_t));
    made->cut_stop = wf_array_create(context, &made->cuts, sizeof(int64_t));
    made->sums = wf_array_create(context, &made->cuts, WF_COLUMNS_AT_ONCE * wf_size_of(a->type));
    wf_array_clear(context, counter);
    WF_RECORD(context->now, cut_long_rows, WF_INDEX, &a->rows.count, .start = a->start,
              .count = counter, .rows = made->rows, .cut_start = made->cut_start,
              .cut_stop = made->cut_stop);
    wf_array_destroy(counter);
}

static void drop_long_rows(wf_long_rows *kept)
{
    WF_DESTROY(kept->rows, kept->cut_start, kept->cut_stop, kept->sums);
    *kept = (wf_long_rows){0};
}

const wf_long_rows *wf_kept_long_rows(weft_matrix *a)
{
    wf_companions *all = companions_of(a);
    if (all && !all->long_rows.rows) {
        cut_long_rows(a, &all->long_rows);
        if (!wf_wait(a->context))
            drop_long_rows(&all->long_rows);
    }
    return all && all->long_rows.rows ? &all->long_rows : NULL;
}

void wf_companions_destroy(weft_matrix *a)
{
    wf_companions *all = a->companions;
    if (!all)
        return;
    a->references = all->uncounted + 1; /* so that the transposes do not destroy it again */
    weft_matrix_destroy(all->plain.matrix);
    weft_matrix_destroy(all->conjugated.matrix);
    drop_halo(all);
    drop_long_rows(&all->long_rows);
    free(all);
}
