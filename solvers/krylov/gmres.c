/* Restarted GMRES (Saad and Schultz, 1986), preconditioned on the right. A run is one cycle.
 * Step j reads the matrix once and the j + 1 basis vectors twice, and makes one reduction.
 * Flexible GMRES (Saad, 1993) keeps every M v, to allow a map that changes from call to call. */
#include "method.h"

typedef struct {
    wf_extent stride;
    wf_array *basis;
    wf_array *z; /* M times the latest basis vector or, if flexible, each; NULL if there is no M */
    wf_array *column, *triangle;
    wf_array *spare_column; /* for a glance */
    bool is_flexible;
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

static wf_array *create_vectors(const gmres *w, wf_system *system, int count)
{
    const wf_extent end = start_of_vector(w, system, count);
    return wf_system_keep(system, wf_array_create(system->context, &end, wf_size_of(system->type)));
}

static wf_array *vector_of(const gmres *w, wf_system *system, const wf_array *vectors, int index)
{
    const wf_extent first = start_of_vector(w, system, index);
    return wf_system_keep(system, wf_array_view(vectors, &first));
}

static void create(void *self, wf_system *system)
{
    gmres *w = self;
    const int64_t restart = system->restart;
    w->stride = wf_padded(system->context, system->rows);
    w->basis = create_vectors(w, system, system->restart + 1);
    w->z = w->is_flexible ? create_vectors(w, system, system->restart) : wf_system_image(system);
    w->column = wf_system_records(system, restart + 1, sizeof(wf_gmres_column));
    w->spare_column = wf_system_records(system, restart + 1, sizeof(wf_gmres_column));
    w->triangle = wf_system_records(system, restart * (restart + 1) / 2, sizeof(wf_number));
    system->most_groups = groups_for(system->restart);
}

static void create_flexible(void *self, wf_system *system)
{
    gmres *w = self;
    w->is_flexible = wf_system_has_map(system);
    create(w, system);
}

static void start(void *self, const wf_system *s, bool resume)
{
    (void)resume;
    const gmres *w = self;
    WF_SWEEP(s->context->now, s, gmres_start, .m = s->m, .r = s->r, .v = w->basis,
             .z = s->m ? w->z : NULL, .column = w->column, .progress = s->progress);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const gmres *w = self;
    const wf_array *latest = w->basis;
    for (int step = 0; step < s->restart; step++) {
        wf_array *next = vector_of(w, s, w->basis, step + 1);
        wf_array *z = w->is_flexible ? vector_of(w, s, w->z, step) : w->z;
        const int groups = groups_for(step + 1), per_group = (step + groups) / groups;
        if (step > 0)
            wf_system_end_step(loop, s);
        /* next = A M latest */
        if (wf_system_has_map(s))
            wf_system_precondition(loop, s, latest, z);
        wf_system_multiply(loop, s, z ? z : latest, next, NULL, NULL);
        /* h = V^H next */
        wf_graph_call(loop,
                      (wf_call){.kernel = WF_KERNEL_gmres_project,
                                .variant = s->variant,
                                .items = s->rows,
                                .sums = WF_CONCLUDE_SUMS,
                                .groups = groups},
                      WF_OPERANDS(gmres_project, .step = step, .per_group = per_group,
                                  .stride = &w->stride, .basis = w->basis, .w = next,
                                  .column = w->column, .triangle = w->triangle));
        /* next -= V h; z = diag(m) next. Its length is not needed before the next step's h. */
        WF_SWEEP_AND(step + 1 < s->restart ? WF_DEFER_SUMS : WF_CONCLUDE_SUMS, loop, s,
                     gmres_extend, .step = step, .stride = &w->stride, .column = w->column,
                     .m = s->m, .basis = w->basis, .w = next, .z = s->m ? z : NULL,
                     .restart = s->restart, .triangle = w->triangle, .progress = s->progress);
        latest = next;
    }
}

/* It spoils `column`. */
static void find_correction(const gmres *w, const wf_system *s, wf_array *column, wf_array *u)
{
    wf_graph *now = s->context->now;
    const wf_extent once = wf_each(s->context, 1);
    const bool maps_last = wf_system_has_map(s) && !w->is_flexible;
    /* y minimises ||r - A M V y||; u = M V y */
    WF_RECORD(now, gmres_solve, s->variant, &once, .progress = s->progress, .triangle = w->triangle,
              .column = column);
    WF_SWEEP(now, s, gmres_combine, .progress = s->progress, .stride = &w->stride, .column = column,
             .m = s->m, .basis = w->is_flexible ? w->z : w->basis, .u = maps_last ? w->z : u);
    if (maps_last)
        wf_system_precondition(now, s, w->z, u);
}

static void finish(void *self, const wf_system *s)
{
    const gmres *w = self;
    find_correction(w, s, w->column, s->u);
}

static void glance(void *self, const wf_system *s, wf_array *u)
{
    const gmres *w = self;
    const wf_extent doubles =
        wf_each(s->context, (s->restart + 1) * (int64_t)(sizeof(wf_gmres_column) / sizeof(double)));
    WF_RECORD(s->context->now, copy, WF_DOUBLE, &doubles, .x = w->column, .y = w->spare_column);
    find_correction(w, s, w->spare_column, u);
}

const wf_method wf_gmres = {.name = "gmres",
                            .size = sizeof(gmres),
                            .has_cycles = true,
                            .create = create,
                            .start = start,
                            .iterate = iterate,
                            .finish = finish,
                            .glance = glance};

const wf_method wf_fgmres = {.name = "fgmres",
                             .size = sizeof(gmres),
                             .has_cycles = true,
                             .create = create_flexible,
                             .start = start,
                             .iterate = iterate,
                             .finish = finish,
                             .glance = glance};
