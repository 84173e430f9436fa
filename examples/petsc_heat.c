/* A plain PETSc program: implicit steps of the heat equation on the unit square, with a
 * conductivity that grows in time. It neither includes nor links Weft. To solve with Weft:
 *
 *     petsc_heat -dll_append build/lib/libweft-petsc.so -ksp_type weft -ksp_view
 *
 * The first temperature is an eigenvector of every step's matrix, which gives the exact answer. */
#include <petscksp.h>

enum { SIDE = 63, STEPS = 10 };
static const PetscReal spacing = 1.0 / (SIDE + 1), time_step = 1e-3;

/* A = I - dt k Laplacian. Its pattern never changes, so Weft is set up once. */
static PetscErrorCode assemble(Mat a, PetscReal conductivity)
{
    const PetscScalar link = -time_step * conductivity / (spacing * spacing);
    PetscInt first, end;
    PetscFunctionBeginUser;
    PetscCall(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt row = first; row < end; row++) {
        const PetscInt x = row % SIDE, y = row / SIDE;
        const PetscInt columns[] = {y > 0 ? row - SIDE : -1, x > 0 ? row - 1 : -1, row,
                                    x + 1 < SIDE ? row + 1 : -1, y + 1 < SIDE ? row + SIDE : -1};
        const PetscScalar values[] = {link, link, 1 - 4 * link, link, link};
        PetscCall(MatSetValues(a, 1, &row, 5, columns, values, INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_first_temperature(Vec u)
{
    PetscInt first, end;
    PetscScalar *values;
    PetscFunctionBeginUser;
    PetscCall(VecGetOwnershipRange(u, &first, &end));
    PetscCall(VecGetArray(u, &values));
    for (PetscInt row = first; row < end; row++) {
        const PetscInt x = row % SIDE + 1, y = row / SIDE + 1;
        values[row - first] =
            PetscSinReal(PETSC_PI * spacing * x) * PetscSinReal(PETSC_PI * spacing * y);
    }
    PetscCall(VecRestoreArray(u, &values));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    Mat a;
    Vec u, before, exact;
    KSP ksp;
    PetscReal error;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, SIDE * SIDE, SIDE * SIDE,
                           5, NULL, 4, NULL, &a));
    PetscCall(MatCreateVecs(a, &u, &before));
    PetscCall(VecDuplicate(u, &exact));
    PetscCall(set_first_temperature(u));
    PetscCall(set_first_temperature(exact));

    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(ksp));

    const PetscReal eigenvalue = 4 * (1 - PetscCosReal(PETSC_PI * spacing)) / (spacing * spacing);
    for (int step = 1; step <= STEPS; step++) {
        const PetscReal conductivity = 1 + 0.1 * step;
        PetscCall(assemble(a, conductivity));
        PetscCall(VecCopy(u, before));
        PetscCall(KSPSolve(ksp, before, u));
        PetscCall(VecScale(exact, 1 / (1 + time_step * conductivity * eigenvalue)));
    }
    PetscCall(VecAXPY(exact, -1, u));
    PetscCall(VecNorm(exact, NORM_INFINITY, &error));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "After %d steps, the largest error is %.1e\n", STEPS,
                          (double)error));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(MatDestroy(&a));
    PetscCall(VecDestroy(&u));
    PetscCall(VecDestroy(&before));
    PetscCall(VecDestroy(&exact));
    PetscCall(PetscFinalize());
    return error < 1e-7 ? 0 : 1;
}
