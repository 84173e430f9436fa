#include "solving.h"

#include "harness.h"
#include "models.h"
#include "objects.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

const char *ksp_option(int index)
{
    weft_option_info option;
    int described = 0;
    do
        expect_true(weft_option_describe(described++, &option));
    while (strcmp(option.key, "ksp") != 0);

    char *rest = text("%s", option.values);
    const char *value = NULL;
    for (int i = 0; i <= index; i++)
        value = strtok_r(rest, ", ", &rest);
    return value ? text("ksp=%s", value) : NULL;
}

bool has_turn(const weft_context *context, int index, int turns)
{
    const weft_context_info info = context_info(context);
    const int configuration = info.lanes < MOST_TURNS ? info.lanes : MOST_TURNS;
    return (info.on_gpu && info.lanes == 1) || (index + configuration) % turns == 0;
}

static void for_each_method(weft_context *context, const weft_type *types, int type_count,
                            method_check *check)
{
    for (int m = 1; ksp_option(m); m++)
        for (int t = 0; t < type_count; t++)
            if (has_turn(context, m + t, type_count)) {
                const scalar_type *type = &scalar_types[types[t]];
                case_begin("%s, %s", ksp_option(m), type->name);
                check(context, type, ksp_option(m));
                case_end();
            }
}

void for_each_method_and_type(weft_context *context, method_check *check)
{
    const weft_type types[] = {WEFT_DOUBLE, WEFT_FLOAT, WEFT_COMPLEX_DOUBLE, WEFT_COMPLEX_FLOAT};
    for_each_method(context, types, COUNT(types), check);
}

void for_each_method_and_double_type(weft_context *context, method_check *check)
{
    const weft_type types[] = {WEFT_DOUBLE, WEFT_COMPLEX_DOUBLE};
    for_each_method(context, types, COUNT(types), check);
}

reference *easy_matrix(const scalar_type *type)
{
    return stencil_matrix(type, (stencil){19, 17, 1, HERMITIAN, .varies = true});
}

const number *in_range_of(const reference *a)
{
    const number *b = reference_multiply(a, random_numbers(a->type, a->cols));
    return unpack(a->type, a->rows, pack(a->type, a->rows, b));
}
