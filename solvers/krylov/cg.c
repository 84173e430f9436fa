/* Conjugate gradients (Hestenes and Stiefel, 1952), for Hermitian definite A and M.
 * An iteration reads the matrix once and makes 10 passes over vectors, and 2 over m. */
#include "method.h"

typedef struct {
    wf_array *p, *q, *dots, *state;
} cg;

static void create(void *self, wf_system *system)
{
    cg *w = self;
    w->p = wf_system_vector(system);
    w->q = wf_system_vector(system);
    w->dots = wf_system_records(system, 2, sizeof(wf_number));
    w->state = wf_system_records(system, 1, sizeof(wf_cg_state));
}

static void start(void *self, const wf_system *s, bool resume)
{
    const cg *w = self;
    WF_SWEEP(s->context->now, s, cg_start, .resume = resume, .m = s->m, .r = s->r, .p = w->p,
             .u = s->u, .state = w->state);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const cg *w = self;
    /* u += alpha p; p = M r + beta p */
    WF_SWEEP(loop, s, cg_direction, .state = w->state, .m = s->m, .r = s->r, .p = w->p, .u = s->u);
    /* q = A p; alpha = rho / p^H q */
    wf_system_multiply(loop, s, w->p, w->q, w->p, w->dots);
    /* r -= alpha q; beta = r^H M r / rho */
    WF_SWEEP(loop, s, cg_residual, .state = w->state, .dots = w->dots, .m = s->m, .q = w->q,
             .r = s->r, .progress = s->progress);
}

static void finish(void *self, const wf_system *s)
{
    const cg *w = self;
    WF_SWEEP(s->context->now, s, cg_finish, .state = w->state, .p = w->p, .u = s->u);
}

const wf_method wf_cg = {"cg", sizeof(cg), true, true, create, start, iterate, finish};
