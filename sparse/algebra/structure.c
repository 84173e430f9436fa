/* The public calls of weft_structure.h that make a matrix. */
#include "checks.h"
#include "derivation.h"
#include "diagonal.h"
#include "permutation.h"
#include "scaled.h"
#include "selection.h"
#include "transpose.h"

/* Enters the context of `a`, or returns NULL after refusing the call. */
static weft_context *enter(const char *call, const weft_matrix *a, weft_matrix **result)
{
    if (result)
        *result = NULL;
    if (!a || !result) {
        wf_refuse("%s: %s is NULL", call, a ? "result" : "a");
        return NULL;
    }
    wf_enter(a->context);
    return a->context;
}

weft_status weft_matrix_transpose(weft_matrix *a, weft_transposition how, weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    wf_require_transposition(context, how, __func__, "how");
    const bool is_valid = wf_require_same(context, how, __func__, "how");
    return wf_deliver_derived(context, is_valid ? wf_matrix_transpose(a, how) : NULL, result);
}

weft_status weft_matrix_part(weft_matrix *a, weft_part part, weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    const bool is_valid =
        wf_require(context, (unsigned)part <= WEFT_DIAGONAL, __func__, "part is not a weft_part");
    return wf_deliver_derived(context, is_valid ? wf_matrix_part(a, part) : NULL, result);
}

weft_status weft_matrix_identity(weft_matrix *a, weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    return wf_deliver_derived(
        context, wf_matrix_diagonal(context, a->type, &a->rows, &a->cols, NULL), result);
}

weft_status weft_matrix_from_diagonal(weft_vector *d, weft_matrix **result)
{
    if (result)
        *result = NULL;
    if (!d || !result)
        return wf_refuse("%s: %s is NULL", __func__, d ? "result" : "d");
    weft_context *context = d->context;
    wf_enter(context);
    return wf_deliver_derived(
        context, wf_matrix_diagonal(context, d->type, &d->layout, &d->layout, d), result);
}

weft_status weft_matrix_scale(weft_vector *left, weft_matrix *a, weft_vector *right,
                              weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    const bool is_valid = wf_require_same(context, !right, __func__, "whether right is NULL");
    return wf_deliver_derived(context, is_valid ? wf_matrix_scale(left, a, right) : NULL, result);
}

weft_status weft_matrix_permute(weft_matrix *a, const weft_permutation *permutation,
                                weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    wf_require(context, permutation, __func__, "permutation is NULL");
    const bool is_valid =
        permutation && wf_require_indices(context, permutation->index_type, permutation->index_base,
                                          permutation->memory, __func__);
    return wf_deliver_derived(context, is_valid ? wf_matrix_permute(a, permutation) : NULL, result);
}

weft_status weft_matrix_prune(weft_matrix *a, weft_pruning rule, double threshold,
                              weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    wf_require(context, (unsigned)rule <= WEFT_RELATIVE_TO_DIAGONAL, __func__,
               "rule is not a weft_pruning");
    wf_require(context, threshold >= 0, __func__, "threshold must be 0 or more");
    wf_require(context, rule == WEFT_ABSOLUTE || a->rows.size == a->cols.size, __func__,
               "a threshold relative to the diagonal needs a square matrix");
    const bool is_valid = wf_require_same(context, rule, __func__, "rule");
    return wf_deliver_derived(context, is_valid ? wf_matrix_prune(a, rule, threshold) : NULL,
                              result);
}

weft_status weft_matrix_keep_largest(weft_matrix *a, int64_t k, weft_matrix **result)
{
    weft_context *context = enter(__func__, a, result);
    if (!context)
        return WEFT_BAD_ARGUMENT;
    const bool is_valid = wf_require(context, k >= 0, __func__, "k must be 0 or more");
    return wf_deliver_derived(context, is_valid ? wf_matrix_keep_largest(a, k) : NULL, result);
}
