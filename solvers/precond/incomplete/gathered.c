/* Factors of a copy of the matrix on the first lane. They are the same on any number of lanes and
 * ranks, and so as strong as on one, but that lane does all the work. */
#include "incomplete.h"

#include "algebra/derivation.h"
#include "algebra/move.h"
#include "shuffle.h"

#include <stdlib.h>

typedef struct {
    weft_matrix *copy;
    wf_options options;
    wf_preconditioner *inner;
    wf_shuffle *in, *out;
    wf_array *r, *z;
} gathered;

/* Keeps the order of the elements. */
static wf_shuffle *plan_move(const wf_preconditioner *pc, const wf_layout *from,
                             const wf_layout *to)
{
    weft_context *context = pc->matrix->context;
    int64_t *source = wf_allocate(&context->failure, to->local, sizeof *source);
    for (int64_t i = 0; source && i < to->local; i++)
        source[i] = to->first.of[0] + i;
    wf_shuffle *shuffle = wf_shuffle_create(context, from, &to->count, source, pc->type);
    free(source);
    return shuffle;
}

static void follow_inner(wf_preconditioner *pc)
{
    const wf_preconditioner *inner = ((const gathered *)pc->self)->inner;
    pc->ordering = inner->ordering;
    pc->block_size = inner->block_size;
    pc->shift = inner->shift;
    pc->is_unsymmetric = inner->is_unsymmetric;
    pc->layout_version = inner->layout_version;
}

static bool create(wf_preconditioner *pc)
{
    gathered *self = pc->self;
    weft_matrix *matrix = pc->matrix;
    weft_context *context = matrix->context;
    const wf_extent count = {{context->rank == 0 ? matrix->rows.size : 0}};
    const wf_layout rows = wf_layout_of(context, &count);
    self->copy = wf_matrix_move(
        &(wf_move){"coupling=gather", matrix, WEFT_AS_IS, .rows = &rows, .cols = &rows});
    if (!self->copy)
        return false;
    wf_matrix_measure(self->copy);
    self->options = *pc->options;
    self->options.coupling = "auto";
    self->inner =
        wf_preconditioner_try(self->copy, &self->options, pc->name, pc->type, &pc->bad_row);
    if (!self->inner)
        return false;
    self->in = plan_move(pc, &matrix->rows, &rows);
    self->out = plan_move(pc, &rows, &matrix->rows);
    self->r = wf_array_create(context, &count, wf_size_of(pc->type));
    self->z = wf_array_create(context, &count, wf_size_of(pc->type));
    follow_inner(pc);
    return true;
}

static bool refresh(wf_preconditioner *pc)
{
    const gathered *self = pc->self;
    wf_recompute(self->copy);
    wf_matrix_measure(self->copy);
    if (!wf_preconditioner_refresh(self->inner))
        return false;
    follow_inner(pc);
    return true;
}

static void destroy(wf_preconditioner *pc)
{
    const gathered *self = pc->self;
    wf_preconditioner_destroy(self->inner);
    wf_shuffle_destroy(self->in);
    wf_shuffle_destroy(self->out);
    WF_DESTROY(self->r, self->z);
    weft_matrix_destroy(self->copy);
}

/* The copy has the matrix's values, and so its scaling. */
static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const gathered *self = pc->self;
    wf_record_shuffle(graph, self->in, r, self->r);
    self->inner->kind->apply(self->inner, graph, factor, self->r, self->z);
    wf_record_shuffle(graph, self->out, self->z, z);
}

const wf_preconditioner_kind wf_gathered = {.size = sizeof(gathered),
                                            .create = create,
                                            .refresh = refresh,
                                            .destroy = destroy,
                                            .apply = apply};
