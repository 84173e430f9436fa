/* The PETSc plug-in, through PETSc's calls and options alone. All ranks run every test. */
#include "host.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WEFT "-ksp_type weft "
#define ONLY_PC "-ksp_type gmres -ksp_pc_side right -pc_type weft "

static const char *const both_types[] = {WEFT, ONLY_PC};

static PC pc_of(KSP ksp)
{
    PC pc;
    OK(KSPGetPC(ksp, &pc));
    return pc;
}

static void expect_pc_type(KSP ksp, PCType wanted)
{
    PCType type;
    OK(PCGetType(pc_of(ksp), &type));
    expect(strcmp(type, wanted) == 0, "the PC is %s, not %s", type, wanted);
}

static void expect_near(double got, double wanted, double tolerance)
{
    expect(fabs(got - wanted) <= tolerance * fabs(wanted), "%g is not %g", got, wanted);
}

static void set_entry(Mat a, PetscInt row, PetscInt column, PetscScalar value)
{
    OK(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    if (PetscGlobalRank == 0)
        OK(MatSetValue(a, row, column, value, INSERT_VALUES));
    OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
}

/* ---- Matrices ---- */

static void formats_are_solved_and_refreshed(void)
{
    const model models[] = {{.wind = 1},
                            {.wind = 1, .type = MATMPIAIJ, .has_empty_rank = true},
                            {.wind = 1, .block_size = 2},
                            {.wind = 1, .type = MATBAIJ},
                            {.wind = 1, .type = MATBAIJ, .block_size = 3},
                            {.type = MATMPIBAIJ, .block_size = 2, .has_empty_rank = true},
                            {.type = MATSBAIJ},
                            {.wind = 1, .type = MATDENSE}};
    for (int i = 0; i < COUNT(models); i++) {
        case_begin("model %d", i);
        Mat a = make_matrix(models[i]);
        KSP ksp = make_ksp(a, a, WEFT "-ksp_rtol 1e-10");
        expect_solves(ksp);
        OK(MatShift(a, 1));
        expect_solves(ksp);
        OK(KSPSetUp(make_ksp(a, a, WEFT))); /* which must not count as a change */
        expect_solves(ksp);
        expect_mention(view_of(ksp), "set-ups: 1; refreshes: 1");
        case_end();
    }
}

static void any_communicator_will_do(void)
{
    MPI_Comm part;
    MPI_Comm_split(PETSC_COMM_WORLD, PetscGlobalRank % 2, -PetscGlobalRank, &part);

    for (int i = 0; i < 2; i++) {
        case_begin("communicator %d", i);
        Mat a =
            make_matrix((model){.comm = i ? PETSC_COMM_SELF : part, .shift = PetscGlobalRank % 2});
        expect_solves(make_ksp(a, a, WEFT));
        case_end();
    }
    MPI_Comm_free(&part);
}

static void only_a_new_pattern_is_set_up_anew(void)
{
    for (int i = 0; i < COUNT(both_types); i++) {
        Mat a = make_matrix((model){0}), alike = make_matrix((model){.wind = 2});
        KSP ksp = make_ksp(a, a, both_types[i]);
        expect_solves(ksp);
        OK(KSPSetOperators(ksp, alike, alike));
        OK(KSPSetTolerances(ksp, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, 500));
        OK(KSPSetFromOptions(ksp));
        expect_solves(ksp);
        expect_mention(view_of(ksp), "set-ups: 1; refreshes: 1");

        set_entry(alike, 0, 5, 1); /* which changes one rank's pattern */
        expect_solves(ksp);
        expect_mention(view_of(ksp), "set-ups: 2; refreshes: 1");

        Mat larger = make_matrix((model){.block_size = 2});
        OK(KSPReset(ksp));
        OK(KSPSetOperators(ksp, larger, larger));
        expect_solves(ksp);
    }
}

static void the_preconditioner_comes_from_its_own_matrix(void)
{
    Mat a = make_matrix((model){.wind = 1}), far = make_matrix((model){.shift = 1000});
    const Mat operators[] = {a, make_shell(a)};
    for (int i = 0; i < 4; i++) {
        case_begin("case %d", i);
        Mat given = operators[i / 2];
        KSP ksp = make_ksp(given, a, text("%s -weft_pc ilu -weft_ksp gmres", both_types[i % 2]));
        const PetscInt with_a = expect_solves(ksp);
        OK(KSPSetOperators(ksp, given, far));
        expect_true(expect_solves(ksp) > with_a + 5);
        case_end();
    }
}

static void an_operator_may_be_all_there_is(void)
{
    Mat shell = make_shell(make_matrix((model){0}));
    KSP ksp = make_ksp(shell, shell, WEFT);
    expect_solves(ksp);
    expect_mention(view_of(ksp), "ksp=cg");
    expect_mention(view_of(ksp), "choices: the system is Hermitian; cg");
    OK(MatShift(shell, 3));
    expect_solves(ksp);
    expect_error(KSPSetUp(make_ksp(shell, shell, ONLY_PC)), "stores its entries");
}

/* Weft's Jacobi is then that of the first values. */
static void a_preconditioner_is_reused_on_request(void)
{
    for (int i = 0; i < COUNT(both_types); i++) {
        Mat a = make_matrix((model){0});
        Vec r = make_rhs(a), first = make_zeros(a), z = make_zeros(a);
        KSP ksp = make_ksp(a, a, text("%s -weft_pc jacobi", both_types[i]));
        expect_solves(ksp);
        OK(PCApply(pc_of(ksp), r, first));
        OK(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
        OK(MatShift(a, 1));
        expect_solves(ksp);
        OK(PCApply(pc_of(ksp), r, z));
        expect_true(distance(z, first) <= 1e-14 * norm_of(z));

        OK(KSPSetReusePreconditioner(ksp, PETSC_FALSE));
        expect_solves(ksp);
        OK(PCApply(pc_of(ksp), r, z));
        expect_near(norm_of(z), norm_of(r) / 5, 1e-14);
    }
}

static void transposes_are_solved(void)
{
    const char *const options[] = {WEFT, WEFT "-pc_type jacobi", "-pc_type weft -weft_pc ilu"};
    Mat a = make_matrix((model){.wind = 3, .type = MATBAIJ, .block_size = 2});
    Vec b = make_rhs(a), x = make_zeros(a), product = make_zeros(a);
    for (int i = 0; i < COUNT(options); i++) {
        KSP ksp = make_ksp(a, a, text("%s -ksp_rtol 1e-10", options[i]));
        for (int round = 0; round < 2; round++) {
            OK(KSPSolve(ksp, b, x));
            expect_true(residual_norm(a, b, x) <= 1e-8 * norm_of(b));
            OK(KSPSolveTranspose(ksp, b, x));
            OK(MatMultTranspose(a, x, product));
            expect_true(distance(product, b) <= 1e-8 * norm_of(b));
            OK(MatShift(a, 1));
        }
    }
}

static PetscErrorCode remove_mean(MatNullSpace space, Vec x, void *data)
{
    PetscScalar sum;
    (void)space, (void)data;
    PetscCall(VecSum(x, &sum));
    return VecShift(x, -sum / (SIDE * SIDE));
}

/* The constant vector is given as a flag, as a basis and as a function. b is not consistent. */
static void null_spaces_are_removed(void)
{
    for (int i = 0; i < 6; i++) {
        case_begin("case %d", i);
        const bool is_flag = i % 3 == 0, is_basis = i % 3 == 1;
        Mat a = make_matrix((model){.is_singular = true});
        Vec consistent = make_rhs(a), b = make_zeros(a), x = make_zeros(a), ones = make_zeros(a);
        MatNullSpace space;
        PetscScalar sum;
        OK(VecSet(ones, 1.0 / SIDE));
        OK(MatNullSpaceCreate(PETSC_COMM_WORLD, (PetscBool)is_flag, is_basis, &ones, &space));
        if (!is_flag && !is_basis)
            OK(MatNullSpaceSetFunction(space, remove_mean, NULL));
        OK(MatSetNullSpace(a, space));
        OK(MatSetTransposeNullSpace(a, space));
        OK(MatNullSpaceDestroy(&space));
        OK(VecWAXPY(b, 1, ones, consistent));
        const char *type = i / 3 ? WEFT : "-ksp_type cg -pc_type weft";
        KSP ksp = make_ksp(a, a, text("%s -weft_pc ic -ksp_rtol 1e-10", type));
        expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
        expect_true(residual_norm(a, consistent, x) <= 1e-8 * norm_of(b));
        OK(VecSum(x, &sum));
        expect_true(PetscAbsScalar(sum) <= 1e-10 * norm_of(x));
        case_end();
    }
}

/* b is in the range of A, which is not orthogonal to the null space. */
static void an_unsymmetric_matrix_may_be_singular(void)
{
    Mat a = make_matrix((model){.is_singular = true, .wind = 0.2});
    MatNullSpace space;
    OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
    OK(MatSetNullSpace(a, space));
    OK(MatNullSpaceDestroy(&space));
    expect_solves(make_ksp(a, a, WEFT "-ksp_rtol 1e-9"));
}

/* D A D nearly annihilates the diagonal of the inverse of D, and not the constant. */
static void multigrid_gets_the_near_null_space(void)
{
    for (int i = 0; i < COUNT(both_types); i++) {
        Mat a = make_matrix((model){.is_singular = true, .shift = 1e-4});
        Vec scale = make_zeros(a);
        MatNullSpace space;
        OK(VecSetRandom(scale, NULL));
        OK(VecShift(scale, 0.1));
        OK(MatDiagonalScale(a, scale, scale));
        const char *options = text("%s -weft_pc amg -ksp_rtol 1e-10", both_types[i]);
        const PetscInt without = expect_solves(make_ksp(a, a, options));

        OK(VecReciprocal(scale));
        OK(VecNormalize(scale, NULL));
        OK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &scale, &space));
        OK(MatSetNearNullSpace(a, space));
        OK(MatNullSpaceDestroy(&space));
        const PetscInt with = expect_solves(make_ksp(i ? a : make_shell(a), a, options));
        expect(3 * with < 2 * without, "%d iterations became %d", (int)without, (int)with);
    }
}

/* Its blocks are diagonal, so Weft would not find them. */
static void multigrid_gets_the_block_size(void)
{
    Mat a = make_matrix((model){.block_size = 2, .has_diagonal_blocks = true});
    KSP ksp = make_ksp(a, a, WEFT "-weft_pc amg");
    expect_solves(ksp);
    expect_mention(view_of(ksp), "pc=amg block-size=2");
    expect_solves(make_ksp(a, a, WEFT "-weft_partition graph"));
}

/* ---- Stopping ---- */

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

/* ---- Monitors and tests ---- */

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
    PetscCheck(verdict, PETSC_COMM_SELF, PETSC_ERR_USER, "no verdict");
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

/* ---- Options and preconditioners ---- */

static void the_pc_alone_tells_its_choice(void)
{
    Mat a = make_matrix((model){.shift = 10});
    KSP ksp = make_ksp(a, a, "-ksp_type cg -ksp_norm_type unpreconditioned -pc_type weft");
    expect_solves(ksp);
    expect_mention(view_of(ksp), "jacobi comes first");
}

static void options_reach_weft(void)
{
    Mat a = make_matrix((model){0});
    KSP ksp = make_ksp(a, a,
                       WEFT "-weft_ksp bicgstab -weft_pc ilu -weft_block_size 2 "
                            "-weft_device cpu -weft_workers 2");
    expect_solves(ksp);
    expect_mention(view_of(ksp), "type: weft");
    expect_mention(view_of(ksp), "block-size=2");
    expect_mention(view_of(ksp), "lanes on the first rank: 2");
    expect_mention(view_of(ksp), "ksp=bicgstab pc=ilu");

    OK(PetscOptionsInsertString(NULL,
                                "-flow_weft_ksp minres -flow_weft_pc ic -flow_weft_workers 1"));
    OK(KSPSetOptionsPrefix(ksp, "flow_"));
    OK(KSPSetFromOptions(ksp));
    expect_solves(ksp);
    expect_mention(view_of(ksp), "ksp=minres pc=ic");
}

static void weft_replaces_only_the_default_pc(void)
{
    Mat a = make_matrix((model){.wind = 1});
    expect_pc_type(make_ksp(a, a, WEFT), "weft");
    KSP ksp = make_ksp(a, a, WEFT "-pc_type bjacobi");
    expect_pc_type(ksp, PCBJACOBI);
    const PetscInt with_pc = expect_solves(ksp);
    expect_mention(view_of(ksp), "ksp=fgmres pc=callback");
    OK(PCSetType(pc_of(ksp), PCNONE));
    expect_true(expect_solves(ksp) > with_pc);

    const char *const options[] = {WEFT, WEFT "-weft_pc ilu"};
    for (int i = 0; i < COUNT(options); i++) {
        ksp = make_ksp(a, a, "");
        OK(PCSetType(pc_of(ksp), PCSOR));
        OK(PetscOptionsInsertString(NULL, options[i]));
        OK(KSPSetFromOptions(ksp));
        expect_pc_type(ksp, i ? "weft" : PCSOR);
        expect_solves(ksp);
    }
}

static void the_pc_is_exactly_wefts(void)
{
    Mat a = make_matrix((model){.wind = 1, .comm = PETSC_COMM_SELF});
    Vec r = make_rhs(a), ours = make_zeros(a), theirs = make_zeros(a);
    KSP ksp = make_ksp(a, a, "-pc_type weft -weft_pc ilu -weft_ordering natural");
    OK(PCApply(pc_of(ksp), r, ours));
    OK(PCApply(pc_of(make_ksp(a, a, "-pc_type ilu")), r, theirs));
    expect_true(distance(ours, theirs) <= 1e-13 * norm_of(theirs));
    expect_mention(view_of(ksp), "pc=ilu ordering=natural");
}

static void weft_nests_in_petscs_solvers(void)
{
    const char *const options[] = {
        "-ksp_type fgmres -pc_type bjacobi -sub_ksp_type weft -sub_weft_pc ilu",
        WEFT "-pc_type asm -sub_pc_type weft -sub_weft_pc sgs",
        WEFT "-pc_type fieldsplit -fieldsplit_ksp_type weft -fieldsplit_weft_pc ilu"};
    Mat a = make_matrix((model){.block_size = 2, .wind = 1});
    for (int i = 0; i < COUNT(options); i++) {
        case_begin("%s", options[i]);
        KSP ksp = make_ksp(a, a, options[i]);
        expect_solves(ksp);
        expect_mention(view_of(ksp), i == 1 ? "options: pc=sgs" : "options: pc=ilu");
        case_end();
    }
}

static PetscErrorCode fail_to_apply(PC pc, Vec r, Vec z)
{
    (void)pc, (void)r, (void)z;
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the user's own");
}

/* PETSc itself leaks and keeps locks after an error, so each case has its own objects. */
static void mistakes_are_errors(void)
{
    Mat a = make_matrix((model){0});
    expect_error(KSPSetUp(make_ksp(a, a, WEFT "-weft_pc magic")), "jacobi");
    expect_error(
        KSPSolve(make_ksp(a, a, WEFT "-pc_type sor -weft_pc ic"), make_rhs(a), make_zeros(a)),
        "-weft_pc");

    KSP ksp = make_ksp(a, a, WEFT "-pc_type shell");
    OK(PCShellSetApply(pc_of(ksp), fail_to_apply));
    expect_error(KSPSolve(ksp, make_rhs(a), make_zeros(a)), "the user's own");

    ksp = make_ksp(a, a, WEFT);
    OK(KSPSetConvergenceTest(ksp, stop_at_third, NULL, NULL));
    expect_error(KSPSolve(ksp, make_rhs(a), make_zeros(a)), "no verdict");

    set_entry(a, 0, 0, INFINITY);
    expect_error(KSPSetUp(make_ksp(a, a, WEFT "-ksp_error_if_not_converged")), "finite");

    OK(PetscOptionsSetValue(NULL, "-weft_preconditioner", "ilu"));
    expect_error(KSPSetFromOptions(ksp), "no option -weft_preconditioner");
}

/* ---- Running them ---- */

static void run(const char *name, void (*test)(void))
{
    const double began = MPI_Wtime();
    case_begin("rank %d, %s", PetscGlobalRank, name);
    test();
    case_end();
    OK(PetscPrintf(PETSC_COMM_WORLD, "%6.2f s  %s\n", MPI_Wtime() - began, name));
}

#define RUN(test) run(#test, test)

/* Their first runs have filled PETSc's caches. */
static void nothing_leaks(void)
{
    PetscLogDouble before, after;
    OK(PetscMallocGetCurrentUsage(&before));
    RUN(formats_are_solved_and_refreshed);
    RUN(the_history_has_every_iteration);
    RUN(weft_replaces_only_the_default_pc);
    OK(PetscMallocGetCurrentUsage(&after));
    expect(before > 0 && after == before, "%g bytes became %g", before, after);
}

int main(int argc, char **argv)
{
    /* The first failure ends the job. Idle workers would take the cores of other ranks. */
    if (setenv("CMOCKA_TEST_ABORT", "1", 1) != 0 || setenv("WEFT_OPTIONS", "workers=1", 0) != 0)
        return EXIT_FAILURE;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    RUN(formats_are_solved_and_refreshed);
    RUN(any_communicator_will_do);
    RUN(only_a_new_pattern_is_set_up_anew);
    RUN(the_preconditioner_comes_from_its_own_matrix);
    RUN(an_operator_may_be_all_there_is);
    RUN(a_preconditioner_is_reused_on_request);
    RUN(transposes_are_solved);
    RUN(null_spaces_are_removed);
    RUN(an_unsymmetric_matrix_may_be_singular);
    RUN(multigrid_gets_the_near_null_space);
    RUN(multigrid_gets_the_block_size);
    RUN(tolerances_are_the_ksps);
    RUN(reasons_are_petscs);
    RUN(a_guess_counts_only_on_request);
    RUN(numbers_that_are_not_finite_give_a_reason);
    RUN(the_history_has_every_iteration);
    RUN(a_monitor_can_build_each_iterate);
    RUN(a_monitor_leaves_the_verdict_as_it_is);
    RUN(a_test_of_the_users_decides);
    RUN(the_pc_alone_tells_its_choice);
    RUN(options_reach_weft);
    RUN(weft_replaces_only_the_default_pc);
    RUN(the_pc_is_exactly_wefts);
    RUN(weft_nests_in_petscs_solvers);
    RUN(nothing_leaks);
    RUN(mistakes_are_errors);
    PetscCall(PetscOptionsClear(NULL));
    return PetscFinalize();
}
