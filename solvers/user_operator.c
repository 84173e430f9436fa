/* A graph of device operations is recorded straight into the solver's loop, on the method's
 * vectors. Any other graph, and a callback, runs on the caller's thread between its segments. */
#include "user_operator.h"

#include "algebra/derivation.h"

#include <stdlib.h>

static bool is_inner(const wf_user_operator *op, const weft_vector *vector)
{
    return vector != op->given.input && vector != op->given.output;
}

/* 0 if the step does not use the vector. */
static int access_to(const wf_step *step, const weft_vector *vector)
{
    int access = 0;
    for (int k = 0; k < wf_step_vectors(step); k++)
        if (step->vectors[k].vector == vector)
            access |= (int)step->vectors[k].access;
    return access;
}

/* Such a matrix reads the vector itself, and not the solver's in its place. */
static bool makes_matrix_from(const weft_graph *graph, const weft_vector *vector)
{
    FOR_STEPS(held, graph)
    if (wf_recomputes_from(&held->step, vector))
        return true;
    return false;
}

/* NULL if the graph is a map from its input to its output. */
static const char *fault_of(const weft_operator *given, const weft_context *context)
{
    if (!given->graph->is_complete)
        return "is not complete";
    if (given->graph->context != context)
        return "belongs to another context";
    if (!given->input || !given->output || given->input == given->output)
        return "needs an input and an output that differ";
    if (makes_matrix_from(given->graph, given->input) ||
        makes_matrix_from(given->graph, given->output))
        return "must not make a matrix from its input or its output";
    int to_input = 0, first_to_output = 0;
    FOR_STEPS(held, given->graph)
    {
        to_input |= access_to(&held->step, given->input);
        first_to_output = first_to_output ? first_to_output : access_to(&held->step, given->output);
    }
    if (to_input != WF_READS)
        return "must read its input, and not write it";
    return first_to_output == WF_WRITES ? NULL : "must write all of its output before it reads it";
}

static void take_graph(wf_user_operator *op, const weft_operator *given)
{
    const wf_operator_setting *setting = &op->setting;
    weft_context *context = setting->context;
    const char *fault = fault_of(given, context);
    if (fault) {
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "the %s's graph %s", setting->role, fault);
        return;
    }
    op->given = *given; /* the graph keeps both vectors */
    given->graph->references++;
    wf_vector_adopt(given->input, "input", context, setting->type, &setting->rows);
    wf_vector_adopt(given->output, "output", context, setting->type, &setting->rows);
    op->needs_host = wf_chose(context->options.check, "nan");
    op->heeds_guard = true;
    FOR_STEPS(held, given->graph)
    {
        op->needs_host |= held->step.needs_host;
        op->heeds_guard &= held->step.heeds_guard;
    }
}

static weft_vector *make_vector(const wf_operator_setting *setting)
{
    weft_context *context = setting->context;
    weft_vector *made = NULL;
    if (wf_agree(context) &&
        wf_pass_on(weft_vector_create(context, setting->type, setting->rows.local, &made),
                   &context->failure))
        wf_vector_adopt(made, "x", context, setting->type, &setting->rows);
    return made;
}

static void take_callback(wf_user_operator *op, const weft_operator *given)
{
    op->given = (weft_operator){.callback = given->callback, .data = given->data};
    op->given.input = make_vector(&op->setting);
    op->given.output = make_vector(&op->setting);
    op->needs_host = true;
}

wf_user_operator *wf_user_operator_create(const weft_operator *given,
                                          const wf_operator_setting *setting)
{
    weft_context *context = setting->context;
    wf_user_operator *op = wf_allocate(&context->failure, 1, sizeof *op);
    if (op) {
        *op = (wf_user_operator){.setting = *setting, .spares = {.context = context}};
        (given->graph ? take_graph : take_callback)(op, given);
    }
    if (wf_agree(context))
        return op;
    wf_user_operator_destroy(op);
    return NULL;
}

void wf_user_operator_destroy(wf_user_operator *op)
{
    if (!op)
        return;
    wf_spares_destroy(&op->spares);
    weft_graph_destroy(op->given.graph);
    if (op->given.callback) {
        weft_vector_destroy(op->given.input);
        weft_vector_destroy(op->given.output);
    }
    free(op);
}

/* ---- Following the graph's objects ---- */

int64_t wf_user_operator_stamp(const wf_user_operator *op)
{
    int64_t stamp = 0;
    if (!op || op->needs_host)
        return stamp;
    FOR_STEPS(held, op->given.graph)
    {
        const wf_step *step = &held->step;
        for (int k = 0; k < WF_MOST_STEP_MATRICES; k++)
            stamp += step->matrices[k] ? step->matrices[k]->storage_version : 0;
        for (int k = 0; k < wf_step_vectors(step); k++)
            if (is_inner(op, step->vectors[k].vector))
                stamp += wf_array_serial(step->vectors[k].vector->values);
    }
    return stamp;
}

int64_t wf_user_operator_update(wf_user_operator *op)
{
    if (!op || !op->given.graph)
        return 0;
    weft_context *context = op->setting.context;
    int64_t versions = 0;
    FOR_STEPS(held, op->given.graph)
    {
        const wf_step *step = &held->step;
        for (int k = 0; k < WF_MOST_STEP_MATRICES; k++)
            versions += step->matrices[k] ? step->matrices[k]->version : 0;
        for (int k = 0; k < wf_step_vectors(step); k++)
            wf_vector_bring(step->vectors[k].vector, step->vectors[k].name, context);
    }
    const int64_t stamp = wf_failed(context) ? -1 : wf_user_operator_stamp(op);
    op->layout_version += wf_ranks_max(context, stamp != op->stamp);
    op->stamp = stamp;
    return versions + op->layout_version;
}

bool wf_user_operator_uses(const wf_user_operator *op, const weft_vector *vector)
{
    if (!op || !op->given.graph || !is_inner(op, vector))
        return false;
    FOR_STEPS(held, op->given.graph)
    if (access_to(&held->step, vector))
        return true;
    return makes_matrix_from(op->given.graph, vector);
}

/* ---- Applying it ---- */

typedef struct {
    wf_user_operator *op;
    wf_placed x, y;
} application;

static void record_graph(const application *a, wf_graph *graph)
{
    const weft_operator *given = &a->op->given;
    wf_record_steps(graph, &a->op->spares, given->graph,
                    (wf_substitute[]){{given->input, a->x}, {given->output, a->y}, {0}});
}

static weft_status call_user(void *argument)
{
    const weft_operator *given = argument;
    return given->callback(given->data, given->input, given->output);
}

/* The callback's own calls may move its vectors, and the methods' must stay. */
static void run_callback(const application *a)
{
    wf_user_operator *op = a->op;
    weft_context *context = op->setting.context;
    weft_vector *x = op->given.input, *y = op->given.output;
    if (wf_vector_bring(x, "x", context))
        wf_record_move(context->direct, &op->spares, x->type, a->x,
                       (wf_placed){x->values, &x->layout});
    if (!wf_agree(context))
        return;
    const weft_status status = wf_call_out(context, call_user, &op->given);
    if (status != WEFT_OK)
        wf_fail(&context->failure, status, "the %s's callback failed", op->setting.role);
    else if (wf_vector_bring(y, "y", context))
        wf_record_move(context->direct, &op->spares, y->type, (wf_placed){y->values, &y->layout},
                       a->y);
}

/* A method that has blown up finds that out by itself, if x is handed on as it is. */
static void apply_on_host(void *argument)
{
    const application *a = argument;
    const wf_operator_setting *setting = &a->op->setting;
    weft_context *context = setting->context;
    const int64_t stamp = setting->watch.stamp(setting->watch.solver);
    if (wf_ranks_max(context, !wf_is_finite(&a->op->spares, setting->type, a->x)))
        wf_record_move(context->direct, &a->op->spares, setting->type, a->x, a->y);
    else if (a->op->given.graph)
        record_graph(a, context->direct);
    else
        run_callback(a);
    if (setting->watch.stamp(setting->watch.solver) != stamp)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "the %s has rearranged a matrix or a vector that the solver is using",
                setting->role);
    wf_agree(context);
}

void wf_user_operator_record(wf_user_operator *op, wf_graph *graph, wf_product product)
{
    const weft_type type = op->setting.type;
    const wf_layout *rows = &op->setting.rows;
    const bool is_plain = product.alpha.re == 1 && product.beta.re == 0 && !product.w;
    const bool writes_y = is_plain && (op->needs_host || op->heeds_guard);
    wf_array *image = writes_y ? product.y : wf_spare_vector(&op->spares, type, rows);
    application a = {op, {(wf_array *)product.x, rows}, {image, rows}};
    if (op->needs_host)
        wf_graph_call_back(graph, apply_on_host, &a, sizeof a);
    else
        record_graph(&a, graph);
    product.x = image;
    if (!writes_y)
        wf_record_combination(graph, type, &rows->count, NULL, product);
}
