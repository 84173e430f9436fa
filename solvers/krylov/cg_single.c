/* CG with one reduction an iteration (after Chronopoulos and Gear, 1989), for lanes that are far
 * apart. An iteration reads the matrix once and makes 12 passes over vectors, and 1 over m or
 * 3 beside a map. */
#include "cg_single.h"

static void create(void *self, wf_system *system)
{
    wf_cg_single_vectors *v = self;
    v->p = wf_system_vector(system);
    v->s = wf_system_vector(system);
    v->w = wf_system_vector(system);
    v->z = wf_system_image(system);
    v->dots = wf_system_records(system, 2, sizeof(wf_number));
    v->state = wf_system_records(system, 1, sizeof(wf_cg_single_state));
}

/* w = A z, with z^H w */
static void multiply(wf_graph *graph, const wf_cg_single_vectors *v, const wf_system *s)
{
    const wf_array *z = v->z ? v->z : s->r;
    wf_system_multiply(graph, s, z, v->w, z, v->dots);
}

static void start(void *self, const wf_system *s, bool resume)
{
    const wf_cg_single_vectors *v = self;
    wf_graph *now = s->context->now;
    if (resume) {
        wf_system_multiply(now, s, v->p, v->s, NULL, NULL); /* its recurrence drifts as r's does */
    } else {
        WF_SWEEP(now, s, fill, .y = v->p);
        WF_SWEEP(now, s, fill, .y = v->s);
    }
    if (wf_system_has_map(s))
        wf_system_precondition(now, s, s->r, v->z);
    WF_SWEEP(now, s, cg_single_start, .has_map = wf_system_has_map(s), .m = s->m, .r = s->r,
             .p = v->p, .s = v->s, .z = v->z, .u = s->u, .resume = resume, .state = v->state,
             .progress = s->progress);
    multiply(now, v, s);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const wf_cg_single_vectors *v = self;
    /* p = z + beta p; s = w + beta s; u += alpha p; r -= alpha s; z = M r */
    if (wf_system_has_map(s)) {
        WF_SWEEP(loop, s, cg_single_before_map, .state = v->state, .dots = v->dots, .z = v->z,
                 .w = v->w, .p = v->p, .s = v->s, .u = s->u, .r = s->r);
        wf_system_precondition(loop, s, s->r, v->z);
        WF_SWEEP_AND(WF_DEFER_SUMS, loop, s, cg_single_after_map, .r = s->r, .z = v->z, .s = v->s,
                     .dots = v->dots, .state = v->state, .progress = s->progress);
    } else {
        WF_SWEEP_AND(WF_DEFER_SUMS, loop, s, cg_single_step, .state = v->state, .dots = v->dots,
                     .m = s->m, .w = v->w, .p = v->p, .s = v->s, .u = s->u, .r = s->r, .z = v->z,
                     .progress = s->progress);
    }
    multiply(loop, v, s);
}

const wf_method wf_cg_single = {.name = "cg-single",
                                .size = sizeof(wf_cg_single_vectors),
                                .needs_hermitian = true,
                                .resumes = true,
                                .lowers_error = true,
                                .create = create,
                                .start = start,
                                .iterate = iterate};
