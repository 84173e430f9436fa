/* Multigrid does not depend on how the ranks share the rows, and `auto` moves on alike on all. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <weft/weft_multigrid.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* This rank's part of M^-1 r, after a refresh. */
static const number *cycled(const team *group, const reference *a, split kind,
                            const double *position, const number *r)
{
    const share own = own_share(group, kind, a->rows);
    weft_matrix *matrix = share_matrix(group, a, kind);
    if (position)
        expect_ok(weft_matrix_set_coordinates(matrix, 2, position + own.first, WEFT_HOST));
    weft_solver *solver = make_solver(matrix, "pc=amg partition=given");
    weft_vector *z = share_vector(group, real, own, NULL);
    expect_ok(weft_solver_refresh(solver));
    expect_ok(weft_solver_precondition(solver, share_vector(group, real, own, r), z));
    return read_vector(z, real, own.count);
}

static void expect_as_on_one_rank(const team *group, const reference *a, split kind,
                                  const double *position)
{
    case_begin("%d rows, %s", (int)a->rows, split_names[kind]);
    const number *r = random_numbers(real, a->rows);
    const number *wanted = cycled(make_team(MPI_COMM_SELF), a, EVEN, position, r);
    const number *got = cycled(group, a, kind, position, r);
    const share own = own_share(group, kind, a->rows);
    const long double size = norm(a->rows, wanted);
    for (int64_t i = 0; i < own.count; i++)
        expect_true(cabsl(got[i] - wanted[own.first + i]) < 1e-8 * size);
    case_end();
}

static void any_split_acts_as_one_rank_does(void **state)
{
    double *position;
    const reference *truss = truss_matrix(real, 72, 8, &position);
    expect_as_on_one_rank(*state, transport_matrix(real, 6, 0), MIDDLE_EMPTY, NULL);
    expect_as_on_one_rank(*state, transport_matrix(real, 25, 3), FIRST_EMPTY, NULL);
    expect_as_on_one_rank(*state, transport_matrix(real, 125, 0), UNEVEN, NULL);
    expect_as_on_one_rank(*state, truss, EVEN, position);
}

/* Its last rows have no entries, so that every factorisation fails on one rank alone. */
static void all_ranks_pass_over_what_one_cannot_make(void **state)
{
    const reference *plain = transport_matrix(real, 8, 1);
    reference *a = reference_create(real, plain->rows + 2, plain->rows + 2);
    for (const triplet *e = plain->entries; e < plain->entries + plain->count; e++)
        reference_add(a, e->row, e->column, e->value);
    const number *b = in_range_of(a);
    const solve_outcome outcome =
        expect_solved_together(*state, EVEN, (solve_request){a, b, .options = ""});
    expect_mention(outcome.result.pc, "none");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(any_split_acts_as_one_rank_does),
        TEST(all_ranks_pass_over_what_one_cannot_make),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
