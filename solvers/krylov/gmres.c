/* Restarted GMRES (Saad and Schultz, 1986), preconditioned on the right. A run is one cycle.
 * Step j reads the matrix once and the j + 1 basis vectors twice, and makes one reduction. */
#include "method.h"

typedef struct {
    wf_extent stride;
    wf_array *basis;
    wf_array *z; /* M times the latest basis vector, or NULL if there is no M */
    wf_array *column, *triangle;
} gmres;

static int groups_for(int vectors)
{
    return (vectors + WF_GMRES_GROUP - 1) / WF_GMRES_GROUP;
}

static wf_extent start_of_vector(const gmres *w, const wf_system *system, int index)
{
    const wf_extent each = wf_each(system->context, index);
    return wf_times(system->context, &w->stride, &each);
}

static void create(void *self, wf_system *system)
{
    gmres *w = self;
    const int64_t restart = system->restart;
    w->stride = wf_padded(system->context, system->rows);
    const wf_extent end = start_of_vector(w, system, system->restart + 1);
    w->basis =
        wf_system_keep(system, wf_array_create(system->context, &end, wf_size_of(system->type)));
    w->z = system->m ? wf_system_vector(system) : NULL;
    w->column = wf_system_records(system, restart + 1, sizeof(wf_gmres_column));
    w->triangle = wf_system_records(system, restart * (restart + 1) / 2, sizeof(wf_number));
    system->most_groups = groups_for(system->restart);
}

static void start(void *self, const wf_system *s, bool resume)
{
    (void)resume;
    const gmres *w = self;
    WF_SWEEP(s->context->now, s, gmres_start, .m = s->m, .r = s->r, .v = w->basis, .z = w->z,
             .column = w->column);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const gmres *w = self;
    const wf_array *latest = w->basis;
    for (int step = 0; step < s->restart; step++) {
        const wf_extent first = start_of_vector(w, s, step + 1);
        wf_array *next = wf_system_keep(s, wf_array_view(w->basis, &first));
        const int groups = groups_for(step + 1), per_group = (step + groups) / groups;
        /* next = A M latest */
        wf_system_multiply(loop, s, w->z ? w->z : latest, next, NULL, NULL);
        /* h = V^H next */
        wf_graph_call(
            loop, (wf_call){WF_KERNEL_gmres_project, s->variant, s->rows, WF_CONCLUDE_SUMS, groups},
            WF_OPERANDS(gmres_project, .step = step, .per_group = per_group, .stride = &w->stride,
                        .basis = w->basis, .w = next, .column = w->column,
                        .triangle = w->triangle));
        /* next -= V h; z = M next. Its length is not needed before the next step's h. */
        const wf_sums_fate fate = step + 1 < s->restart ? WF_DEFER_SUMS : WF_CONCLUDE_SUMS;
        wf_graph_call(loop, (wf_call){WF_KERNEL_gmres_extend, s->variant, s->rows, fate, 1},
                      WF_OPERANDS(gmres_extend, .step = step, .stride = &w->stride,
                                  .column = w->column, .m = s->m, .basis = w->basis, .w = next,
                                  .z = w->z, .restart = s->restart, .triangle = w->triangle,
                                  .progress = s->progress));
        latest = next;
    }
}

static void finish(void *self, const wf_system *s)
{
    const gmres *w = self;
    const wf_extent once = wf_each(s->context, 1);
    /* y minimises ||r - A M V y||; u = M V y */
    WF_RECORD(s->context->now, gmres_solve, s->variant, &once, .progress = s->progress,
              .triangle = w->triangle, .column = w->column);
    WF_SWEEP(s->context->now, s, gmres_combine, .progress = s->progress, .stride = &w->stride,
             .column = w->column, .m = s->m, .basis = w->basis, .u = s->u);
}

const wf_method wf_gmres = {"gmres", sizeof(gmres), false, false, create, start, iterate, finish};
