/* What pc=auto chooses, and how it moves on. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <string.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

typedef struct {
    weft_result result;
    const char *choices;
} told;

static told solve_with(weft_context *context, weft_solver *solver, const reference *a)
{
    const number *b = random_numbers(real, a->rows);
    weft_vector *x = make_vector(context, real, a->rows, NULL);
    told outcome;
    expect_ok(
        weft_solver_solve(solver, make_vector(context, real, a->rows, b), x, &outcome.result));
    expect_ok(weft_solver_get_choices(solver, &outcome.choices));
    outcome.choices = text("%s", outcome.choices);
    expect_true_verdict(a, b, 1e-8, (solve_outcome){outcome.result, read_vector(x, real, a->rows)});
    return outcome;
}

static void expect_choice(weft_context *context, const reference *a, const char *pc,
                          const char *reason)
{
    const told outcome = solve_with(context, make_solver(make_matrix(context, a), ""), a);
    expect_true(outcome.result.converged);
    expect_mention(outcome.result.pc, pc);
    expect_mention(outcome.choices, reason);
}

static const reference *large_diffusion(weft_context *context)
{
    const weft_context_info info = context_info(context);
    if (info.lanes > 1)
        skip();
    return reference_sorted(transport_matrix(real, info.on_gpu ? 700 : 300, 0));
}

static void the_choice_follows_the_matrix(void **state)
{
    const bool on_gpu = context_info(*state).on_gpu;
    expect_choice(*state, tridiagonal_matrix(real, 200, -1, 3, -1), "jacobi", "dominates");
    expect_choice(*state, tridiagonal_matrix(real, 200, 1, 2.01, 1), "jacobi", "mass");
    expect_choice(*state, tridiagonal_matrix(real, 200, 1, 0, 1), "ilu", "zeros");
    expect_choice(*state, transport_matrix(real, 20, 0), on_gpu ? "fsai" : "ic", "small");
    expect_choice(*state, transport_matrix(real, 20, 2), on_gpu ? "fsai" : "ilu", "not Hermitian");
}

static void a_large_elliptic_system_gets_multigrid(void **state)
{
    expect_choice(*state, large_diffusion(*state), "amg", "large");
}

/* Random entries around a weak diagonal, which only nearly complete factors can solve. */
static const reference *hard_matrix(void)
{
    reference *a = tridiagonal_matrix(real, 400, 0, 0.01, 0);
    for (int64_t row = 0; row < a->rows; row++)
        add_random_row(a, row, 5);
    return reference_sorted(a);
}

static void a_stall_leads_to_a_stronger_choice_that_is_remembered(void **state)
{
    const reference *a = hard_matrix();
    weft_solver *solver = make_solver(make_matrix(*state, a), "");
    const told first = solve_with(*state, solver, a), second = solve_with(*state, solver, a);
    expect_true(first.result.converged && second.result.converged);
    expect_mention(first.choices, "stagnated");
    expect_mention(first.result.pc, "ilut");
    expect_true(!strstr(second.choices, "stagnated"));
    expect_true(second.result.iterations < first.result.iterations / 10);
}

static void an_explicit_choice_stays(void **state)
{
    const reference *a = hard_matrix();
    weft_matrix *matrix = make_matrix(*state, a);
    const told pc = solve_with(*state, make_solver(matrix, "pc=jacobi max-it=300"), a);
    expect_true(!pc.result.converged && !strstr(pc.choices, "ilu"));
    const told ksp = solve_with(*state, make_solver(matrix, "ksp=gmres"), a);
    expect_true(ksp.result.converged && !strstr(ksp.choices, "bicgstab"));
}

static void what_does_not_fit_the_cap_is_passed_over(void **state)
{
    const reference *a = large_diffusion(*state);
    weft_context *free_context = make_context(configuration_options());
    make_solver(make_matrix(free_context, a), "pc=amg");
    const long long cap = context_info(free_context).peak_bytes * 9 / 10;
    weft_context *capped = make_context(text("%s memory=%lld", configuration_options(), cap));
    const told outcome = solve_with(capped, make_solver(make_matrix(capped, a), ""), a);
    expect_true(outcome.result.converged && context_info(capped).peak_bytes <= cap);
    expect_mention(outcome.choices, "amg does not fit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_choice_follows_the_matrix),
        TEST(a_large_elliptic_system_gets_multigrid),
        TEST(a_stall_leads_to_a_stronger_choice_that_is_remembered),
        TEST(an_explicit_choice_stays),
        TEST(what_does_not_fit_the_cap_is_passed_over),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
