/* PETSc's matrix-free operators and its preconditioners, as operators of Weft. */
#pragma once

#include "common.h"

#include <weft/weft_graph.h>

typedef struct {
    weft_context *context;
    PC pc; /* which has the operator too */
    bool transposes;
    Vec x, y;
    PetscErrorCode error; /* that made a callback fail */
} callbacks;

/* Both keep `self`. */
weft_operator callbacks_operator(callbacks *self);
weft_operator callbacks_preconditioner(callbacks *self);

/* Raises, once, the error that made a callback fail. */
PetscErrorCode callbacks_check(callbacks *self);
PetscErrorCode callbacks_clear(callbacks *self);
