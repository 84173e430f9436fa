#include "workspace.h"

#include "scalar_type.h"

#include <stdlib.h>

wf_workspace *wf_workspace_create(weft_context *context)
{
    wf_workspace *made = wf_allocate(&context->failure, 1, sizeof *made);
    if (made)
        *made = (wf_workspace){.context = wf_context_retain(context), .references = 1};
    return made;
}

wf_workspace *wf_workspace_of(weft_context *context)
{
    if (context->workspace)
        context->workspace->references++;
    else
        context->workspace = wf_workspace_create(context);
    return context->workspace;
}

void wf_workspace_release(wf_workspace *workspace)
{
    if (!workspace || --workspace->references > 0)
        return;
    if (workspace->context->workspace == workspace)
        workspace->context->workspace = NULL;
    wf_enter(workspace->context);
    wf_blas_close(workspace->blas);
    for (int type = 0; type <= WEFT_COMPLEX_FLOAT; type++)
        for (int slot = 0; slot < WF_SCRATCH_SLOTS; slot++)
            wf_scratch_release(workspace->slots[type][slot]);
    wf_leave(workspace->context);
    weft_context_destroy(workspace->context);
    free(workspace);
}

static wf_scratch *make_scratch(weft_context *context, weft_type type, const wf_extent *count)
{
    wf_array *values = wf_array_create(context, count, wf_size_of(type));
    wf_scratch *made = values ? wf_allocate(&context->failure, 1, sizeof *made) : NULL;
    if (made)
        *made = (wf_scratch){1, *count, values};
    else
        wf_array_destroy(values);
    return made;
}

wf_scratch *wf_scratch_take(wf_workspace *workspace, weft_type type, int slot,
                            const wf_extent *count)
{
    wf_scratch **kept = &workspace->slots[type][slot];
    wf_extent room = *kept ? (*kept)->count : *count;
    bool fits = *kept != NULL;
    FOR_LANES (lane, workspace->context)
        if (room.of[lane] < count->of[lane]) {
            room.of[lane] = count->of[lane];
            fits = false;
        }
    if (!fits) {
        wf_scratch_release(*kept);
        *kept = make_scratch(workspace->context, type, &room);
    }
    if (*kept)
        (*kept)->references++;
    return *kept;
}

void wf_scratch_release(wf_scratch *scratch)
{
    if (!scratch || --scratch->references > 0)
        return;
    wf_array_destroy(scratch->values);
    free(scratch);
}
