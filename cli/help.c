#include "help.h"

#include <weft/weft.h>

#include <stdio.h>
#include <string.h>

enum { TEXT_COLUMN = 18, LINE_WIDTH = 80 };

static const char usage[] =
    "Usage: weft solve MATRIX [--rhs FILE] [--x0 FILE] [--out FILE] [OPTION]...\n"
    "       weft info  MATRIX [OPTION]...\n"
    "       weft bench MATRIX [--out FILE] [OPTION]...\n"
    "       weft selftest [OPTION]...\n"
    "       weft --help | --version\n"
    "\n"
    "solve solves A x = b, info describes A, and bench times the product A b and the\n"
    "preconditioner. MATRIX is a Matrix Market or PETSc binary file, gzipped or not,\n"
    "or gallery:KIND:SIZE, such as gallery:poisson:64. Under mpirun or srun, the\n"
    "ranks share the rows. selftest checks every GPU and pair of GPUs against the\n"
    "CPU, and measures their bandwidth.\n"
    "\n"
    "Options, each as --KEY VALUE or --KEY=VALUE:\n"
    "  --rhs FILE      b; by default the vector that MATRIX holds, else A times ones\n"
    "  --x0 FILE       the first guess; by default zero\n"
    "  --out FILE      write x (for bench, A b): as Matrix Market if the name ends in\n"
    "                  .mtx or .mtx.gz, else as a PETSc binary vector\n"
    "  --json          report as one JSON object\n"
    "  --repeat N      solve or bench N times from scratch, and report the last\n"
    "  --type TYPE     float, double, complex-float or complex-double; by default\n"
    "                  double, or complex-double if an input is complex\n"
    "\n"
    "Library options, also read from WEFT_OPTIONS as key=value words:\n";

static const char statuses[] =
    "\n"
    "Exit status: 0 converged or done, 1 did not converge, 2 bad input or usage,\n"
    "3 out of memory, a failed selftest or another failure of the machine.\n";

/* Prints `text` from the text column on, breaking lines between words. */
static void print_wrapped(const char *text)
{
    while (*text) {
        int length = (int)strlen(text);
        if (length > LINE_WIDTH - TEXT_COLUMN) {
            const char *space = memrchr(text, ' ', LINE_WIDTH - TEXT_COLUMN + 1);
            length = space ? (int)(space - text) : (int)strcspn(text, " ");
        }
        printf("%*s%.*s\n", TEXT_COLUMN, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
}

void print_help(void)
{
    printf("%s", usage);
    weft_option_info option;
    for (int i = 0; weft_option_describe(i, &option); i++) {
        printf("  --%-*s %s (default: %s)\n", TEXT_COLUMN - (int)sizeof "  --", option.key,
               option.values, option.default_value);
        print_wrapped(option.description);
    }
    printf("%s", statuses);
}
