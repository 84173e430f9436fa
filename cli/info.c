/* weft info: what matters to a solver in a matrix, and what a solver would choose for it. */
#include "commands.h"
#include "describe.h"
#include "progress.h"
#include "status.h"

#include <weft/weft_inspect.h>

#include <stdlib.h>

static bool describe_choice(const cli_problem *problem, weft_matrix *matrix, cli_report *report)
{
    weft_preview preview;
    if (!succeeded(weft_solver_preview(matrix, NULL, &preview), problem->matrix.name))
        return false;
    report_text(report, "ksp", preview.ksp);
    report_text(report, "pc", preview.pc);
    report_flag(report, "mixed_precision", preview.is_mixed);
    report_text(report, "choices", preview.reasons);
    report_text(report, "fallbacks", preview.fallbacks);
    return true;
}

bool info_round(const cli_problem *problem, bool is_last, cli_report *report)
{
    (void)is_last;
    weft_matrix *matrix = NULL;
    weft_matrix_info info;
    bool ok =
        problem_make_matrix(problem, &matrix) && describe_matrix(problem, matrix, &info, report);
    progress_begin(PHASE_MEASURING, problem->matrix.name);
    cli_survey *survey = ok ? survey_matrix(matrix, problem->matrix.name, true) : NULL;
    if (survey)
        describe_survey(survey, report);
    ok = survey && (!problem_is_square(problem) || describe_choice(problem, matrix, report));
    free(survey);
    weft_matrix_destroy(matrix);
    return ok;
}
