#include "host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *const both_types[2] = {WEFT, ONLY_PC};

static char caught[1024];

static PetscErrorCode catch_error(MPI_Comm comm, int line, const char *function, const char *file,
                                  PetscErrorCode error, PetscErrorType type, const char *message,
                                  void *data)
{
    (void)comm, (void)line, (void)function, (void)file, (void)data;
    if (type == PETSC_ERROR_INITIAL)
        (void)snprintf(caught, sizeof caught, "%s", message);
    return error;
}

void begin_catching(void)
{
    caught[0] = '\0';
    OK(PetscPushErrorHandler(catch_error, NULL));
}

const char *end_catching(void)
{
    OK(PetscPopErrorHandler());
    return caught;
}

static void release(void *object)
{
    OK(PetscObjectDereference(object));
}

static void add_block(Mat a, const model *m, PetscInt row, PetscInt column, PetscReal weight)
{
    const PetscInt size = m->block_size;
    for (PetscInt i = 0; i < size; i++)
        for (PetscInt j = 0; j < size; j++)
            if (i == j || !m->has_diagonal_blocks)
                OK(MatSetValue(a, row * size + i, column * size + j,
                               weight * (i == j ? 1 : 0.1 / (1 + i + 3 * j)), ADD_VALUES));
}

static void add_node(Mat a, const model *m, PetscInt node)
{
    const PetscInt x = node % SIDE, y = node / SIDE;
    const PetscInt neighbour[] = {x > 0 ? node - 1 : -1, x + 1 < SIDE ? node + 1 : -1,
                                  y > 0 ? node - SIDE : -1, y + 1 < SIDE ? node + SIDE : -1};
    add_block(a, m, node, node, m->shift);
    for (int k = 0; k < COUNT(neighbour); k++) {
        const PetscReal weight = 1 + (k % 2 ? 0 : m->wind);
        if (neighbour[k] >= 0)
            add_block(a, m, node, neighbour[k], -weight);
        if (neighbour[k] >= 0 || !m->is_singular)
            add_block(a, m, node, node, weight);
    }
}

Mat make_matrix(model m)
{
    Mat a;
    int rank, ranks;
    PetscInt first, end;
    m.comm = m.comm ? m.comm : PETSC_COMM_WORLD;
    m.block_size = PetscMax(m.block_size, 1);
    MPI_Comm_rank(m.comm, &rank);
    MPI_Comm_size(m.comm, &ranks);
    const int empty = m.has_empty_rank && ranks > 1;
    const PetscInt rows = rank < empty ? 0 : SIDE * SIDE / (ranks - empty) * m.block_size;
    OK(MatCreate(m.comm, &a));
    defer(release, a);
    OK(MatSetSizes(a, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
    OK(MatSetBlockSize(a, m.block_size));
    OK(MatSetType(a, m.type ? m.type : MATAIJ));
    OK(MatSetUp(a));
    OK(MatGetOwnershipRange(a, &first, &end));
    for (PetscInt node = first / m.block_size; node < end / m.block_size; node++)
        add_node(a, &m, node);
    OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
    return a;
}

static PetscErrorCode multiply(Mat shell, Vec x, Vec y)
{
    Mat a;
    PetscCall(MatShellGetContext(shell, &a));
    return MatMult(a, x, y);
}

Mat make_shell(Mat a)
{
    Mat shell;
    PetscInt rows;
    OK(MatGetLocalSize(a, &rows, NULL));
    OK(MatCreateShell(PetscObjectComm((PetscObject)a), rows, rows, PETSC_DETERMINE, PETSC_DETERMINE,
                      a, &shell));
    defer(release, shell);
    OK(MatShellSetOperation(shell, MATOP_MULT, (void (*)(void))multiply));
    return shell;
}

Mat make_nest(Mat a)
{
    Mat nest;
    OK(MatCreateNest(PetscObjectComm((PetscObject)a), 2, NULL, 2, NULL, (Mat[]){a, NULL, NULL, a},
                     &nest));
    defer(release, nest);
    return nest;
}

Vec make_zeros(Mat a)
{
    Vec x;
    OK(MatCreateVecs(a, &x, NULL));
    defer(release, x);
    return x;
}

Vec make_rhs(Mat a)
{
    Vec x = make_zeros(a), b = make_zeros(a);
    OK(VecSetRandom(x, NULL));
    OK(MatMult(a, x, b));
    return b;
}

KSP make_ksp(Mat a, Mat p, const char *options)
{
    KSP ksp;
    OK(PetscOptionsClear(NULL));
    OK(PetscOptionsInsertString(NULL, options));
    OK(KSPCreate(PetscObjectComm((PetscObject)a), &ksp));
    defer(release, ksp);
    OK(KSPSetOperators(ksp, a, p));
    OK(KSPSetFromOptions(ksp));
    return ksp;
}

PetscReal norm_of(Vec x)
{
    PetscReal norm;
    OK(VecNorm(x, NORM_2, &norm));
    return norm;
}

PetscReal distance(Vec x, Vec y)
{
    Vec difference;
    OK(VecDuplicate(x, &difference));
    defer(release, difference);
    OK(VecWAXPY(difference, -1, x, y));
    return norm_of(difference);
}

PetscReal residual_norm(Mat a, Vec b, Vec x)
{
    Vec product = make_zeros(a);
    OK(MatMult(a, x, product));
    return distance(product, b);
}

PetscInt iterations_of(KSP ksp)
{
    PetscInt iterations;
    OK(KSPGetIterationNumber(ksp, &iterations));
    return iterations;
}

const char *view_of(KSP ksp)
{
    enum { SIZE = 8192 };
    MPI_Comm comm = PetscObjectComm((PetscObject)ksp);
    PetscViewer viewer;
    char *view = scratch(SIZE, 1);
    FILE *file = fmemopen(view, SIZE - 1, "w");
    OK(PetscViewerASCIIOpenWithFILE(comm, file, &viewer));
    OK(KSPView(ksp, viewer));
    OK(PetscViewerDestroy(&viewer));
    OK(fclose(file));
    MPI_Bcast(view, SIZE, MPI_CHAR, 0, comm);
    return view;
}

void expect_reason(KSP ksp, Vec b, Vec x, KSPConvergedReason reason)
{
    KSPConvergedReason got;
    OK(KSPSolve(ksp, b, x));
    OK(KSPGetConvergedReason(ksp, &got));
    expect(got == reason, "the solve ended as %s after %d iterations, not as %s",
           KSPConvergedReasons[got], (int)iterations_of(ksp), KSPConvergedReasons[reason]);
}

PetscInt expect_solves(KSP ksp)
{
    Mat a;
    PetscReal rtol;
    OK(KSPGetOperators(ksp, &a, NULL));
    OK(KSPGetTolerances(ksp, &rtol, NULL, NULL, NULL));
    Vec b = make_rhs(a), x = make_zeros(a);
    expect_reason(ksp, b, x, KSP_CONVERGED_RTOL);
    const double residual = residual_norm(a, b, x) / norm_of(b);
    expect(residual <= 1.01 * rtol, "the residual is %g, and rtol %g", residual, (double)rtol);
    return iterations_of(ksp);
}

PC pc_of(KSP ksp)
{
    PC pc;
    OK(KSPGetPC(ksp, &pc));
    return pc;
}

void expect_near(double got, double wanted, double tolerance)
{
    expect(fabs(got - wanted) <= tolerance * fabs(wanted), "%g is not %g", got, wanted);
}

void set_entry(Mat a, PetscInt row, PetscInt column, PetscScalar value)
{
    OK(MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    if (PetscGlobalRank == 0)
        OK(MatSetValue(a, row, column, value, INSERT_VALUES));
    OK(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
    OK(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
}
