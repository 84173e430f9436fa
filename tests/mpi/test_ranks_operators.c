/* Graphs and callbacks in solvers on several ranks. */
#include "harness.h"
#include "models.h"
#include "operators.h"
#include "shares.h"

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void expect_solves(const team *group, weft_solver *solver, const reference *a, share own)
{
    const number *wanted = random_numbers(real, a->rows);
    weft_vector *b = share_vector(group, real, own, reference_multiply(a, wanted));
    weft_vector *x = share_vector(group, real, own, NULL);
    weft_result result;
    expect_ok(weft_solver_solve(solver, b, x, &result));
    expect_true(result.converged);
    const number *got = read_vector(x, real, own.count);
    for (int64_t i = 0; i < own.count; i++)
        expect_true(cabsl(got[i] - wanted[own.first + i]) < 1e-2);
}

static void each_form_serves_each_method(void **state)
{
    const team *group = *state;
    const reference *a = irregular_matrix(real, 60);
    const reference *inverse = tridiagonal_matrix(real, a->rows, 0.1, 1, 0.1);
    for (int k = 0; ksp_option(k); k++) {
        if (!has_turn(group->context, k, 2))
            continue;
        const split kind = (split)(k % SPLIT_COUNT);
        case_begin("%s, %s", ksp_option(k), split_names[kind]);
        weft_solver *solver = make_operator_solver(
            operator_of(group->context, real, share_matrix(group, a, kind), k / 2 % 2 + AS_GRAPH),
            NULL, text("%s rtol=1e-5 executor=%s", ksp_option(k), k % 5 ? "fused" : "dataflow"));
        const weft_operator m = operator_of(
            group->context, real, share_matrix(group, inverse, kind), (k + 2) % OPERATOR_FORMS);
        expect_ok(weft_solver_set_preconditioner(solver, &m));
        expect_solves(group, solver, a, own_share(group, kind, a->rows));
        case_end();
    }
}

static weft_status copy_until_zero(void *calls_left, weft_vector *x, weft_vector *y)
{
    return --*(int *)calls_left == 0 ? WEFT_SYSTEM_FAILURE : weft_vector_copy(x, y);
}

static void a_callback_may_fail_on_one_rank(void **state)
{
    const team *group = *state;
    const reference *a = irregular_matrix(real, 60);
    const share own = own_share(group, EVEN, a->rows);
    int calls_left = group->rank == group->ranks - 1 ? 5 : -1;
    weft_solver *solver = make_solver(share_matrix(group, a, EVEN), "ksp=cg-pipelined rtol=1e-5");
    expect_ok(weft_solver_set_preconditioner(
        solver, &(weft_operator){.callback = copy_until_zero, .data = &calls_left}));
    weft_vector *b = share_vector(group, real, own, random_numbers(real, a->rows));
    weft_vector *x = share_vector(group, real, own, NULL);
    weft_result result;
    expect_failure(group, weft_solver_solve(solver, b, x, &result), WEFT_SYSTEM_FAILURE);
    expect_solves(group, solver, a, own);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_form_serves_each_method),
        TEST(a_callback_may_fail_on_one_rank),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
