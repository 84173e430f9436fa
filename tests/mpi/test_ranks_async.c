/* Asynchronous calls on several ranks: on threads under MPI_THREAD_MULTIPLE, and else within waits
 * and tests. */
#include "harness.h"
#include "models.h"
#include "shares.h"
#include "systems.h"

#include <sched.h>

enum { ORDER = 120, SYSTEMS = 3 };
static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];
static const char cg[] = "ksp=cg rtol=1e-10";

static void systems_give_the_bits_of_blocking_calls(void **state)
{
    static const split splits[SYSTEMS] = {EVEN, UNEVEN, FIRST_EMPTY};
    const team *group = *state;
    const reference *a = irregular_matrix(real, ORDER);
    const number *values = random_numbers(real, ORDER);
    weft_vector *b[SYSTEMS], *x[SYSTEMS];
    async_system *systems[SYSTEMS];
    for (int i = 0; i < SYSTEMS; i++) {
        b[i] = share_vector(group, real, own_share(group, splits[i], ORDER), values);
        x[i] = share_vector(group, real, own_share(group, splits[i], ORDER), NULL);
    }
    for (int i = 0; i < SYSTEMS; i++) {
        const array_form form = {.is_coo = i % 2};
        systems[i] =
            queue_system(group->context, share_arrays(group, a, splits[i], form), form.is_coo, cg);
        queue_solve(group->context, systems[i], b[i], x[i]);
    }
    for (bool is_complete = false; !is_complete; sched_yield())
        expect_ok(weft_request_test(&systems[0]->solving, &is_complete));

    for (int i = 0; i < SYSTEMS; i++) { /* the first blocking solve has the others pending */
        const share own = own_share(group, splits[i], ORDER);
        const solve_outcome wanted = expect_solved_together(
            group, splits[i], (solve_request){.a = a, .b = values, .options = cg});
        complete_system(systems[i]);
        expect_same_result(systems[i]->result, wanted.result);
        expect_same(own.count, read_vector(x[i], real, own.count), wanted.x + own.first);
    }
}

static void a_failure_on_one_rank_comes_back_on_all(void **state)
{
    const team *group = *state;
    const bool is_culprit = group->rank == group->ranks - 1;
    const share own = own_share(group, EVEN, ORDER);
    weft_vector *b = share_vector(group, real, own, random_numbers(real, ORDER));
    weft_vector *x = share_vector(group, real, own, NULL);
    const weft_arrays arrays =
        share_arrays(group, irregular_matrix(real, ORDER), EVEN, (array_form){0});
    weft_arrays spoilt = arrays;
    spoilt.value = is_culprit ? NULL : spoilt.value;
    async_system *bad = queue_system(group->context, spoilt, false, cg);
    async_system *good = queue_system(group->context, arrays, false, cg), *refused = empty_system();
    queue_solve(group->context, bad, b, x);

    expect_failure(group,
                   weft_matrix_create_csr_async(group->context, is_culprit ? NULL : &arrays,
                                                &refused->matrix, &refused->creating),
                   WEFT_BAD_ARGUMENT);
    expect_failure(group,
                   weft_solver_solve_async(group->context, &good->solver, is_culprit ? NULL : b, x,
                                           &refused->result, &refused->solving),
                   WEFT_BAD_ARGUMENT);
    queue_solve(group->context, good, b, x);
    expect_failure(group, weft_request_wait(&bad->solving), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "value is NULL");
    complete_system(good);
    expect_true(good->result.converged);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(systems_give_the_bits_of_blocking_calls),
        TEST(a_failure_on_one_rank_comes_back_on_all),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
