#include "problem.h"

#include "coordinates.h"
#include "progress.h"
#include "ranks.h"
#include "status.h"

#include <weft/weft_inspect.h>

#include <inttypes.h>
#include <stddef.h>

static bool open_input(weft_context *context, const char *name, cli_input *input)
{
    input->name = name;
    progress_read(context, name);
    return succeeded(weft_source_open(context, name, &input->source), name) &&
           succeeded(weft_source_get_info(input->source, &input->info), name);
}

/* Opens the vector `name`, if there is one, for a square matrix. */
static bool open_vector(const cli_problem *problem, const char *name, cli_input *vector)
{
    const cli_input *matrix = &problem->matrix;
    if (!name)
        return true;
    if (!open_input(problem->context, name, vector))
        return false;

    const weft_source_info *info = &vector->info;
    const bool is_column = info->has_rhs || info->cols == 1;
    if (!is_column && info->rows != 1)
        return complain(STATUS_BAD_INPUT,
                        "%s holds a %" PRId64 " x %" PRId64 " matrix, not a vector", name,
                        info->rows, info->cols);
    const int64_t size = is_column ? info->rows : info->cols;
    if (size != matrix->info.rows)
        return complain(STATUS_BAD_INPUT, "%s has %" PRId64 " values, but %s has %" PRId64 " rows",
                        name, size, matrix->name, matrix->info.rows);
    return true;
}

static bool open_coordinates(cli_problem *problem, const char *name)
{
    return !name || (open_input(problem->context, name, &problem->coordinates) &&
                     coordinates_fit(&problem->coordinates, &problem->matrix));
}

static bool shape_suits_command(const cli_problem *problem)
{
    const cli_input *matrix = &problem->matrix;
    if (problem->request->command != COMMAND_SOLVE || problem_is_square(problem))
        return true;
    return complain(STATUS_BAD_INPUT,
                    "%s is %" PRId64 " x %" PRId64 "; solve needs a square matrix", matrix->name,
                    matrix->info.rows, matrix->info.cols);
}

static weft_type choose_type(const cli_problem *problem)
{
    if (problem->request->has_type)
        return problem->request->type;
    const bool is_complex = problem->matrix.info.is_complex || problem->rhs.info.is_complex ||
                            problem->x0.info.is_complex;
    return is_complex ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE;
}

bool problem_open(const cli_request *request, cli_problem *problem)
{
    *problem = (cli_problem){.request = request};
    /* The context comes first, so that a mistyped option shows before a large file is read. */
    const bool ok =
        succeeded(ranks_create_context(request->library_options, &problem->context), NULL) &&
        open_input(problem->context, request->matrix, &problem->matrix) &&
        shape_suits_command(problem) && open_vector(problem, request->rhs, &problem->rhs) &&
        open_vector(problem, request->x0, &problem->x0) &&
        open_coordinates(problem, request->coordinates);
    problem->type = choose_type(problem);
    return ok;
}

void problem_close(cli_problem *problem)
{
    weft_source_close(problem->coordinates.source);
    weft_source_close(problem->x0.source);
    weft_source_close(problem->rhs.source);
    weft_source_close(problem->matrix.source);
    if (problem->context)
        succeeded(weft_context_end_trace(problem->context), NULL);
    weft_context_destroy(problem->context);
}

bool problem_is_square(const cli_problem *problem)
{
    return problem->matrix.info.rows == problem->matrix.info.cols;
}

bool problem_make_matrix(const cli_problem *problem, weft_matrix **matrix)
{
    const cli_input *input = &problem->matrix;
    progress_begin(PHASE_ASSEMBLY, input->name);
    return succeeded(weft_source_get_matrix(input->source, problem->type, matrix), input->name) &&
           (!problem->coordinates.source || coordinates_attach(&problem->coordinates, *matrix));
}

bool problem_make_zeros(const cli_problem *problem, const weft_matrix *matrix, vector_shape shape,
                        weft_vector **vector)
{
    const char *name = problem->matrix.name;
    int64_t size[2] = {0};
    return succeeded(weft_matrix_get_local_size(matrix, &size[PER_ROW], &size[PER_COLUMN]), name) &&
           succeeded(weft_vector_create(problem->context, problem->type, size[shape], vector),
                     name);
}

bool problem_load_vector(const cli_input *input, weft_vector *vector)
{
    return succeeded(weft_source_get_vector(input->source, vector), input->name);
}

bool problem_make_guess(const cli_problem *problem, const weft_matrix *matrix, weft_vector **x)
{
    return problem_make_zeros(problem, matrix, PER_COLUMN, x) &&
           (!problem->x0.source || problem_load_vector(&problem->x0, *x));
}

static bool multiply_by_ones(const cli_problem *problem, weft_matrix *matrix, weft_vector *product)
{
    const char *name = problem->matrix.name;
    weft_vector *ones = NULL;
    const bool ok = problem_make_zeros(problem, matrix, PER_COLUMN, &ones) &&
                    succeeded(weft_vector_fill(ones, 1), name) &&
                    succeeded(weft_matrix_multiply(matrix, 1, ones, 0, product), name);
    weft_vector_destroy(ones);
    return ok;
}

bool problem_make_rhs(const cli_problem *problem, weft_matrix *matrix, weft_vector **b,
                      cli_report *report)
{
    if (!problem_make_zeros(problem, matrix, PER_COLUMN, b))
        return false;
    if (!problem_is_square(problem)) {
        /* Only bench comes here. It forms A b, and the usual choices of b have the wrong size. */
        report_text(report, "rhs", "ones");
        return succeeded(weft_vector_fill(*b, 1), problem->matrix.name);
    }
    if (problem->rhs.source) {
        report_text(report, "rhs", problem->rhs.name);
        return problem_load_vector(&problem->rhs, *b);
    }
    if (problem->matrix.info.has_rhs) {
        report_text(report, "rhs", "stored with the matrix");
        return problem_load_vector(&problem->matrix, *b);
    }
    report_text(report, "rhs", "A times ones");
    return multiply_by_ones(problem, matrix, *b);
}
