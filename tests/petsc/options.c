/* Weft's options, its place among PETSc's solvers, and the user's mistakes. */
#include "host.h"
#include "suites.h"

#include <math.h>
#include <string.h>

static void expect_pc_type(KSP ksp, PCType wanted)
{
    PCType type;
    OK(PCGetType(pc_of(ksp), &type));
    expect(strcmp(type, wanted) == 0, "the PC is %s, not %s", type, wanted);
}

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

static PetscErrorCode fail_to_judge(KSP ksp, PetscInt iteration, PetscReal norm,
                                    KSPConvergedReason *reason, void *data)
{
    (void)ksp, (void)iteration, (void)norm, (void)data;
    *reason = KSP_CONVERGED_ITERATING;
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "no verdict");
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
    OK(KSPSetConvergenceTest(ksp, fail_to_judge, NULL, NULL));
    expect_error(KSPSolve(ksp, make_rhs(a), make_zeros(a)), "no verdict");

    set_entry(a, 0, 0, INFINITY);
    expect_error(KSPSetUp(make_ksp(a, a, WEFT "-ksp_error_if_not_converged")), "finite");

    OK(PetscOptionsSetValue(NULL, "-weft_preconditioner", "ilu"));
    expect_error(KSPSetFromOptions(ksp), "no option -weft_preconditioner");
}

void test_options(void)
{
    RUN(the_pc_alone_tells_its_choice);
    RUN(options_reach_weft);
    RUN_AND_CHECK_LEAKS(weft_replaces_only_the_default_pc);
    RUN(the_pc_is_exactly_wefts);
    RUN(weft_nests_in_petscs_solvers);
    RUN(mistakes_are_errors);
}
