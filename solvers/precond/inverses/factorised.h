/* M^-1 = H^H G for two sparse lower triangles, or +-G^H G for a Hermitian matrix. */
#pragma once

#include "../preconditioner.h"
#include "local_systems.h"

typedef struct {
    weft_matrix *g, *h, *adjoint; /* of H, or of G if there is no H */
    wf_local_systems systems;
    wf_array *image; /* G r */
    double sign;
} wf_factorised;

/* These work on a preconditioner whose `self` begins with a wf_factorised. */

/* Takes the pattern over, which is NULL after a failure. For `factors`, see wf_local_systems. */
bool wf_factorised_create(wf_preconditioner *pc, weft_matrix *pattern, const wf_array *factors);
bool wf_factorised_refresh(wf_preconditioner *pc);
void wf_factorised_destroy(wf_preconditioner *pc);
void wf_factorised_apply(const wf_preconditioner *pc, wf_graph *graph, double factor,
                         const wf_array *r, wf_array *z);

/* The same from the incomplete factors of the matrix, on the pattern that the options ask for. */
extern const wf_preconditioner_kind wf_isai;
