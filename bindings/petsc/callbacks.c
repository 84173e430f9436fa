#include "callbacks.h"

#include "device.h"

static PetscErrorCode apply(callbacks *self, bool preconditions, weft_vector *x, weft_vector *y)
{
    Mat a;
    PetscCall(PCGetOperators(self->pc, &a, NULL));
    if (!self->x)
        PetscCall(MatCreateVecs(a, &self->x, &self->y));
    PetscCall(copy_from_weft(self->context, x, self->x));
    if (preconditions)
        PetscCall((self->transposes ? PCApplyTranspose : PCApply)(self->pc, self->x, self->y));
    else
        PetscCall((self->transposes ? MatMultTranspose : MatMult)(a, self->x, self->y));
    return copy_to_weft(self->context, self->y, y);
}

static weft_status call(callbacks *self, bool preconditions, weft_vector *x, weft_vector *y)
{
    self->error = apply(self, preconditions, x, y);
    return self->error ? WEFT_SYSTEM_FAILURE : WEFT_OK;
}

static weft_status multiply(void *self, weft_vector *x, weft_vector *y)
{
    return call(self, false, x, y);
}

static weft_status precondition(void *self, weft_vector *r, weft_vector *z)
{
    return call(self, true, r, z);
}

weft_operator callbacks_operator(callbacks *self)
{
    return (weft_operator){.callback = multiply, .data = self};
}

weft_operator callbacks_preconditioner(callbacks *self)
{
    return (weft_operator){.callback = precondition, .data = self};
}

PetscErrorCode callbacks_check(callbacks *self)
{
    const PetscErrorCode error = self->error;
    self->error = PETSC_SUCCESS;
    return error;
}

PetscErrorCode callbacks_clear(callbacks *self)
{
    PetscCall(VecDestroy(&self->x));
    return VecDestroy(&self->y);
}
