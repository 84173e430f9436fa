/* pc=amg, through the public calls. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <weft/weft_multigrid.h>

#include <inttypes.h>
#include <math.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static int64_t expect_within(weft_context *context, int64_t most, const reference *a,
                             const char *options)
{
    const weft_result result =
        expect_solved(context, (solve_request){a, .options = text("pc=amg %s", options)}).result;
    expect(result.iterations <= most, "%" PRId64 " iterations", result.iterations);
    return result.iterations;
}

static const number *preconditioned(weft_context *context, weft_solver *solver, const reference *a,
                                    const number *r)
{
    weft_vector *z = make_vector(context, a->type, a->rows, NULL);
    expect_ok(weft_solver_precondition(solver, make_vector(context, a->type, a->rows, r), z));
    return read_vector(z, a->type, a->rows);
}

static void expect_near(const reference *a, const number *got, const number *wanted)
{
    const long double size = norm(a->rows, wanted);
    for (int64_t i = 0; i < a->rows; i++)
        expect_true(cabsl(got[i] - wanted[i]) <= 1e-10 * size);
}

static void check_either_sign(weft_context *context, const scalar_type *type)
{
    const reference *a = transport_matrix(type, 30, 0);
    expect_within(context, 22, a, "");
    expect_within(context, 22, reference_scaled(a, -1e-20), "precision=mixed");
    if (type->is_complex)
        expect_within(context, 16, reference_scaled(a, 1 + 2 * I), "");
}

static void diffusion_takes_few_iterations(void **state)
{
    for_each_type(*state, check_either_sign);
}

static void iterations_hardly_grow_with_the_size(void **state)
{
    if (context_info(*state).lanes > 2)
        skip();
    const int64_t few = expect_within(*state, 22, transport_matrix(real, 20, 0), "");
    expect_within(*state, few * 3 / 2, transport_matrix(real, 160, 0), "precision=mixed");
}

static void check_cycle(weft_context *context, const scalar_type *type)
{
    const reference *a = stencil_matrix(type, (stencil){9, 8, 7, HERMITIAN, true, true});
    const number *u = random_numbers(type, a->rows), *v = random_numbers(type, a->rows);
    weft_solver *solver = make_solver(make_matrix(context, a), "pc=amg degree=2");
    const number *of_u = preconditioned(context, solver, a, u);
    const number *of_v = preconditioned(context, solver, a, v);
    const number energy = dot(a->rows, u, of_u);
    expect_true(creall(energy) > 0);
    expect_true(cabsl(dot(a->rows, v, of_u) - dot(a->rows, of_v, u)) <=
                100 * type->epsilon * cabsl(energy));
}

static void the_cycle_is_hermitian_and_definite(void **state)
{
    for_each_type(*state, check_cycle);
}

/* The larger system keeps its second level on several CPU lanes. */
static void the_hierarchy_does_not_depend_on_the_lanes(void **state)
{
    weft_context *alone = make_context("device=cpu workers=1");
    const reference *systems[] = {transport_matrix(real, 5, 0), transport_matrix(real, 30, 4),
                                  transport_matrix(real, 130, 0)};
    for (size_t k = 0; k < sizeof systems / sizeof(reference *); k++) {
        const reference *a = systems[k];
        const number *r = random_numbers(real, a->rows);
        weft_solver *solver = make_solver(make_matrix(*state, a), "pc=amg partition=given");
        const number *got = preconditioned(*state, solver, a, r);
        expect_same(a->rows, got,
                    preconditioned(*state,
                                   make_solver(make_matrix(*state, a), "pc=amg partition=given"), a,
                                   r));
        if (k == 0 || !context_info(*state).on_gpu) /* whose rounding breaks ties in other ways */
            expect_near(a, got,
                        preconditioned(alone, make_solver(make_matrix(alone, a), "pc=amg"), a, r));
    }
}

static void transport_takes_few_iterations(void **state)
{
    expect_within(*state, 22, transport_matrix(real, 50, 0.5), "");
    expect_within(*state, 22, transport_matrix(real, 50, 1000), "precision=mixed");
    expect_within(*state, 30, transport_matrix(real, 50, 10), "ksp=gmres");
}

/* Boundary rows that were replaced, but not eliminated from the columns, spoil the symmetry. */
static void cg_copes_with_replaced_rows(void **state)
{
    enum { SIDE = 30 };
    const reference *plain = transport_matrix(real, SIDE, 0);
    reference *a = reference_create(real, plain->rows, plain->cols);
    for (const triplet *e = plain->entries; e < plain->entries + plain->count; e++)
        if (e->row >= SIDE || e->row == e->column)
            reference_add(a, e->row, e->column, e->value);
    expect_within(*state, 30, a, "ksp=cg");
}

static void a_consistent_singular_system_is_solved(void **state)
{
    const reference *a = no_flux_matrix(real, (stencil){30, 25, 1, SYMMETRIC, true, false});
    const number *b = in_range_of(a);
    for (int k = 0; k < 2; k++) {
        const solve_request request = {
            a, b, .options = text("pc=amg precision=%s", k ? "mixed" : "double")};
        expect_true(expect_solved(*state, request).result.iterations <= 25);
    }
}

/* A smooth b makes x large, and with it the rounding that leaves A's range. */
static void a_singular_system_with_scaled_rows_is_solved(void **state)
{
    reference *a = no_flux_matrix(real, (stencil){60, 50, 1, SYMMETRIC, true, false});
    number *b = scratch(a->rows, sizeof *b);
    for (int64_t i = 0; i < a->rows; i++)
        b[i] = (2 * i < a->rows ? 1 : -1) * (2 + hash_to_unit((uint64_t)i));
    for (triplet *e = a->entries; e < a->entries + a->count; e++)
        e->value = (double)(e->value * (2 + hash_to_unit((uint64_t)e->row)));
    const solve_request request = {a, b, .options = "pc=amg ksp=gmres precision=double"};
    expect_true(expect_solved(*state, request).result.iterations <= 40);
}

static void a_complex_factor_does_not_change_the_cycle(void **state)
{
    const reference *a = transport_matrix(&scalar_types[WEFT_COMPLEX_DOUBLE], 30, 0.1);
    const reference *turned = reference_scaled(a, 1 + I);
    const number *r = random_numbers(a->type, a->rows);
    number *turned_r = scratch(a->rows, sizeof *turned_r);
    for (int64_t i = 0; i < a->rows; i++)
        turned_r[i] = r[i] * (1 + I);
    expect_near(
        a, preconditioned(*state, make_solver(make_matrix(*state, turned), "pc=amg"), a, turned_r),
        preconditioned(*state, make_solver(make_matrix(*state, a), "pc=amg"), a, r));
}

static void a_matrix_with_nothing_to_coarsen_is_solved(void **state)
{
    expect_within(*state, 1, tridiagonal_matrix(real, 1, 0, 3, 0), "");
    expect_within(*state, 1, tridiagonal_matrix(real, 300, 0, 3, 0), "");
    expect_within(*state, 20, tridiagonal_matrix(real, 300, 1, 4, 1), "");
    expect_within(*state, 25, irregular_matrix(real, 400), "");
    if (context_info(*state).lanes == 1) /* with a row that is too long to be read whole */
        expect_within(*state, 25, irregular_matrix(real, 4200), "");
}

static void each_smoother_serves(void **state)
{
    static const char *const names[] = {"sgs", "dilu", "ic", "ilu", "ainv", "fsai"};
    for (int k = 0; k < COUNT(names); k++)
        if (has_turn(*state, k, 3))
            expect_within(*state, 16, transport_matrix(real, 30, 0),
                          text("smoother=%s precision=%s", names[k], k % 2 ? "mixed" : "double"));
}

static int64_t iterations_of(weft_context *context, weft_solver *solver, const reference *a)
{
    const number *b = in_range_of(a);
    weft_vector *x = make_vector(context, a->type, a->rows, NULL);
    weft_result result;
    expect_ok(weft_solver_solve(solver, make_vector(context, a->type, a->rows, b), x, &result));
    expect_true(result.converged);
    expect_true(reference_residual(a, b, read_vector(x, a->type, a->rows)) < 1.1e-8);
    return result.iterations;
}

static void coordinates_help_a_slender_body(void **state)
{
    double *position;
    const reference *a = truss_matrix(real, 120, 8, &position);
    weft_matrix *matrix = make_matrix(*state, a);
    const int64_t plain = iterations_of(*state, make_solver(matrix, "pc=amg"), a);
    expect_ok(weft_matrix_set_coordinates(matrix, 2, position, WEFT_HOST));
    weft_solver *solver = make_solver(matrix, "pc=amg");
    const int64_t helped = iterations_of(*state, solver, a);
    expect(3 * helped < 2 * plain, "%" PRId64 " against %" PRId64, helped, plain);

    const number *r = random_numbers(real, a->rows), *before = preconditioned(*state, solver, a, r);
    expect_ok(weft_solver_refresh(solver));
    expect_same(a->rows, preconditioned(*state, solver, a, r), before);
}

/* D^H A D, with random phases in D, has no near-null vector that is smooth. */
static void a_near_null_vector_undoes_a_scaling(void **state)
{
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_DOUBLE];
    const reference *plain = transport_matrix(type, 40, 0);
    reference *a = reference_create(type, plain->rows, plain->cols);
    number *mode = scratch(a->rows, sizeof *mode);
    for (int64_t i = 0; i < a->rows; i++)
        mode[i] = cexpl(3 * I * hash_to_unit((uint64_t)i));
    for (const triplet *e = plain->entries; e < plain->entries + plain->count; e++)
        reference_add(a, e->row, e->column, mode[e->row] * e->value * conjl(mode[e->column]));
    weft_matrix *matrix = make_matrix(*state, a);
    weft_vector *vector = make_vector(*state, type, a->rows, mode);
    expect_true(iterations_of(*state, make_solver(matrix, "pc=amg"), a) > 40);
    expect_ok(weft_matrix_set_near_null_space(matrix, 0, 2, (weft_vector *[]){vector, vector}));
    expect_true(iterations_of(*state, make_solver(matrix, "pc=amg"), a) < 25);
}

static void a_refresh_follows_new_values(void **state)
{
    for (int peclet = 0; peclet < 2; peclet++) {
        const reference *old = transport_matrix(real, 30, peclet), *a = reference_scaled(old, 4);
        weft_matrix *matrix = make_matrix(*state, old);
        weft_solver *solver = make_solver(matrix, "pc=amg");
        expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
        const number *r = random_numbers(real, a->rows);
        expect_near(a, preconditioned(*state, solver, a, r),
                    preconditioned(*state, make_solver(matrix, "pc=amg"), a, r));
    }
}

/* The first values are not quite symmetric in their bits, so the storage stays as it is. */
static void a_flow_that_starts_from_rest_gets_a_new_hierarchy(void **state)
{
    reference *at_rest = transport_matrix(real, 30, 0);
    const reference *a = transport_matrix(real, 30, 10);
    for (int64_t k = 0; k < at_rest->count; k++)
        at_rest->entries[k].value *= 1 + 1e-15 * hash_to_unit((uint64_t)k);
    const char *const choices[] = {"pc=amg", "pc=amg ksp=bicgstab"};
    for (size_t k = 0; k < COUNT(choices); k++) {
        weft_matrix *matrix = make_matrix(*state, at_rest);
        weft_solver *solver = make_solver(matrix, choices[k]);
        expect_ok(weft_matrix_set_values(matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
        const number *r = random_numbers(real, a->rows);
        expect_near(a, preconditioned(*state, solver, a, r),
                    preconditioned(*state, make_solver(matrix, choices[k]), a, r));
    }
}

static void expect_refusal(weft_status status, const char *word)
{
    expect_true(status == WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), word);
}

static void bad_input_is_refused(void **state)
{
    weft_matrix *matrix = make_matrix(*state, tridiagonal_matrix(real, 4, 1, 0, 1));
    weft_vector *zero = make_vector(*state, real, 4, NULL),
                *other = make_vector(*state, real, 5, NULL);
    const double position[] = {0, 0, NAN, 1};
    weft_solver *solver = NULL;
    expect_refusal(weft_solver_create(matrix, "pc=amg", &solver), "row 1");
    expect_refusal(weft_matrix_set_near_null_space(NULL, 0, 0, NULL), "matrix");
    expect_refusal(weft_matrix_set_near_null_space(matrix, 3, 0, NULL), "block_size");
    expect_refusal(weft_matrix_set_near_null_space(matrix, 0, 9, &zero), "count");
    expect_refusal(weft_matrix_set_near_null_space(matrix, 0, 1, NULL), "vectors");
    expect_refusal(weft_matrix_set_near_null_space(matrix, 0, 1, &zero), "zero");
    expect_refusal(weft_matrix_set_near_null_space(matrix, 0, 1, &other), "vectors");
    expect_refusal(weft_matrix_set_coordinates(matrix, 1, position, WEFT_HOST), "dimensions");
    expect_refusal(weft_matrix_set_coordinates(matrix, 3, position, WEFT_HOST), "divide");
    expect_refusal(weft_matrix_set_coordinates(matrix, 2, NULL, WEFT_HOST), "position");
    expect_refusal(weft_matrix_set_coordinates(matrix, 2, position, WEFT_HOST), "position[2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(diffusion_takes_few_iterations),
        TEST(iterations_hardly_grow_with_the_size),
        TEST(the_cycle_is_hermitian_and_definite),
        TEST(the_hierarchy_does_not_depend_on_the_lanes),
        TEST(transport_takes_few_iterations),
        TEST(cg_copes_with_replaced_rows),
        TEST(a_consistent_singular_system_is_solved),
        TEST(a_singular_system_with_scaled_rows_is_solved),
        TEST(a_complex_factor_does_not_change_the_cycle),
        TEST(a_matrix_with_nothing_to_coarsen_is_solved),
        TEST(each_smoother_serves),
        TEST(coordinates_help_a_slender_body),
        TEST(a_near_null_vector_undoes_a_scaling),
        TEST(a_refresh_follows_new_values),
        TEST(a_flow_that_starts_from_rest_gets_a_new_hierarchy),
        TEST(bad_input_is_refused),
    };
    limit_cpu_workers(1, 3);
    return run_on_each_configuration(tests, COUNT(tests));
}
