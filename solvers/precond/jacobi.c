/* The diagonal preconditioners: M = diag(A), and none. */
#include "preconditioner.h"

#include "findings.h"

#include <string.h>

typedef struct {
    const char *choice; /* "diagonal" does without the diagonal while that has a zero */
    wf_array *inverse, *report;
} jacobi;

static bool is_uniform(weft_context *context, const wf_diagonal_report *report)
{
    bool varies = false;
    FOR_LANES (lane, context)
        varies |= report[lane].varies || report[lane].first_entry.re != report->first_entry.re ||
                  report[lane].first_entry.im != report->first_entry.im;
    int64_t bits[2];
    memcpy(bits, &report->first_entry, sizeof bits);
    return !wf_ranks_max(context, varies) && wf_ranks_same(context, bits[0]) &&
           wf_ranks_same(context, bits[1]);
}

static bool refresh(wf_preconditioner *pc)
{
    const jacobi *self = pc->self;
    const weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    const wf_layout *rows = &matrix->rows;
    wf_array_clear(context, self->report);
    WF_RECORD(context->now, invert_diagonal, wf_mixed_variant(matrix->type, pc->type), &rows->count,
              .start = matrix->start, .column = matrix->column, .value = matrix->value,
              WF_COLUMNS(rows, matrix->ghost), .factor = pc->factor, .inverse = self->inverse,
              .report = self->report);
    wf_diagonal_report report[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, self->report, NULL, report);

    wf_first zero[WF_MAX_LANES] = {0};
    FOR_LANES (lane, context)
        zero[lane] = report[lane].zero;
    pc->bad_row = wf_ranks_first(context, wf_first_row(context, zero, rows));
    const bool has_zero = pc->bad_row >= 0;
    if (has_zero && strcmp(self->choice, "jacobi") == 0)
        return false;

    const wf_array *diagonal = has_zero ? NULL : self->inverse;
    const bool stays_uniform = !diagonal || (pc->is_uniform && is_uniform(context, report));
    pc->layout_version += diagonal != pc->diagonal || stays_uniform != pc->is_uniform;
    pc->name = diagonal ? "jacobi" : "none";
    pc->diagonal = diagonal;
    pc->is_uniform = stays_uniform;
    return true;
}

static bool create(wf_preconditioner *pc)
{
    jacobi *self = pc->self;
    weft_context *context = pc->matrix->context;
    self->inverse = wf_array_create(context, &pc->rows->count, wf_size_of(pc->type));
    self->report = wf_array_record(context, sizeof(wf_diagonal_report));
    self->choice = pc->name;
    pc->is_uniform = true;
    return refresh(pc);
}

static void destroy(wf_preconditioner *pc)
{
    const jacobi *self = pc->self;
    WF_DESTROY(self->inverse, self->report);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    WF_RECORD(graph, apply_diagonal, wf_variant_of(pc->type), &pc->rows->count, .factor = factor,
              .d = pc->diagonal, .x = r, .y = z);
}

static bool be_uniform(wf_preconditioner *pc)
{
    pc->is_uniform = true;
    return true;
}

static const wf_preconditioner_kind jacobi_kind = {.size = sizeof(jacobi),
                                                   .create = create,
                                                   .refresh = refresh,
                                                   .destroy = destroy,
                                                   .apply = apply};
static const wf_preconditioner_kind identity_kind = {
    .create = be_uniform, .refresh = be_uniform, .apply = apply};

static bool make_jacobi(wf_preconditioner *pc)
{
    pc->need = "a diagonal without zeros";
    return wf_try_kind(pc, &jacobi_kind);
}

static bool make_identity(wf_preconditioner *pc)
{
    return wf_try_kind(pc, &identity_kind);
}

const wf_named_preconditioner wf_diagonal_family[] = {
    {"diagonal", make_jacobi}, {"none", make_identity}, {"jacobi", make_jacobi}, {NULL, NULL}};
