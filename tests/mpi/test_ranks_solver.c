/* Solves on several ranks, where a choice that one rank makes alone gives a wrong answer or
 * a hang. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "scratch_files.h"
#include "shares.h"

#include <math.h>
#include <string.h>

static const char *const preconditioners[] = {"none", "jacobi"};
static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

/* Each value of ksp has a turn in some job of several ranks. */
static void for_each_method(const team *group, void (*check)(const team *, const char *ksp))
{
    for (int m = 0; ksp_option(m); m++)
        if (has_turn(group->context, m + group->ranks, MOST_TURNS)) {
            case_begin("%s", ksp_option(m));
            check(group, ksp_option(m));
            case_end();
        }
}

/* Ranks wait for each other in every iteration, so the systems are chosen to need few. */
static reference *quick_matrix(const scalar_type *type)
{
    reference *a = stencil_matrix(type, (stencil){9, 13, 1, HERMITIAN, .varies = true});
    for (int64_t k = 0; k < a->count; k++)
        if (a->entries[k].row != a->entries[k].column)
            a->entries[k].value /= 4;
    return a;
}

/* executor=auto is one of the other two, so it also compares one run with the next. */
static weft_result expect_same_bits(const team *group, const reference *a, double rtol,
                                    const char *options)
{
    static const char *const executors[] = {"fused", "dataflow", "auto"};
    solve_request request = {a, random_numbers(a->type, a->rows), .rtol = rtol};
    solve_outcome outcomes[COUNT(executors)];
    for (int e = 0; e < COUNT(executors); e++) {
        request.options = text("%s restart=16 executor=%s", options, executors[e]);
        outcomes[e] = expect_solved_together(group, UNEVEN, request);
        case_begin("%s", request.options);
        expect_true(outcomes[e].result.iterations == outcomes[0].result.iterations);
        expect_same(a->rows, outcomes[e].x, outcomes[0].x);
        case_end();
    }
    return outcomes[0].result;
}

static void check_same_bits(const team *group, const char *ksp)
{
    const reference *a = quick_matrix(real);
    for (int p = 0; p < COUNT(preconditioners); p++) {
        const char *options = text("%s pc=%s", ksp, preconditioners[p]);
        assert_string_equal(expect_same_bits(group, a, 0, options).pc, preconditioners[p]);
    }
    /* Under dataflow each run costs a whole body of tasks, and float starts one for each digit. */
    expect_true(expect_same_bits(group, a, 1e-3, text("%s precision=mixed", ksp)).float_iterations >
                0);
}

static void executors_and_runs_give_the_same_bits(void **state)
{
    for_each_method(*state, check_same_bits);
}

static void check_splits(const team *group, const char *ksp)
{
    for (int kind = 0; kind < SPLIT_COUNT; kind++) {
        const scalar_type *type = &scalar_types[kind % TYPE_COUNT];
        case_begin("%s", type->name);
        const reference *a = quick_matrix(type);
        const solve_request request = {a, .guess = random_numbers(type, a->rows), .options = ksp};
        expect_solved_together(group, kind, request);
        case_end();
    }
    for (int64_t order = 0; order <= 2; order++)
        expect_solved_together(
            group, EVEN,
            (solve_request){tridiagonal_matrix(real, order, -1, 3, -1), .options = ksp});
}

static void ranks_may_be_empty_or_outnumber_the_rows(void **state)
{
    for_each_method(*state, check_splits);
}

static void auto_judges_the_whole_matrix(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    solve_request request = {irregular_matrix(type, 101), .options = "ksp=auto pc=auto"};
    weft_result result = expect_solved_together(*state, UNEVEN, request).result;
    assert_string_equal(result.pc, "jacobi");

    /* Only the last rank sees that this matrix is not Hermitian, and that its diagonal has a zero.
     */
    reference *a = tridiagonal_matrix(type, 40, -1, 8, -1);
    a->entries[a->count - 1].value = 0;
    a->entries[a->count - 2].value = 40;
    request.a = a;
    result = expect_solved_together(*state, UNEVEN, request).result;
    expect_true(strncmp(result.ksp, "cg", 2) != 0);
    assert_string_equal(result.pc, "ilu");
}

/* For each row of an even split, `ratio` to the power of its rank. */
static number *scales_by_rank(int ranks, int64_t order, long double ratio)
{
    number *scales = constant_numbers(order, 0);
    for (int rank = 0; rank < ranks; rank++) {
        const share rows = share_of_rank(rank, ranks, EVEN, order);
        for (int64_t row = rows.first; row < rows.first + rows.count; row++)
            scales[row] = powl(ratio, rank);
    }
    return scales;
}

/* Jacobi may be dropped where the diagonal is uniform, but not where it is so on each
 * rank alone. */
static void check_stepped_diagonal(const team *group, const char *ksp)
{
    enum { ORDER = 240 };
    const number *diagonal = scales_by_rank(group->ranks, ORDER, 8);
    reference *a = reference_create(real, ORDER, ORDER);
    for (int64_t row = 0; row < ORDER; row++)
        reference_add(a, row, row, diagonal[row]);
    const solve_request request = {a, .options = text("%s pc=jacobi", ksp)};
    expect_true(expect_solved_together(group, EVEN, request).result.iterations == 1);

    const share own = own_share(group, EVEN, ORDER);
    weft_vector *z = share_vector(group, real, own, NULL);
    expect_ok(weft_solver_precondition(make_solver(share_matrix(group, a, EVEN), request.options),
                                       share_vector(group, real, own, diagonal), z));
    expect_same(own.count, read_vector(z, real, own.count), constant_numbers(own.count, 1));
}

static void a_diagonal_may_be_uniform_on_each_rank_alone(void **state)
{
    for_each_method(*state, check_stepped_diagonal);
}

static void check_scales(const team *group, const char *ksp)
{
    /* The squares of the last rank's b are out of range, and those of the first rank's are not. */
    const int steps = group->ranks > 1 ? group->ranks - 1 : 1;
    reference *a = quick_matrix(real);
    solve_request request = {a, scales_by_rank(group->ranks, a->rows, ldexpl(1, 660 / steps)),
                             .options = ksp};
    expect_solved_together(group, EVEN, request);
    request.options = text("%s precision=mixed", ksp);
    expect_solved_together(group, EVEN, request);

    /* D A D, whose entries span more than float can hold, and which Jacobi makes easy again. */
    const number *d = scales_by_rank(group->ranks, a->rows, ldexpl(1, 150 / steps));
    for (int64_t k = 0; k < a->count; k++)
        a->entries[k].value *= d[a->entries[k].row] * d[a->entries[k].column];
    request.b = d;
    request.options = text("%s pc=jacobi", ksp);
    expect_solved_together(group, EVEN, request);
}

static void scales_may_differ_widely_between_ranks(void **state)
{
    for_each_method(*state, check_scales);
}

static void destroy_context(void *context)
{
    weft_context_destroy(context);
}

static void pipelined_sums_travel_during_the_product(void **state)
{
    team drawn = *(const team *)*state;
    const char *path = scratch_path("iteration.dot");
    expect_ok(weft_context_create_mpi(
        drawn.communicator, text("%s graph=%s", configuration_options(), path), &drawn.context));
    defer(destroy_context, drawn.context);
    expect_solved_together(&drawn, EVEN,
                           (solve_request){quick_matrix(real), .options = "ksp=cg-pipelined"});
    if (drawn.ranks == 1 || drawn.rank > 0)
        return;
    const char *const order[] = {"post sums", "_product", "complete messages", "complete sums"};
    const char *rest = file_content(path);
    for (int i = 0; i < COUNT(order); i++) {
        rest = strstr(rest, order[i]);
        expect(rest, "\"%s\" is missing or out of order", order[i]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(executors_and_runs_give_the_same_bits),
        TEST(ranks_may_be_empty_or_outnumber_the_rows),
        TEST(auto_judges_the_whole_matrix),
        TEST(a_diagonal_may_be_uniform_on_each_rank_alone),
        TEST(scales_may_differ_widely_between_ranks),
        TEST(pipelined_sums_travel_during_the_product),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
