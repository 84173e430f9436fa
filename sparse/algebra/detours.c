#include "detours.h"

#include <stdlib.h>

/* The roles before these are those of a step's vectors. */
enum { OUTGOING = WF_MOST_STEP_VECTORS, INCOMING, CALLERS };

typedef struct wf_spare {
    int role;
    weft_type type;
    wf_layout layout;
    wf_array *values;
    struct wf_spare *next;
} wf_spare;

static wf_array *spare_for(wf_spares *spares, int role, weft_type type, const wf_layout *layout)
{
    weft_context *context = spares->context;
    for (const wf_spare *spare = spares->first; spare; spare = spare->next)
        if (spare->role == role && spare->type == type &&
            wf_layout_equal(context, &spare->layout, layout))
            return spare->values;
    wf_array *values = wf_array_create(context, &layout->count, wf_size_of(type));
    wf_spare *made = values ? wf_allocate(&context->failure, 1, sizeof *made) : NULL;
    if (!made) {
        wf_array_destroy(values);
        return NULL;
    }
    *made = (wf_spare){role, type, *layout, values, spares->first};
    spares->first = made;
    return values;
}

wf_array *wf_spare_vector(wf_spares *spares, weft_type type, const wf_layout *layout)
{
    return spare_for(spares, CALLERS, type, layout);
}

void wf_spares_destroy(wf_spares *spares)
{
    while (spares->first) {
        wf_spare *spare = spares->first;
        spares->first = spare->next;
        wf_array_destroy(spare->values);
        free(spare);
    }
    wf_array_destroy(spares->flag);
    spares->flag = NULL;
}

/* An exchange has arrays of its own, as a halo does: no guard holds it back, and lanes that meet by
 * flags do not wait for it before a kernel that sums. */
void wf_record_move(wf_graph *graph, wf_spares *spares, weft_type type, wf_placed from,
                    wf_placed to)
{
    const wf_variant variant = wf_variant_of(type);
    if (!wf_layout_equal(spares->context, from.layout, to.layout)) {
        wf_array *outgoing = spare_for(spares, OUTGOING, type, from.layout);
        wf_array *incoming = spare_for(spares, INCOMING, type, to.layout);
        WF_RECORD(graph, copy, variant, &from.layout->count, .x = from.values, .y = outgoing);
        wf_record_resplit(graph, outgoing, from.layout, incoming, to.layout);
        from.values = incoming;
    }
    WF_RECORD(graph, copy, variant, &to.layout->count, .x = from.values, .y = to.values);
}

void wf_record_step(wf_graph *graph, wf_spares *spares, const wf_step *step,
                    const wf_placed *placed)
{
    const int count = wf_step_vectors(step);
    wf_step_call call = {graph, step->arguments, step->type, NULL, {NULL}};
    wf_placed seen[WF_MOST_STEP_VECTORS];
    for (int k = 0; k < count; k++) {
        const wf_step_vector *use = &step->vectors[k];
        if (k == 0)
            call.layout = use->layout ? use->layout : placed->layout;
        seen[k] = (wf_placed){placed[k].values, use->layout ? use->layout : call.layout};
        if (!wf_layout_equal(spares->context, placed[k].layout, seen[k].layout)) {
            seen[k].values = spare_for(spares, k, step->type, seen[k].layout);
            if (use->access & WF_READS)
                wf_record_move(graph, spares, step->type, placed[k], seen[k]);
        }
        call.values[k] = seen[k].values;
    }
    if (wf_failed(spares->context))
        return;
    step->record(&call);
    for (int k = 0; k < count; k++)
        if (seen[k].values != placed[k].values && (step->vectors[k].access & WF_WRITES))
            wf_record_move(graph, spares, step->type, seen[k], placed[k]);
}

bool wf_is_finite(wf_spares *spares, weft_type type, wf_placed vector)
{
    weft_context *context = spares->context;
    const wf_extent one = wf_each(context, 1);
    if (!spares->flag)
        spares->flag = wf_array_create(context, &one, sizeof(int));
    WF_RECORD(context->direct, clear, WF_INDEX, &one, .words = spares->flag);
    WF_RECORD(context->direct, find_not_finite, wf_variant_of(type), &vector.layout->count,
              .x = vector.values, .found = spares->flag);
    int found[WF_MAX_LANES] = {0}, any = 0;
    wf_array_read_each(context, spares->flag, NULL, found);
    FOR_LANES (lane, context)
        any |= found[lane];
    return !any;
}
