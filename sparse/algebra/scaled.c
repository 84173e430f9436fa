#include "scaled.h"

#include "derivation.h"
#include "halo.h"
#include "kept_vector.h"

#include <stdlib.h>

typedef struct {
    weft_matrix *a;
    wf_kept_vector left, right;
    wf_halo halo; /* of `right` */
    wf_halo_buffers buffers;
} scaled;

static void compute(void *self, weft_matrix *result)
{
    scaled *s = self;
    const weft_matrix *a = s->a;
    weft_context *context = a->context;
    const wf_array *left = wf_kept_values(&s->left, context, &a->rows);
    const wf_array *right = wf_kept_values(&s->right, context, &a->cols);
    wf_halo_fetch(context->direct, &s->buffers, right);
    WF_RECORD(context->direct, scale_both_sides, wf_variant_of(a->type), &a->entries, WF_ROWS_OF(a),
              .column = a->column, .own = &a->cols.count, .left = left, .given = a->value,
              .right = right, .of_ghosts = s->buffers.ghost, .value = result->value);
}

static void destroy(void *self)
{
    scaled *s = self;
    wf_halo_buffers_destroy(&s->buffers);
    wf_halo_destroy(&s->halo);
    wf_kept_vector_destroy(&s->left);
    wf_kept_vector_destroy(&s->right);
    weft_matrix_destroy(s->a);
    free(s);
}

weft_matrix *wf_matrix_scale(weft_vector *left, weft_matrix *a, weft_vector *right)
{
    weft_context *context = a->context;
    scaled *s = wf_allocate(&context->failure, 1, sizeof *s);
    if (!s)
        return NULL;
    s->a = wf_matrix_retain(a);
    s->left = wf_keep_vector(left, "left", context, a->type, &a->rows);
    s->right = wf_keep_vector(right, "right", context, a->type, &a->cols);
    if (right)
        s->halo = wf_halo_plan(context, &a->cols, &a->ghosts, a->ghost);
    s->buffers = wf_halo_buffers_create(&s->halo, wf_size_of(a->type));
    return wf_matrix_unless_failed(wf_derive(
        wf_matrix_create_sharing(a),
        (wf_derivation){"weft_matrix_scale", compute, destroy, s, .reads = {left, right}}));
}
