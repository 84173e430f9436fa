/* A KSP's tolerances, monitors and convergence test during a solve, and its reason after it. */
#pragma once

#include "backend.h"

typedef struct {
    KSP ksp;
    weft_context *context;
    int64_t judged;       /* the latest iteration that the test has seen */
    weft_vector *iterate; /* while a monitor or a test that may ask for it runs */
    PetscErrorCode error; /* of one of those */
} convergence;

/* Makes the solver stop and report as `ksp` asks. The solver keeps `self`. */
PetscErrorCode convergence_begin(convergence *self, KSP ksp, linear_system *system);

/* Sets the reason, the iterations and the residual norm of the KSP. */
PetscErrorCode convergence_end(const convergence *self, const weft_result *result);
