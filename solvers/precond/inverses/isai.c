/* Incomplete sparse approximate inverses (Anzt et al., 2018) of the factors of ILU(0) or IC(0): on
 * its pattern, G L = I and U H^H = I but for a scaling. The order is the given one on any lanes. */
#include "factorised.h"

#include "../incomplete/incomplete.h"
#include "pattern.h"

typedef struct {
    wf_factorised inverse;
    wf_factors factors;
    wf_array *unscaled; /* the factors, on the matrix's pattern */
} isai;

static bool factorise(wf_preconditioner *pc)
{
    const isai *self = pc->self;
    const wf_factors *f = &self->factors;
    const weft_matrix *matrix = pc->matrix;
    pc->bad_row = wf_eliminate_with_shifts(
        pc, f, (wf_elimination){.updates = WF_UPDATE_ALL, .is_definite = !pc->is_unsymmetric});
    if (pc->bad_row >= 0)
        return false;
    WF_RECORD(matrix->context->now, unscale_factors, wf_variant_of(pc->type), &matrix->entries,
              WF_ROWS_OF(matrix), .column = matrix->column, .position = f->order.position,
              .count = &f->order.count, .factor_start = f->start, .factor_column = f->column,
              .factor_value = f->value, .pivot = f->pivot, .value = self->unscaled);
    return true;
}

static bool create(wf_preconditioner *pc)
{
    isai *self = pc->self;
    const weft_matrix *matrix = pc->matrix;
    pc->ordering = "natural";
    wf_factors_create(&self->factors, matrix, pc->type, 1, WF_NATURAL, true);
    self->unscaled = wf_array_create(matrix->context, &matrix->entries, wf_size_of(pc->type));
    return !wf_failed(matrix->context) && factorise(pc) &&
           wf_factorised_create(pc, wf_power_pattern(pc), self->unscaled);
}

static bool refresh(wf_preconditioner *pc)
{
    return factorise(pc) && wf_factorised_refresh(pc);
}

static void destroy(wf_preconditioner *pc)
{
    isai *self = pc->self;
    wf_factorised_destroy(pc);
    wf_factors_destroy(&self->factors);
    wf_array_destroy(self->unscaled);
}

const wf_preconditioner_kind wf_isai = {.size = sizeof(isai),
                                        .create = create,
                                        .refresh = refresh,
                                        .destroy = destroy,
                                        .apply = wf_factorised_apply};
