/* Pipelined CG (Ghysels and Vanroose, 2014), whose one reduction travels while M and A are applied.
 * An iteration reads the matrix once and makes 16 passes over vectors, and 1 over m or 5 beside a
 * map. The coefficients are those of cg-single. */
#include "cg_single.h"

typedef struct {
    wf_cg_single_vectors single;
    wf_array *y, *n; /* M w and A M w */
    wf_array *q, *t; /* M s and A M s */
} cg_pipelined;

/* Only a map needs z and q in the loop. With a diagonal, y lends them its place at the start. */
static void create(void *self, wf_system *system)
{
    cg_pipelined *v = self;
    wf_cg_single.create(&v->single, system);
    v->y = wf_system_has_map(system) ? wf_system_vector(system) : v->single.z;
    v->q = wf_system_has_map(system) ? wf_system_vector(system) : v->single.z;
    v->n = wf_system_vector(system);
    v->t = wf_system_vector(system);
}

/* image = A M x, by way of `between` if there is an M. */
static void find_image(const wf_system *s, const wf_array *x, wf_array *between, wf_array *image)
{
    wf_graph *now = s->context->now;
    if (wf_system_has_map(s))
        wf_system_precondition(now, s, x, between);
    else if (s->m)
        WF_SWEEP(now, s, multiply, .d = s->m, .x = x, .y = between);
    wf_system_multiply(now, s, between ? between : x, image, NULL, NULL);
}

static void start(void *self, const wf_system *s, bool resume)
{
    cg_pipelined *v = self;
    wf_cg_single.start(&v->single, s, resume);
    if (resume) {
        find_image(s, v->single.s, v->q, v->t);
    } else {
        WF_SWEEP(s->context->now, s, fill, .y = v->t);
        if (wf_system_has_map(s))
            WF_SWEEP(s->context->now, s, fill, .y = v->q);
    }
    find_image(s, v->single.w, v->y, v->n);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const cg_pipelined *v = self;
    const wf_cg_single_vectors *c = &v->single;
    /* (p, q, s, t) = (z, y, w, n) + beta (p, q, s, t); (u, z, r, w) += alpha (p, -q, -s, -t);
     * y = M w */
    if (wf_system_has_map(s)) {
        WF_SWEEP(loop, s, cg_pipelined_directions, .state = c->state, .dots = c->dots, .y = v->y,
                 .p = c->p, .q = v->q, .u = s->u, .z = c->z);
        WF_SWEEP_AND(WF_SEND_SUMS, loop, s, cg_pipelined_images, .state = c->state, .dots = c->dots,
                     .n = v->n, .z = c->z, .s = c->s, .t = v->t, .r = s->r, .w = c->w,
                     .progress = s->progress);
        wf_system_precondition(loop, s, c->w, v->y);
    } else {
        WF_SWEEP_AND(WF_SEND_SUMS, loop, s, cg_pipelined_step, .state = c->state, .dots = c->dots,
                     .m = s->m, .n = v->n, .p = c->p, .s = c->s, .t = v->t, .u = s->u, .r = s->r,
                     .w = c->w, .y = v->y, .progress = s->progress);
    }
    /* n = A y, and only then are the next alpha and beta needed */
    wf_system_multiply(loop, s, v->y ? v->y : c->w, v->n, NULL, NULL);
    wf_graph_conclude_sums(loop);
}

const wf_method wf_cg_pipelined = {.name = "cg-pipelined",
                                   .size = sizeof(cg_pipelined),
                                   .needs_hermitian = true,
                                   .resumes = true,
                                   .lowers_error = true,
                                   .create = create,
                                   .start = start,
                                   .iterate = iterate};
