/* The KSP type "weft", and the plug-in's entry point. */
#include "convergence.h"
#include "device.h"
#include "pc.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>

#include <strings.h>

typedef struct {
    backend own; /* used if the PC is not Weft's; else the PC's does all */
    convergence convergence;
} ksp_data;

static backend *backend_of(KSP ksp)
{
    ksp_data *data = ksp->data;
    backend *shared = pc_backend(ksp->pc);
    return shared ? shared : &data->own;
}

/* PETSc sets the PC up next, which must know by then that it is to solve. */
static PetscErrorCode choose_role(KSP ksp)
{
    PetscBool is_none;
    PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCNONE, &is_none));
    backend_of(ksp)->role = pc_backend(ksp->pc) ? SOLVES
                            : is_none           ? ITERATES_ALONE
                                                : ITERATES_WITH_PC;
    return PETSC_SUCCESS;
}

/* A time-stepper recovers from numbers that Weft refuses if it gets a reason, and not an error. */
static PetscErrorCode explain_refusal(KSP ksp, backend *self)
{
    PetscReal b_norm, x_norm;
    PetscCall(backend_fail(self, ksp->pc));
    PetscCall(VecNorm(ksp->vec_rhs, NORM_2, &b_norm));
    PetscCall(VecNorm(ksp->vec_sol, NORM_2, &x_norm));
    const bool is_finite = !PetscIsInfOrNanReal(b_norm + x_norm);
    ksp->reason = is_finite ? KSP_DIVERGED_PC_FAILED : KSP_DIVERGED_NANORINF;
    return is_finite ? PCSetFailedReason(ksp->pc, PC_FACTOR_OTHER) : PETSC_SUCCESS;
}

/* Weft has removed the vectors of a null space, but one may also be given as a function. */
static PetscErrorCode remove_function_space(KSP ksp)
{
    Mat a;
    MatNullSpace space;
    PetscCall(PCGetOperators(ksp->pc, &a, NULL));
    PetscCall((ksp->transpose_solve ? MatGetTransposeNullSpace : MatGetNullSpace)(a, &space));
    return space && space->remove ? MatNullSpaceRemove(space, ksp->vec_sol) : PETSC_SUCCESS;
}

static PetscErrorCode solve(KSP ksp)
{
    ksp_data *data = ksp->data;
    backend *self = backend_of(ksp);
    linear_system *system;
    vector_arrays arrays;
    ksp->its = 0;
    ksp->reason = KSP_CONVERGED_ITERATING;
    PetscCall(choose_role(ksp));
    PetscCall(backend_update(self, ksp->pc, ksp->transpose_solve, &system));
    if (self->role == SOLVES)
        PetscCall(PCSetFailedReason(ksp->pc, system ? PC_NOERROR : PC_FACTOR_OTHER));
    if (!system) {
        ksp->reason = self->role == SOLVES ? KSP_DIVERGED_PC_FAILED : KSP_DIVERGED_NANORINF;
        return PETSC_SUCCESS;
    }

    PetscCall(convergence_begin(&data->convergence, ksp, system));
    PetscCall(arrays_get(self->context, ksp->vec_rhs, ksp->vec_sol, &arrays));
    const weft_status status = weft_solver_solve_arrays(
        system->solver, 1, arrays.input, arrays.output, 0, arrays.memory, &self->result);
    PetscCall(arrays_restore(&arrays));
    PetscCall(callbacks_check(&system->callbacks));
    if (status == WEFT_BAD_ARGUMENT)
        return explain_refusal(ksp, self);
    CALL_WEFT(COMM(ksp), status);
    PetscCall(remove_function_space(ksp));
    return convergence_end(&data->convergence, &self->result);
}

static PetscErrorCode build_solution(KSP ksp, Vec given, Vec *built)
{
    const convergence *now = &((ksp_data *)ksp->data)->convergence;
    if (!given && now->iterate && !ksp->work)
        PetscCall(KSPSetWorkVecs(ksp, 1));
    Vec x = given ? given : now->iterate ? ksp->work[0] : ksp->vec_sol;
    if (built)
        *built = x;
    return now->iterate ? copy_from_weft(now->context, now->iterate, x) : VecCopy(ksp->vec_sol, x);
}

static bool is_number(const char *value)
{
    return value && strcasecmp(value, "auto") != 0;
}

/* The tolerances are the KSP's, so Weft's names for them set those. */
static PetscErrorCode take_tolerances(KSP ksp, const option_values *options)
{
    const char *rtol = options_value(options, "rtol"), *atol = options_value(options, "atol"),
               *max_it = options_value(options, "max-it");
    PetscReal relative = ksp->rtol, absolute = ksp->abstol;
    PetscInt most = ksp->max_it;
    if (is_number(rtol))
        PetscCall(PetscOptionsStringToReal(rtol, &relative));
    if (atol)
        PetscCall(PetscOptionsStringToReal(atol, &absolute));
    if (is_number(max_it))
        PetscCall(PetscOptionsStringToInt(max_it, &most));
    return rtol || atol || max_it ? KSPSetTolerances(ksp, relative, absolute, ksp->divtol, most)
                                  : PETSC_SUCCESS;
}

/* PETSc has given the PC its default type before it comes to -ksp_type. That default, unlike a
 * choice of the user's, gives way to Weft's preconditioner. */
static PetscErrorCode adopt_pc(KSP ksp)
{
    PC pc;
    PetscBool is_chosen, is_wanted, is_default;
    PetscCall(KSPGetPC(ksp, &pc));
    PetscObject object = (PetscObject)pc;
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-pc_type", &is_chosen));
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-weft_pc", &is_wanted));
    PetscCall(PetscObjectTypeCompareAny(object, &is_default, PCILU, PCICC, PCBJACOBI, ""));
    if (!is_chosen && (is_wanted || is_default || !object->type_name))
        PetscCall(PCSetType(pc, TYPE_NAME));
    return PETSC_SUCCESS;
}

static PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject)
{
    ksp_data *data = ksp->data;
    backend *shared = pc_backend(ksp->pc);
    PetscCall(backend_set_from_options(&data->own, (PetscObject)ksp, PetscOptionsObject));
    if (shared)
        PetscCall(backend_set_from_options(shared, (PetscObject)ksp, PetscOptionsObject));
    return take_tolerances(ksp, &data->own.options);
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer)
{
    PetscCall(choose_role(ksp));
    return backend_view(backend_of(ksp), viewer);
}

static PetscErrorCode reset(KSP ksp)
{
    return backend_reset(&((ksp_data *)ksp->data)->own);
}

static PetscErrorCode destroy(KSP ksp)
{
    backend *shared = pc_backend(ksp->pc);
    if (shared)
        shared->role = PRECONDITIONS;
    PetscCall(backend_clear(&((ksp_data *)ksp->data)->own));
    return PetscFree(ksp->data);
}

static PetscErrorCode create(KSP ksp)
{
    ksp_data *data;
    PetscCall(PetscNew(&data));
    ksp->data = data;
    ksp->ops->setup = choose_role;
    ksp->ops->solve = solve;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->view = view;
    ksp->ops->reset = reset;
    ksp->ops->destroy = destroy;
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    return adopt_pc(ksp);
}

/* PETSc finds this by the name of the library's file. */
WEFT_API PetscErrorCode PetscDLLibraryRegister_weft_petsc(void)
{
    PetscCall(KSPRegister(TYPE_NAME, create));
    return PCRegister(TYPE_NAME, pc_create);
}
