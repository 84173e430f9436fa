#include "help.h"

#include <weft/weft.h>

#include <stdio.h>
#include <string.h>

enum { TEXT_COLUMN = 18, LINE_WIDTH = 80 };

static const char usage[] =
    "Usage: weft solve MATRIX [--rhs FILE] [--x0 FILE] [--out FILE] [OPTION]...\n"
    "       weft info  MATRIX [OPTION]...\n"
    "       weft convert MATRIX OUTPUT [RHS_OUTPUT] [OPTION]...\n"
    "       weft bench MATRIX [--out FILE] [OPTION]...\n"
    "       weft selftest [OPTION]...\n"
    "       weft --help | --version\n"
    "\n"
    "solve solves A x = b, info describes A, convert writes it in the format that\n"
    "OUTPUT's name asks for, and bench times the product A b and the preconditioner.\n"
    "MATRIX is a Matrix Market or PETSc binary file, gzipped or not, or\n"
    "gallery:KIND:SIZE, such as gallery:poisson:64. Under mpirun or srun, the ranks\n"
    "share the rows. selftest checks every GPU and pair of GPUs against the CPU, and\n"
    "measures their bandwidth.\n"
    "\n"
    "SIGINT, SIGTERM and SIGUSR1 make solve write the best x so far; --x0 resumes.\n"
    "\n"
    "Options, each as --KEY VALUE or --KEY=VALUE:\n"
    "  --rhs FILE      b; by default the vector that MATRIX holds, else A times ones\n"
    "  --x0 FILE       the first guess; by default zero\n"
    "  --out FILE      write x (for bench, A b): as Matrix Market if the name ends in\n"
    "                  .mtx or .mtx.gz, else as a PETSc binary vector\n"
    "  --coordinates FILE\n"
    "                  for multigrid on elasticity: a row of 2 or 3 for each node\n"
    "  --report FILE   write a page of HTML on the solve's convergence and costs\n"
    "  --progress WHEN auto, on or off; auto shows it if standard error is a terminal\n"
    "  --json          report as one JSON object\n"
    "  --repeat N      solve or bench N times from scratch, and report the last\n"
    "  --type TYPE     float, double, complex-float or complex-double; by default\n"
    "                  double, or complex-double if an input is complex\n"
    "\n"
    "Library options, also read from WEFT_OPTIONS as key=value words:\n";

static const char statuses[] =
    "\n"
    "Exit status: 0 converged or done, 1 did not converge or was interrupted, 2 bad\n"
    "input or usage, 3 out of memory, a failed selftest or another failure of the\n"
    "machine.\n";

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
