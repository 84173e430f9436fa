/* A vector, split over the lanes as the matrix that last used it. */
#pragma once

#include "graph.h"
#include "layout.h"
#include "loan.h"
#include "scalar_type.h"

struct weft_vector {
    weft_context *context; /* the sibling of its last use, though that be a request yet to run, */
    weft_type type;
    wf_layout layout;
    wf_array *values;
    int64_t turn; /* which has this turn in the sibling's queue */
    _Atomic int references;
    wf_array *noted; /* a wf_first for checks of its values, made by the first that needs it */
    wf_loan *loan;   /* whose array `values` is, if they are the caller's */
};

/* Zeros, with this split. NULL on failure. */
weft_vector *wf_vector_create(weft_context *context, weft_type type, const wf_layout *layout);

/* Makes `*vector`, or if it exists turns it to other memory of the caller's. */
void wf_vector_borrow(weft_context *context, weft_type type, const wf_layout *layout, void *values,
                      weft_memory memory, weft_vector **vector);

/* Whether both are borrowed, and share memory. */
bool wf_vectors_overlap(const weft_vector *a, const weft_vector *b);

/* Lets it outlive the caller's handle; weft_vector_destroy lets go. */
weft_vector *wf_vector_retain(weft_vector *vector);

/* A vector goes to a sibling in two steps: it departs on the caller's thread, and arrives on the
 * one that is to use it, once earlier requests are done with it. */
typedef struct {
    weft_vector *vector;
    weft_context *from, *to; /* `from` is for weft_context_destroy, after the arrival */
    int64_t after;           /* a turn of `from` */
} wf_vector_move;

/* Checks that the argument called `name` belongs to `root`, and makes it ready to depart. */
bool wf_vector_can_move(weft_vector *vector, const char *name, const weft_context *root,
                        wf_failure *failure);
wf_vector_move wf_vector_depart(weft_vector *vector, weft_context *to, int64_t turn);
void wf_vector_arrive(const wf_vector_move *move);

/* Brings a vector to the context of a blocking call, and opens its loan; returns whether it could.
 */
bool wf_vector_bring(weft_vector *vector, const char *name, weft_context *context);

/* Checks that the argument called `name` fits a matrix's context, type and layout, and moves its
 * values between lanes if it is split in another way. Returns the values, or NULL on failure. */
wf_array *wf_vector_adopt(weft_vector *vector, const char *name, weft_context *context,
                          weft_type type, const wf_layout *layout);

/* Copies values that are split over this rank's lanes in one way to an array split in another. */
void wf_record_resplit(wf_graph *graph, const wf_array *values, const wf_layout *old,
                       wf_array *moved, const wf_layout *layout);

/* Copies its values to an array in which the lanes split the rank's share as `layout` does. */
void wf_vector_copy_as(weft_context *context, const weft_vector *vector, const wf_layout *layout,
                       wf_array *copy);

/* ||x||, safe from overflow and underflow; `other` may be NULL (see the kernel `measure`). The
 * lanes leave the answer in `record`, a wf_measure. */
wf_measure wf_measure_of(weft_context *context, weft_type type, const wf_extent *count,
                         const wf_array *x, const wf_array *other, double factor, wf_array *record);
