#include "derivation.h"

#include "recording.h"

#include <weft/weft_algebra.h>

#include <stdio.h>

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

static void check_finite(weft_matrix *result)
{
    wf_failure *failure = &result->context->failure;
    wf_matrix_measure(result);
    if (!wf_failed(result->context))
        return;
    char message[WF_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%.80s: %.900s", result->derivation->name,
                   failure->message);
    wf_replace_failure(failure, failure->status, message);
}

void wf_recompute(weft_matrix *result)
{
    weft_context *context = result->context;
    if (wf_failed(context))
        return;
    result->derivation->compute(result->derivation->self, result);
    wf_matrix_values_changed(result);
    if (wf_chose(context->options.check, "nan") && wf_agree(context))
        check_finite(result);
}

static void recompute_for_user(weft_matrix *result)
{
    wf_derivation *how = result->derivation;
    if (how->prepare && !wf_failed(result->context)) {
        how->prepare(how->self, result);
        how->prepare = NULL;
    }
    wf_recompute(result);
}

typedef struct {
    weft_matrix *result;
} recomputation;

static void record_recomputation(const wf_step_call *call)
{
    recompute_for_user(((const recomputation *)call->arguments)->result);
}

bool wf_recomputes_from(const wf_step *step, const weft_vector *vector)
{
    if (step->record != record_recomputation)
        return false;
    const wf_derivation *how = step->matrices[0]->derivation;
    return how->reads[0] == vector || how->reads[1] == vector;
}

static void hold_recomputation(weft_matrix *result)
{
    const recomputation arguments = {result};
    wf_hold_step(result->context, &(wf_step){.name = result->derivation->name,
                                             .record = record_recomputation,
                                             WF_ARGUMENTS(arguments),
                                             .needs_host = true,
                                             .matrices = {result}});
}

weft_status wf_deliver_derived(weft_context *context, weft_matrix *made, weft_matrix **matrix)
{
    if (made && made->derivation)
        hold_recomputation(made);
    return wf_matrix_deliver(context, made, matrix);
}

weft_status weft_matrix_recompute(weft_matrix *result)
{
    if (!result)
        return wf_refuse("weft_matrix_recompute: result is NULL");
    weft_context *context = result->context;
    wf_enter(context);
    if (result->derivation) {
        recompute_for_user(result);
        hold_recomputation(result);
    } else {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "weft_matrix_recompute: result was not made from other matrices");
    }
    return wf_finish_together(context);
}
