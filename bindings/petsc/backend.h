/* What a KSP or a PC keeps of Weft: a context, and a solver that follows a PC's matrices. */
#pragma once

#include "callbacks.h"
#include "mirror.h"
#include "options.h"

typedef enum {
    PRECONDITIONS,    /* for a Krylov method of PETSc */
    SOLVES,           /* with Weft's method and Weft's preconditioner */
    ITERATES_WITH_PC, /* with Weft's method and PETSc's preconditioner */
    ITERATES_ALONE    /* as that, for PCNONE */
} role;

typedef struct {
    weft_solver *solver;
    role role;   /* that the solver was made for */
    mirror a, p; /* a is empty for a matrix-free operator, and p unless it is another matrix */
    callbacks callbacks;
    PetscObjectState free_state; /* of a matrix-free operator */
    PetscObjectId null_space;    /* 0 for none */
    bool keeps_preconditioner, is_watched;
    bool starts_from_x;   /* as the option guess was `given` */
    char tolerances[160]; /* the options last given for a solve */
} linear_system;

typedef struct {
    role role;
    option_values options;
    weft_context *context;
    linear_system systems[2]; /* of the matrices, and of their transposes */
    bool last_transposed;     /* which of them was used last */

    char failure[512]; /* why the latest values or solve were refused; else empty */
    PetscInt set_ups, refreshes;
    weft_result result; /* of the latest solve; `ksp` is NULL before the first */
} backend;

PetscErrorCode backend_set_from_options(backend *self, PetscObject object,
                                        option_items PetscOptionsObject);

/* Brings a system up to date with the matrices of `pc`. Gives NULL if Weft refuses their values. */
PetscErrorCode backend_update(backend *self, PC pc, bool transposes, linear_system **ready);

/* Notes weft_error_message() as a numerical failure, which is an error only if `pc` asks for one.
 */
PetscErrorCode backend_fail(backend *self, PC pc);

PetscErrorCode backend_view(const backend *self, PetscViewer viewer);

/* Drops the systems, and keeps the options and the context. */
PetscErrorCode backend_reset(backend *self);
PetscErrorCode backend_clear(backend *self);
