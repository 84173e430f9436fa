#include "call.h"

#include <stdlib.h>
#include <string.h>

enum { ALPHA = WF_DENSE_ROLES, BETA, OPERANDS };

typedef struct {
    const char *name;
    weft_dense view;  /* with no store if there is no such operand */
    wf_layout layout; /* of its store, when the step was taken */
} operand;

struct wf_dense_call {
    int references;
    const char *name;
    wf_panel_work work;
    operand of[OPERANDS];
    wf_number alpha, beta;
    wf_dense_step step;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is declared here */
#define FOR_OPERANDS(each, call)                                                                   \
    for (operand *each = (call)->of; each < (call)->of + OPERANDS; each++)                         \
        if (each->view.store)

#define REFUSE(call, format, ...)                                                                  \
    wf_fail(&(call)->work.context->failure, WEFT_BAD_ARGUMENT, "%s: " format, (call)->name,        \
            __VA_ARGS__)

static bool bring(weft_context *context, wf_store *store, const char *name)
{
    if (!wf_vector_bring(store->vector, name, context))
        return false;
    if (!store->workspace || store->workspace->context != context) {
        wf_workspace_release(store->workspace);
        store->workspace = wf_workspace_of(context);
    }
    return !store->lent || wf_accept_memory(context, store->memory);
}

/* The output comes first. */
static bool add_operand(wf_dense_call *call, int role, const char *name, const weft_dense *view)
{
    const operand *output = &call->of[WF_OUTPUT];
    if (!view)
        return REFUSE(call, "%s is NULL", name);
    if (wf_context_of(view)->root != call->work.context->root)
        return REFUSE(call, "%s belongs to another context", name);
    if (view->store->vector->type != call->work.type)
        return REFUSE(call, "%s is not of the type of the other operands", name);
    if (output->view.store && wf_dense_overlap(&output->view, view))
        return REFUSE(call, "%s overlaps %s", name, output->name);
    call->of[role].name = name;
    call->of[role].view = *view;
    view->store->references++;
    return bring(call->work.context, view->store, name);
}

static bool add_scalar(wf_dense_call *call, int role, const char *name, weft_scalar scalar)
{
    if (!wf_is_complex(call->work.type) && scalar.value.im != 0)
        return REFUSE(call, "real operands need a real %s", name);
    return !scalar.times ||
           (add_operand(call, role, name, scalar.times) && wf_dense_has_shape(call, role, 1, 1));
}

wf_dense_call *wf_dense_begin(weft_context *context, const weft_matrix *matrix,
                              const wf_dense_operands *operands)
{
    wf_dense_call *call = wf_allocate(&context->failure, 1, sizeof *call);
    if (!call)
        return NULL;
    const weft_dense *output = operands->of[WF_OUTPUT].view;
    call->references = 1;
    call->name = operands->name;
    call->alpha = (wf_number){operands->alpha.value.re, operands->alpha.value.im};
    call->beta = (wf_number){operands->beta.value.re, operands->beta.value.im};
    call->work.context = context;
    call->work.workspace = wf_workspace_of(context);
    if (matrix || output)
        call->work.type = matrix ? matrix->type : output->store->vector->type;
    for (int role = 0; role < WF_DENSE_ROLES && !wf_failed(context); role++)
        if (operands->of[role].name)
            add_operand(call, role, operands->of[role].name, operands->of[role].view);
    if (!wf_failed(context) && add_scalar(call, ALPHA, "alpha", operands->alpha))
        add_scalar(call, BETA, "beta", operands->beta);
    if (!wf_failed(context))
        return call;
    wf_dense_end(call);
    return NULL;
}

void wf_dense_end(wf_dense_call *call)
{
    if (!call || --call->references > 0)
        return;
    weft_context *context = wf_context_retain(call->work.context);
    wf_enter(context);
    wf_panel_work_destroy(&call->work);
    FOR_OPERANDS(each, call)
    wf_store_release(each->view.store);
    wf_leave(context);
    weft_context_destroy(context);
    free((void *)call->step.arguments);
    free(call);
}

bool wf_dense_has_shape(wf_dense_call *call, wf_dense_role role, int64_t rows, int64_t cols)
{
    const operand *given = &call->of[role];
    return (given->view.rows == rows && given->view.cols == cols) ||
           REFUSE(call, "%s is %lld x %lld on rank %d, but must be %lld x %lld", given->name,
                  (long long)given->view.rows, (long long)given->view.cols,
                  call->work.context->rank, (long long)rows, (long long)cols);
}

static bool has_all_rows(const weft_dense *view)
{
    return view->rows == view->store->vector->layout.local;
}

void wf_dense_prefer(wf_dense_call *call, wf_dense_role role, const wf_split *split)
{
    const weft_dense *view = &call->of[role].view;
    if (call->work.context->lanes > 1 && has_all_rows(view))
        wf_store_resplit(view->store, split);
}

wf_split wf_dense_split(const wf_dense_call *call, wf_dense_role role)
{
    const weft_dense *view = &call->of[role].view;
    return wf_panel_of(call->work.context, view, NULL, &view->store->vector->layout).split;
}

/* ---- The step, whose arguments are the call's address ---- */

static wf_dense_call *call_of(const void *arguments)
{
    return *(wf_dense_call *const *)arguments;
}

static void make_factor(wf_dense_call *call, wf_number value, const wf_panel *times,
                        wf_factor *factor)
{
    factor->value = value;
    if (times->rows == 0)
        return;
    const wf_split everywhere = wf_on_every_lane(call->work.context, 1);
    const wf_panel fetched = wf_panel_fetch(&call->work, times, &everywhere);
    factor->times = fetched.values;
    factor->offset = fetched.offset;
}

static void record(const wf_step_call *step)
{
    wf_dense_call *call = call_of(step->arguments);
    wf_dense_frame frame = {.work = &call->work, .arguments = call->step.arguments};
    wf_panel times[OPERANDS - ALPHA] = {0};
    wf_array *const *next_vector = step->values;
    call->work.graph = step->graph;
    call->work.scratch_in_use = 0;
    FOR_OPERANDS(each, call)
    {
        const wf_store *store = each->view.store;
        const ptrdiff_t role = each - call->of;
        *(role < ALPHA ? &frame.of[role] : &times[role - ALPHA]) =
            wf_panel_of(call->work.context, &each->view,
                        wf_views_vector(store) ? *next_vector++ : store->own.values, &each->layout);
        if (store->is_mirrored)
            wf_mirror_copy(&each->view, false);
    }
    make_factor(call, call->alpha, &times[0], &frame.alpha);
    make_factor(call, call->beta, &times[1], &frame.beta);
    call->step.record(&frame);
    if (call->of[WF_OUTPUT].view.store->is_mirrored)
        wf_mirror_copy(&call->of[WF_OUTPUT].view, true);
}

static void retain(const void *arguments)
{
    wf_dense_call *call = call_of(arguments);
    call->references++;
    FOR_OPERANDS(each, call)
    each->view.store->graphs++;
    if (call->step.object)
        ++*call->step.references;
}

static void release(const void *arguments)
{
    wf_dense_call *call = call_of(arguments);
    FOR_OPERANDS(each, call)
    each->view.store->graphs--;
    if (call->step.object)
        call->step.destroy(call->step.object);
    wf_dense_end(call);
}

static wf_access access_of(const wf_dense_call *call, const operand *given)
{
    if (given != &call->of[WF_OUTPUT])
        return WF_READS;
    const bool is_overwritten = call->beta.re == 0 && call->beta.im == 0 && !call->step.scatters;
    return is_overwritten && has_all_rows(&given->view) && given->view.cols > 0 ? WF_WRITES
                                                                                : WF_UPDATES;
}

void wf_dense_take(wf_dense_call *call, const wf_dense_step *step)
{
    void *arguments = wf_allocate(&call->work.context->failure, (int64_t)step->bytes, 1);
    if (arguments && step->arguments)
        memcpy(arguments, step->arguments, step->bytes);
    call->step = *step;
    call->step.arguments = arguments;

    wf_dense_call *const address[] = {call};
    wf_step taken = {.name = call->name,
                     .record = record,
                     WF_ARGUMENTS(address),
                     .needs_host = step->needs_host,
                     .type = call->work.type,
                     .matrices = {step->matrix},
                     .retain = retain,
                     .release = release};
    wf_step_vector *next = taken.vectors;
    FOR_OPERANDS(each, call)
    {
        const wf_store *store = each->view.store;
        each->layout = store->vector->layout;
        taken.needs_host |= store->is_mirrored;
        if (wf_views_vector(store))
            *next++ =
                (wf_step_vector){each->name, store->vector, access_of(call, each), &each->layout};
    }
    wf_take_step(call->work.context, &taken);
}
