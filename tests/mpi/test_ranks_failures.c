/* What goes wrong on one rank is reported alike on all, and leaves the context usable. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "shares.h"

#include <inttypes.h>
#include <math.h>

enum { ORDER = 48 };
static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

#define expect_refused(group, call) expect_failure(group, call, WEFT_BAD_ARGUMENT)

/* Runs `check` with the first rank at fault, and then the last. */
static void blame_in_turn(const team *group, void (*check)(const team *, int culprit))
{
    const int culprits[] = {0, group->ranks - 1};
    for (int i = 0; i < (group->ranks > 1 ? COUNT(culprits) : 1); i++) {
        case_begin("rank %d at fault", culprits[i]);
        check(group, culprits[i]);
        expect_usable(group);
        case_end();
    }
}

static reference *valid_matrix(void)
{
    return tridiagonal_matrix(real, ORDER, -1, 100, -1);
}

static int64_t a_row_of(const team *group, int rank)
{
    return share_of_rank(rank, group->ranks, EVEN, ORDER).first + 1;
}

static triplet *diagonal_entry(reference *tridiagonal, int64_t row)
{
    return &tridiagonal->entries[3 * row];
}

static void expect_no_matrix(const team *group, array_form form, const weft_arrays *arrays,
                             const char *flaw)
{
    weft_matrix *matrix = NULL;
    case_begin("%s, %s", form.is_coo ? "COO" : "CSR", flaw);
    if (form.is_coo)
        expect_refused(group, weft_matrix_create_coo(group->context, arrays, &matrix));
    else
        expect_refused(group, weft_matrix_create_csr(group->context, arrays, &matrix));
    expect_true(!matrix);
    case_end();
}

static void check_entries(const team *group, int culprit)
{
    const int64_t row = a_row_of(group, culprit);
    for (int is_coo = 0; is_coo <= 1; is_coo++) {
        const array_form form = {.is_coo = is_coo};
        reference *a = valid_matrix();
        diagonal_entry(a, row)->column = ORDER;
        weft_arrays arrays = share_arrays(group, a, EVEN, form);
        expect_no_matrix(group, form, &arrays, "a column out of range");
        if (is_coo) {
            const weft_arrays original = arrays;
            arrays.row = original.column;
            arrays.column = original.row;
            expect_no_matrix(group, form, &arrays, "a row out of range");
        }

        a = valid_matrix();
        diagonal_entry(a, row)->value = NAN;
        arrays = share_arrays(group, a, EVEN, form);
        expect_no_matrix(group, form, &arrays, "NaN");
        expect_mention(weft_error_message(), text("row %" PRId64, row + 1));
    }
}

static void a_bad_entry(void **state)
{
    blame_in_turn(*state, check_entries);
}

static void check_arrays(const team *group, int culprit)
{
#define SPOIL(field, bad)                                                                          \
    do {                                                                                           \
        weft_arrays arrays = valid;                                                                \
        arrays.field = (bad);                                                                      \
        expect_no_matrix(group, form, is_culprit ? &arrays : &valid, #field " = " #bad);           \
    } while (0)
    const bool is_culprit = group->rank == culprit;
    for (int is_coo = 0; is_coo <= 1; is_coo++) {
        const array_form form = {.is_coo = is_coo};
        const weft_arrays valid = share_arrays(group, valid_matrix(), EVEN, form);
        expect_no_matrix(group, form, is_culprit ? NULL : &valid, "no arrays");
        SPOIL(row, NULL);
        SPOIL(column, NULL);
        SPOIL(value, NULL);
        SPOIL(rows, -1);
        if (group->ranks > 1) { /* valid in themselves, but not what the others say */
            SPOIL(cols, ORDER + 1);
            SPOIL(type, WEFT_FLOAT);
        }
    }
#undef SPOIL
}

static void bad_or_differing_arrays(void **state)
{
    blame_in_turn(*state, check_arrays);
}

static void check_options(const team *group, int culprit)
{
    const char *flaw = group->rank == culprit ? "colour=red" : "";
    weft_context *context = NULL;
    expect_refused(group,
                   weft_context_create_mpi(group->communicator,
                                           text("%s %s", configuration_options(), flaw), &context));
    expect_mention(weft_error_message(), "colour");

    weft_solver *solver = NULL;
    weft_matrix *matrix = share_matrix(group, valid_matrix(), EVEN);
    expect_refused(group, weft_solver_create(matrix, flaw, &solver));
    expect_mention(weft_error_message(), "colour");
    expect_true(!context && !solver);
}

static void a_bad_option(void **state)
{
    blame_in_turn(*state, check_options);
}

static void check_zero_diagonal(const team *group, int culprit)
{
    const int64_t row = a_row_of(group, culprit);
    reference *a = valid_matrix();
    diagonal_entry(a, row)->value = 0;
    weft_solver *solver = NULL;
    expect_refused(group, weft_solver_create(share_matrix(group, a, EVEN), "pc=jacobi", &solver));
    expect_mention(weft_error_message(), text("row %" PRId64, row + 1));
}

static void a_zero_diagonal_under_jacobi(void **state)
{
    blame_in_turn(*state, check_zero_diagonal);
}

static void check_operands(const team *group, int culprit)
{
    const bool is_culprit = group->rank == culprit;
    const share own = own_share(group, EVEN, ORDER);
    weft_matrix *matrix = share_matrix(group, valid_matrix(), EVEN);
    weft_solver *solver = make_solver(matrix, NULL);
    number *values = random_numbers(real, ORDER);
    weft_vector *b = share_vector(group, real, own, values);
    weft_vector *x = share_vector(group, real, own, NULL);
    weft_result result;

    weft_vector *too_long = make_vector(group->context, real, own.count + is_culprit, NULL);
    expect_refused(group, weft_matrix_multiply(matrix, 1, too_long, 0, x));
    expect_refused(group, weft_matrix_multiply(matrix, 1, b, 0, too_long));
    expect_refused(group, weft_solver_precondition(solver, too_long, x));
    expect_refused(group, weft_solver_solve(solver, too_long, x, &result));
    expect_refused(group, weft_solver_solve(solver, is_culprit ? NULL : b, x, &result));
    if (group->ranks > 1) {
        weft_vector *shifted = share_vector(group, real, own_share(group, UNEVEN, ORDER), NULL);
        expect_refused(group, weft_solver_solve(solver, b, shifted, &result));
    }

    values[a_row_of(group, culprit)] = NAN;
    weft_vector *not_finite = share_vector(group, real, own, values);
    expect_refused(group, weft_solver_solve(solver, not_finite, x, &result));
    expect_refused(group, weft_solver_solve(solver, b, not_finite, &result));

    expect_ok(weft_solver_solve(solver, b, x, &result));
    expect_true(result.converged);
}

static void a_vector_that_does_not_fit_or_is_not_finite(void **state)
{
    blame_in_turn(*state, check_operands);
}

static void check_vector_sizes(const team *group, int culprit)
{
    static const int64_t sizes[] = {-1, INT64_C(1) << 50, INT64_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        weft_vector *vector = NULL;
        const weft_status status = weft_vector_create(
            group->context, WEFT_DOUBLE, group->rank == culprit ? sizes[i] : 1, &vector);
        expect_true(!vector && (status == WEFT_BAD_ARGUMENT || status == WEFT_OUT_OF_MEMORY));
        expect_agreed(group, text("status %d: %s", status, weft_error_message()));
    }
}

static void an_impossible_vector_size(void **state)
{
    blame_in_turn(*state, check_vector_sizes);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bad_entry),
        TEST(bad_or_differing_arrays),
        TEST(a_bad_option),
        TEST(a_zero_diagonal_under_jacobi),
        TEST(a_vector_that_does_not_fit_or_is_not_finite),
        TEST(an_impossible_vector_size),
    };
    return run_on_all_ranks(argc, argv, tests, COUNT(tests));
}
