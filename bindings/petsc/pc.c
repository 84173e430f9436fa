#include "pc.h"

#include "device.h"

#include <petsc/private/pcimpl.h>

#include <math.h>

static PetscErrorCode update(PC pc, bool transposes, linear_system **ready)
{
    PetscCall(backend_update(pc->data, pc, transposes, ready));
    return PCSetFailedReason(pc, *ready ? PC_NOERROR : PC_FACTOR_OTHER);
}

static PetscErrorCode set_up(PC pc)
{
    linear_system *ready;
    return update(pc, false, &ready);
}

/* This is how a Krylov method of PETSc learns that its preconditioner has failed. */
static PetscErrorCode fill_with_infinity(Vec z)
{
    PetscInt size;
    PetscScalar *values;
    PetscCall(VecGetLocalSize(z, &size));
    PetscCall(VecGetArrayWrite(z, &values));
    for (PetscInt i = 0; i < size; i++)
        values[i] = INFINITY;
    return VecRestoreArrayWrite(z, &values);
}

static PetscErrorCode precondition(PC pc, bool transposes, Vec r, Vec z)
{
    backend *self = pc->data;
    linear_system *ready = &self->systems[transposes];
    vector_arrays arrays;
    if (!pc->reusepreconditioner || !ready->solver)
        PetscCall(update(pc, transposes, &ready));
    if (!ready)
        return fill_with_infinity(z);
    PetscCall(arrays_get(self->context, r, z, &arrays));
    const weft_status status =
        weft_solver_precondition_arrays(ready->solver, arrays.input, arrays.output, arrays.memory);
    PetscCall(arrays_restore(&arrays));
    PetscCall(callbacks_check(&ready->callbacks));
    if (status != WEFT_BAD_ARGUMENT)
        return check_status(COMM(pc), status);
    PetscCall(backend_fail(self, pc));
    PetscCall(PCSetFailedReason(pc, PC_FACTOR_OTHER));
    return fill_with_infinity(z);
}

static PetscErrorCode apply(PC pc, Vec r, Vec z)
{
    return precondition(pc, false, r, z);
}

static PetscErrorCode apply_transpose(PC pc, Vec r, Vec z)
{
    return precondition(pc, true, r, z);
}

static PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject)
{
    return backend_set_from_options(pc->data, (PetscObject)pc, PetscOptionsObject);
}

/* A KSP of Weft shows all there is. */
static PetscErrorCode view(PC pc, PetscViewer viewer)
{
    const backend *self = pc->data;
    return self->role == PRECONDITIONS ? backend_view(self, viewer) : PETSC_SUCCESS;
}

static PetscErrorCode reset(PC pc)
{
    return backend_reset(pc->data);
}

static PetscErrorCode destroy(PC pc)
{
    PetscCall(backend_clear(pc->data));
    return PetscFree(pc->data);
}

PetscErrorCode pc_create(PC pc)
{
    backend *self;
    PetscCall(PetscNew(&self));
    self->role = PRECONDITIONS;
    pc->data = self;
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->applytranspose = apply_transpose;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    return PETSC_SUCCESS;
}

backend *pc_backend(PC pc)
{
    return pc && pc->ops->apply == apply ? pc->data : NULL;
}
