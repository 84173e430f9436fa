/* The command line, parsed. */
#pragma once

#include <weft/weft.h>

typedef enum {
    COMMAND_SOLVE,
    COMMAND_INFO,
    COMMAND_BENCH,
    COMMAND_CONVERT,
    COMMAND_SELFTEST,
    COMMAND_HELP,
    COMMAND_VERSION
} command;

typedef enum { PROGRESS_AUTO, PROGRESS_ON, PROGRESS_OFF } progress_choice;

typedef struct {
    command command;
    const char *matrix;                 /* NULL for selftest */
    const char *rhs, *x0, *coordinates; /* these and the outputs are NULL where not given */
    const char *out, *rhs_out, *page;
    const char *trace, *graph; /* which the library writes */
    progress_choice progress;
    bool json;
    long rounds;
    bool has_type;
    weft_type type;
    bool names_cpu;        /* as its device */
    char *library_options; /* "key=value" words, which the library validates */
} cli_request;

/* Call request_free whether or not it succeeds. The request points into `argv`. */
bool request_parse(int argc, char **argv, cli_request *request);
void request_free(cli_request *request);

/* As --type spells it. */
const char *type_name(weft_type type);
