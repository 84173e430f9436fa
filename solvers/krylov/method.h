/* What a Krylov method is to the driver.
 *
 * A method improves u, from 0, towards A u = r, until the stopping test on the device fires. That
 * is a run. The driver then adds u to x, checks the true residual, and may start another. */
#pragma once

#include "product.h"

/* A linear map, y = F x, as operations of a graph. It leaves x as it was. */
typedef struct {
    void (*record)(void *self, wf_graph *graph, wf_product product);
    void *self;
} wf_map;

/* The system that a method sees: scaled so that A and r are near 1, and perhaps in float. */
typedef struct {
    weft_context *context;
    const wf_extent *rows;
    weft_type type;
    wf_variant variant;
    int restart;

    wf_map a;
    /* At most one of these is given. The methods' own kernels apply a diagonal; a map must record
     * no sums, as those of a method may be under way. */
    const wf_array *m;
    wf_map preconditioner;

    wf_array *r, *u;
    wf_array *progress; /* a wf_progress */

    /* Unless NULL, it records what follows each iteration in a loop; see wf_system_end_step. */
    void (*after_step)(void *self, wf_graph *loop);

    int most_groups; /* of any call in an iteration, if over 1; set by the method */
    struct wf_kept *kept;
} wf_system;

typedef struct {
    const char *name;
    size_t size;          /* of `self`, which starts zeroed */
    bool needs_hermitian; /* A and M */
    bool resumes;         /* a run can keep the last one's directions */
    bool has_cycles;      /* a run ends after `restart` iterations */
    bool lowers_error;    /* at every step, even where the residual rises */

    void (*create)(void *self, wf_system *system);
    void (*start)(void *self, const wf_system *system, bool resume);
    void (*iterate)(void *self, wf_system *system, wf_graph *loop);
    void (*finish)(void *self, const wf_system *system); /* completes u; may be NULL */
    /* With `finish`: gives the u of a run that goes on, between two of its iterations. */
    void (*glance)(void *self, const wf_system *system, wf_array *u);
} wf_method;

#define WF_METHODS(X)                                                                              \
    X(cg) X(fcg) X(cg_single) X(cg_pipelined) X(minres) X(gmres) X(fgmres) X(bicgstab)

#define WF_DECLARE_METHOD(name) extern const wf_method wf_##name;
WF_METHODS(WF_DECLARE_METHOD)

/* `choice` is a value of the option ksp. NULL for auto. */
const wf_method *wf_method_named(const char *choice);

/* Arrays that last as long as the system: any, a vector, and `count` cleared records. */
wf_array *wf_system_keep(wf_system *system, wf_array *array);
wf_array *wf_system_vector(wf_system *system);
wf_array *wf_system_records(wf_system *system, int64_t count, int64_t size);
void wf_system_release(wf_system *system);

static inline bool wf_system_has_map(const wf_system *system)
{
    return system->preconditioner.record;
}

/* A vector for M times another, or NULL if there is no M. */
wf_array *wf_system_image(wf_system *system);

/* Stands between the iterations of a method that records several at a time. */
void wf_system_end_step(wf_graph *loop, const wf_system *system);

/* y = A x. If `w` is given, `dots` (two wf_number) gets w^H y and y^H y. */
void wf_system_multiply(wf_graph *graph, const wf_system *system, const wf_array *x, wf_array *y,
                        const wf_array *w, wf_array *dots);

/* z = M r, for a system with a `preconditioner`; r and z differ. */
void wf_system_precondition(wf_graph *graph, const wf_system *system, const wf_array *r,
                            wf_array *z);

/* Records a kernel over the system's rows, in its type. */
#define WF_SWEEP(graph, system, name, ...)                                                         \
    WF_RECORD(graph, name, (system)->variant, (system)->rows, __VA_ARGS__)

/* The same, for a kernel whose sums have another wf_sums_fate than to be concluded at once. */
#define WF_SWEEP_AND(fate, graph, system, name, ...)                                               \
    wf_graph_call(graph,                                                                           \
                  (wf_call){.kernel = WF_KERNEL_##name,                                            \
                            .variant = (system)->variant,                                          \
                            .items = (system)->rows,                                               \
                            .sums = fate},                                                         \
                  WF_OPERANDS(name, __VA_ARGS__))
