#include "html.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2330;--faint:#5b6577;--rule:#dde1e8;"
    "--tint:#f3f5f8;--data:#2563c9;--good:#17753a;--bad:#b93318}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#14171d;--ink:#e4e8ef;--faint:#9aa4b5;"
    "--rule:#323946;--tint:#1d222b;--data:#72a7ff;--good:#5fcf86;--bad:#ff8f73}}\n"
    "body{max-width:66rem;margin:0 auto;padding:1.5rem 1rem;font:15px/1.5 system-ui,sans-serif;"
    "background:var(--paper);color:var(--ink);overflow-wrap:anywhere}\n"
    "main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(26rem,100%),1fr));"
    "gap:.5rem 3rem}\n"
    "h1{margin:0;font-size:1.5rem}\n"
    "h2{margin:1.2rem 0 .6rem;font-size:1.05rem;border-bottom:1px solid var(--rule)}\n"
    "ul{padding-left:1.2rem}\n"
    ".wide{grid-column:1/-1}.good{color:var(--good)}.bad{color:var(--bad)}\n"
    ".note{color:var(--faint);font-size:.87rem}\n"
    "table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.1rem 0;text-align:left;font-weight:400;vertical-align:top}\n"
    "th{width:40%;padding-right:.7rem;color:var(--faint)}\n"
    ".bars td{vertical-align:middle}\n"
    ".bars td+td{width:5.6rem;text-align:right;white-space:nowrap}\n"
    ".bars div{height:.7rem;min-width:1px;background:var(--data);border-radius:2px}\n"
    "svg{display:block;overflow:visible}text{fill:var(--faint);font-size:12px}\n"
    ".plot{margin:1.2rem 1.2rem 2.8rem 3rem}.plot line{stroke:var(--rule)}\n"
    ".plot polyline{fill:none;stroke:var(--data);stroke-width:2;stroke-linejoin:round;"
    "vector-effect:non-scaling-stroke}\n"
    ".plot .goal{stroke:var(--good);stroke-dasharray:5 4}circle{fill:currentColor}\n"
    ".pattern{max-width:26rem;background:var(--tint);fill:var(--data);shape-rendering:crispEdges}"
    "\n";

void html(FILE *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(page, format, arguments);
    va_end(arguments);
}

void html_part(FILE *page, const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i]; i++)
        if (strchr("<>&\"'", text[i]))
            html(page, "&#%d;", text[i]);
        else
            html(page, "%c", (unsigned char)text[i] < ' ' ? ' ' : text[i]);
}

void html_text(FILE *page, const char *text)
{
    html_part(page, text, strlen(text));
}

void html_begin(FILE *page, const char *title)
{
    html(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n<title>");
    html_text(page, title);
    html(page, " - weft solve</title>\n<style>\n%s</style>\n<h1>", style);
    html_text(page, title);
    html(page, "</h1>\n");
}

void html_end(FILE *page)
{
    html(page, "</html>\n");
}

void html_list(FILE *page, const char *text, const char *separator)
{
    if (!*text)
        return;
    html(page, "<ul>\n");
    while (*text) {
        const char *end = strstr(text, separator);
        const size_t length = end ? (size_t)(end - text) : strlen(text);
        html(page, "<li>");
        html_part(page, text, length);
        html(page, "</li>\n");
        text += length + (end ? strlen(separator) : 0);
    }
    html(page, "</ul>\n");
}

static void begin_row(FILE *page, const char *label)
{
    html(page, "<tr><th>");
    html_text(page, label);
    html(page, "</th><td>");
}

static void print_fact(void *page, const char *label, const char *value)
{
    begin_row(page, label);
    html_text(page, value);
    html(page, "</td></tr>\n");
}

void html_facts(FILE *page, cli_report *report)
{
    html(page, "<table>\n");
    report_visit(report, print_fact, page);
    html(page, "</table>\n");
}

void html_bar(FILE *page, const char *label, double share, const char *value)
{
    begin_row(page, label);
    html(page, "<div style=\"width:%.1f%%\"></div></td><td>", 100 * fmin(1, fmax(0, share)));
    html_text(page, value);
    html(page, "</td></tr>\n");
}
