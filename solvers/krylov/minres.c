/* MINRES (Paige and Saunders, 1975), for Hermitian A and definite M. Its Lanczos vectors cannot
 * take up a recomputed residual, so it does not resume.
 * An iteration reads the matrix once and makes 16 passes over vectors, and 1 over m or beside a
 * map. */
#include "method.h"

/* The recurrences have three terms, so the two vectors of each pair take turns as the latest. */
typedef struct {
    wf_array *v[2], *d[2];
    wf_array *z[2]; /* M v, or NULL if there is no M */
    wf_array *q, *dots, *state;
} minres;

static void create(void *self, wf_system *system)
{
    minres *w = self;
    for (int turn = 0; turn < 2; turn++) {
        w->v[turn] = wf_system_vector(system);
        w->d[turn] = wf_system_vector(system);
        w->z[turn] = wf_system_image(system);
    }
    w->q = wf_system_vector(system);
    w->dots = wf_system_records(system, 2, sizeof(wf_number));
    w->state = wf_system_records(system, 1, sizeof(wf_minres_state));
}

static const wf_array *preconditioned(const minres *w, int turn)
{
    return w->z[turn] ? w->z[turn] : w->v[turn];
}

/* q = A z, with z^H q */
static void multiply(wf_graph *graph, const minres *w, const wf_system *s, int turn)
{
    wf_system_multiply(graph, s, preconditioned(w, turn), w->q, preconditioned(w, turn), w->dots);
}

static void start(void *self, const wf_system *s, bool resume)
{
    (void)resume;
    const minres *w = self;
    wf_graph *now = s->context->now;
    WF_SWEEP(now, s, fill, .y = w->v[1]);
    WF_SWEEP(now, s, fill, .y = w->d[0]);
    WF_SWEEP(now, s, fill, .y = w->d[1]);
    if (wf_system_has_map(s))
        wf_system_precondition(now, s, s->r, w->z[0]);
    WF_SWEEP(now, s, minres_start, .has_map = wf_system_has_map(s), .m = s->m, .r = s->r,
             .v = w->v[0], .z = w->z[0], .u = s->u, .state = w->state, .progress = s->progress);
    multiply(now, w, s, 0);
}

static void iterate(void *self, wf_system *s, wf_graph *loop)
{
    const minres *w = self;
    for (int turn = 0; turn < 2; turn++) {
        const int next = 1 - turn;
        if (turn > 0)
            wf_system_end_step(loop, s);
        /* The next v is q, made orthogonal to the last two; z = M v */
        WF_SWEEP_AND(wf_system_has_map(s) ? WF_DROP_SUMS : WF_CONCLUDE_SUMS, loop, s, minres_extend,
                     .state = w->state, .dots = w->dots, .m = s->m, .q = w->q, .v = w->v[turn],
                     .next = w->v[next], .next_z = s->m ? w->z[next] : NULL,
                     .progress = s->progress);
        if (wf_system_has_map(s)) {
            wf_system_precondition(loop, s, w->v[next], w->z[next]);
            WF_SWEEP(loop, s, minres_after_map, .v = w->v[next], .z = w->z[next], .state = w->state,
                     .dots = w->dots, .progress = s->progress);
        }
        /* The next d is the last z less parts of the last two d; u and r step along it */
        WF_SWEEP_AND(WF_DEFER_SUMS, loop, s, minres_step, .state = w->state,
                     .z = preconditioned(w, turn), .next_v = w->v[next], .d = w->d[turn],
                     .next_d = w->d[next], .u = s->u, .r = s->r, .progress = s->progress);
        multiply(loop, w, s, next);
    }
}

const wf_method wf_minres = {.name = "minres",
                             .size = sizeof(minres),
                             .needs_hermitian = true,
                             .create = create,
                             .start = start,
                             .iterate = iterate};
