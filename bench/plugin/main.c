/* weft-bench-plugin MATRIX -dll_append PLUGIN: times each use of the PETSc plug-in beside the
 * nearest work through Weft's C API, in turns. MATRIX is a file or a gallery matrix. A solve is 10
 * GMRES steps without a preconditioner, which any matrix allows. The exit status is 1 if a plain
 * one costs more than 5% and 100 us more through the plug-in. */
#include "support.h"
#include "timing.h"

#include <petsc/private/petscimpl.h>
#include <petscksp.h>
#include <weft/weft_loop.h>
#include <weft/weft_mpi.h>

#include <stdlib.h>
#include <string.h>

#define REQUIRE(call) ((call) == 0 ? (void)0 : fail("%s failed", #call))

#define TEN_STEPS "ksp=gmres pc=none max-it=10 precision=double guess=zero"
#define WEFT "-ksp_type weft -ksp_max_it 10 -weft_ksp gmres -weft_precision double "
#define ALONE WEFT "-weft_pc none "

enum { COLUMNS = 4, LEAST_TURNS = 3 };
static const double least_seconds = 0.3;

typedef enum { SET_UP, NEW_VALUES, NEW_MAT, SOLVE, TRANSPOSED, SEVERAL, PRECONDITION } task;

typedef struct {
    const char *title;
    task task;
    const char *options;
    MatType type; /* or NULL for AIJ */
    bool has_target;
} use;

static const use uses[] = {
    {"AIJ: set up and solve", SET_UP, .options = ALONE},
    {"AIJ: new values and solve", NEW_VALUES, .options = ALONE},
    {"AIJ: new Mat and solve", NEW_MAT, .options = ALONE},
    {"BAIJ: set up and solve", SET_UP, ALONE, .type = MATBAIJ},
    {"BAIJ: new values and solve", NEW_VALUES, ALONE, .type = MATBAIJ},
    {"nested: set up and solve", SET_UP, ALONE, .type = MATNEST},
    {"nested: new values and solve", NEW_VALUES, ALONE, .type = MATNEST},
    {"solve", SOLVE, ALONE, .has_target = true},
    {"solve 4", SEVERAL, .options = ALONE},
    {"new values and transposed solve", TRANSPOSED, .options = ALONE},
    {"the same for BAIJ", TRANSPOSED, ALONE, .type = MATBAIJ},
    {"solve with -ksp_monitor", SOLVE, .options = ALONE "-ksp_monitor :/dev/null"},
    {"solve with another test", SOLVE, .options = ALONE "-ksp_convergence_test skip"},
    {"solve with a shell", SOLVE, ALONE, .type = MATSHELL},
    {"solve with PETSc's Jacobi", SOLVE, .options = WEFT "-pc_type jacobi"},
    {"PCApply", PRECONDITION, .options = "-ksp_max_it 10 -pc_type weft -weft_pc none"},
};

typedef struct {
    weft_arrays csr;
    Mat aij;
    Mat several_b, several_x; /* C takes its vectors from these too */
    Vec b, x;
    weft_context *context;
    weft_matrix *matrix;
    weft_solver *solver;
    Mat mat[2]; /* of the use's type; the second is a copy for NEW_MAT */
    KSP ksp;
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
                                      info.cols, start, column, value, &c->aij));
}

static void make_vectors(contest *c)
{
    REQUIRE(MatCreateVecs(c->aij, &c->x, &c->b));
    REQUIRE(VecSetRandom(c->b, NULL));
    REQUIRE(MatCreateDense(PETSC_COMM_WORLD, c->csr.rows, PETSC_DECIDE, c->csr.cols, COLUMNS, NULL,
                           &c->several_b));
    REQUIRE(MatSetRandom(c->several_b, NULL));
    REQUIRE(MatDuplicate(c->several_b, MAT_COPY_VALUES, &c->several_x));
}

static void drop_solvers(contest *c)
{
    REQUIRE(KSPDestroy(&c->ksp));
    weft_solver_destroy(c->solver);
    weft_matrix_destroy(c->matrix);
    weft_context_destroy(c->context);
}

static void run_in_c(contest *c, task t)
{
    const PetscScalar *b;
    PetscScalar *x;
    weft_result results[COLUMNS];
    if (t == SET_UP) {
        require(weft_context_create_mpi(PETSC_COMM_WORLD, TEN_STEPS, &c->context));
        require(weft_matrix_create_csr(c->context, &c->csr, &c->matrix));
        require(weft_solver_create(c->matrix, NULL, &c->solver));
    } else if (t == NEW_VALUES || t == NEW_MAT || t == TRANSPOSED) {
        require(weft_matrix_set_values(c->matrix, c->csr.value, WEFT_HOST));
    }
    REQUIRE(MatDenseGetArrayRead(c->several_b, &b));
    REQUIRE(MatDenseGetArray(c->several_x, &x));
    if (t == PRECONDITION)
        require(weft_solver_precondition_arrays(c->solver, b, x, WEFT_HOST));
    else
        require(weft_solver_solve_arrays(c->solver, t == SEVERAL ? COLUMNS : 1, b, x, 0, WEFT_HOST,
                                         results));
    REQUIRE(MatDenseRestoreArray(c->several_x, &x));
    REQUIRE(MatDenseRestoreArrayRead(c->several_b, &b));
}

static void run_in_petsc(contest *c, task t, int turn)
{
    PC pc;
    if (t == SET_UP) {
        REQUIRE(KSPCreate(PETSC_COMM_WORLD, &c->ksp));
        REQUIRE(KSPSetOperators(c->ksp, c->mat[0], c->mat[0]));
        REQUIRE(KSPSetFromOptions(c->ksp));
    } else if (t == NEW_MAT) {
        REQUIRE(KSPSetOperators(c->ksp, c->mat[turn % 2], c->mat[turn % 2]));
    } else if (t == NEW_VALUES || t == TRANSPOSED) {
        REQUIRE(PetscObjectStateIncrease((PetscObject)c->mat[0]));
    }
    REQUIRE(KSPGetPC(c->ksp, &pc));
    if (t == PRECONDITION)
        REQUIRE(PCApply(pc, c->b, c->x));
    else if (t == SEVERAL)
        REQUIRE(KSPMatSolve(c->ksp, c->several_b, c->several_x));
    else
        REQUIRE((t == TRANSPOSED ? KSPSolveTranspose : KSPSolve)(c->ksp, c->b, c->x));
}

/* MatConvert takes quadratic time to make BAIJ, and makes no nested matrix. */
static Mat convert(contest *c, MatType type)
{
    const weft_arrays *a = &c->csr;
    Mat made;
    if (strcmp(type, MATBAIJ) == 0)
        REQUIRE(MatCreateMPIBAIJWithArrays(PETSC_COMM_WORLD, 1, a->rows, a->rows, a->cols, a->cols,
                                           a->row, a->column, a->value, &made));
    else if (strcmp(type, MATNEST) == 0)
        REQUIRE(MatCreateNest(PETSC_COMM_WORLD, 1, NULL, 1, NULL, &c->aij, &made));
    else
        REQUIRE(MatConvert(c->aij, type, MAT_INITIAL_MATRIX, &made));
    return made;
}

/* The least times in C and through the plug-in. Turn 0 sets both up. */
static void time_use(contest *c, const use *u, double least[2])
{
    REQUIRE(PetscOptionsClear(NULL));
    REQUIRE(PetscOptionsInsertString(NULL, u->options));
    for (int k = 0; k <= (u->task == NEW_MAT); k++)
        c->mat[k] = convert(c, u->type ? u->type : MATAIJ);
    least[0] = least[1] = INFINITY;
    const double end = seconds_now() + least_seconds;
    for (int turn = 0, goes_on = true; goes_on; turn++) {
        const task t = turn == 0 ? SET_UP : u->task;
        if (t == SET_UP && turn > 0)
            drop_solvers(c);
        for (int side = 0; side < 2; side++) {
            REQUIRE(MPI_Barrier(PETSC_COMM_WORLD));
            const double began = seconds_now();
            side ? run_in_petsc(c, t, turn) : run_in_c(c, t);
            if (turn > 0)
                least[side] = fmin(least[side], seconds_now() - began);
        }
        goes_on = turn < LEAST_TURNS || seconds_now() < end;
        REQUIRE(MPI_Bcast(&goes_on, 1, MPI_INT, 0, PETSC_COMM_WORLD));
    }
    drop_solvers(c);
    REQUIRE(MatDestroy(&c->mat[0]));
    REQUIRE(MatDestroy(&c->mat[1]));
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail("expected MATRIX -dll_append PLUGIN");
    REQUIRE(PetscInitialize(&argc, &argv, NULL, NULL));
    contest c = {0};
    load(argv[1], &c);
    make_vectors(&c);
    bool is_cheap = true;
    for (const use *u = uses; u < uses + sizeof uses / sizeof *uses; u++) {
        double least[2];
        time_use(&c, u, least);
        const double extra = least[1] - least[0];
        REQUIRE(PetscPrintf(PETSC_COMM_WORLD, "%-32s %10.3f %10.3f %+7.0f%%\n", u->title,
                            1e3 * least[0], 1e3 * least[1], 100 * extra / least[0]));
        is_cheap &= !u->has_target || extra <= fmax(0.05 * least[0], 100e-6) || PetscGlobalRank > 0;
    }
    REQUIRE(MatDestroy(&c.aij));
    REQUIRE(MatDestroy(&c.several_b));
    REQUIRE(MatDestroy(&c.several_x));
    REQUIRE(VecDestroy(&c.b));
    REQUIRE(VecDestroy(&c.x));
    free((void *)c.csr.row);
    free((void *)c.csr.value);
    REQUIRE(PetscFinalize());
    return is_cheap ? 0 : 1;
}
