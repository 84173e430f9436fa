#include "permutation.h"

#include "assembly.h"
#include "move.h"
#include "single_entries.h"

static const char call_name[] = "weft_matrix_permute";

/* The matrix with an entry at each (i, indices[i]). */
static weft_matrix *as_matrix(weft_context *context, const wf_layout *layout,
                              const weft_permutation *permutation, const void *indices,
                              const char *name)
{
    const wf_index_form form = {permutation->index_type == WEFT_INT64, permutation->index_base};
    wf_array *given = indices ? wf_array_of(context, &layout->count,
                                            form.wide ? sizeof(int64_t) : sizeof(int32_t), indices)
                              : NULL;
    weft_matrix *p = wf_matrix_create_split(context, WEFT_FLOAT, layout, layout);
    wf_assemble_single_entries(p, form, given, name);
    wf_array_destroy(given);
    return wf_matrix_unless_failed(p);
}

/* Where each of a lane's rows or columns goes, or NULL if no rank moves any. These are the columns
 * of the transposed permutation matrix, which has a longer row only if an index is repeated. */
static wf_array *invert(weft_context *context, const wf_layout *layout,
                        const weft_permutation *permutation, const void *indices, const char *name)
{
    if (!wf_ranks_max(context, indices != NULL))
        return NULL;
    weft_matrix *p = as_matrix(context, layout, permutation, indices, name);
    if (!p)
        return NULL;
    wf_drawing inverse =
        wf_move_entries(&(wf_move){call_name, p, WEFT_TRANSPOSE, .rows = layout, .cols = layout});
    if (wf_longest_row(context, &layout->count, inverse.start) > 1)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "%s repeats an index", name);
    wf_agree(context); /* or another rank would read a short inverse */
    WF_DESTROY(inverse.start, inverse.origin);
    wf_halo_destroy(&inverse.arrivals);
    weft_matrix_destroy(p);
    return inverse.global;
}

weft_matrix *wf_matrix_permute(weft_matrix *a, const weft_permutation *permutation)
{
    weft_context *context = a->context;
    wf_array *new_row =
        invert(context, &a->rows, permutation, permutation->row, "permutation->row");
    wf_array *new_column =
        invert(context, &a->cols, permutation, permutation->column, "permutation->column");
    wf_halo halo = {0};
    if (new_column)
        halo = wf_halo_plan(context, &a->cols, &a->ghosts, a->ghost);
    wf_halo_buffers of_ghosts = wf_halo_buffers_create(&halo, sizeof(int64_t));
    wf_halo_fetch(context->now, &of_ghosts, new_column);

    weft_matrix *result = wf_matrix_move(&(wf_move){call_name, a, WEFT_AS_IS, &a->rows, &a->cols,
                                                    new_row, new_column, of_ghosts.ghost});
    wf_halo_buffers_destroy(&of_ghosts);
    wf_halo_destroy(&halo);
    WF_DESTROY(new_row, new_column);
    return result;
}
