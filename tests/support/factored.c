#include "factored.h"

#include "factors.h"
#include "harness.h"
#include "objects.h"
#include "solving.h"

#include <inttypes.h>
#include <math.h>

factored factor(weft_context *context, const reference *a, const char *options)
{
    weft_matrix *matrix = make_matrix(context, a);
    return (factored){context, a, matrix, make_solver(matrix, options)};
}

number *inverse_of(factored f)
{
    const int64_t n = f.a->rows;
    number *inverse = scratch(n * n, sizeof *inverse), *unit = constant_numbers(n, 0);
    weft_vector *r = make_vector(f.context, f.a->type, n, NULL);
    weft_vector *z = make_vector(f.context, f.a->type, n, NULL);
    for (int64_t j = 0; j < n; unit[j++] = 0) {
        unit[j] = 1;
        expect_ok(weft_vector_set(r, pack(f.a->type, n, unit), WEFT_HOST));
        expect_ok(weft_solver_precondition(f.solver, r, z));
        const number *column = read_vector(z, f.a->type, n);
        for (int64_t i = 0; i < n; i++)
            inverse[i * n + j] = column[i];
    }
    return inverse;
}

number *preconditioner_of(factored f)
{
    return dense_inverse(f.a->rows, inverse_of(f));
}

weft_result solve_with(factored f)
{
    const number *b = random_numbers(f.a->type, f.a->rows);
    weft_vector *x = make_vector(f.context, f.a->type, f.a->rows, NULL);
    solve_outcome outcome;
    expect_ok(weft_solver_solve(f.solver, make_vector(f.context, f.a->type, f.a->rows, b), x,
                                &outcome.result));
    outcome.x = read_vector(x, f.a->type, f.a->rows);
    expect_true(outcome.result.converged);
    expect_true_verdict(f.a, b, 1e-8, outcome);
    return outcome.result;
}

reference *grid(const scalar_type *type, symmetry kind, bool corners)
{
    return stencil_matrix(type, (stencil){4, 3, 2, kind, .varies = true, .corners = corners});
}

reference *unsymmetric_pattern(const scalar_type *type, int64_t order)
{
    return block_matrix(random_matrix(type, order, order, 4), 1, false);
}

void set_values(factored *f, const reference *a)
{
    f->a = a;
    expect_ok(weft_matrix_set_values(f->matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}

void expect_refused(weft_context *context, const reference *a, const char *options,
                    const char *words)
{
    weft_solver *solver = NULL;
    expect_status(weft_solver_create(make_matrix(context, a), options, &solver), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), words);
}

void expect_gain_on_jacobi(weft_context *context, const reference *a, const char *ksp,
                           const char *pc)
{
    solve_request request = {a, random_numbers(a->type, a->rows),
                             .options = text("%s pc=jacobi", ksp)};
    const int64_t plain = expect_solved(context, request).result.iterations;
    request.options = text("%s %s precision=%s", ksp, pc, a->type->is_complex ? "mixed" : "double");
    const int64_t iterations = expect_solved(context, request).result.iterations;
    expect(iterations < plain, "%" PRId64 " iterations with %s, and %" PRId64 " with Jacobi",
           iterations, pc, plain);
}

reference *unevenly_scaled(const reference *a)
{
    reference *scaled = reference_scaled(a, 1);
    for (triplet *t = scaled->entries; t < scaled->entries + scaled->count; t++)
        t->value *= ldexp(1, (int)(3 * t->row % 7 + 3 * t->column % 7) - 6);
    return scaled;
}
