/* The matrices that the plug-in takes, what is attached to them, and their changes. */
#include "host.h"
#include "suites.h"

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

/* PETSc's own product follows the block, although the nest's state stays as it was. */
static void a_nest_follows_its_blocks(void)
{
    Mat block = make_matrix((model){.wind = 1});
    Mat nest = make_nest(block);
    KSP ksp = make_ksp(nest, nest, WEFT "-pc_type weft");
    expect_solves(ksp);
    OK(MatShift(block, 1));
    expect_solves(ksp);
    expect_solves(ksp);
    expect_mention(view_of(ksp), "set-ups: 1; refreshes: 1");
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

/* Stokes flow in a box, with u, v and the vorticity at each node, as in PETSc's SNES ex19. On a
 * wall, the vorticity is a difference of velocities over h, which dwarfs its diagonal. */
static void couple_vorticity(Mat a, PetscInt node)
{
    const PetscReal h = 0.01;
    const PetscInt place[] = {node / SIDE, node % SIDE}, step[] = {3 * SIDE, 3}, u = 3 * node;
    const bool is_inside = place[0] % (SIDE - 1) && place[1] % (SIDE - 1);
    for (int k = 0; k < 2; k++) {
        const PetscInt inward = place[k] == 0 ? 1 : place[k] == SIDE - 1 ? -1 : 0;
        const PetscReal sign = k ? -1 : 1;
        for (int side = -1; side <= 1 && is_inside; side += 2)
            OK(MatSetValue(a, u + k, u + 2 + side * step[k], -sign * side * h / 2, ADD_VALUES));
        if (inward)
            OK(MatSetValue(a, u + 2, u + k + inward * step[k], sign * inward / h, ADD_VALUES));
    }
}

static void multigrid_smooths_a_walls_vorticity(void)
{
    Mat a = make_matrix((model){.block_size = 3, .has_diagonal_blocks = true});
    PetscInt first, end, walls[3 * SIDE * SIDE], count = 0;
    OK(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt row = first; row < end; row++)
        if (row / 3 / SIDE % (SIDE - 1) == 0 || row / 3 % SIDE % (SIDE - 1) == 0)
            walls[count++] = row;
    OK(MatZeroRows(a, count, walls, 1, NULL, NULL));
    OK(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    for (PetscInt node = first / 3; node < end / 3; node++)
        couple_vorticity(a, node);
    OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    expect_solves(make_ksp(a, a, ONLY_PC "-weft_pc amg -ksp_rtol 1e-8 -ksp_max_it 30"));
}

void test_matrices(void)
{
    RUN_AND_CHECK_LEAKS(formats_are_solved_and_refreshed);
    RUN(any_communicator_will_do);
    RUN(only_a_new_pattern_is_set_up_anew);
    RUN(a_nest_follows_its_blocks);
    RUN(the_preconditioner_comes_from_its_own_matrix);
    RUN(an_operator_may_be_all_there_is);
    RUN(a_preconditioner_is_reused_on_request);
    RUN_AND_CHECK_LEAKS(transposes_are_solved);
    RUN(null_spaces_are_removed);
    RUN(an_unsymmetric_matrix_may_be_singular);
    RUN(multigrid_gets_the_near_null_space);
    RUN(multigrid_gets_the_block_size);
    RUN(multigrid_smooths_a_walls_vorticity);
}
