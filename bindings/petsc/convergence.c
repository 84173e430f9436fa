/* Weft applies PETSc's default test by itself, without leaving its loop. Any other test, and any
 * monitor that might build the solution, is called with the iterate of each step. */
#include "convergence.h"

#include <petsc/private/kspimpl.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const PetscReal default_divtol = 1e4;

static const KSPConvergedDefaultCtx *default_test_of(KSP ksp)
{
    return ksp->converged == KSPConvergedDefault ? ksp->cnvP : NULL;
}

static PetscInt least_iterations(KSP ksp)
{
#if PETSC_VERSION_GE(3, 20, 0)
    return ksp->min_it;
#else
    (void)ksp;
    return 0;
#endif
}

/* Otherwise Weft does, which may recover from it. A monitor must not change that. */
static bool judges_divergence(KSP ksp)
{
    return !default_test_of(ksp) || ksp->divtol < default_divtol;
}

static bool needs_each_iterate(KSP ksp)
{
    for (PetscInt i = 0; i < ksp->numbermonitors; i++)
        if ((void (*)(void))ksp->monitor[i] != (void (*)(void))KSPMonitorResidual)
            return true;
    return judges_divergence(ksp) || ksp->normtype == KSP_NORM_NONE || ksp->err_hist ||
           ksp->chknorm >= 0 || ksp->max_it == 0 || least_iterations(ksp) > 0;
}

static KSPConvergedReason reason_at_limit(KSP ksp)
{
    const KSPConvergedDefaultCtx *test = default_test_of(ksp);
    return ksp->normtype == KSP_NORM_NONE || (test && test->convmaxits) ? KSP_CONVERGED_ITS
                                                                        : KSP_DIVERGED_ITS;
}

/* ---- Weft's callbacks ---- */

static PetscErrorCode report(KSP ksp, const weft_progress *progress)
{
    ksp->its = (PetscInt)progress->iteration;
    ksp->rnorm = (PetscReal)progress->residual_norm;
    PetscCall(KSPLogResidualHistory(ksp, ksp->rnorm));
    PetscCall(KSPLogErrorHistory(ksp));
    return KSPMonitor(ksp, ksp->its, ksp->rnorm);
}

static void monitor(void *data, const weft_progress *progress)
{
    convergence *self = data;
    if (!self->error)
        self->error = report(self->ksp, progress);
}

static PetscErrorCode judge(KSP ksp, const weft_progress *progress)
{
    ksp->reason = KSP_CONVERGED_ITERATING;
    PetscCall(report(ksp, progress));
    PetscCall(ksp->converged(ksp, ksp->its, ksp->rnorm, &ksp->reason, ksp->cnvP));
    if (ksp->reason == KSP_DIVERGED_DTOL && !judges_divergence(ksp))
        ksp->reason = KSP_CONVERGED_ITERATING;
    if (!ksp->reason && ksp->its >= ksp->max_it)
        ksp->reason = reason_at_limit(ksp);
    return PETSC_SUCCESS;
}

/* Weft asks again where it restarts, and PETSc's users expect each iteration once. */
static weft_verdict test(void *data, const weft_progress *progress)
{
    convergence *self = data;
    self->iterate = progress->x;
    if (progress->iteration > self->judged)
        self->error = judge(self->ksp, progress);
    self->judged = progress->iteration;
    self->iterate = NULL;
    if (self->error || self->ksp->reason < 0)
        return WEFT_GIVE_UP;
    return self->ksp->reason > 0 ? WEFT_ACCEPT : WEFT_GO_ON;
}

/* ---- Tolerances ---- */

/* Exact, and without a decimal point, which would depend on the program's locale. */
static const char *spell(double number, char text[32])
{
    int exponent;
    const double digits = ldexp(frexp(fmin(number, DBL_MAX), &exponent), DBL_MANT_DIG);
    (void)snprintf(text, 32, "0x%llxp%d", (unsigned long long)digits, exponent - DBL_MANT_DIG);
    return text;
}

/* The norm that rtol refers to, if that is not b's. */
static PetscErrorCode find_reference(KSP ksp, bool is_at_most_b, PetscReal *norm)
{
    Vec residual;
    PetscReal b_norm = PETSC_MAX_REAL;
    PetscCall(KSPBuildResidual(ksp, NULL, NULL, &residual));
    PetscCall(VecNorm(residual, NORM_2, norm));
    if (is_at_most_b)
        PetscCall(VecNorm(ksp->vec_rhs, NORM_2, &b_norm));
    *norm = PetscMin(*norm, b_norm);
    return VecDestroy(&residual);
}

static PetscErrorCode set_tolerances(KSP ksp, linear_system *system)
{
    const KSPConvergedDefaultCtx *test = default_test_of(ksp);
    PetscReal rtol = ksp->rtol, atol = ksp->abstol, reference;
    if (test && !ksp->guess_zero && (test->initialrtol || test->mininitialrtol)) {
        PetscCall(find_reference(ksp, test->mininitialrtol, &reference));
        atol = PetscMax(atol, rtol * reference);
        rtol = 0;
    }
    /* This saves a product, and on a GPU the upload of x. */
    const char *guess = ksp->guess_zero ? " guess=zero" : " guess=given";
    char words[sizeof system->tolerances], rtol_text[32], atol_text[32];
    (void)snprintf(words, sizeof words, "rtol=%s atol=%s max-it=%" PetscInt_FMT "%s",
                   spell(rtol, rtol_text), spell(atol, atol_text), PetscMax(ksp->max_it, 1),
                   system->starts_from_x ? guess : "");
    if (strcmp(words, system->tolerances) != 0)
        CALL_WEFT(COMM(ksp), weft_solver_set_options(system->solver, words));
    return PetscStrncpy(system->tolerances, words, sizeof words);
}

PetscErrorCode convergence_begin(convergence *self, KSP ksp, linear_system *system)
{
    const bool has_test = needs_each_iterate(ksp);
    const bool has_monitor = !has_test && (ksp->numbermonitors > 0 || ksp->res_hist);
    *self = (convergence){.ksp = ksp, .context = system->callbacks.context, .judged = -1};
    PetscCall(set_tolerances(ksp, system));
    if (!has_test && !has_monitor && !system->is_watched)
        return PETSC_SUCCESS;
    system->is_watched = has_test || has_monitor;
    CALL_WEFT(COMM(ksp),
              weft_solver_set_monitor(system->solver, has_monitor ? monitor : NULL, self));
    return check_status(
        COMM(ksp), weft_solver_set_convergence_test(system->solver, has_test ? test : NULL, self));
}

/* ---- The reason ---- */

static KSPConvergedReason reason_for(KSP ksp, weft_reason reason)
{
    switch (reason) {
    case WEFT_CONVERGED:
        return ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case WEFT_ITERATION_LIMIT:
        return reason_at_limit(ksp);
    case WEFT_INDEFINITE:
        return KSP_DIVERGED_INDEFINITE_MAT;
    case WEFT_DIVERGED:
        return KSP_DIVERGED_DTOL;
    case WEFT_STAGNATED: /* for which PETSc has no word */
        return ksp->normtype == KSP_NORM_NONE ? KSP_CONVERGED_ITS : KSP_DIVERGED_BREAKDOWN;
    default:
        return KSP_DIVERGED_BREAKDOWN;
    }
}

PetscErrorCode convergence_end(const convergence *self, const weft_result *result)
{
    KSP ksp = self->ksp;
    PetscCall(self->error);
    ksp->its = (PetscInt)result->iterations;
    ksp->rnorm = (PetscReal)(result->residual * result->b_norm);
    if (result->reason != WEFT_ACCEPTED && result->reason != WEFT_STOPPED)
        ksp->reason = reason_for(ksp, result->reason);
    if (ksp->reason > 0)
        return PETSC_SUCCESS;

    /* A preconditioner of PETSc may have failed on some ranks only. */
    PCFailedReason failure;
    PetscCall(PCGetFailedReason(ksp->pc, &failure));
    int has_failed = failure != PC_NOERROR;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_failed, 1, MPI_INT, MPI_LOR, COMM(ksp)));
    if (has_failed)
        ksp->reason = KSP_DIVERGED_PC_FAILED;
    return PetscInfo(ksp, "Weft: %s\n", weft_reason_advice(result->reason));
}
