/* Y = alpha X + beta Y */
#include "call.h"

static void record_addition(const wf_dense_frame *frame)
{
    wf_panel_deliver(frame->work, &frame->alpha, &frame->of[WF_INPUT], &frame->beta,
                     &frame->of[WF_OUTPUT]);
}

weft_status weft_dense_add(weft_scalar alpha, weft_dense *x, weft_scalar beta, weft_dense *y)
{
    if (!y)
        return wf_refuse("weft_dense_add: y is NULL");
    weft_context *context = wf_context_of(y);
    wf_enter(context);
    wf_dense_call *call = wf_dense_begin(
        context, NULL, &(wf_dense_operands){"weft_dense_add", {{"y", y}, {"x", x}}, alpha, beta});
    if (call && wf_dense_has_shape(call, WF_INPUT, y->rows, y->cols))
        wf_dense_take(call, &(wf_dense_step){.record = record_addition});
    wf_dense_end(call);
    return wf_finish(context);
}
