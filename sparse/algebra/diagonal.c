#include "diagonal.h"

#include "derivation.h"
#include "findings.h"
#include "kept_vector.h"
#include "single_entries.h"
#include "step.h"

#include <weft/weft_structure.h>

#include <stdlib.h>

#define DIAGONAL_OF(a) .first_row = &(a)->rows.first, .start = (a)->start, WF_COLUMNS_OF(a)

/* ---- Diagonal matrices ---- */

static void compute(void *self, weft_matrix *result)
{
    weft_context *context = result->context;
    const wf_variant variant = wf_variant_of(result->type);
    const wf_array *d = wf_kept_values(self, context, &result->rows);
    if (d)
        WF_RECORD(context->direct, copy, variant, &result->entries, .x = d, .y = result->value);
    else
        WF_RECORD(context->direct, fill, variant, &result->entries, .value = {1, 0},
                  .y = result->value);
}

static void destroy(void *self)
{
    wf_kept_vector_destroy(self);
    free(self);
}

weft_matrix *wf_matrix_diagonal(weft_context *context, weft_type type, const wf_layout *rows,
                                const wf_layout *cols, weft_vector *d)
{
    wf_kept_vector *kept = wf_allocate(&context->failure, 1, sizeof *kept);
    if (!kept)
        return NULL;
    *kept = wf_keep_vector(d, "d", context, type, rows);
    weft_matrix *result = wf_matrix_create_split(context, type, rows, cols);
    wf_assemble_single_entries(result, (wf_index_form){0}, NULL, NULL);
    const char *name = d ? "weft_matrix_from_diagonal" : "weft_matrix_identity";
    return wf_matrix_unless_failed(
        wf_derive(result, (wf_derivation){name, compute, destroy, kept, .reads = {d}}));
}

/* ---- Between a matrix and a vector ---- */

typedef struct {
    weft_matrix *a;
} of_matrix;

/* Makes a public call of a step on the diagonal of `a`. */
static weft_status take_step(wf_step step, weft_matrix *a, weft_vector *d, wf_access access)
{
    if (!a)
        return wf_refuse("%s: a is NULL", step.name);
    const of_matrix arguments = {a};
    step.arguments = &arguments;
    step.bytes = sizeof arguments;
    step.type = a->type;
    step.vectors[0] = (wf_step_vector){"d", d, access, &a->rows};
    step.matrices[0] = a;
    wf_enter(a->context);
    wf_take_step(a->context, &step);
    return wf_finish_together(a->context);
}

void wf_record_diagonal(wf_graph *graph, const weft_matrix *a, wf_array *d)
{
    WF_RECORD(graph, read_diagonal, wf_variant_of(a->type), &a->rows.count, DIAGONAL_OF(a),
              .value = a->value, .d = d);
}

static void get_diagonal(const wf_step_call *call)
{
    wf_record_diagonal(call->graph, ((const of_matrix *)call->arguments)->a, call->values[0]);
}

weft_status weft_matrix_get_diagonal(weft_matrix *a, weft_vector *d)
{
    return take_step((wf_step){.name = "weft_matrix_get_diagonal", .record = get_diagonal}, a, d,
                     WF_WRITES);
}

static void refuse_faults(const weft_matrix *a)
{
    weft_context *context = a->context;
    wf_import_report report[WF_MAX_LANES] = {{0}};
    wf_array_read_each(context, a->report, NULL, report);
    FOR_LANES (lane, context) {
        const wf_first missing = report[lane].bad_row, bad = report[lane].bad_value;
        if (missing || bad)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_matrix_set_diagonal: row %lld %s",
                    (long long)a->rows.first.of[lane] + wf_first_position(missing ? missing : bad) +
                        1,
                    missing ? "of a stores no diagonal entry" : "of d is not finite");
    }
}

static void set_diagonal(const wf_step_call *call)
{
    weft_matrix *a = ((const of_matrix *)call->arguments)->a;
    const wf_extent length = wf_diagonal_length(a);
    WF_RECORD(call->graph, write_diagonal, wf_variant_of(a->type), &length, DIAGONAL_OF(a),
              .d = call->values[0], .report = wf_matrix_begin_report(a));
    refuse_faults(a);
    if (!wf_agree(a->context))
        return;
    WF_RECORD(call->graph, write_diagonal, wf_variant_of(a->type), &length, DIAGONAL_OF(a),
              .d = call->values[0], .value = a->value);
    wf_matrix_values_changed(a);
}

weft_status weft_matrix_set_diagonal(weft_matrix *a, weft_vector *d)
{
    return take_step(
        (wf_step){.name = "weft_matrix_set_diagonal", .record = set_diagonal, .needs_host = true},
        a, d, WF_READS);
}

/* ---- The inverse of a diagonal ---- */

static void refuse_zeros(weft_vector *x)
{
    weft_context *context = x->context;
    const wf_extent one = wf_each(context, 1);
    wf_vector_bring(x, "x", context);
    if (!x->noted)
        x->noted = wf_array_create(context, &one, sizeof(wf_first));
    WF_RECORD(context->direct, clear, WF_INDEX, &one, .words = x->noted);
    WF_RECORD(context->direct, invert_elements, wf_variant_of(x->type), &x->layout.count,
              .x = x->values, .zero = x->noted);
    const long long row = wf_read_first_row(context, x->noted, &x->layout) + 1;
    if (row)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_vector_invert: row %lld of x is zero",
                row);
}

static void invert(const wf_step_call *call)
{
    WF_RECORD(call->graph, invert_elements, wf_variant_of(call->type), &call->layout->count,
              .x = call->values[0], .y = call->values[1]);
}

weft_status weft_vector_invert(weft_vector *x, weft_vector *y)
{
    if (!x)
        return wf_refuse("weft_vector_invert: x is NULL");
    weft_context *context = x->context;
    wf_enter(context);
    refuse_zeros(x);
    if (wf_agree(context))
        wf_take_step(context, &(wf_step){.name = "weft_vector_invert",
                                         .record = invert,
                                         .type = x->type,
                                         .vectors = {{"x", x, WF_READS}, {"y", y, WF_WRITES}}});
    return wf_finish_together(context);
}
