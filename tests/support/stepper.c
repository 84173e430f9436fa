#include "stepper.h"

#include "harness.h"
#include "models.h"
#include "objects.h"
#include "solving.h"

#include <weft/weft_loop.h>

#include <inttypes.h>
#include <math.h>

stepper make_stepper(weft_context *context, const reference *a, const char *options)
{
    weft_matrix *matrix = make_matrix(context, a);
    return (stepper){context,
                     a,
                     matrix,
                     make_solver(matrix, text("guess=zero %s", options)),
                     random_numbers(a->type, a->rows),
                     constant_numbers(a->rows, 0)};
}

reference *hermitian_grid(const scalar_type *type, bool has_corners)
{
    return stencil_matrix(type, (stencil){7, 6, 1, HERMITIAN, true, has_corners});
}

bool is_sampled(const weft_context *context, int index)
{
    return context_info(context).lanes == 1 || index % 7 == 3;
}

weft_result step(stepper *s)
{
    const scalar_type *type = s->a->type;
    void *x = pack(type, s->a->rows, s->x);
    weft_result result;
    expect_ok(weft_solver_solve_arrays(s->solver, 1, pack(type, s->a->rows, s->b), x, 0, WEFT_HOST,
                                       &result));
    s->x = unpack(type, s->a->rows, x);
    return result;
}

weft_result solved(stepper *s, const char *options)
{
    expect_ok(weft_solver_set_options(s->solver, options));
    const weft_result result = step(s);
    expect(result.converged, "%s after %" PRId64, weft_reason_name(result.reason),
           result.iterations);
    expect_true_verdict(s->a, s->b, s->a->type->is_float ? 1e-4 : 1e-8,
                        (solve_outcome){result, s->x});
    return result;
}

void change_values(stepper *s, double spread)
{
    const number *exponent = random_numbers(&scalar_types[WEFT_DOUBLE], s->a->rows);
    reference *a = reference_create(s->a->type, s->a->rows, s->a->cols);
    for (const triplet *e = s->a->entries; e < s->a->entries + s->a->count; e++)
        reference_add(a, e->row, e->column,
                      e->value *
                          pow(spread, (double)creall(exponent[e->row] + exponent[e->column])));
    s->a = a;
    expect_ok(weft_matrix_set_values(s->matrix, make_arrays(a, (array_form){0}).value, WEFT_HOST));
}
