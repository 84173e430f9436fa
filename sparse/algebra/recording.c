#include "recording.h"

#include "queue.h"

#include <stdlib.h>
#include <string.h>

bool wf_is_recording(const weft_context *context)
{
    return !wf_is_in_job() && context->root->recording;
}

void wf_hold_step(weft_context *context, const wf_step *step)
{
    if (!wf_is_recording(context) || context->depth > 1 || wf_failed(context))
        return;
    weft_graph *graph = context->root->recording;
    if (context != graph->context) {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "%s: a graph cannot hold a matrix that was made asynchronously", step->name);
        return;
    }
    wf_held_step *held = wf_allocate(&context->failure, 1, (int64_t)(sizeof *held + step->bytes));
    if (!held)
        return;
    held->step = *step;
    if (step->bytes > 0)
        held->step.arguments = memcpy(held->arguments, step->arguments, step->bytes);
    for (int k = 0; k < wf_step_vectors(step); k++)
        wf_vector_retain(step->vectors[k].vector);
    for (int k = 0; k < WF_MOST_STEP_MATRICES; k++)
        if (step->matrices[k])
            wf_matrix_retain(step->matrices[k]);
    if (step->retain)
        step->retain(held->step.arguments);
    *graph->end = held;
    graph->end = &held->next;
}

static void let_go(wf_held_step *held)
{
    const wf_step *step = &held->step;
    for (int k = 0; k < wf_step_vectors(step); k++)
        weft_vector_destroy(step->vectors[k].vector);
    for (int k = 0; k < WF_MOST_STEP_MATRICES; k++)
        weft_matrix_destroy(step->matrices[k]);
    if (step->release)
        step->release(step->arguments);
    free(held);
}

static void check_results(wf_spares *spares, const wf_step *step, const wf_placed *placed)
{
    for (int k = 0; k < wf_step_vectors(step); k++)
        if ((step->vectors[k].access & WF_WRITES) && !wf_is_finite(spares, step->type, placed[k]))
            wf_fail(&spares->context->failure, WEFT_BAD_ARGUMENT,
                    "%s produced a NaN or an infinity in vector %s", step->name,
                    step->vectors[k].name);
}

static wf_placed place(weft_context *context, const wf_step_vector *use,
                       const wf_substitute *substitutes)
{
    for (; substitutes && substitutes->vector; substitutes++)
        if (substitutes->vector == use->vector)
            return substitutes->by;
    wf_vector_bring(use->vector, use->name, context);
    return (wf_placed){use->vector->values, &use->vector->layout};
}

static void record(wf_graph *graph, wf_spares *spares, const wf_step *step,
                   const wf_substitute *substitutes)
{
    weft_context *context = spares->context;
    wf_placed placed[WF_MOST_STEP_VECTORS] = {{NULL, NULL}};
    for (int k = 0; k < wf_step_vectors(step); k++)
        placed[k] = place(context, &step->vectors[k], substitutes);
    wf_record_step(graph, spares, step, placed);
    if (wf_chose(context->options.check, "nan"))
        check_results(spares, step, placed);
}

void wf_record_steps(wf_graph *graph, wf_spares *spares, const weft_graph *steps,
                     const wf_substitute *substitutes)
{
    FOR_STEPS(held, steps)
    record(graph, spares, &held->step, substitutes);
}

/* ---- Taking a step ---- */

static void check_alike(weft_context *context, const wf_step *step, const wf_step_vector *use)
{
    const weft_vector *first = step->vectors->vector, *vector = use->vector;
    if (vector->type != step->type || vector->layout.size != first->layout.size ||
        vector->layout.local != first->layout.local)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "%s: vector %s differs from vector %s in type or size", step->name, use->name,
                step->vectors->name);
}

/* Outside a graph, vectors take the split that a step wants, and keep it. */
static bool adopt_vectors(weft_context *context, const wf_step *step)
{
    for (int k = 0; k < wf_step_vectors(step); k++) {
        const wf_step_vector *use = &step->vectors[k];
        if (!wf_vector_bring(use->vector, use->name, context))
            return false;
        if (!use->layout)
            check_alike(context, step, use);
        wf_vector_adopt(use->vector, use->name, context, step->type,
                        use->layout ? use->layout : &step->vectors->vector->layout);
    }
    return !wf_failed(context);
}

void wf_take_step(weft_context *context, const wf_step *step)
{
    if (wf_failed(context) || !adopt_vectors(context, step))
        return;
    wf_spares spares = {.context = context};
    record(context->direct, &spares, step, NULL);
    wf_spares_destroy(&spares);
    wf_hold_step(context, step);
}

weft_status wf_take_local_step(const wf_step *step)
{
    weft_context *context = step->vectors->vector->context;
    if (wf_is_recording(context))
        context = context->root;
    wf_enter(context);
    wf_take_step(context, step);
    return wf_finish(context);
}

/* ---- A graph's life ---- */

weft_status weft_graph_begin(weft_context *context, weft_graph **graph)
{
    if (!graph)
        return wf_refuse("weft_graph_begin: graph is NULL");
    *graph = NULL;
    if (!context)
        return wf_refuse("weft_graph_begin: context is NULL");
    if (context->recording)
        return wf_refuse("weft_graph_begin: the context is recording another graph");
    wf_enter(context);
    weft_graph *made = wf_allocate(&context->failure, 1, sizeof *made);
    const weft_status status = wf_finish_together(context);
    if (status != WEFT_OK || !made) {
        free(made);
        return status;
    }
    *made = (weft_graph){.context = wf_context_retain(context),
                         .references = 1,
                         .end = &made->first,
                         .spares = {.context = context}};
    context->has_failed_while_recording = false;
    *graph = context->recording = made;
    return WEFT_OK;
}

weft_status weft_graph_end(weft_graph *graph)
{
    if (!graph || graph->context->recording != graph)
        return wf_refuse("weft_graph_end: graph is %s", graph ? "not being recorded" : "NULL");
    weft_context *context = graph->context;
    wf_enter(context);
    context->recording = NULL;
    if (context->has_failed_while_recording)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "weft_graph_end: a call failed while the graph was recorded");
    const weft_status status = wf_finish_together(context);
    graph->is_complete = status == WEFT_OK;
    return status;
}

void weft_graph_destroy(weft_graph *graph)
{
    if (!graph || --graph->references > 0)
        return;
    weft_context *context = graph->context;
    wf_enter(context);
    if (context->recording == graph)
        context->recording = NULL;
    while (graph->first) {
        wf_held_step *held = graph->first;
        graph->first = held->next;
        let_go(held);
    }
    wf_spares_destroy(&graph->spares);
    wf_leave(context);
    weft_context_destroy(context);
    free(graph);
}

weft_status weft_graph_replay(weft_graph *graph)
{
    if (!graph || !graph->is_complete)
        return wf_refuse("weft_graph_replay: graph is %s", graph ? "not complete" : "NULL");
    weft_context *context = graph->context;
    wf_enter(context);
    wf_record_steps(context->direct, &graph->spares, graph, NULL);
    FOR_STEPS(held, graph)
    wf_hold_step(context, &held->step);
    return wf_finish_together(context);
}
