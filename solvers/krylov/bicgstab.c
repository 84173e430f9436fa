/* BiCGStab (van der Vorst, 1992), preconditioned on the right.
 * An iteration reads the matrix twice and makes 22 passes over vectors, and 2 over m. */
#include "method.h"

typedef struct {
    wf_array *shadow, *p, *v, *t;
    wf_array *z; /* M r, or NULL if there is no M */
    wf_array *d; /* the direction before a map is applied to it, or else p */
    wf_array *v_dots, *t_dots, *state;
} bicgstab;

static void create(void *self, wf_system *system)
{
    bicgstab *w = self;
    w->shadow = wf_system_vector(system);
    w->p = wf_system_vector(system);
    w->v = wf_system_vector(system);
    w->t = wf_system_vector(system);
    w->z = wf_system_image(system);
    w->d = wf_system_has_map(system) ? wf_system_vector(system) : w->p;
    w->v_dots = wf_system_records(system, 2, sizeof(wf_number));
    w->t_dots = wf_system_records(system, 2, sizeof(wf_number));
    w->state = wf_system_records(system, 1, sizeof(wf_bicgstab_state));
}

static void start(void *self, const wf_system *s, bool resume)
{
    const bicgstab *w = self;
    WF_SWEEP(s->context->now, s, bicgstab_start, .resume = resume, .r = s->r, .shadow = w->shadow,
             .p = w->d, .v = w->v, .u = s->u, .state = w->state, .progress = s->progress);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const bicgstab *w = self;
    /* p = M (r - beta omega v) + beta p */
    WF_SWEEP(loop, s, bicgstab_direction, .state = w->state, .m = s->m, .r = s->r, .v = w->v,
             .p = w->d);
    if (wf_system_has_map(s))
        wf_system_precondition(loop, s, w->d, w->p);
    /* v = A p; alpha = rho / shadow^H v */
    wf_system_multiply(loop, s, w->p, w->v, w->shadow, w->v_dots);
    /* r -= alpha v; z = M r */
    WF_SWEEP(loop, s, bicgstab_half_step, .state = w->state, .v_dots = w->v_dots, .m = s->m,
             .v = w->v, .r = s->r, .z = s->m ? w->z : NULL);
    if (wf_system_has_map(s))
        wf_system_precondition(loop, s, s->r, w->z);
    /* t = A z; omega = t^H r / t^H t */
    wf_system_multiply(loop, s, w->z ? w->z : s->r, w->t, s->r, w->t_dots);
    /* u += alpha p + omega z; r -= omega t; beta = (shadow^H r / rho) (alpha / omega) */
    WF_SWEEP(loop, s, bicgstab_step, .state = w->state, .v_dots = w->v_dots, .t_dots = w->t_dots,
             .shadow = w->shadow, .p = w->p, .z = w->z, .t = w->t, .r = s->r, .u = s->u,
             .progress = s->progress);
}

const wf_method wf_bicgstab = {.name = "bicgstab",
                               .size = sizeof(bicgstab),
                               .resumes = true,
                               .create = create,
                               .start = start,
                               .iterate = iterate};
