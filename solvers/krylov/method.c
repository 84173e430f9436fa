#include "method.h"

#include <stdlib.h>

#define LIST(name) &wf_##name,
static const wf_method *const registry[] = {WF_METHODS(LIST) NULL};

const wf_method *wf_method_named(const char *choice)
{
    const wf_method *const *method = registry;
    while (*method && !wf_chose(choice, (*method)->name))
        method++;
    return *method;
}

typedef struct wf_kept {
    wf_array *array;
    struct wf_kept *earlier;
} wf_kept;

wf_array *wf_system_keep(wf_system *system, wf_array *array)
{
    wf_kept *kept = wf_allocate(&system->context->failure, 1, sizeof *kept);
    if (!kept) {
        wf_array_destroy(array);
        return NULL;
    }
    *kept = (wf_kept){array, system->kept};
    system->kept = kept;
    return array;
}

wf_array *wf_system_vector(wf_system *system)
{
    return wf_system_keep(system,
                          wf_array_create(system->context, system->rows, wf_size_of(system->type)));
}

wf_array *wf_system_image(wf_system *system)
{
    return system->m || wf_system_has_map(system) ? wf_system_vector(system) : NULL;
}

wf_array *wf_system_records(wf_system *system, int64_t count, int64_t size)
{
    const wf_extent each = wf_each(system->context, count);
    return wf_system_keep(system, wf_array_zeros(system->context, &each, size));
}

void wf_system_release(wf_system *system)
{
    while (system->kept) {
        wf_kept *kept = system->kept;
        system->kept = kept->earlier;
        wf_array_destroy(kept->array);
        free(kept);
    }
}

void wf_system_end_step(wf_graph *loop, const wf_system *system)
{
    if (system->after_step)
        system->after_step(system->a.self, loop);
}

void wf_system_multiply(wf_graph *graph, const wf_system *system, const wf_array *x, wf_array *y,
                        const wf_array *w, wf_array *dots)
{
    system->a.record(system->a.self, graph, (wf_product){.x = x, .y = y, .w = w, .dots = dots});
}

void wf_system_precondition(wf_graph *graph, const wf_system *system, const wf_array *r,
                            wf_array *z)
{
    system->preconditioner.record(system->preconditioner.self, graph, (wf_product){.x = r, .y = z});
}
