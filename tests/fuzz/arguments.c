/* The program's own parser, with the one thing that it needs of the rest. */
#include "checks.h"

#include "../../cli/request.h"
#include "../../cli/status.h"

#include <stdlib.h>
#include <string.h>

static int complaints;

bool complain(exit_status status, const char *format, ...)
{
    require(status == STATUS_BAD_INPUT, "arguments are refused as bad input", format);
    complaints++;
    return false;
}

static void check_request(const cli_request *request, int words)
{
    const bool needs_matrix = request->command < COMMAND_SELFTEST;
    require(!needs_matrix || (request->matrix && *request->matrix), "there is a matrix", "");
    require(request->command != COMMAND_CONVERT || request->out, "convert has an output", "");
    require(request->rounds > 0 && *type_name(request->type), "values are within their limits", "");
    for (const char *c = request->library_options; c && *c; c++)
        words -= strchr(" \t\n\v\f\r", *c) != NULL;
    require(words > 0, "no word becomes two options", request->library_options);
}

bool fuzz_arguments(const uint8_t *bytes, size_t size)
{
    /* Each word has a block of its own, so that a sanitizer sees a read past its end. */
    char **argv = calloc(size + 2, sizeof *argv);
    int argc = 1;
    for (size_t at = 0; at < size; at += strlen(argv[argc++]) + 1)
        argv[argc] = strndup((const char *)bytes + at, size - at);
    cli_request request;
    complaints = 0;
    const bool accepted = request_parse(argc, argv, &request);
    require(complaints == !accepted, "arguments are accepted, or refused with one message", "");
    if (accepted)
        check_request(&request, argc);
    request_free(&request);
    while (argc > 0)
        free(argv[--argc]);
    free((void *)argv);
    return accepted;
}
