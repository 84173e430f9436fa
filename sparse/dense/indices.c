/* Sparse vectors. Every lane has the whole list of indices, and serves those of its own rows. */
#include "call.h"

#include <stdlib.h>

struct weft_indices {
    weft_context *context;
    int references;
    int64_t size, count;
    wf_array *index;
};

static bool check_array(weft_context *context, const weft_index_array *array)
{
    const char *call = "weft_indices_create";
    wf_require(context, (uint64_t)array->size <= INT32_MAX, call,
               "size must be from 0 to 2^31 - 1");
    wf_require(context, array->count >= 0 && array->count <= array->size, call,
               "count must be from 0 to size");
    wf_require(context, array->index || array->count == 0, call, "index is NULL");
    return wf_require_indices(context, array->index_type, array->index_base, array->memory, call);
}

static void read_reports(weft_context *context, const wf_array *on_lanes)
{
    wf_index_report report[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, on_lanes, NULL, report);
    FOR_LANES (lane, context)
        if (report[lane].outside)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "index[%lld] is out of range",
                    (long long)wf_first_position(report[lane].outside));
        else if (report[lane].repeated)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "index holds %lld more than once",
                    (long long)wf_first_position(report[lane].repeated));
}

static wf_array *import(weft_context *context, const weft_index_array *array)
{
    const wf_index_form form = {array->index_type == WEFT_INT64, array->index_base};
    const wf_extent count = wf_each(context, array->count);
    const wf_split split = wf_split_evenly(context, array->size);
    const void *piece[WF_MAX_LANES] = {0};
    FOR_LANES (lane, context)
        piece[lane] = array->index;
    wf_array *given = wf_array_borrow(
        context, &count, form.wide ? sizeof(int64_t) : sizeof(int32_t), piece, array->memory);
    wf_array *uses = wf_array_zeros(context, &split.count, sizeof(uint64_t));
    wf_array *report = wf_array_record(context, sizeof(wf_index_report));
    wf_array *index = wf_array_create(context, &count, sizeof(int32_t));
    WF_RECORD(context->now, import_indices, WF_INDEX, &count, .form = form, .given = given,
              .size = array->size, .first = &split.first, .own = &split.count, .uses = uses,
              .index = index, .report = report);
    read_reports(context, report);
    WF_DESTROY(given, uses, report);
    return index;
}

weft_status weft_indices_create(weft_context *context, const weft_index_array *array,
                                weft_indices **indices)
{
    if (indices)
        *indices = NULL;
    if (!context || !array || !indices)
        return wf_refuse("weft_indices_create: %s is NULL", !context ? "context"
                                                            : array  ? "indices"
                                                                     : "array");
    wf_enter(context);
    weft_indices *made =
        check_array(context, array) ? wf_allocate(&context->failure, 1, sizeof *made) : NULL;
    if (made)
        *made = (weft_indices){wf_context_retain(context), 1, array->size, array->count,
                               import(context, array)};
    const weft_status status = wf_finish(context);
    if (status == WEFT_OK)
        *indices = made;
    else
        weft_indices_destroy(made);
    return status;
}

void weft_indices_destroy(weft_indices *indices)
{
    if (!indices || --indices->references > 0)
        return;
    wf_enter(indices->context);
    wf_array_destroy(indices->index);
    wf_leave(indices->context);
    weft_context_destroy(indices->context);
    free(indices);
}

static void release(void *indices)
{
    weft_indices_destroy(indices);
}

/* ---- The operations ---- */

typedef struct {
    const wf_array *index;
    bool conjugates;
} listing;

static wf_panel on_every_lane(wf_panel_work *work, const wf_panel *x)
{
    const wf_split everywhere = wf_on_every_lane(work->context, x->rows);
    return wf_panel_fetch(work, x, &everywhere);
}

/* Of several lanes, each gives its own rows and zeros. */
static void record_gather(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const listing *list = frame->arguments;
    const wf_panel *x = &frame->of[WF_OUTPUT];
    const wf_split everywhere = wf_on_every_lane(work->context, x->rows);
    const bool is_alone = work->context->lanes == 1;
    const wf_panel term = is_alone ? *x : wf_panel_scratch(work, &everywhere, x->rows, x->cols);
    wf_panel_add(work, &frame->of[WF_INPUT], &term, (wf_addition){.index = list->index});
    if (is_alone)
        return;
    const wf_panel sum = wf_panel_sum_lanes(work, &term);
    wf_panel_deliver(work, &wf_one, &sum, &wf_zero, x);
}

static void record_scatter(const wf_dense_frame *frame)
{
    const listing *list = frame->arguments;
    const wf_panel x = on_every_lane(frame->work, &frame->of[WF_INPUT]);
    wf_panel_add(frame->work, &x, &frame->of[WF_OUTPUT],
                 (wf_addition){&frame->alpha, &frame->beta, list->index, .scatters = true});
}

static void record_dot(const wf_dense_frame *frame)
{
    wf_panel_work *work = frame->work;
    const listing *list = frame->arguments;
    const wf_panel x = on_every_lane(work, &frame->of[WF_INPUT]);
    const wf_panel *y = &frame->of[WF_SECOND_INPUT], *result = &frame->of[WF_OUTPUT];
    WF_RECORD(work->graph, indexed_dot, wf_variant_of(work->type), &x.split.count,
              .index = list->index, .first = &y->split.first, .own = &y->split.count,
              .conjugates = list->conjugates, WF_PANEL(x, &x), WF_PANEL(y, y),
              .results = &result->split.count, WF_PANEL(result, result));
}

static void take(wf_dense_call *call, weft_indices *indices, void (*record)(const wf_dense_frame *),
                 bool conjugates)
{
    const listing list = {indices->index, conjugates};
    wf_dense_take(call, &(wf_dense_step){record, WF_ARGUMENTS(list),
                                         .scatters = record == record_scatter, .object = indices,
                                         .references = &indices->references, .destroy = release});
}

/* The whole of a public call that moves rows between X and Y. */
static weft_status move(weft_indices *indices, const wf_dense_operands *operands, bool scatters)
{
    if (!indices)
        return wf_refuse("%s: indices is NULL", operands->name);
    const weft_dense *output = operands->of[WF_OUTPUT].view;
    wf_enter(indices->context);
    wf_dense_call *call = wf_dense_begin(indices->context, NULL, operands);
    if (call &&
        wf_dense_has_shape(call, scatters ? WF_INPUT : WF_OUTPUT, indices->count, output->cols) &&
        wf_dense_has_shape(call, scatters ? WF_OUTPUT : WF_INPUT, indices->size, output->cols))
        take(call, indices, scatters ? record_scatter : record_gather, false);
    wf_dense_end(call);
    return wf_finish(indices->context);
}

weft_status weft_gather(weft_indices *indices, weft_dense *y, weft_dense *x)
{
    return move(indices, &(wf_dense_operands){"weft_gather", .of = {{"x", x}, {"y", y}}}, false);
}

weft_status weft_scatter(weft_indices *indices, weft_dense *x, weft_dense *y)
{
    return move(indices,
                &(wf_dense_operands){"weft_scatter", {{"y", y}, {"x", x}}, .alpha = weft_real(1)},
                true);
}

weft_status weft_sparse_axpy(weft_scalar alpha, weft_indices *indices, weft_dense *x, weft_dense *y)
{
    return move(indices,
                &(wf_dense_operands){"weft_sparse_axpy", {{"y", y}, {"x", x}}, alpha, weft_real(1)},
                true);
}

weft_status weft_sparse_dot(weft_transposition op, weft_indices *indices, weft_dense *x,
                            weft_dense *y, weft_dense *result)
{
    if (!indices)
        return wf_refuse("weft_sparse_dot: indices is NULL");
    weft_context *context = indices->context;
    wf_enter(context);
    if (op != WEFT_TRANSPOSE && op != WEFT_CONJUGATE_TRANSPOSE)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "weft_sparse_dot: op must be WEFT_TRANSPOSE or WEFT_CONJUGATE_TRANSPOSE");
    wf_dense_call *call = wf_dense_begin(
        context, NULL,
        &(wf_dense_operands){"weft_sparse_dot", .of = {{"result", result}, {"x", x}, {"y", y}}});
    if (call && wf_dense_has_shape(call, WF_OUTPUT, 1, 1) &&
        wf_dense_has_shape(call, WF_INPUT, indices->count, 1) &&
        wf_dense_has_shape(call, WF_SECOND_INPUT, indices->size, 1))
        take(call, indices, record_dot, op == WEFT_CONJUGATE_TRANSPOSE);
    wf_dense_end(call);
    return wf_finish_together(context);
}
