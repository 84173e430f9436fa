/* The public operations on vectors alone: Weft's, and the user's codelets. */
#include "../product.h"
#include "step.h"
#include "user_codelet.h"

#include <string.h>

static void record_fill(const wf_step_call *call)
{
    const double *value = call->arguments;
    WF_RECORD(call->graph, fill, wf_variant_of(call->type), &call->layout->count,
              .value = {*value, 0}, .y = call->values[0]);
}

weft_status weft_vector_fill(weft_vector *vector, double value)
{
    if (!vector)
        return wf_refuse("weft_vector_fill: vector is NULL");
    return wf_take_local_step(&(wf_step){.name = "weft_vector_fill",
                                         .record = record_fill,
                                         WF_ARGUMENTS(value),
                                         .heeds_guard = true,
                                         .type = vector->type,
                                         .vectors = {{"y", vector, WF_WRITES, NULL}}});
}

static void record_copy(const wf_step_call *call)
{
    if (call->values[0] != call->values[1])
        WF_RECORD(call->graph, copy, wf_variant_of(call->type), &call->layout->count,
                  .x = call->values[0], .y = call->values[1]);
}

weft_status weft_vector_copy(weft_vector *x, weft_vector *y)
{
    if (!x)
        return wf_refuse("weft_vector_copy: vector x is NULL");
    return wf_take_local_step(
        &(wf_step){.name = "weft_vector_copy",
                   .record = record_copy,
                   .heeds_guard = true,
                   .type = x->type,
                   .vectors = {{"x", x, WF_READS, NULL}, {"y", y, WF_WRITES, NULL}}});
}

typedef struct {
    wf_number alpha, beta;
} factors;

/* The vectors are x, y and perhaps d. */
static void record_combination(const wf_step_call *call)
{
    const factors *of = call->arguments;
    wf_record_combination(
        call->graph, call->type, &call->layout->count, call->values[2],
        (wf_product){
            .alpha = of->alpha, .x = call->values[0], .beta = of->beta, .y = call->values[1]});
}

weft_status weft_vector_combine_complex(weft_complex alpha, weft_vector *x, weft_complex beta,
                                        weft_vector *y)
{
    if (!x)
        return wf_refuse("weft_vector_combine: vector x is NULL");
    if (!wf_is_complex(x->type) && (alpha.im != 0 || beta.im != 0))
        return wf_refuse("weft_vector_combine: real vectors need a real alpha and beta");
    const factors arguments = {{alpha.re, alpha.im}, {beta.re, beta.im}};
    const wf_access y_access = beta.re == 0 && beta.im == 0 ? WF_WRITES : WF_UPDATES;
    return wf_take_local_step(
        &(wf_step){.name = "weft_vector_combine",
                   .record = record_combination,
                   WF_ARGUMENTS(arguments),
                   .heeds_guard = true,
                   .type = x->type,
                   .vectors = {{"x", x, WF_READS, NULL}, {"y", y, y_access, NULL}}});
}

weft_status weft_vector_combine(double alpha, weft_vector *x, double beta, weft_vector *y)
{
    return weft_vector_combine_complex((weft_complex){alpha, 0}, x, (weft_complex){beta, 0}, y);
}

weft_status weft_vector_multiply(weft_vector *d, weft_vector *x, weft_vector *y)
{
    if (!x)
        return wf_refuse("weft_vector_multiply: vector x is NULL");
    const factors arguments = {.alpha = {1, 0}};
    return wf_take_local_step(&(wf_step){.name = "weft_vector_multiply",
                                         .record = record_combination,
                                         WF_ARGUMENTS(arguments),
                                         .heeds_guard = true,
                                         .type = x->type,
                                         .vectors = {{"x", x, WF_READS, NULL},
                                                     {"y", y, WF_WRITES, NULL},
                                                     {"d", d, WF_READS, NULL}}});
}

/* ---- Codelets ---- */

_Static_assert((int)WEFT_MOST_CODELET_VECTORS <= (int)WF_MOST_STEP_VECTORS &&
                   (int)WEFT_READ == (int)WF_READS && (int)WEFT_WRITE == (int)WF_WRITES,
               "a codelet's vectors are those of a step");

typedef struct {
    weft_codelet codelet;
    char argument[WEFT_MOST_CODELET_BYTES];
} codelet_call;

static void record_codelet(const wf_step_call *call)
{
    const codelet_call *of = call->arguments;
    wf_graph_call_codelet(call->graph, &of->codelet, &call->layout->first, &call->layout->count,
                          call->values, of->argument);
}

/* NULL if there is nothing wrong. */
static const char *fault_of(const weft_codelet *codelet, weft_vector *const *vectors,
                            const void *argument)
{
    if (!codelet || !codelet->name)
        return "codelet or its name is NULL";
    for (int k = 0; k < wf_codelet_vectors(codelet); k++)
        if ((unsigned)codelet->access[k] > WEFT_READ_WRITE)
            return "an access is not a weft_access";
    if (!codelet->access[0])
        return "the codelet has no access, and so no vector";
    if (!vectors || !vectors[0])
        return "vectors or its first is NULL";
    if (codelet->argument_size > WEFT_MOST_CODELET_BYTES)
        return "argument_size is over WEFT_MOST_CODELET_BYTES";
    if (codelet->argument_size > 0 && !argument)
        return "argument is NULL";
    if (vectors[0]->context->on_gpu)
        return codelet->gpu ? NULL : "the context runs on a GPU, and the codelet's gpu is NULL";
    return codelet->cpu ? NULL : "the context runs on the CPU, and the codelet's cpu is NULL";
}

weft_status weft_codelet_run(const weft_codelet *codelet, weft_vector *const *vectors,
                             const void *argument)
{
    static const char *const names[WEFT_MOST_CODELET_VECTORS] = {"0", "1", "2", "3",
                                                                 "4", "5", "6", "7"};
    const char *fault = fault_of(codelet, vectors, argument);
    if (fault)
        return wf_refuse("weft_codelet_run: %s", fault);
    codelet_call arguments = {.codelet = *codelet};
    if (codelet->argument_size > 0)
        memcpy(arguments.argument, argument, codelet->argument_size);
    wf_step step = {.name = codelet->name,
                    .record = record_codelet,
                    WF_ARGUMENTS(arguments),
                    .heeds_guard = !vectors[0]->context->on_gpu,
                    .type = vectors[0]->type};
    for (int k = 0; k < wf_codelet_vectors(codelet); k++)
        step.vectors[k] =
            (wf_step_vector){names[k], vectors[k], (wf_access)codelet->access[k], NULL};
    return wf_take_local_step(&step);
}
