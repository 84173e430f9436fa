#include "derivation.h"

#include <weft/weft_algebra.h>

weft_matrix *wf_derive(weft_matrix *result, wf_derivation derivation)
{
    if (result)
        result->derivation = wf_allocate(&result->context->failure, 1, sizeof derivation);
    if (!result || !result->derivation) {
        derivation.destroy(derivation.self);
        return result;
    }
    *result->derivation = derivation;
    wf_recompute(result);
    return result;
}

void wf_recompute(weft_matrix *result)
{
    if (wf_failed(result->context))
        return;
    result->derivation->compute(result->derivation->self, result);
    wf_matrix_values_changed(result);
}

weft_status wf_deliver_derived(weft_context *context, weft_matrix *made, weft_matrix **matrix)
{
    return wf_matrix_deliver(context, made, matrix);
}

weft_status weft_matrix_recompute(weft_matrix *result)
{
    if (!result)
        return wf_refuse("weft_matrix_recompute: result is NULL");
    weft_context *context = result->context;
    wf_enter(context);
    if (result->derivation)
        wf_recompute(result);
    else
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "weft_matrix_recompute: result was not made from other matrices");
    return wf_finish_together(context);
}
