/* The stabilised approximate inverse, M^-1 = Z D^-1 W^H.
 *
 * Each part of a rank's rows finds its columns of Z and W on the host, in a window of its own. They
 * are columns of the whole factors, so M is definite if A is, whatever the windows leave out. */
#include "../preconditioner.h"

#include "../prepare/host_scalars.h"
#include "../prepare/parts.h"
#include "algebra/transpose.h"
#include "assembly.h"
#include "biconjugation.h"
#include "window.h"

#include <float.h>
#include <stdlib.h>

static const double default_drop = 0.05;

typedef struct {
    weft_matrix *z, *left; /* Z and D^-1 W^H */
    wf_array *between;
} sainv;

typedef struct {
    wf_known_rows known;
    wf_parts parts;
    wf_conjugation_rule rule;
    wf_window window[WF_MAX_LANES];
    wf_conjugates found[WF_MAX_LANES];
} set_up;

static void conjugate_part(void *argument, int part)
{
    set_up *work = argument;
    const wf_draft *own = &work->known.own;
    const int64_t *first = &work->parts.first[part];
    work->window[part] = wf_window_around(&work->known, own->first + first[0], first[1] - first[0]);
    wf_rows block = wf_window_block(&work->known, &work->window[part]);
    work->found[part] = wf_biconjugate(&block, work->rule, own->failure);
    wf_rows_destroy(&block);
}

/* This rank's rows of Z^T or of D^-1 W^H, with global columns and values of the factors' type. */
typedef struct {
    bool is_left;
    int64_t *start, *column;
    void *value;
    int64_t rows; /* so far */
} factor_rows;

static const wf_rows *vectors_of(const wf_conjugates *found, bool is_left)
{
    return is_left && !found->is_hermitian ? &found->y : &found->z;
}

/* Stops at a row that is out of the type's range. */
static bool append_part(const wf_preconditioner *pc, const wf_window *window,
                        const wf_conjugates *found, factor_rows *rows)
{
    const wf_rows *v = vectors_of(found, rows->is_left);
    const double largest = wf_is_single(pc->type) ? FLT_MAX : DBL_MAX;
    const bool conjugates = rows->is_left && found->is_hermitian;
    for (int64_t i = window->overlap; i < v->count; i++) {
        const double complex weight = rows->is_left ? 1 / (found->pivot[i] * pc->factor) : 1;
        int64_t next = rows->start[rows->rows];
        for (int64_t k = v->start[i]; k < v->start[i + 1]; k++, next++) {
            const double complex value = weight * (conjugates ? conj(v->value[k]) : v->value[k]);
            if (!(wf_rough_abs(value) <= largest))
                return false;
            rows->column[next] = wf_window_row(window, v->column[k]);
            wf_set_host_scalar(pc->type, rows->value, next, value);
        }
        rows->start[++rows->rows] = next;
    }
    return true;
}

/* Collective. Given how many of its rows each rank has found good, notes the first that is not. */
static bool are_all_good(wf_preconditioner *pc, int64_t good)
{
    const wf_layout *rows = pc->rows;
    weft_context *context = pc->matrix->context;
    pc->bad_row = wf_ranks_first(context, good < rows->local ? rows->first.of[0] + good : -1);
    return pc->bad_row < 0 && !wf_failed(context);
}

/* Collective. NULL on failure, or if a row is bad. */
static weft_matrix *join_parts(wf_preconditioner *pc, const set_up *work, bool is_left)
{
    wf_failure *failure = &pc->matrix->context->failure;
    int64_t entries = 0;
    for (int part = 0; part < work->parts.count && !failure->status; part++) {
        const wf_rows *v = vectors_of(&work->found[part], is_left);
        entries += v->start[v->count] - v->start[work->window[part].overlap];
    }
    factor_rows rows = {.is_left = is_left,
                        .start = wf_allocate(failure, pc->rows->local + 1, sizeof(int64_t)),
                        .column = wf_allocate(failure, entries, sizeof(int64_t)),
                        .value = wf_allocate(failure, entries, wf_size_of(pc->type))};
    for (int part = 0; part < work->parts.count && !failure->status; part++)
        if (!append_part(pc, &work->window[part], &work->found[part], &rows))
            break;
    weft_matrix *joined = are_all_good(pc, rows.rows)
                              ? wf_matrix_from_rows(pc->matrix->context, pc->type, pc->rows,
                                                    rows.start, rows.column, rows.value)
                              : NULL;
    free(rows.start);
    free(rows.column);
    free(rows.value);
    return joined;
}

/* Collective. */
static void describe(wf_preconditioner *pc, const set_up *work)
{
    bool is_unsymmetric = false;
    double shift = 0;
    for (int part = 0; part < work->parts.count; part++) {
        is_unsymmetric |= !work->found[part].is_hermitian;
        shift = fmax(shift, work->found[part].shift);
    }
    pc->shift = wf_ranks_largest(pc->matrix->context, shift);
    pc->is_unsymmetric = wf_ranks_max(pc->matrix->context, is_unsymmetric);
}

static int64_t rows_before_zeros(const wf_draft *own)
{
    for (int64_t i = 0; i < own->count && !own->failure->status; i++) {
        int64_t k = own->start[i];
        while (k < own->start[i + 1] && wf_host_scalar(own->type, own->value, k) == 0)
            k++;
        if (k == own->start[i + 1])
            return i;
    }
    return own->count;
}

static void find_factors(wf_preconditioner *pc, set_up *work)
{
    sainv *self = pc->self;
    work->parts = wf_parts_choose(&work->known.own, pc->rows);
    wf_run_on_parts(pc->matrix->context, &work->parts, conjugate_part, work);
    describe(pc, work);
    weft_matrix *z_transposed = join_parts(pc, work, false);
    if (z_transposed) {
        self->z = wf_matrix_transpose(z_transposed, WEFT_TRANSPOSE);
        self->left = join_parts(pc, work, true);
    }
    weft_matrix_destroy(z_transposed);
    for (int part = 0; part < work->parts.count; part++) {
        free(work->window[part].earlier);
        wf_conjugates_destroy(&work->found[part]);
    }
}

static bool create(wf_preconditioner *pc)
{
    sainv *self = pc->self;
    const wf_options *options = pc->options;
    const wf_preparation how = {.block_size = 1,
                                .is_exact = wf_chose(options->ordering, "natural")};
    set_up work = {.known = wf_known_rows_create(pc->matrix, how),
                   .rule = {.drop = options->drop < 0 ? default_drop : options->drop,
                            .fill = wf_fill_limit(options),
                            .asymmetry = wf_is_single(pc->matrix->type) ? 1e-5 : 1e-10}};
    if (are_all_good(pc, rows_before_zeros(&work.known.own)))
        find_factors(pc, &work);
    wf_known_rows_destroy(&work.known);
    if (!self->z || !self->left)
        return false;
    self->between = wf_array_create(pc->matrix->context, &pc->rows->count, wf_size_of(pc->type));
    return wf_exact_operator(self->z) && wf_exact_operator(self->left);
}

/* The patterns follow from the values, so new ones need a new set-up. */
static bool refresh(wf_preconditioner *pc)
{
    (void)pc;
    return false;
}

static void destroy(wf_preconditioner *pc)
{
    const sainv *self = pc->self;
    weft_matrix_destroy(self->z);
    weft_matrix_destroy(self->left);
    wf_array_destroy(self->between);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const sainv *self = pc->self;
    wf_record_product(graph, wf_exact_operator(self->left),
                      (wf_product){.alpha = {factor, 0}, .x = r, .y = self->between});
    wf_record_product(graph, wf_exact_operator(self->z),
                      (wf_product){.alpha = {1, 0}, .x = self->between, .y = z});
}

static bool make(wf_preconditioner *pc)
{
    static const wf_preconditioner_kind kind = {.size = sizeof(sainv),
                                                .create = create,
                                                .refresh = refresh,
                                                .destroy = destroy,
                                                .apply = apply};
    pc->need = "a matrix whose inverse is within range";
    return wf_try_kind(pc, &kind);
}

const wf_named_preconditioner wf_sainv_family[] = {{"sainv", make}, {NULL, NULL}};
