/* weft-bench-petsc FILE [-product_only] [PETSc option]...: times PETSc's product, and a solve with
 * the method and the preconditioner that the options choose. Reading is not timed. */
#include "support.h"
#include "timing.h"

#include <petscksp.h>

/* The time once every rank has arrived. */
static double seconds_together(void)
{
    if (MPI_Barrier(PETSC_COMM_WORLD) != MPI_SUCCESS)
        fail("the ranks cannot synchronise");
    return seconds_now();
}

static PetscErrorCode load_system(const char *path, Mat *a, Vec *b)
{
    PetscViewer file;
    PetscFunctionBeginUser;
    PetscCall(PetscViewerBinaryOpen(PETSC_COMM_WORLD, path, FILE_MODE_READ, &file));
    PetscCall(MatCreate(PETSC_COMM_WORLD, a));
    PetscCall(MatSetFromOptions(*a));
    PetscCall(MatLoad(*a, file));
    PetscCall(MatCreateVecs(*a, NULL, b));
    PetscCall(VecLoad(*b, file));
    PetscCall(PetscViewerDestroy(&file));
    PetscFunctionReturn(0);
}

static PetscErrorCode time_product(Mat a, Vec x, const char *format)
{
    Vec y;
    PetscFunctionBeginUser;
    PetscCall(VecDuplicate(x, &y));
    PetscCall(MatMult(a, x, y));
    const double start = seconds_together();
    for (int i = 0; i < TIMED_PRODUCTS; i++)
        PetscCall(MatMult(a, x, y));
    const double seconds = (seconds_together() - start) / TIMED_PRODUCTS;
    if (PetscGlobalRank == 0)
        print_product(seconds, format);
    PetscCall(VecDestroy(&y));
    PetscFunctionReturn(0);
}

/* A solver that stops as Weft does, on the residual without the preconditioner. */
static PetscErrorCode create_solver(Mat a, KSP *ksp)
{
    PetscBool is_cg;
    PetscFunctionBeginUser;
    PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
    PetscCall(KSPSetOperators(*ksp, a, a));
    PetscCall(KSPSetTolerances(*ksp, RELATIVE_TOLERANCE, 0, PETSC_MAX_REAL, MOST_ITERATIONS));
    PetscCall(KSPSetFromOptions(*ksp));
    PetscCall(PetscObjectTypeCompare((PetscObject)*ksp, KSPCG, &is_cg));
    PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
    PetscCall(KSPSetPCSide(*ksp, is_cg ? PC_LEFT : PC_RIGHT));
    PetscFunctionReturn(0);
}

static PetscErrorCode relative_residual(Mat a, Vec b, Vec x, double *residual)
{
    Vec r;
    PetscReal r_norm, b_norm;
    PetscFunctionBeginUser;
    PetscCall(VecDuplicate(b, &r));
    PetscCall(MatResidual(a, b, x, r));
    PetscCall(VecNorm(r, NORM_2, &r_norm));
    PetscCall(VecNorm(b, NORM_2, &b_norm));
    *residual = r_norm / b_norm;
    PetscCall(VecDestroy(&r));
    PetscFunctionReturn(0);
}

static PetscErrorCode time_solve(Mat a, Vec b, const char *format)
{
    KSP ksp;
    Vec x;
    KSPType method;
    PetscInt iterations;
    double residual = NAN;
    PetscFunctionBeginUser;
    PetscCall(VecDuplicate(b, &x));
    PetscCall(create_solver(a, &ksp));
    const double start = seconds_together();
    PetscCall(KSPSolve(ksp, b, x)); /* which sets up first */
    const double seconds = seconds_together() - start;
    PetscCall(KSPGetType(ksp, &method));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(relative_residual(a, b, x, &residual));
    if (PetscGlobalRank == 0)
        print_solve(method, seconds, (int)iterations, residual, format);
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("expected FILE [-product_only] [PETSc option]...");
    Mat a = NULL;
    Vec b = NULL;
    MatType format;
    PetscBool product_only;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsHasName(NULL, NULL, "-product_only", &product_only));
    PetscCall(load_system(argv[1], &a, &b));
    PetscCall(MatGetType(a, &format));
    PetscCall(time_product(a, b, format));
    if (!product_only)
        PetscCall(time_solve(a, b, format));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&a));
    return PetscFinalize();
}
