/* The sparse approximate inverses do not depend on how the ranks share the rows. */
#include "configurations.h"
#include "factors.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

static const char *const options[] = {"pc=ainv", "pc=fsai degree=2 filter=0.1", "pc=afsai degree=2",
                                      "pc=isai"};

/* This rank's part of M^-1 r. */
static const number *preconditioned(const team *group, const reference *a, split kind,
                                    const char *option, const number *r)
{
    const share own = own_share(group, kind, a->rows);
    weft_vector *z = share_vector(group, a->type, own, NULL);
    weft_solver *solver =
        make_solver(share_matrix(group, a, kind), text("%s partition=given", option));
    expect_ok(weft_solver_precondition(solver, share_vector(group, a->type, own, r), z));
    return read_vector(z, a->type, own.count);
}

static void any_split_acts_as_one_rank_does(void **state)
{
    const team *group = *state, *alone = make_team(MPI_COMM_SELF);
    for (int k = 0; k < 2 * COUNT(options); k++) {
        const scalar_type *type = &scalar_types[(k + group->ranks) % TYPE_COUNT];
        const reference *a = block_matrix(irregular_matrix(type, 40), 1, k % 2);
        const number *r = random_numbers(type, a->rows);
        const split kind = (split)(k % SPLIT_COUNT);
        case_begin("%s, %s, %s", options[k / 2], type->name, split_names[kind]);
        const number *wanted = preconditioned(alone, a, EVEN, options[k / 2], r);
        const number *got = preconditioned(group, a, kind, options[k / 2], r);
        const share own = own_share(group, kind, a->rows);
        for (int64_t i = 0; i < own.count; i++)
            expect_true(cabsl(got[i] - wanted[own.first + i]) < 100 * type->epsilon);
        case_end();
    }
}

static void every_rank_names_an_empty_row(void **state)
{
    const team *group = *state;
    reference *a = reference_create(&scalar_types[WEFT_DOUBLE], 20, 20);
    for (int64_t i = 0; i < a->rows; i++)
        if (i != 17)
            reference_add(a, i, i, 2);
    weft_solver *solver = NULL;
    expect_failure(group, weft_solver_create(share_matrix(group, a, EVEN), "pc=ainv", &solver),
                   WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "row 18");
    expect_usable(group);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(any_split_acts_as_one_rank_does),
        TEST(every_rank_names_an_empty_row),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
