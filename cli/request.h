/* The command line, parsed. */
#pragma once

#include <weft/weft.h>

typedef enum {
    COMMAND_SOLVE,
    COMMAND_INFO,
    COMMAND_BENCH,
    COMMAND_SELFTEST,
    COMMAND_HELP,
    COMMAND_VERSION
} command;

typedef struct {
    command command;
    const char *matrix;         /* NULL for selftest */
    const char *rhs, *x0, *out; /* NULL where not given */
    bool json;
    long rounds;
    bool has_type;
    weft_type type;
    char *library_options; /* "key=value" words, which the library validates */
} cli_request;

/* Call request_free whether or not it succeeds. The request points into `argv`. */
bool request_parse(int argc, char **argv, cli_request *request);
void request_free(cli_request *request);

/* As --type spells it. */
const char *type_name(weft_type type);
