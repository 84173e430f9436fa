/* What pc=auto chooses, and how it moves on. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <weft/weft_inspect.h>

#include <math.h>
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

static weft_preview preview_of(weft_context *context, const reference *a)
{
    weft_preview preview;
    expect_ok(weft_solver_preview(make_matrix(context, a), "", &preview));
    return preview;
}

/* A line is so long for its entries that multigrid pays early. */
static reference *long_line(number sign)
{
    return tridiagonal_matrix(real, 8000, -sign, 2 * sign, -sign);
}

static void scaled_unknowns_put_multigrid_second(void **state)
{
    reference *a = long_line(1);
    expect_mention(preview_of(*state, a).pc, "amg");
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value *= (1 + e->row % 2) * (1 + e->column % 2);
    const weft_preview preview = preview_of(*state, a);
    expect_mention(preview.reasons, "do not sum");
    expect_mention(preview.fallbacks, "amg");
}

static void boundary_rows_of_the_other_sign_allow_multigrid(void **state)
{
    reference *a = long_line(-1);
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        if (e->row % 100 == 0 || e->column % 100 == 0)
            e->value = e->row == e->column;
    expect_choice(*state, a, "amg", "large");
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value *= e->row % 2 ? 1 : -1;
    expect_mention(preview_of(*state, a).reasons, "both signs");
}

static void a_zero_that_the_sample_would_miss_counts(void **state)
{
    for (int64_t row = 7; row < 10; row++) {
        reference *a = tridiagonal_matrix(real, 30000, -1, 2, -1);
        reference_add(a, row, row, -2);
        expect_mention(preview_of(*state, a).reasons, "zeros");
    }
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

static void multigrid_that_gains_nothing_is_left_soon(void **state)
{
    reference *a = long_line(1);
    const number *exponent = random_numbers(real, a->rows);
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value *= pow(100, (double)creall(exponent[e->row]));
    const told outcome = solve_with(*state, make_solver(make_matrix(*state, a), "max-it=61"), a);
    expect_mention(outcome.choices, "bicgstab+amg: stagnated after 60;");
}

/* Helmholtz's equation, with five points to a wave. */
static void minres_is_given_time_on_an_indefinite_system(void **state)
{
    reference *a = transport_matrix(real, 50, 0);
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value *= e->row == e->column ? 0.62 : 1;
    weft_matrix *matrix = make_matrix(*state, a);
    weft_solver *chosen = make_solver(matrix, "");
    for (int turn = 0; turn < 3; turn++) {
        weft_solver *solver = turn < 2 ? chosen : make_solver(matrix, "ksp=minres");
        const told outcome = solve_with(*state, solver, a);
        expect(outcome.result.converged && !strstr(outcome.choices, "stagnated"), "%s",
               outcome.choices);
        assert_string_equal(outcome.result.ksp, "minres");
    }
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

static told solve_anew(weft_context *context, weft_matrix *matrix, weft_solver *solver,
                       const reference *a)
{
    expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
    return solve_with(context, solver, a);
}

static reference *line(number below, number diagonal, number above)
{
    return tridiagonal_matrix(real, 200, below, diagonal, above);
}

static void placeholders_do_not_fix_the_choice(void **state)
{
    const reference *a = line(-1, 2, -1);
    const told fresh = solve_with(*state, make_solver(make_matrix(*state, a), ""), a);
    for (int has_ones = 0; has_ones < 2; has_ones++) {
        weft_matrix *matrix = make_matrix(*state, reference_scaled(line(1, 1, 1), has_ones));
        weft_solver *solver = make_solver(matrix, "");
        expect_mention(solve_anew(*state, matrix, solver, a).result.pc, fresh.result.pc);
        expect_true(solve_anew(*state, matrix, solver, a).result.reuse == WEFT_REFRESHED);
    }
}

static void jacobi_is_left_once_the_values_outgrow_it(void **state)
{
    const reference *easy = tridiagonal_matrix(real, 150, -1, 9, -1),
                    *hard = tridiagonal_matrix(real, 150, -1, 2, -1);
    weft_matrix *matrix = make_matrix(*state, easy);
    weft_solver *solver = make_solver(matrix, "");
    solve_with(*state, solver, easy);
    expect_mention(solve_anew(*state, matrix, solver, hard).result.pc, "jacobi");
    const told later = solve_anew(*state, matrix, solver, hard);
    expect_true(later.result.converged && !strstr(later.choices, "jacobi"));
    expect_true(solve_anew(*state, matrix, solver, hard).result.reuse == WEFT_REFRESHED);
}

static void the_account_follows_new_values(void **state)
{
    weft_matrix *matrix = make_matrix(*state, line(-1, 3, -1));
    weft_solver *solver = make_solver(matrix, "pc=jacobi");
    expect_mention(solve_anew(*state, matrix, solver, line(-1, 3, -0.5)).choices, "not Hermitian");
}

static void one_bad_step_does_not_spoil_the_rest(void **state)
{
    const reference *a = line(-1.5, 2, -0.5);
    weft_matrix *matrix = make_matrix(*state, a);
    weft_solver *solver = make_solver(matrix, "max-it=300");
    const told first = solve_with(*state, solver, a);
    expect_true(!solve_anew(*state, matrix, solver, reference_scaled(a, 0)).result.converged);
    const told later = solve_anew(*state, matrix, solver, a);
    expect_true(later.result.converged && strcmp(later.result.pc, first.result.pc) == 0);
    expect_true(solve_anew(*state, matrix, solver, a).result.reuse == WEFT_REFRESHED);
}

static void one_hard_step_does_not_slow_the_rest(void **state)
{
    const reference *hard = hard_matrix();
    reference *easy = reference_scaled(hard, 1);
    for (triplet *entry = easy->entries; entry < easy->entries + easy->count; entry++)
        entry->value = entry->row == entry->column ? 100 : entry->value;
    weft_matrix *matrix = make_matrix(*state, easy);
    weft_solver *solver = make_solver(matrix, "");
    solve_with(*state, solver, easy);
    expect_mention(solve_anew(*state, matrix, solver, hard).result.pc, "ilut");
    const told later = solve_anew(*state, matrix, solver, easy);
    expect_true(later.result.converged && !strstr(later.choices, "ilut"));
}

static const number *preconditioned(weft_context *context, weft_solver *solver, int64_t rows)
{
    weft_vector *z = make_vector(context, real, rows, NULL);
    expect_ok(weft_solver_precondition(
        solver, make_vector(context, real, rows, constant_numbers(rows, 1)), z));
    return read_vector(z, real, rows);
}

static void too_fine_a_tolerance_builds_nothing_dear(void **state)
{
    const reference *a = transport_matrix(real, 12, 0);
    weft_solver *solver = make_solver(make_matrix(*state, a), "rtol=1e-18");
    const number *before = preconditioned(*state, solver, a->rows);
    const told outcome = solve_with(*state, solver, a);
    expect_true(outcome.result.reason == WEFT_STAGNATED && outcome.result.residual < 1e-14);
    expect_mention(outcome.choices, "rounding in A x");
    expect_true(!strstr(outcome.choices, "ilut"));
    expect_same(a->rows, preconditioned(*state, solver, a->rows), before);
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
        TEST(scaled_unknowns_put_multigrid_second),
        TEST(boundary_rows_of_the_other_sign_allow_multigrid),
        TEST(a_zero_that_the_sample_would_miss_counts),
        TEST(jacobi_is_left_once_the_values_outgrow_it),
        TEST(the_account_follows_new_values),
        TEST(a_stall_leads_to_a_stronger_choice_that_is_remembered),
        TEST(multigrid_that_gains_nothing_is_left_soon),
        TEST(minres_is_given_time_on_an_indefinite_system),
        TEST(an_explicit_choice_stays),
        TEST(placeholders_do_not_fix_the_choice),
        TEST(one_bad_step_does_not_spoil_the_rest),
        TEST(one_hard_step_does_not_slow_the_rest),
        TEST(too_fine_a_tolerance_builds_nothing_dear),
        TEST(what_does_not_fit_the_cap_is_passed_over),
    };
    limit_cpu_workers(1, 2);
    return run_on_each_configuration(tests, COUNT(tests));
}
