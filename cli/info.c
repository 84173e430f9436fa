/* weft info: the size, norm and symmetry of a matrix. */
#include "commands.h"
#include "describe.h"

#include <stddef.h>

bool info_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    (void)is_last;
    weft_matrix *matrix = NULL;
    weft_matrix_info info;
    const bool ok =
        problem_make_matrix(problem, &matrix) && describe_matrix(problem, matrix, &info, report);
    if (ok) {
        report_real(report, "frobenius", info.frobenius);
        report_flag(report, "symmetric", info.symmetric);
        report_flag(report, "hermitian", info.hermitian);
    }
    weft_matrix_destroy(matrix);
    return ok;
}
