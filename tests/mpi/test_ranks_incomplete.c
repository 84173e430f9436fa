/* Factorisations that are coupled across ranks, and solvers that repartition them. */
#include "factors.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* M, as the inverse of what it does to the unit vectors. */
static number *preconditioner_of(const team *group, const reference *a, split kind,
                                 const char *options)
{
    const int64_t n = a->rows;
    const share own = own_share(group, kind, n);
    weft_solver *solver = make_solver(share_matrix(group, a, kind), options);
    number *inverse = constant_numbers(n * n, 0), *unit = constant_numbers(n, 0);
    weft_vector *r = share_vector(group, a->type, own, NULL);
    weft_vector *z = share_vector(group, a->type, own, NULL);
    for (int64_t j = 0; j < n; unit[j++] = 0) {
        unit[j] = 1;
        expect_ok(weft_vector_set(r, pack(a->type, own.count, unit + own.first), WEFT_HOST));
        expect_ok(weft_solver_precondition(solver, r, z));
        const number *column = read_vector(z, a->type, own.count);
        for (int64_t i = 0; i < own.count; i++)
            inverse[(own.first + i) * n + j] = column[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, inverse, (int)(2 * n * n), MPI_LONG_DOUBLE, MPI_SUM,
                  group->communicator);
    return dense_inverse(n, inverse);
}

static void l_u_equals_a_on_the_pattern(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    for (int corners = 0; corners < 2; corners++) {
        const reference *a = stencil_matrix(type, (stencil){2, 9, 1, GENERAL, true, corners});
        expect_equal_on_pattern(
            a, 0, preconditioner_of(*state, a, corners ? UNEVEN : FIRST_EMPTY, "pc=ilu"));
    }
}

static void the_natural_order_is_the_textbook(void **state)
{
    const reference *a = block_matrix(random_matrix(real, 12, 12, 3), 1, false);
    expect_close_matrices(a, preconditioner_of(*state, a, MIDDLE_EMPTY, "pc=ilu ordering=natural"),
                          textbook_ilu(a));
}

static void solves_repeat_their_bits_under_both_executors(void **state)
{
    static const char *const options[] = {"pc=ic", "pc=ilut", "pc=ic partition=graph",
                                          "pc=sgs ksp=cg-pipelined ordering=multicolour"};
    const reference *a = irregular_matrix(real, 120);
    for (int k = 0; k < COUNT(options); k++) {
        solve_request request = {a, random_numbers(real, a->rows), .options = options[k]};
        const solve_outcome fused = expect_solved_together(*state, UNEVEN, request);
        request.options = text("%s executor=dataflow", options[k]);
        expect_same(a->rows, expect_solved_together(*state, UNEVEN, request).x, fused.x);
    }
}

static void all_ranks_name_the_row_without_a_pivot(void **state)
{
    reference *a = reference_create(real, 20, 20);
    for (int64_t i = 0; i < a->rows - 1; i++)
        reference_add(a, i, i, 2);
    weft_solver *solver = NULL;
    expect_failure(*state, weft_solver_create(share_matrix(*state, a, EVEN), "pc=ic", &solver),
                   WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 20");
    expect_usable(*state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(l_u_equals_a_on_the_pattern),
        TEST(the_natural_order_is_the_textbook),
        TEST(solves_repeat_their_bits_under_both_executors),
        TEST(all_ranks_name_the_row_without_a_pivot),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
