#include "pictures.h"

#include "html.h"

#include <math.h>

enum { MOST_DECADE_LINES = 8, MOST_ITERATION_LINES = 5, SHADES = 4, MOST_DECADES_UP = 6 };

/* Places are percentages, so that the plot takes any width and its text keeps its size. */
typedef struct {
    double top, bottom, step; /* in powers of ten */
    double iterations;
} axes;

static double x_of(const axes *plot, double iteration)
{
    return 100 * iteration / plot->iterations;
}

/* Zero lies on the bottom edge, and what is not finite on the top one. */
static double y_of(const axes *plot, double residual)
{
    return fmin(100, fmax(0, 100 * (plot->top - log10(residual)) / (plot->top - plot->bottom)));
}

static void include(axes *plot, double residual)
{
    if (residual > 0 && isfinite(residual)) {
        plot->top = fmax(plot->top, ceil(log10(residual) - 0.01));
        plot->bottom = fmin(plot->bottom, floor(log10(residual)));
    }
}

static axes fit_axes(const cli_history *history, const weft_result *result, double goal)
{
    axes plot = {.top = 0, .bottom = -1, .iterations = fmax(1, (double)result->iterations)};
    include(&plot, goal);
    include(&plot, result->residual);
    include(&plot, result->initial_residual);
    const double highest = plot.top + MOST_DECADES_UP; /* a blow-up would flatten all else */
    for (int k = 0; k < history->count; k++)
        include(&plot, history->residual[k]);
    plot.top = fmin(plot.top, highest);
    plot.step = ceil((plot.top - plot.bottom) / MOST_DECADE_LINES);
    plot.top = plot.step * ceil(plot.top / plot.step);
    plot.bottom = plot.step * floor(plot.bottom / plot.step);
    return plot;
}

/* 1, 2 or 5 times a power of ten. */
static int64_t iteration_step(double iterations)
{
    const double least = fmax(1, iterations / MOST_ITERATION_LINES);
    const double power = pow(10, floor(log10(least))), digit = ceil(least / power);
    return (int64_t)(power * (digit <= 2 ? digit : digit <= 5 ? 5 : 10));
}

static void draw_grid(FILE *page, const axes *plot)
{
    for (int power = (int)plot->top; power >= plot->bottom; power -= (int)plot->step) {
        const double y = 100 * (plot->top - power) / (plot->top - plot->bottom);
        html(page, "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>", y, y);
        html(page, "<text x=\"-8\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">1e%d</text>\n", y,
             power);
    }
    for (int64_t i = 0; i <= (int64_t)plot->iterations; i += iteration_step(plot->iterations)) {
        const double x = x_of(plot, (double)i);
        html(page, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", x, x);
        html(page, "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">%lld</text>\n",
             x, (long long)i);
    }
    html(page, "<text x=\"50%%\" y=\"100%%\" dy=\"36\" text-anchor=\"middle\">iteration</text>\n");
}

void draw_convergence(FILE *page, const cli_history *history, const weft_result *result,
                      double goal)
{
    const axes plot = fit_axes(history, result, goal);
    html(page, "<div class=\"plot\"><svg width=\"100%%\" height=\"280\" role=\"img\" "
               "aria-label=\"The relative residual by iteration\">\n");
    draw_grid(page, &plot);
    if (goal > 0)
        html(page,
             "<line class=\"goal\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
             "<text x=\"6\" y=\"%.2f%%\" dy=\"-6\">goal</text>\n",
             y_of(&plot, goal), y_of(&plot, goal), y_of(&plot, goal));
    html(page, "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><polyline points=\"");
    for (int k = 0; k < history->count; k++)
        html(page, "%.2f,%.2f ", x_of(&plot, ldexp(k, history->halvings)),
             y_of(&plot, history->residual[k]));
    html(page,
         "\"/></svg>\n<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"4.5\"/></svg></div>\n",
         result->converged ? "good" : "bad", x_of(&plot, (double)result->iterations),
         y_of(&plot, result->residual));
}

/* From 1 to SHADES by the logarithm of the count, or 0 for an empty square. */
static int shade_of(double count, double most)
{
    return count > 0 ? (int)ceil(SHADES * log1p(count) / log1p(most) - 1e-9) : 0;
}

static void draw_shade(FILE *page, const cli_survey *survey, int shade, double most)
{
    html(page, "<path opacity=\"%.2f\" d=\"", 0.2 + 0.8 * shade / SHADES);
    for (int y = 0; y < survey->side; y++) {
        const double *squares = survey->picture + y * PICTURE_SIZE;
        for (int x = 0; x < survey->side; x++) {
            int width = 0;
            while (x + width < survey->side && shade_of(squares[x + width], most) == shade)
                width++;
            if (width > 0)
                html(page, "M%d %dh%dv1h-%dz", x, y, width, width);
            x += width;
        }
    }
    html(page, "\"/>\n");
}

void draw_pattern(FILE *page, const cli_survey *survey)
{
    double most = 1;
    for (int k = 0; k < PICTURE_SIZE * PICTURE_SIZE; k++)
        most = fmax(most, survey->picture[k]);
    const int side = survey->side > 0 ? survey->side : 1;
    html(page,
         "<svg class=\"pattern\" viewBox=\"0 0 %d %d\" role=\"img\" "
         "aria-label=\"Where the matrix has entries\">\n",
         side, side);
    for (int shade = 1; shade <= SHADES; shade++)
        draw_shade(page, survey, shade, most);
    html(page, "</svg>\n");
}
