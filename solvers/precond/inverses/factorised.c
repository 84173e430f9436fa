#include "factorised.h"

#include "algebra/derivation.h"
#include "algebra/transpose.h"
#include "strong.h"

static bool solve_rows(wf_preconditioner *pc)
{
    wf_factorised *self = pc->self;
    const wf_local_outcome outcome =
        wf_local_systems_solve(&self->systems, self->systems.factors ? 1 : pc->factor);
    self->sign = outcome.is_negative && !self->h ? -1 : 1;
    pc->bad_row = outcome.bad_row;
    return outcome.bad_row < 0;
}

bool wf_factorised_create(wf_preconditioner *pc, weft_matrix *pattern, const wf_array *factors)
{
    wf_factorised *self = pc->self;
    weft_context *context = pc->matrix->context;
    self->g = pattern;
    if (pc->is_unsymmetric)
        self->h = wf_strong_entries(pattern, (wf_strength){.type = pc->type});
    if (wf_failed(context))
        return false;
    wf_local_systems_create(&self->systems, pc->matrix, factors, self->g, self->h);
    if (!solve_rows(pc))
        return false;
    wf_matrix_values_changed(self->g);
    self->adjoint = wf_matrix_transpose(self->h ? self->h : self->g, WEFT_CONJUGATE_TRANSPOSE);
    self->image = wf_array_create(context, &pc->rows->count, wf_size_of(pc->type));
    return self->adjoint && wf_exact_operator(self->g) && wf_exact_operator(self->adjoint);
}

/* Recorded graphs hold the sign. */
bool wf_factorised_refresh(wf_preconditioner *pc)
{
    const wf_factorised *self = pc->self;
    const double sign = self->sign;
    if (!solve_rows(pc) || self->sign != sign)
        return false;
    wf_matrix_values_changed(self->g);
    wf_recompute(self->adjoint);
    pc->layout_version = self->g->storage_version + self->adjoint->storage_version;
    return true;
}

void wf_factorised_destroy(wf_preconditioner *pc)
{
    wf_factorised *self = pc->self;
    wf_local_systems_destroy(&self->systems);
    weft_matrix_destroy(self->adjoint);
    weft_matrix_destroy(self->g);
    weft_matrix_destroy(self->h);
    wf_array_destroy(self->image);
}

void wf_factorised_apply(const wf_preconditioner *pc, wf_graph *graph, double factor,
                         const wf_array *r, wf_array *z)
{
    const wf_factorised *self = pc->self;
    wf_record_product(graph, wf_exact_operator(self->g),
                      (wf_product){.alpha = {factor, 0}, .x = r, .y = self->image});
    wf_record_product(graph, wf_exact_operator(self->adjoint),
                      (wf_product){.alpha = {self->sign, 0}, .x = self->image, .y = z});
}
