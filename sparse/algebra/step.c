#include "step.h"

void wf_take_step(weft_context *context, const wf_step *step)
{
    wf_step_call call = {context->direct, step->arguments, step->type, NULL, {NULL}};
    for (int k = 0; k < WF_MOST_STEP_VECTORS && step->vectors[k].name; k++) {
        const wf_step_vector *use = &step->vectors[k];
        if (!wf_vector_bring(use->vector, use->name, context))
            return;
        if (k == 0)
            call.layout = use->layout ? use->layout : &use->vector->layout;
        call.values[k] = wf_vector_adopt(use->vector, use->name, context, step->type,
                                         use->layout ? use->layout : call.layout);
    }
    if (!wf_failed(context))
        step->record(&call);
}
