#include "page.h"

#include "costs.h"
#include "describe.h"
#include "html.h"
#include "pictures.h"
#include "ranks.h"
#include "status.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_KERNEL_ROWS = 10 };

static void print_verdict(FILE *page, const cli_outcome *outcome, const char *advice)
{
    const weft_result *result = &outcome->result;
    char seconds[REPORT_TEXT_SIZE];
    html(page, "<p><strong class=\"%s\">%s</strong>", result->converged ? "good" : "bad",
         result->converged ? "Converged" : "Not converged");
    if (!result->converged)
        html(page, " (%s)", weft_reason_name(result->reason));
    html(page,
         " after %lld iterations and %s, at a residual of %.2e. The method was %s, with "
         "pc=%s.</p>\n",
         (long long)result->iterations,
         report_spell("_seconds", result->setup_seconds + result->solve_seconds, seconds),
         result->residual, result->ksp, result->pc);
    html_list(page, advice, "\n");
}

static void print_convergence(FILE *page, const cli_outcome *outcome, const cli_history *history)
{
    const weft_result *result = &outcome->result;
    html(page, "<section class=\"wide\"><h2>Convergence</h2>\n");
    draw_convergence(page, history, result, outcome_goal(outcome, result->b_norm));
    html(page,
         "<p class=\"note\">‖b − A x‖ / ‖b‖. The line is the method's own estimate; the dot is "
         "recomputed from the matrix, for the x that was returned.</p></section>\n");
}

static void print_choices(FILE *page, const char *choices)
{
    html(page, "<section><h2>Choices</h2>\n");
    html_list(page, *choices ? choices : "the options left none", "; ");
    html(page, "</section>\n");
}

static void print_time_bar(FILE *page, const char *label, double seconds, double all)
{
    char text[REPORT_TEXT_SIZE];
    html_bar(page, label, seconds / all, report_spell("_seconds", seconds, text));
}

static void print_phases(FILE *page, const double *seconds)
{
    static const char *const names[PHASE_MEASURING] = {"start",  "reading", "assembly",
                                                       "set-up", "solve",   "writing"};
    double all = 0;
    for (int phase = 0; phase < PHASE_MEASURING; phase++)
        all += seconds[phase];
    html(page, "<section><h2>Time by phase</h2>\n<table class=\"bars\">\n");
    for (int phase = 0; phase < PHASE_MEASURING; phase++)
        if (seconds[phase] > 0)
            print_time_bar(page, names[phase], seconds[phase], all);
    html(page, "</table>\n<p class=\"note\">By the wall clock. The set-up under Solve also counts "
               "the part of the assembly that follows the upload.</p></section>\n");
}

static void print_kernels(FILE *page, const cli_costs *costs)
{
    const weft_profile *profile = &costs->profile;
    double all = 0, others = 0;
    for (int k = 0; k < profile->count; k++) {
        all += profile->costs[k].seconds;
        others += k < MOST_KERNEL_ROWS ? 0 : profile->costs[k].seconds;
    }
    html(page, "<section><h2>Time by kernel</h2>\n<table class=\"bars\">\n");
    for (int k = 0; k < profile->count && k < MOST_KERNEL_ROWS; k++)
        print_time_bar(page, profile->costs[k].name, profile->costs[k].seconds, all);
    if (others > 0)
        print_time_bar(page, "all others", others, all);
    html(page,
         "</table>\n<p class=\"note\">In a second solve, of %lld iterations of %s with pc=%s. "
         "Times are averages over the first rank's GPUs or cores.</p></section>\n",
         (long long)costs->rerun.iterations, costs->rerun.ksp, costs->rerun.pc);
}

static void print_bandwidth_bar(FILE *page, const char *label, double bandwidth, double most)
{
    char text[REPORT_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%.4g GB/s", bandwidth / 1e9);
    html_bar(page, label, bandwidth / most, isfinite(bandwidth) ? text : "no room");
}

static void print_bandwidth(FILE *page, const cli_costs *costs)
{
    const double product = (double)costs->product_bytes / costs->product_seconds;
    const double most = fmax(product, costs->memory_bandwidth);
    char bytes[REPORT_TEXT_SIZE], seconds[REPORT_TEXT_SIZE];
    html(page, "<section><h2>Bandwidth</h2>\n<table class=\"bars\">\n");
    print_bandwidth_bar(page, "the product A x", product, most);
    print_bandwidth_bar(page, "the device", costs->memory_bandwidth, most);
    html(page,
         "</table>\n<p class=\"note\">A product moves at least %s, in %s. The device's figure is "
         "that of adding two large vectors. A small system may pass it, from the cache, or fall "
         "far short, as "
         "each call has a fixed cost.</p></section>\n",
         report_spell("_bytes", (double)costs->product_bytes, bytes),
         report_spell("_seconds", costs->product_seconds, seconds));
}

static void print_matrix(FILE *page, const cli_survey *survey)
{
    html(page, "<section><h2>Pattern</h2>\n");
    draw_pattern(page, survey);
    html(page,
         "<p class=\"note\">%lld rows and %lld entries, on %d × %d squares. A stronger colour "
         "means more entries.</p></section>\n",
         (long long)survey->info.rows, (long long)survey->info.entries, survey->side, survey->side);
    cli_report *facts = report_create();
    if (facts) {
        describe_survey(survey, facts);
        html(page, "<section><h2>Matrix</h2>\n");
        html_facts(page, facts);
        html(page, "</section>\n");
    }
    report_destroy(facts);
}

/* For free(); NULL if memory runs out. */
static char *compose(const cli_outcome *outcome, const cli_history *history,
                     const cli_survey *survey, const char *advice, const cli_costs *costs,
                     cli_report *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (!page)
        return NULL;
    html_begin(page, report_get_text(report, "matrix"));
    print_verdict(page, outcome, advice);
    html(page, "<main>\n");
    print_convergence(page, outcome, history);
    print_choices(page, report_get_text(report, "choices"));
    print_phases(page, costs->phase_seconds);
    if (costs->is_measured) {
        print_kernels(page, costs);
        print_bandwidth(page, costs);
    }
    print_matrix(page, survey);
    html(page, "<section class=\"wide\"><h2>Solve</h2>\n");
    html_facts(page, report);
    html(page, "</section>\n</main>\n<p class=\"note\">Weft %s</p>\n", weft_version());
    html_end(page);
    const bool is_whole = !ferror(page);
    if (fclose(page) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

bool page_write(const cli_outcome *outcome, const cli_history *history, const cli_survey *survey,
                const char *advice, cli_report *report)
{
    const char *path = outcome->problem->request->page;
    cli_costs costs;
    if (!costs_measure(outcome, &costs))
        return false;
    char *text =
        ranks_is_first() ? compose(outcome, history, survey, advice, &costs, report) : NULL;
    const bool ok = has_memory(text || !ranks_is_first()) &&
                    succeeded(text ? weft_text_write(text, path) : WEFT_OK, path);
    free(text);
    return ok;
}
