/* weft-bench-plugin MATRIX ROUNDS -dll_append PLUGIN: times the same work through Weft's C API and
 * through the PETSc plug-in, in turns, and prints the medians. MATRIX is a file or a gallery
 * matrix. WEFT_OPTIONS applies to both. The exit status is 1 if a solve through the plug-in costs
 * more than 5% and 100 us more. */
#include "support.h"
#include "timing.h"

#include <petscksp.h>
#include <weft/weft_loop.h>
#include <weft/weft_mpi.h>

#include <stdlib.h>
#include <string.h>

#define REQUIRE(call) ((call) == 0 ? (void)0 : fail("%s failed", #call))

typedef enum { SET_UP, NEW_VALUES, SOLVE, TASKS } task;
static const char *const task_names[] = {"set-up and solve", "new values and solve", "solve"};

typedef struct {
    weft_arrays csr;
    Mat mat;
    Vec b, x;
    KSP ksp;
    weft_context *context;
    weft_matrix *matrix;
    weft_solver *solver;
} contest;

static void load(const char *name, contest *c)
{
    const weft_type type = PetscDefined(USE_COMPLEX) ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE;
    if (sizeof(PetscReal) != sizeof(double))
        fail("this needs a PETSc in double precision");
    weft_context *context;
    weft_source *source;
    weft_matrix *matrix;
    weft_matrix_info info;
    require(weft_context_create_mpi(PETSC_COMM_WORLD, NULL, &context));
    require(weft_source_open(context, name, &source));
    require(weft_source_get_matrix(source, type, &matrix));
    require(weft_matrix_get_info(matrix, &info));
    int64_t *wide = allocate(info.local_rows + 1 + info.local_entries, sizeof *wide);
    PetscInt *start = allocate(info.local_rows + 1 + info.local_entries, sizeof *start);
    PetscScalar *value = allocate(info.local_entries, sizeof *value);
    require(weft_matrix_get_csr(matrix, wide, wide + info.local_rows + 1, value));
    for (int64_t i = 0; i <= info.local_rows + info.local_entries; i++)
        start[i] = (PetscInt)wide[i];
    free(wide);
    weft_matrix_destroy(matrix);
    weft_source_close(source);
    weft_context_destroy(context);

    const PetscInt *column = start + info.local_rows + 1;
    c->csr = (weft_arrays){.rows = info.local_rows,
                           .cols = info.cols,
                           .entries = info.local_entries,
                           .row = start,
                           .column = column,
                           .value = value,
                           .type = type,
                           .index_type = sizeof *start == 8 ? WEFT_INT64 : WEFT_INT32};
    REQUIRE(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, info.local_rows, info.local_rows, info.rows,
                                      info.cols, start, column, value, &c->mat));
    REQUIRE(MatCreateVecs(c->mat, &c->x, &c->b));
    REQUIRE(VecSet(c->x, 1));
    REQUIRE(MatMult(c->mat, c->x, c->b));
}

static int64_t run_in_c(contest *c, task t)
{
    const PetscScalar *b;
    PetscScalar *x;
    weft_result result;
    if (t == SET_UP) {
        require(weft_context_create_mpi(PETSC_COMM_WORLD, "max-it=10000", &c->context));
        require(weft_matrix_create_csr(c->context, &c->csr, &c->matrix));
        require(weft_solver_create(c->matrix, NULL, &c->solver));
    } else if (t == NEW_VALUES) {
        require(weft_matrix_set_values(c->matrix, c->csr.value, WEFT_HOST));
    }
    REQUIRE(VecGetArrayRead(c->b, &b));
    REQUIRE(VecGetArray(c->x, &x));
    memset(x, 0, c->csr.rows * sizeof *x);
    require(weft_solver_solve_arrays(c->solver, 1, b, x, 0, WEFT_HOST, &result));
    REQUIRE(VecRestoreArray(c->x, &x));
    REQUIRE(VecRestoreArrayRead(c->b, &b));
    return result.converged ? result.iterations : -1;
}

static int64_t run_in_petsc(contest *c, task t)
{
    PetscInt iterations;
    if (t == SET_UP) {
        REQUIRE(KSPCreate(PETSC_COMM_WORLD, &c->ksp));
        REQUIRE(KSPSetOperators(c->ksp, c->mat, c->mat));
        REQUIRE(KSPSetType(c->ksp, "weft"));
        REQUIRE(KSPSetTolerances(c->ksp, RELATIVE_TOLERANCE, 0, PETSC_DEFAULT, MOST_ITERATIONS));
        REQUIRE(KSPSetFromOptions(c->ksp));
    }
    REQUIRE(KSPSolve(c->ksp, c->b, c->x));
    REQUIRE(KSPGetIterationNumber(c->ksp, &iterations));
    return iterations;
}

static int64_t time_tasks(contest *c, bool in_petsc, double seconds[TASKS])
{
    int64_t iterations = 0;
    for (task t = 0; t < TASKS; t++) {
        /* PETSc now takes b and the values for new, and forgets the norm of b. */
        REQUIRE(VecSetValues(c->b, 0, NULL, NULL, INSERT_VALUES));
        REQUIRE(VecAssemblyBegin(c->b));
        REQUIRE(VecAssemblyEnd(c->b));
        if (t == NEW_VALUES) {
            REQUIRE(MatAssemblyBegin(c->mat, MAT_FINAL_ASSEMBLY));
            REQUIRE(MatAssemblyEnd(c->mat, MAT_FINAL_ASSEMBLY));
        }
        REQUIRE(MPI_Barrier(PETSC_COMM_WORLD));
        const double began = seconds_now();
        iterations = in_petsc ? run_in_petsc(c, t) : run_in_c(c, t);
        seconds[t] = seconds_now() - began;
    }
    REQUIRE(KSPDestroy(&c->ksp));
    weft_solver_destroy(c->solver);
    weft_matrix_destroy(c->matrix);
    weft_context_destroy(c->context);
    c->solver = NULL, c->matrix = NULL, c->context = NULL;
    return iterations;
}

static double median(PetscReal *seconds, int count)
{
    REQUIRE(PetscSortReal(count, seconds));
    return seconds[count / 2];
}

int main(int argc, char **argv)
{
    enum { MOST_ROUNDS = 1000 };
    static PetscReal seconds[2][TASKS][MOST_ROUNDS];
    const int rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (rounds < 1 || rounds > MOST_ROUNDS)
        fail("expected MATRIX ROUNDS -dll_append PLUGIN, with 1 to %d rounds", MOST_ROUNDS);
    REQUIRE(PetscInitialize(&argc, &argv, NULL, NULL));
    contest c = {0};
    load(argv[1], &c);
    for (int round = 0; round < rounds; round++) {
        int64_t iterations[2];
        for (int side = 0; side < 2; side++) {
            double taken[TASKS];
            iterations[side] = time_tasks(&c, side, taken);
            for (task t = 0; t < TASKS; t++)
                seconds[side][t][round] = taken[t];
        }
        if (iterations[0] != iterations[1])
            fail("the two solves differ, or did not converge");
    }

    bool is_cheap = true;
    for (task t = 0; t < TASKS; t++) {
        const double in_c = median(seconds[0][t], rounds),
                     extra = median(seconds[1][t], rounds) - in_c;
        REQUIRE(PetscPrintf(PETSC_COMM_WORLD, "%-22s %-22s %10.3f %10.3f %+10.0f %+7.1f%%\n",
                            argv[1], task_names[t], 1e3 * in_c, 1e3 * (in_c + extra), 1e6 * extra,
                            100 * extra / in_c));
        is_cheap &= t != SOLVE || extra <= fmax(0.05 * in_c, 100e-6) || PetscGlobalRank > 0;
    }
    REQUIRE(MatDestroy(&c.mat));
    REQUIRE(VecDestroy(&c.b));
    REQUIRE(VecDestroy(&c.x));
    free((void *)c.csr.row);
    free((void *)c.csr.value);
    REQUIRE(PetscFinalize());
    return is_cheap ? 0 : 1;
}
