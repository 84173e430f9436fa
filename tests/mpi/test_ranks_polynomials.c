/* The preconditioners that only multiply keep their couplings between ranks. */
#include "configurations.h"
#include "factored.h"
#include "harness.h"
#include "shares.h"

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* Fails unless M^-1 r is what a rank gets that holds all of the matrix. */
static void expect_as_if_alone(const team *group, const reference *a, split kind,
                               const char *options)
{
    case_begin("%s, %s", options, split_names[kind]);
    const number *r = random_numbers(a->type, a->rows);
    weft_context *alone = make_team(MPI_COMM_SELF)->context;
    weft_vector *whole = make_vector(alone, a->type, a->rows, NULL);
    expect_ok(weft_solver_precondition(factor(alone, a, options).solver,
                                       make_vector(alone, a->type, a->rows, r), whole));
    const number *wanted = read_vector(whole, a->type, a->rows);

    const share own = own_share(group, kind, a->rows);
    weft_vector *z = share_vector(group, a->type, own, NULL);
    expect_ok(weft_solver_precondition(make_solver(share_matrix(group, a, kind), options),
                                       share_vector(group, a->type, own, r), z));
    const number *got = read_vector(z, a->type, own.count);
    for (int64_t i = 0; i < own.count; i++)
        expect_true(cabsl(got[i] - wanted[own.first + i]) <=
                    100 * a->type->epsilon * norm(a->rows, wanted));
    case_end();
}

static void polynomials_do_not_depend_on_the_ranks(void **state)
{
    const reference *a = unevenly_scaled(unsymmetric_pattern(real, 30));
    expect_as_if_alone(*state, a, UNEVEN, "pc=chebyshev");
    expect_as_if_alone(*state, a, MIDDLE_EMPTY, "pc=neumann degree=2");
    expect_as_if_alone(*state, a, ALL_ON_LAST, "pc=block-jacobi block-size=5");
}

/* In this grid every row is within three steps of the first of each later rank. */
static void sainv_is_exact_within_its_overlap(void **state)
{
    const char *exact = "pc=sainv drop=0 fill=100";
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    expect_as_if_alone(*state, grid(type, GENERAL, true), UNEVEN, exact);
    expect_as_if_alone(*state, grid(real, HERMITIAN, true), FIRST_EMPTY, exact);
    expect_as_if_alone(*state, grid(real, HERMITIAN, true), MIDDLE_EMPTY, exact);
}

static void sainv_gains_beyond_its_overlap(void **state)
{
    const reference *a = stencil_matrix(real, (stencil){6, 40, 1, HERMITIAN, .varies = true});
    solve_request request = {a, random_numbers(real, a->rows), .options = "pc=jacobi"};
    const int64_t plain = expect_solved_together(*state, EVEN, request).result.iterations;
    request.options = "pc=sainv drop=0.01";
    const weft_result result = expect_solved_together(*state, EVEN, request).result;
    expect_mention(result.ksp, "cg");
    expect_true(2 * result.iterations < plain);
}

static void all_ranks_name_a_bad_row(void **state)
{
    static const char *const options[] = {"pc=chebyshev", "pc=block-jacobi", "pc=neumann",
                                          "pc=sainv"};
    reference *a = tridiagonal_matrix(real, 20, 0, 2, 0);
    reference_add(a, 12, 12, -2);
    for (int k = 0; k < COUNT(options); k++) {
        weft_solver *solver = NULL;
        expect_failure(*state,
                       weft_solver_create(share_matrix(*state, a, EVEN), options[k], &solver),
                       WEFT_BAD_ARGUMENT);
        expect_mention(weft_error_message(), "row 13");
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(polynomials_do_not_depend_on_the_ranks),
        TEST(sainv_is_exact_within_its_overlap),
        TEST(sainv_gains_beyond_its_overlap),
        TEST(all_ranks_name_a_bad_row),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
