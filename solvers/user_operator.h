/* A user's graph or callback as a linear map, on vectors of one type and layout. */
#pragma once

#include "algebra/recording.h"
#include "product.h"

/* A number that changes whenever an array that a solver holds on to is replaced. */
typedef struct {
    int64_t (*stamp)(const void *solver);
    const void *solver;
} wf_watch;

typedef struct {
    weft_context *context;
    weft_type type;
    wf_layout rows;
    const char *role; /* "operator" or "preconditioner" */
    wf_watch watch;
} wf_operator_setting;

typedef struct {
    wf_operator_setting setting;
    weft_operator given; /* a callback's input and output are vectors of its own */
    bool needs_host, heeds_guard;
    wf_spares spares;
    double gain; /* about ||F x|| / ||x||, once wf_problem_gauge has found it */

    int64_t stamp;
    int64_t layout_version; /* alike on all ranks; when it changes, loops must be recorded again */
} wf_user_operator;

/* Collective. NULL on failure. */
wf_user_operator *wf_user_operator_create(const weft_operator *given,
                                          const wf_operator_setting *setting);
void wf_user_operator_destroy(wf_user_operator *op);

/* A product with no `d` or `v`. */
void wf_user_operator_record(wf_user_operator *op, wf_graph *graph, wf_product product);

/* The calls below take NULL for no operator. */

/* Collective. Brings `layout_version` up to date, and returns a number that grows with it and with
 * the versions of the graph's matrices. */
int64_t wf_user_operator_update(wf_user_operator *op);

/* Grows whenever one of this rank's arrays that a loop would hold is replaced. */
int64_t wf_user_operator_stamp(const wf_user_operator *op);

/* Whether the graph works on `vector`, other than as its input or output. */
bool wf_user_operator_uses(const wf_user_operator *op, const weft_vector *vector);
