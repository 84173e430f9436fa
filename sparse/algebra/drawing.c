#include "drawing.h"

#include "assembly.h"
#include "derivation.h"

#include <stdlib.h>

typedef struct {
    weft_matrix *a;
    wf_array *origin;
    wf_halo arrivals;
    wf_halo_buffers buffers;
    bool conjugates;
} drawn;

bool wf_can_draw(weft_context *context, const wf_extent *entries, const char *name)
{
    FOR_LANES (lane, context)
        if (entries->of[lane] > WF_MOST_PER_LANE)
            wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                    "%s: lane %d would move over %d entries: give the context more workers", name,
                    lane, WF_MOST_PER_LANE);
    return !wf_failed(context);
}

static void compute(void *self, weft_matrix *result)
{
    const drawn *d = self;
    wf_graph *graph = result->context->direct;
    wf_halo_fetch(graph, &d->buffers, d->a->value);
    WF_RECORD(graph, draw_values, wf_variant_of(result->type), &result->entries,
              .origin = d->origin, .given = d->a->value, .arrived = d->buffers.ghost,
              .conjugates = d->conjugates, .value = result->value);
}

static void destroy(void *self)
{
    drawn *d = self;
    wf_halo_buffers_destroy(&d->buffers);
    wf_halo_destroy(&d->arrivals);
    wf_array_destroy(d->origin);
    weft_matrix_destroy(d->a);
    free(d);
}

weft_matrix *wf_draw_values(weft_matrix *result, weft_matrix *a, wf_drawing *drawing,
                            const char *name)
{
    drawn *d = result ? wf_allocate(&a->context->failure, 1, sizeof *d) : NULL;
    if (!d) {
        wf_array_destroy(drawing->origin);
        wf_halo_destroy(&drawing->arrivals);
        weft_matrix_destroy(result);
        return NULL;
    }
    *d = (drawn){.a = wf_matrix_retain(a),
                 .origin = drawing->origin,
                 .arrivals = drawing->arrivals,
                 .conjugates = drawing->conjugates};
    d->buffers = wf_halo_buffers_create(&d->arrivals, wf_size_of(a->type));
    return wf_matrix_unless_failed(
        wf_derive(result, (wf_derivation){name, compute, destroy, .self = d}));
}

weft_matrix *wf_matrix_draw(weft_matrix *a, wf_drawing *drawing, const char *name)
{
    weft_matrix *result =
        wf_matrix_create_split(a->context, a->type, &drawing->rows, &drawing->cols);
    if (result)
        wf_assemble_pattern(result, &drawing->entries, drawing->start, drawing->global);
    else
        WF_DESTROY(drawing->start, drawing->global);
    return wf_draw_values(result, a, drawing, name);
}
