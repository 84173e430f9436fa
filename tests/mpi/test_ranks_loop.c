/* A time loop on several ranks, of which some may be empty. */
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <weft/weft_loop.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void count_iteration(void *count, const weft_progress *progress)
{
    expect_true(progress->iteration == (*(int64_t *)count)++);
}

static weft_verdict accept_from(void *iteration, const weft_progress *progress)
{
    return progress->iteration >= *(const int *)iteration ? WEFT_ACCEPT : WEFT_GO_ON;
}

/* Only the first rank has a monitor. The second right-hand side repeats the first. */
static void a_singular_system_is_stepped(void **state)
{
    const team *group = *state;
    const reference *a = no_flux_matrix(real, (stencil){4, 3, 1, SYMMETRIC, true, false});
    const split kind = FIRST_EMPTY;
    const share own = own_share(group, kind, a->rows);
    const number *load = reference_multiply(a, random_numbers(real, a->rows));
    weft_matrix *matrix = share_matrix(group, a, kind);
    weft_solver *solver = make_solver(matrix, "pc=ic guess=projection reuse=keep");
    double *b = scratch(2 * own.count, sizeof *b), *x = scratch(2 * own.count, sizeof *x);
    double whole[12] = {0};
    for (int64_t i = 0; i < own.count; i++)
        b[i] = b[own.count + i] = (double)creall(load[own.first + i]) + 1;
    int64_t heard = 0;
    weft_result results[2];
    a = reference_scaled(a, 2);
    expect_ok(weft_matrix_set_values(matrix, share_arrays(group, a, kind, (array_form){0}).value,
                                     WEFT_HOST));
    expect_ok(weft_solver_set_null_space(solver, true, 0, NULL));
    expect_ok(weft_solver_set_monitor(solver, group->rank == 0 ? count_iteration : NULL, &heard));
    expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, results));
    expect_true(results->converged && heard == (group->rank == 0 ? results->iterations + 1 : 0));

    expect_ok(weft_solver_set_monitor(solver, NULL, NULL));
    expect_ok(weft_solver_solve_arrays(solver, 2, b, x, 0, WEFT_HOST, results));
    expect_true(results[1].converged && results[1].iterations == 0 &&
                results[1].reuse == WEFT_KEPT);
    for (int64_t i = 0; i < own.count; i++)
        whole[own.first + i] = x[own.count + i];
    MPI_Allreduce(MPI_IN_PLACE, whole, COUNT(whole), MPI_DOUBLE, MPI_SUM, group->communicator);
    expect_true(reference_residual(a, load, unpack(real, a->rows, whole)) < 1.1e-8);

    expect_ok(weft_solver_set_options(solver, "guess=zero"));
    expect_ok(weft_solver_set_convergence_test(solver, accept_from, (void *)&group->rank));
    expect_ok(weft_solver_solve_arrays(solver, 1, b, x, 0, WEFT_HOST, results));
    expect_true(results->reason == WEFT_ACCEPTED && results->iterations == group->ranks - 1);
    if (group->ranks == 1)
        return;
    expect_failure(group, weft_solver_set_options(solver, text("min-it=%d", group->rank)),
                   WEFT_BAD_ARGUMENT);
    expect_failure(group, weft_solver_set_null_space(solver, group->rank == 0, 0, NULL),
                   WEFT_BAD_ARGUMENT);
    expect_failure(
        group,
        weft_solver_solve_arrays(solver, 1, b, group->rank == 1 ? NULL : x, 0, WEFT_HOST, results),
        WEFT_BAD_ARGUMENT);
}

/* Each rank has one block row, whose block is in the next rank's columns. */
static void block_rows_have_global_columns(void **state)
{
    const team *group = *state;
    const int start[] = {0, 1}, column[] = {(group->rank + 1) % group->ranks};
    const double values[] = {1, 2, 3, 4};
    reference *a = reference_create(real, 2 * (int64_t)group->ranks, 2 * (int64_t)group->ranks);
    for (int k = 0; k < 4 * group->ranks; k++)
        reference_add(a, k / 2, (k / 4 + 1) % group->ranks * 2 + k % 2, values[k % 4]);
    weft_matrix *matrix = NULL;
    weft_arrays bsr = {1, group->ranks, 1, start, column, .value = (double[4]){0}};
    expect_ok(weft_matrix_create_bsr(group->context, &bsr, 2, false, &matrix));
    expect_ok(weft_matrix_set_values(adopt_matrix(matrix), values, WEFT_HOST));
    expect_shared_matrix(group, matrix, a);
    bsr.index_base = group->rank == 0;
    expect_failure(group, weft_matrix_create_bsr(group->context, &bsr, 2, false, &matrix),
                   WEFT_BAD_ARGUMENT);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_singular_system_is_stepped),
        TEST(block_rows_have_global_columns),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
