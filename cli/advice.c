#include "advice.h"

#include "host_values.h"

#include <weft/weft_inspect.h>

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A solve that stalls within this factor of the machine's precision has met rounding. */
static const double most_rounding = 1e6, most_rounding_in_float = 1e4;
static const double least_bad_scaling = 1e10;

__attribute__((format(printf, 2, 3))) static void add(char *advice, const char *format, ...)
{
    size_t used = strlen(advice);
    if (used > 0 && used + 1 < ADVICE_SIZE)
        advice[used++] = '\n';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(advice + used, ADVICE_SIZE - used, format, arguments);
    va_end(arguments);
}

static bool is_named(const cli_outcome *outcome, const char *key)
{
    char value[WEFT_WORD_SIZE];
    return weft_solver_get_option(outcome->solver, key, value) == WEFT_OK &&
           strcmp(value, "auto") != 0;
}

/* The first three return whether what they found explains the failure in full. */

static bool blame_singularity(const cli_outcome *outcome, const cli_survey *survey, char *advice)
{
    const double rows = (double)survey->info.rows;
    if (outcome->result.reason == WEFT_ITERATION_LIMIT && is_named(outcome, "max-it"))
        return false;
    if (survey->total[ZERO_ROWS] > 0)
        add(advice,
            "The matrix is singular: row %.0f is all zeros (%.0f in all). Check the assembly, or "
            "put a 1 on the diagonal there.",
            survey->least[FIRST_ZERO_ROW] + 1, survey->total[ZERO_ROWS]);
    else if (survey->zero_cols > 0)
        add(advice,
            "The matrix is singular: column %lld is all zeros (%lld in all), so no equation holds "
            "that unknown. Check the assembly.",
            (long long)survey->first_zero_col + 1, (long long)survey->zero_cols);
    else if (survey->total[ZERO_SUM_ROWS] == rows)
        add(advice,
            "The matrix is singular: every row sums to zero, as with only Neumann conditions. %s",
            survey->info.hermitian ? "Subtract b's mean from it, or fix one unknown."
                                   : "Bring b into its range, or fix one unknown.");
    return *advice;
}

static bool blame_rounding(const cli_outcome *outcome, char *advice)
{
    const bool is_single = type_is_single(outcome->problem->type);
    const double residual = outcome->result.residual;
    const double floor =
        is_single ? most_rounding_in_float * FLT_EPSILON : most_rounding * DBL_EPSILON;
    if (!(residual < floor) || outcome->result.reason == WEFT_ITERATION_LIMIT)
        return false;
    add(advice, "Rounding in %s is the likely limit: --rtol %.0e would have been met.%s",
        is_single ? "float" : "double", pow(10, ceil(log10(residual))),
        is_single ? " For more digits, leave out --type." : "");
    return true;
}

static bool blame_method(const cli_outcome *outcome, const cli_survey *survey, char *advice)
{
    const char *ksp = outcome->result.ksp;
    const bool is_cg = strstr(ksp, "cg") && strcmp(ksp, "bicgstab") != 0;
    const double negative = survey->total[NEGATIVE_DIAGONAL];
    if (!is_named(outcome, "ksp") || (!is_cg && strcmp(ksp, "minres") != 0))
        return false;
    if (!survey->info.hermitian)
        add(advice,
            "%s needs a symmetric or Hermitian matrix, and this one is not exactly so. Leave out "
            "--ksp, or try --ksp gmres.",
            ksp);
    else if (is_cg && (survey->total[ZERO_DIAGONAL] > 0 ||
                       (negative > 0 && negative < (double)survey->info.rows)))
        add(advice,
            "%s needs a definite matrix, but this diagonal has %s. Leave out --ksp, or try --ksp "
            "minres.",
            ksp, survey->total[ZERO_DIAGONAL] > 0 ? "zeros" : "both signs");
    return *advice;
}

static void suggest_more_iterations(const cli_outcome *outcome, char *advice)
{
    const weft_result *result = &outcome->result;
    const double gained = log(result->initial_residual / result->residual);
    const double wanted = log(result->initial_residual / outcome_goal(outcome, result->b_norm));
    if (result->reason == WEFT_ITERATION_LIMIT && gained > 0 && wanted < 100 * gained)
        add(advice,
            "At its mean rate so far, it needs %.0f iterations in all, and more if it has slowed.",
            ceil((double)result->iterations * wanted / gained));
}

static void suggest_others(const cli_outcome *outcome, const cli_survey *survey, char *advice)
{
    if (is_named(outcome, "pc") || is_named(outcome, "ksp"))
        add(advice, "With neither --ksp nor --pc, Weft tries several of each in turn.");
    else if (!is_named(outcome, "max-it"))
        add(advice,
            "All of auto's choices failed, so the matrix may be singular or nearly so. If it is "
            "not, try a nearly exact factorisation: --ksp gmres --restart 200 --pc ilut --drop 0 "
            "--fill 100 --coupling gather.");
    if (survey->most[ROW_SCALE] > least_bad_scaling * survey->least[ROW_SCALE])
        add(advice,
            "The rows' sizes range from %.0e to %.0e, so a few of them make up the residual. Scale "
            "the equations.",
            survey->least[ROW_SCALE], survey->most[ROW_SCALE]);
    if ((survey->node_size == 2 || survey->node_size == 3) && survey->info.hermitian &&
        survey->info.rows > survey->node_size && !outcome->problem->coordinates.source)
        add(advice, "If this is elasticity, try --pc amg with the nodes' --coordinates.");
}

void advise(const cli_outcome *outcome, const cli_survey *survey, char advice[ADVICE_SIZE])
{
    *advice = '\0';
    if (blame_rounding(outcome, advice) || (survey && (blame_method(outcome, survey, advice) ||
                                                       blame_singularity(outcome, survey, advice))))
        return;
    add(advice, "%s", weft_reason_advice(outcome->result.reason));
    suggest_more_iterations(outcome, advice);
    if (survey)
        suggest_others(outcome, survey, advice);
}
