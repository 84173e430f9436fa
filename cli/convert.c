/* weft convert: writes a matrix or a vector in the format that a name asks for. */
#include "commands.h"
#include "output_file.h"
#include "status.h"

#include <stddef.h>

/* A vector takes the split of the matrix that it was read as, or with. */
static bool write_vector(const cli_problem *problem, const weft_matrix *matrix, const char *path)
{
    weft_vector *vector = NULL;
    const bool ok = problem_make_zeros(problem, matrix, PER_ROW, &vector) &&
                    problem_load_vector(&problem->matrix, vector) &&
                    output_write_vector(vector, path);
    weft_vector_destroy(vector);
    return ok;
}

bool convert_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    (void)is_last;
    const cli_request *request = problem->request;
    const cli_input *input = &problem->matrix;
    const bool has_rhs = input->info.has_rhs;
    const bool is_vector = input->info.cols == 1 && input->info.rows != 1 && !has_rhs;
    if (request->rhs_out && !has_rhs)
        return complain(STATUS_BAD_INPUT, "%s holds no right-hand side to write to %s", input->name,
                        request->rhs_out);

    weft_matrix *matrix = NULL;
    const bool ok = problem_make_matrix(problem, &matrix) &&
                    (is_vector ? write_vector(problem, matrix, request->out)
                               : output_write_matrix(matrix, request->out)) &&
                    (!request->rhs_out || write_vector(problem, matrix, request->rhs_out));
    weft_matrix_destroy(matrix);
    if (ok && has_rhs && !request->rhs_out)
        complain(STATUS_DONE, "%s also holds a right-hand side; name a second output to write it",
                 input->name);
    report_text(report, is_vector ? "vector" : "matrix", request->out);
    report_count(report, "rows", input->info.rows);
    report_count(report, "cols", input->info.cols);
    if (request->rhs_out)
        report_text(report, "rhs", request->rhs_out);
    return ok;
}
