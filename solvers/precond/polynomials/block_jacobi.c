/* M = the diagonal blocks of A. */
#include "../preconditioner.h"

#include "../block_size.h"
#include "../prepare/prepare.h"
#include "blocks.h"

typedef struct {
    wf_block_inverses blocks;
    wf_prepared moved; /* only if A's lanes cut blocks: a copy whose lanes do not */
    wf_array *r, *z;   /* in its lanes */
} block_jacobi;

static bool refresh(wf_preconditioner *pc)
{
    const block_jacobi *self = pc->self;
    if (self->moved.matrix)
        wf_record_shuffle(pc->matrix->context->now, self->moved.values, pc->matrix->value,
                          self->moved.matrix->value);
    pc->bad_row = wf_invert_blocks(&self->blocks, pc->factor);
    return pc->bad_row < 0;
}

static bool create(wf_preconditioner *pc)
{
    block_jacobi *self = pc->self;
    weft_matrix *matrix = pc->matrix;
    const int size =
        pc->options->block_size ? (int)pc->options->block_size : wf_find_block_size(matrix);
    if (wf_cuts_blocks(matrix, size)) {
        self->moved = wf_prepare(matrix, (wf_preparation){.block_size = size}, pc->type);
        matrix = self->moved.matrix;
        if (!matrix)
            return false;
        self->r = wf_array_create(matrix->context, &matrix->rows.count, wf_size_of(pc->type));
        self->z = wf_array_create(matrix->context, &matrix->rows.count, wf_size_of(pc->type));
    }
    self->blocks = wf_block_inverses_create(matrix, pc->type, size);
    pc->block_size = size;
    pc->diagonal = size == 1 ? self->blocks.inverse : NULL;
    return refresh(pc);
}

static void destroy(wf_preconditioner *pc)
{
    block_jacobi *self = pc->self;
    wf_block_inverses_destroy(&self->blocks);
    WF_DESTROY(self->r, self->z);
    wf_prepared_destroy(&self->moved);
}

static void apply(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z)
{
    const block_jacobi *self = pc->self;
    if (self->moved.matrix) {
        wf_record_shuffle(graph, self->moved.in, r, self->r);
        wf_apply_blocks(graph, &self->blocks, factor, self->r, self->z);
        wf_record_shuffle(graph, self->moved.out, self->z, z);
    } else {
        wf_apply_blocks(graph, &self->blocks, factor, r, z);
    }
}

static bool make(wf_preconditioner *pc)
{
    static const wf_preconditioner_kind kind = {.size = sizeof(block_jacobi),
                                                .create = create,
                                                .refresh = refresh,
                                                .destroy = destroy,
                                                .apply = apply};
    pc->need = "diagonal blocks that it can invert";
    return wf_try_kind(pc, &kind);
}

const wf_named_preconditioner wf_block_jacobi_family[] = {{"block-jacobi", make}, {NULL, NULL}};
