/* Tolerances, reasons, monitors and convergence tests. */
#include "host.h"
#include "suites.h"

#include <locale.h>
#include <math.h>

static void tolerances_are_the_ksps(void)
{
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    PetscReal reported;
    KSP ksp = make_ksp(a, a, WEFT "-weft_pc jacobi -ksp_rtol 1e-2");
    const PetscInt coarse = expect_solves(ksp);
    OK(KSPSetTolerances(ksp, 1e-12, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    const PetscInt fine = expect_solves(ksp);
    expect_true(fine > 2 * coarse);

    OK(KSPSetTolerances(ksp, 1e-12, 1e-3, PETSC_DEFAULT, PETSC_DEFAULT));
    expect_reason(ksp, b, x, KSP_CONVERGED_ATOL);
    OK(KSPGetResidualNorm(ksp, &reported));
    expect_near(reported, residual_norm(a, b, x), 1e-8);
    expect_true(reported <= 1e-3 && iterations_of(ksp) < fine);
    expect_true(expect_solves(make_ksp(a, a, WEFT "-weft_pc jacobi -weft_rtol 1e-12")) == fine);

    /* CI provides this locale, whose numbers have a comma. */
    (void)setlocale(LC_NUMERIC, "de_DE.UTF-8");
    OK(KSPSetTolerances(ksp, 1.5e-7, 0, PETSC_DEFAULT, PETSC_DEFAULT));
    expect_solves(ksp);
    (void)setlocale(LC_NUMERIC, "C");
}

static void reasons_are_petscs(void)
{
    static const struct {
        const char *options;
        PetscReal shift;
        KSPConvergedReason reason;
        PetscInt iterations; /* or -1 for any */
    } cases[] = {
        {"-ksp_max_it 3", 0, KSP_DIVERGED_ITS, 3},
        {"-weft_max-it 4", 0, KSP_DIVERGED_ITS, 4},
        {"-ksp_max_it 0", 0, KSP_DIVERGED_ITS, 0},
        {"-ksp_max_it 3 -ksp_converged_maxits", 0, KSP_CONVERGED_ITS, 3},
        {"-ksp_max_it 5 -ksp_norm_type none", 0, KSP_CONVERGED_ITS, 5},
        {"-weft_ksp cg", -3, KSP_DIVERGED_INDEFINITE_MAT, -1},
        {"-weft_ksp bicgstab -ksp_divtol 1.01", -3, KSP_DIVERGED_DTOL, -1},
        {"-ksp_rtol 1e-30", 0, KSP_DIVERGED_BREAKDOWN, -1},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        case_begin("%s", cases[i].options);
        Mat a = make_matrix((model){.shift = cases[i].shift});
        KSP ksp = make_ksp(a, a, text(WEFT "-weft_pc jacobi %s", cases[i].options));
        Vec b = make_zeros(a);
        OK(VecSetRandom(b, NULL));
        expect_reason(ksp, b, make_zeros(a), cases[i].reason);
        expect_true(cases[i].iterations < 0 || iterations_of(ksp) == cases[i].iterations);
        case_end();
    }
}

static void a_guess_counts_only_on_request(void)
{
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    KSP ksp = make_ksp(a, a, WEFT "-ksp_rtol 1e-4");
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    const PetscInt from_zero = iterations_of(ksp);
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    expect_true(from_zero > 0 && iterations_of(ksp) == from_zero);

    OK(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    expect_true(iterations_of(ksp) == 0);

    const PetscReal first = residual_norm(a, b, x);
    OK(KSPConvergedDefaultSetUIRNorm(ksp));
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    expect_true(residual_norm(a, b, x) <= 1.01e-4 * first);

    expect_reason(ksp, make_zeros(a), x, KSP_CONVERGED_ATOL);
    expect_true(norm_of(x) == 0);
}

static void a_projection_replaces_a_guess_of_zero(void)
{
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    KSP ksp = make_ksp(a, a, WEFT "-weft_guess projection");
    for (int round = 0; round < 2; round++) {
        expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
        expect_true((iterations_of(ksp) == 0) == (round == 1));
    }
}

static void numbers_that_are_not_finite_give_a_reason(void)
{
    for (int i = 0; i < COUNT(both_types); i++) {
        case_begin("%s", both_types[i]);
        Mat a = make_matrix((model){0});
        Vec b = make_rhs(a), spoilt = make_zeros(a), x = make_zeros(a);
        KSP ksp = make_ksp(a, a, both_types[i]);
        for (int round = 0; round < 2; round++) { /* at a set-up, and at a refresh */
            set_entry(a, 1, 1, NAN);
            expect_reason(ksp, b, x, KSP_DIVERGED_PC_FAILED);
            expect_mention(view_of(ksp), "finite");
            set_entry(a, 1, 1, 5);
            OK(KSPSetOperators(ksp, a, a)); /* or PETSc remembers the failure */
            expect_solves(ksp);
        }
        OK(VecSetValue(spoilt, 0, NAN, INSERT_VALUES));
        OK(VecAssemblyBegin(spoilt));
        OK(VecAssemblyEnd(spoilt));
        expect_reason(ksp, spoilt, x, KSP_DIVERGED_NANORINF);
        expect_solves(ksp);
        case_end();
    }
}

static void the_history_has_every_iteration(void)
{
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    const PetscReal *history;
    PetscInt count;
    const PetscInt unwatched = expect_solves(make_ksp(a, a, WEFT));
    KSP ksp = make_ksp(a, a, WEFT "-ksp_monitor :/dev/null");
    OK(KSPSetResidualHistory(ksp, NULL, 1000, PETSC_TRUE));
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    OK(KSPGetResidualHistory(ksp, &history, &count));
    expect_true(iterations_of(ksp) == unwatched && count == unwatched + 1);
    expect_near(history[0], norm_of(b), 1e-12);
    expect_near(history[count - 1], residual_norm(a, b, x), 1e-3);
}

static PetscErrorCode check_iterate(KSP ksp, PetscInt iteration, PetscReal norm, void *calls)
{
    Mat a;
    Vec b, x, residual;
    expect_true(iteration == (*(PetscInt *)calls)++);
    OK(KSPGetOperators(ksp, &a, NULL));
    OK(KSPGetRhs(ksp, &b));
    OK(KSPBuildSolution(ksp, NULL, &x));
    expect_near(residual_norm(a, b, x), norm, 1e-6);
    OK(KSPBuildResidual(ksp, NULL, NULL, &residual));
    expect_near(norm_of(residual), norm, 1e-6);
    return VecDestroy(&residual);
}

static void a_monitor_can_build_each_iterate(void)
{
    const char *const methods[] = {"cg", "gmres"};
    Mat a = make_matrix((model){0});
    for (int i = 0; i < COUNT(methods); i++) {
        PetscInt calls = 0;
        const char *options = text(WEFT "-weft_pc jacobi -weft_ksp %s", methods[i]);
        const PetscInt unwatched = expect_solves(make_ksp(a, a, options));
        KSP ksp = make_ksp(a, a, options);
        OK(KSPMonitorSet(ksp, check_iterate, &calls, NULL));
        const PetscInt watched = expect_solves(ksp);
        expect(calls == watched + 1 && watched <= unwatched + 1,
               "%s made %d calls in %d iterations, and needs %d unwatched", methods[i], (int)calls,
               (int)watched, (int)unwatched);
    }
}

/* The guess is far worse than none, which PETSc's default test takes for divergence. */
static void a_monitor_leaves_the_verdict_as_it_is(void)
{
    const char *const monitors[] = {"", "-ksp_monitor_true_residual :/dev/null"};
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    for (int i = 0; i < COUNT(monitors); i++) {
        OK(VecSet(x, 1e8));
        expect_reason(make_ksp(a, a, text(WEFT "-ksp_initial_guess_nonzero %s", monitors[i])), b, x,
                      KSP_CONVERGED_RTOL);
    }
}

static PetscErrorCode stop_at_third(KSP ksp, PetscInt iteration, PetscReal norm,
                                    KSPConvergedReason *reason, void *verdict)
{
    (void)ksp, (void)norm;
    *reason = iteration == 3 ? *(KSPConvergedReason *)verdict : KSP_CONVERGED_ITERATING;
    return 0;
}

static void a_test_of_the_users_decides(void)
{
    KSPConvergedReason verdicts[] = {KSP_CONVERGED_ATOL, KSP_DIVERGED_DTOL};
    Mat a = make_matrix((model){0});
    Vec b = make_rhs(a), x = make_zeros(a);
    KSP ksp = make_ksp(a, a, WEFT "-weft_pc jacobi -ksp_rtol 0.9");
    for (int i = 0; i < COUNT(verdicts); i++) {
        OK(KSPSetConvergenceTest(ksp, stop_at_third, &verdicts[i], NULL));
        expect_reason(ksp, b, x, verdicts[i]);
        expect_true(iterations_of(ksp) == 3);
    }
}

void test_stopping(void)
{
    RUN(tolerances_are_the_ksps);
    RUN(reasons_are_petscs);
    RUN(a_guess_counts_only_on_request);
    RUN(a_projection_replaces_a_guess_of_zero);
    RUN(numbers_that_are_not_finite_give_a_reason);
    RUN_AND_CHECK_LEAKS(the_history_has_every_iteration);
    RUN(a_monitor_can_build_each_iterate);
    RUN(a_monitor_leaves_the_verdict_as_it_is);
    RUN(a_test_of_the_users_decides);
}
