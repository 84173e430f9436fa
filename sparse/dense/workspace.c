#include "workspace.h"

#include "scalar_type.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wf_workspace *shared; /* of all contexts */

wf_workspace *wf_workspace_create(weft_context *context)
{
    wf_workspace *made = wf_allocate(&context->failure, 1, sizeof *made);
    if (made)
        *made = (wf_workspace){.context = wf_context_retain(context), .references = 1};
    return made;
}

wf_workspace *wf_workspace_of(weft_context *context)
{
    pthread_mutex_lock(&lock);
    wf_workspace **link = &shared;
    while (*link && (*link)->context != context)
        link = &(*link)->next;
    if (*link)
        (*link)->references++;
    else
        *link = wf_workspace_create(context);
    wf_workspace *found = *link;
    pthread_mutex_unlock(&lock);
    return found;
}

static void unlist(const wf_workspace *workspace)
{
    pthread_mutex_lock(&lock);
    wf_workspace **link = &shared;
    while (*link && *link != workspace)
        link = &(*link)->next;
    if (*link)
        *link = workspace->next;
    pthread_mutex_unlock(&lock);
}

void wf_workspace_release(wf_workspace *workspace)
{
    if (!workspace || --workspace->references > 0)
        return;
    unlist(workspace);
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
