/* Conjugate gradients (Hestenes and Stiefel, 1952), for Hermitian definite A and M.
 * An iteration reads the matrix once and makes 10 passes over vectors, and 2 over m or beside a
 * map. Flexible CG (Notay, 2000) takes one more to allow a map that changes from call to call. */
#include "method.h"

typedef struct {
    wf_array *p, *q, *dots, *state;
    wf_array *z; /* M r, if M is a map */
    bool is_flexible;
} cg;

static void create(void *self, wf_system *system)
{
    cg *w = self;
    w->p = wf_system_vector(system);
    w->q = wf_system_vector(system);
    w->z = wf_system_has_map(system) ? wf_system_vector(system) : NULL;
    w->dots = wf_system_records(system, 2, sizeof(wf_number));
    w->state = wf_system_records(system, 1, sizeof(wf_cg_state));
}

static void create_flexible(void *self, wf_system *system)
{
    cg *w = self;
    create(w, system);
    w->is_flexible = wf_system_has_map(system);
}

static void start(void *self, const wf_system *s, bool resume)
{
    const cg *w = self;
    if (w->z)
        wf_system_precondition(s->context->now, s, s->r, w->z);
    WF_SWEEP(s->context->now, s, cg_start, .resume = resume, .m = s->m, .z = w->z, .r = s->r,
             .q = w->is_flexible ? w->q : NULL, .dots = w->is_flexible ? w->dots : NULL, .p = w->p,
             .u = s->u, .state = w->state, .progress = s->progress);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const cg *w = self;
    /* u += alpha p; p = M r + beta p */
    WF_SWEEP(loop, s, cg_direction, .state = w->state, .m = s->m, .r = w->z ? w->z : s->r,
             .p = w->p, .u = s->u);
    /* q = A p; alpha = rho / p^H q */
    wf_system_multiply(loop, s, w->p, w->q, w->p, w->dots);
    /* r -= alpha q; beta = r^H M r / rho, unless M is a map */
    WF_SWEEP_AND(w->z ? WF_DEFER_SUMS : WF_CONCLUDE_SUMS, loop, s, cg_residual, .state = w->state,
                 .dots = w->dots, .m = s->m, .q = w->q, .r = s->r, .has_map = w->z,
                 .progress = s->progress);
    if (!w->z)
        return;
    /* z = M r; beta = r^H z / rho or, if flexible, -z^H q / p^H q */
    wf_system_precondition(loop, s, s->r, w->z);
    WF_SWEEP(loop, s, cg_after_map, .r = s->r, .z = w->z, .q = w->is_flexible ? w->q : NULL,
             .dots = w->is_flexible ? w->dots : NULL, .state = w->state, .progress = s->progress);
}

static void finish(void *self, const wf_system *s)
{
    const cg *w = self;
    WF_SWEEP(s->context->now, s, cg_finish, .state = w->state, .p = w->p, .u = s->u);
}

static void glance(void *self, const wf_system *s, wf_array *u)
{
    const cg *w = self;
    WF_SWEEP(s->context->now, s, copy, .x = s->u, .y = u);
    WF_SWEEP(s->context->now, s, cg_finish, .state = w->state, .p = w->p, .u = u);
}

const wf_method wf_cg = {.name = "cg",
                         .size = sizeof(cg),
                         .needs_hermitian = true,
                         .resumes = true,
                         .lowers_error = true,
                         .create = create,
                         .start = start,
                         .iterate = iterate,
                         .finish = finish,
                         .glance = glance};

const wf_method wf_fcg = {.name = "fcg",
                          .size = sizeof(cg),
                          .needs_hermitian = true,
                          .resumes = true,
                          .lowers_error = true,
                          .create = create_flexible,
                          .start = start,
                          .iterate = iterate,
                          .finish = finish,
                          .glance = glance};
