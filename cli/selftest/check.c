#include "check.h"

#include "host_values.h"
#include "request.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Two solutions differ by up to their residuals times the condition number, which is small. */
static const double error_per_residual = 100;

static double tolerance_of(weft_type type)
{
    return type_is_single(type) ? 1e-5 : 1e-10;
}

static bool ok(weft_status status)
{
    return status == WEFT_OK;
}

static void keep_values(check_outcome *outcome, weft_type type, const void *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        outcome->values[outcome->count++] = load_value(type, values, i);
}

static void keep_indices(check_outcome *outcome, const int64_t *indices, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        outcome->values[outcome->count++] = (weft_complex){(double)indices[i], 0};
}

static bool read_vector(const check *c, weft_vector *vector, check_outcome *outcome)
{
    const int64_t rows = sample_rows(c->sample);
    void *values = allocate_values(rows);
    const bool was_read = ok(weft_vector_get(vector, values, WEFT_HOST));
    outcome->values = allocate_values(rows);
    keep_values(outcome, c->type, values, rows);
    free(values);
    return was_read;
}

static bool read_matrix(weft_matrix *matrix, check_outcome *outcome)
{
    const int64_t starts = outcome->info.rows + 1, entries = outcome->info.entries;
    int64_t *indices = allocate(starts + entries, sizeof *indices);
    void *values = allocate_values(entries);
    const bool was_read = ok(weft_matrix_get_csr(matrix, indices, indices + starts, values));
    outcome->values = allocate_values(starts + 2 * entries);
    keep_indices(outcome, indices, starts + entries);
    keep_values(outcome, outcome->info.type, values, entries);
    free(values);
    free(indices);
    return was_read;
}

static bool assemble(const check *c, const check_rig *rig, check_outcome *outcome)
{
    weft_matrix *matrix = NULL;
    const bool ran = ok(sample_create_matrix(rig->context, c->sample, c->type, c->form, &matrix)) &&
                     ok(weft_matrix_get_info(matrix, &outcome->info)) &&
                     read_matrix(matrix, outcome);
    weft_matrix_destroy(matrix);
    return ran;
}

/* y = alpha A x + beta y */
static bool multiply(const check *c, weft_matrix *matrix, weft_vector *x, weft_vector *y)
{
    const double im = type_is_complex(c->type) ? 1 : 0;
    return ok(
        weft_matrix_multiply_complex(matrix, (weft_complex){2, im}, x, (weft_complex){-3, im}, y));
}

/* The first guess is M^-1 b, which puts the preconditioner's own kernel to work. */
static bool solve(const check *c, weft_matrix *matrix, weft_vector *b, weft_vector *x,
                  weft_result *result)
{
    char *options = allocate_text("%s rtol=%g", c->options, tolerance_of(c->type));
    weft_solver *solver = NULL;
    const bool ran = ok(weft_solver_create(matrix, options, &solver)) &&
                     ok(weft_solver_precondition(solver, b, x)) &&
                     ok(weft_solver_solve(solver, b, x, result));
    weft_solver_destroy(solver);
    free(options);
    return ran;
}

static bool compute_vector(const check *c, check_rig *rig, check_outcome *outcome)
{
    weft_matrix **matrix = &rig->matrices[c->sample][c->type];
    weft_vector *in = NULL, *out = NULL;
    const bool ran =
        (*matrix || ok(sample_create_matrix(rig->context, c->sample, c->type, AS_COO, matrix))) &&
        ok(sample_create_vector(rig->context, c->sample, c->type, &in)) &&
        ok(weft_vector_create(rig->context, c->type, sample_rows(c->sample), &out)) &&
        ok(weft_vector_fill(out, 5)) &&
        (c->kind == PRODUCT ? multiply(c, *matrix, in, out)
                            : solve(c, *matrix, in, out, &outcome->result)) &&
        read_vector(c, out, outcome);
    weft_vector_destroy(out);
    weft_vector_destroy(in);
    return ran;
}

char *check_run(const check *c, check_rig *rig, check_outcome *outcome)
{
    *outcome = (check_outcome){0};
    if (!(c->kind == ASSEMBLY ? assemble(c, rig, outcome) : compute_vector(c, rig, outcome)))
        return allocate_text("%s", weft_error_message());
    if (c->kind == SOLVE && !outcome->result.converged)
        return allocate_text("not converged (%s)", weft_reason_name(outcome->result.reason));
    return NULL;
}

void check_rig_clear(check_rig *rig)
{
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        for (int type = 0; type < TYPE_COUNT; type++)
            weft_matrix_destroy(rig->matrices[sample][type]);
    *rig = (check_rig){.context = rig->context};
}

/* ||found - expected|| / ||expected|| */
static double distance(const check_outcome *found, const check_outcome *expected)
{
    if (found->count != expected->count)
        return INFINITY;
    double error = 0, scale = 0;
    for (int64_t i = 0; i < expected->count; i++) {
        const weft_complex a = found->values[i], b = expected->values[i];
        error += (a.re - b.re) * (a.re - b.re) + (a.im - b.im) * (a.im - b.im);
        scale += b.re * b.re + b.im * b.im;
    }
    return sqrt(error / scale);
}

static bool infos_agree(const weft_matrix_info *found, const weft_matrix_info *expected)
{
    return found->symmetric == expected->symmetric && found->hermitian == expected->hermitian &&
           fabs(found->frobenius / expected->frobenius - 1) <= tolerance_of(expected->type);
}

/* Another order of summation moves a count a little. */
static bool counts_agree(int64_t found, int64_t expected)
{
    return imaxabs(found - expected) <= 3 + expected / 4;
}

char *check_compare(const check *c, const check_outcome *outcome, const check_outcome *expected)
{
    const double error = distance(outcome, expected);
    const double allowed = c->kind == SOLVE ? error_per_residual * tolerance_of(c->type) : 0;
    if (isnan(error) || error > allowed)
        return allocate_text("differs from one CPU lane by %.1e", error);
    if (c->kind == ASSEMBLY && !infos_agree(&outcome->info, &expected->info))
        return allocate_text("its norm or symmetry differs from that on one CPU lane");

    /* Restarts and the fall back to double can hide a faulty kernel in all but these counts. */
    const weft_result *a = &outcome->result, *b = &expected->result;
    if (!counts_agree(a->iterations, b->iterations) ||
        !counts_agree(a->float_iterations, b->float_iterations))
        return allocate_text("%" PRId64 " iterations (%" PRId64 " in float), but %" PRId64
                             " (%" PRId64 ") on one CPU lane",
                             a->iterations, a->float_iterations, b->iterations,
                             b->float_iterations);
    return NULL;
}

char *check_describe(const check *c)
{
    const char *assembly = c->form == AS_CSR ? "assembly from CSR" : "assembly from COO";
    const char *work = c->kind == SOLVE ? c->options : c->kind == PRODUCT ? "product" : assembly;
    return allocate_text("%s, %s, %s", sample_name(c->sample), type_name(c->type), work);
}
