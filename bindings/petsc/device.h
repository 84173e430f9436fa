/* PETSc's vectors as arrays, in the memory where both PETSc and a context can have them. */
#pragma once

#include "common.h"

/* Whether the context can use PETSc's device memory. */
bool shares_device(const weft_context *context);

/* Orders the context's work against PETSc's current stream, if `type` is a device's memory. */
PetscErrorCode enter_memory(weft_context *context, PetscMemType type, weft_memory *memory);

typedef struct {
    Vec from, to;
    const PetscScalar *input;
    PetscScalar *output;
    weft_memory memory; /* of both */
    bool with_type;     /* they were got with their PetscMemType */
} vector_arrays;

/* Either vector may be NULL. `to` keeps its values. */
PetscErrorCode arrays_get(weft_context *context, Vec from, Vec to, vector_arrays *arrays);
PetscErrorCode arrays_restore(vector_arrays *arrays);

PetscErrorCode copy_to_weft(weft_context *context, Vec from, weft_vector *to);
PetscErrorCode copy_from_weft(weft_context *context, weft_vector *from, Vec to);
