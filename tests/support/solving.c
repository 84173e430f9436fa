#include "solving.h"

#include "harness.h"
#include "models.h"
#include "objects.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const methods[] = {"cg", "fcg", "cg-single", "gmres", "fgmres", "bicgstab"};

/* About the error of a relative residual that is computed in the system's own precision. */
static double residual_noise(const reference *a, const number *b, const number *x)
{
    number *term_sizes = constant_numbers(a->rows, 0);
    for (int64_t k = 0; k < a->count; k++)
        term_sizes[a->entries[k].row] += cabsl(a->entries[k].value * x[a->entries[k].column]);
    return 2 * a->type->epsilon * (double)(1 + norm(a->rows, term_sizes) / norm(a->rows, b));
}

void expect_true_verdict(const reference *a, const number *b, double rtol, solve_outcome outcome)
{
    const weft_result *result = &outcome.result;
    expect_true(result->converged == (result->reason == WEFT_CONVERGED));
    expect_true(0 <= result->float_iterations && result->float_iterations <= result->iterations);
    expect_true(result->setup_seconds >= 0 && result->solve_seconds >= 0);
    expect(isfinite(norm(a->rows, outcome.x)), "x is not finite, after %s",
           weft_reason_name(result->reason));
    if (norm(a->rows, b) == 0) {
        expect_true(result->residual == 0);
        return;
    }
    const double residual = reference_residual(a, b, outcome.x);
    expect(fabs(result->residual - residual) <= 1e-3 * residual + residual_noise(a, b, outcome.x),
           "the residual is %g, but %g was reported", residual, result->residual);
    expect(!result->converged || residual <= 1.1 * rtol, "false success: the residual is %g",
           residual);
}

solve_outcome solve(weft_context *context, solve_request request)
{
    const reference *a = request.a;
    const number *b = request.b ? request.b : random_numbers(a->type, a->rows);
    const double rtol = request.rtol > 0 ? request.rtol : a->type->rtol;
    number *x = scratch(a->rows, sizeof *x);
    solve_outcome outcome = {.x = x};

    case_begin("rtol=%g %s", rtol, request.options);
    weft_solver *solver =
        make_solver(make_matrix(context, a), text("rtol=%.17g %s", rtol, request.options));
    weft_vector *rhs = make_vector(context, a->type, a->rows, b);
    weft_vector *solution = make_vector(context, a->type, a->rows, request.guess);
    expect_ok(weft_solver_solve(solver, rhs, solution, &outcome.result));
    memcpy(x, read_vector(solution, a->type, a->rows), (size_t)a->rows * sizeof *x);
    expect_same(a->rows, read_vector(rhs, a->type, a->rows), b);
    expect_true_verdict(a, b, rtol, outcome);
    case_end();
    return outcome;
}

solve_outcome expect_ending(weft_context *context, weft_reason reason, solve_request request)
{
    const solve_outcome outcome = solve(context, request);
    const weft_result *result = &outcome.result;
    expect(result->reason == reason, "[%s] %s, not %s, after %" PRId64 " iterations at residual %g",
           request.options, weft_reason_name(result->reason), weft_reason_name(reason),
           result->iterations, result->residual);
    return outcome;
}

solve_outcome expect_solved(weft_context *context, solve_request request)
{
    return expect_ending(context, WEFT_CONVERGED, request);
}

void for_each_method_and_type(weft_context *context,
                              void (*check)(weft_context *, const scalar_type *, const char *ksp))
{
    for (int m = 0; m < COUNT(methods); m++) {
        for (int t = 0; t < TYPE_COUNT; t++) {
            case_begin("%s, %s", methods[m], scalar_types[t].name);
            check(context, &scalar_types[t], text("ksp=%s", methods[m]));
            case_end();
        }
    }
}

reference *easy_matrix(const scalar_type *type)
{
    return stencil_matrix(type, (stencil){19, 17, 1, HERMITIAN, .varies = true});
}
