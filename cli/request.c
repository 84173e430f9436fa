#include "request.h"

#include "status.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define SEE_HELP "; see weft --help"

static const char *const command_names[] = {[COMMAND_SOLVE] = "solve",
                                            [COMMAND_INFO] = "info",
                                            [COMMAND_BENCH] = "bench",
                                            [COMMAND_CONVERT] = "convert",
                                            [COMMAND_SELFTEST] = "selftest"};

static const char *const type_names[] = {[WEFT_DOUBLE] = "double",
                                         [WEFT_FLOAT] = "float",
                                         [WEFT_COMPLEX_DOUBLE] = "complex-double",
                                         [WEFT_COMPLEX_FLOAT] = "complex-float"};

const char *type_name(weft_type type)
{
    return type_names[type];
}

static bool equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool is_option(const char *word)
{
    return strncmp(word, "--", 2) == 0;
}

/* The place of `word` among `names`, or -1. */
static int find(const char *word, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (equal(word, names[i]))
            return i;
    return -1;
}

static bool set_type(cli_request *request, const char *value)
{
    const int type = find(value, type_names, COUNT(type_names));
    if (type < 0)
        return complain(STATUS_BAD_INPUT,
                        "--type takes float, double, complex-float or complex-double, not '%s'",
                        value);
    request->type = (weft_type)type;
    request->has_type = true;
    return true;
}

static bool set_rounds(cli_request *request, const char *value)
{
    char *end = NULL;
    errno = 0;
    request->rounds = strtol(value, &end, 10);
    if (errno || *end || request->rounds < 1)
        return complain(STATUS_BAD_INPUT, "--repeat takes a whole number from 1, not '%s'", value);
    return true;
}

static bool set_progress(cli_request *request, const char *value)
{
    static const char *const names[] = {
        [PROGRESS_AUTO] = "auto", [PROGRESS_ON] = "on", [PROGRESS_OFF] = "off"};
    const int choice = find(value, names, COUNT(names));
    if (choice < 0)
        return complain(STATUS_BAD_INPUT, "--progress takes auto, on or off, not '%s'", value);
    request->progress = (progress_choice)choice;
    return true;
}

static bool add_library_option(cli_request *request, const char *key, const char *value)
{
    /* The library splits options at white space, so one word could otherwise become two. */
    static const char white_space[] = " \t\n\v\f\r";
    if (strpbrk(key, white_space) || strpbrk(value, white_space))
        return complain(STATUS_BAD_INPUT, "'--%s' '%s': an option cannot hold white space", key,
                        value);

    if (equal(key, "device"))
        request->names_cpu = equal(value, "cpu");
    if (equal(key, "trace") || equal(key, "graph"))
        *(equal(key, "trace") ? &request->trace : &request->graph) =
            equal(value, "none") ? NULL : value;
    char *earlier = request->library_options;
    char *all = NULL;
    if (asprintf(&all, "%s %s=%s", earlier ? earlier : "", key, value) < 0)
        return complain(STATUS_MACHINE_FAILURE, "out of memory");
    free(earlier);
    request->library_options = all;
    return true;
}

static bool applies_to(command chosen, const char *key)
{
    /* The self-test makes its own systems, and goes through the values of these options itself. */
    static const char *const not_for_selftest[] = {"out",       "repeat",   "type",    "devices",
                                                   "meeting",   "ksp",      "pc",      "rtol",
                                                   "precision", "executor", "progress"};
    if (chosen == COMMAND_SELFTEST && find(key, not_for_selftest, COUNT(not_for_selftest)) >= 0)
        return false;
    if (equal(key, "rhs") || equal(key, "x0") || equal(key, "report"))
        return chosen == COMMAND_SOLVE;
    if (equal(key, "coordinates"))
        return chosen != COMMAND_CONVERT && chosen != COMMAND_SELFTEST;
    if (equal(key, "out") || equal(key, "repeat"))
        return chosen == COMMAND_SOLVE || chosen == COMMAND_BENCH;
    return true;
}

/* `value` is NULL where none was given. */
static bool set_option(cli_request *request, const char *key, const char *value)
{
    if (!*key)
        return complain(STATUS_BAD_INPUT, "an option's name must follow '--'" SEE_HELP);
    if (equal(key, "json"))
        return complain(STATUS_BAD_INPUT, "--json takes no value");
    if (!value || !*value)
        return complain(STATUS_BAD_INPUT, "--%s needs a value" SEE_HELP, key);
    if (!applies_to(request->command, key))
        return complain(STATUS_BAD_INPUT, "%s does not take --%s" SEE_HELP,
                        command_names[request->command], key);

    if (equal(key, "rhs"))
        request->rhs = value;
    else if (equal(key, "x0"))
        request->x0 = value;
    else if (equal(key, "out"))
        request->out = value;
    else if (equal(key, "coordinates"))
        request->coordinates = value;
    else if (equal(key, "report"))
        request->page = value;
    else if (equal(key, "progress"))
        return set_progress(request, value);
    else if (equal(key, "repeat"))
        return set_rounds(request, value);
    else if (equal(key, "type"))
        return set_type(request, value);
    else
        return add_library_option(request, key, value);
    return true;
}

/* Takes "--KEY=VALUE" or "--KEY VALUE", leaving `*word` at the last word used. */
static bool parse_option(cli_request *request, char ***word)
{
    const char *text = **word + 2;
    const char *next = (*word)[1];
    const size_t key_length = strcspn(text, "=");
    const char *value = NULL;
    if (text[key_length]) {
        value = text + key_length + 1;
    } else if (next && !is_option(next)) {
        value = next;
        ++*word;
    }

    char *key = strndup(text, key_length);
    const bool ok =
        key ? set_option(request, key, value) : complain(STATUS_MACHINE_FAILURE, "out of memory");
    free(key);
    return ok;
}

/* A word that is no option names the next of the command's files. */
static bool take_name(cli_request *request, const char *word)
{
    const bool converts = request->command == COMMAND_CONVERT;
    if (request->command == COMMAND_SELFTEST)
        return complain(STATUS_BAD_INPUT, "selftest takes only options, not '%s'" SEE_HELP, word);
    if (!request->matrix)
        request->matrix = word;
    else if (converts && !request->out)
        request->out = word;
    else if (converts && !request->rhs_out)
        request->rhs_out = word;
    else
        return complain(STATUS_BAD_INPUT, "unexpected '%s' after the matrix '%s'%s" SEE_HELP, word,
                        request->matrix,
                        request->command == COMMAND_SOLVE ? "; b follows --rhs" : "");
    return true;
}

/* `words` follow the command, and end with NULL. */
static bool parse_arguments(cli_request *request, char **words)
{
    const bool needs_matrix = request->command != COMMAND_SELFTEST;
    for (char **word = words; *word; word++) {
        if (equal(*word, "--json")) {
            request->json = true;
        } else if (is_option(*word)) {
            if (!parse_option(request, &word))
                return false;
        } else if (!take_name(request, *word)) {
            return false;
        }
    }
    if (needs_matrix && (!request->matrix || !*request->matrix))
        return complain(STATUS_BAD_INPUT, "%s needs a matrix: a file or gallery:KIND:SIZE" SEE_HELP,
                        command_names[request->command]);
    if (request->command == COMMAND_CONVERT && (!request->out || !*request->out))
        return complain(STATUS_BAD_INPUT, "convert needs a file to write" SEE_HELP);
    return true;
}

bool request_parse(int argc, char **argv, cli_request *request)
{
    *request = (cli_request){.rounds = 1};
    for (int i = 1; i < argc; i++) {
        const bool wants_help = equal(argv[i], "--help") || equal(argv[i], "-h");
        if (wants_help || equal(argv[i], "--version")) {
            request->command = wants_help ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
    }

    if (argc < 2)
        return complain(STATUS_BAD_INPUT,
                        "give a command: solve, info, convert, bench or selftest" SEE_HELP);
    const int chosen = find(argv[1], command_names, COUNT(command_names));
    if (chosen < 0)
        return complain(STATUS_BAD_INPUT,
                        "the command is solve, info, convert, bench or selftest, not '%s'" SEE_HELP,
                        argv[1]);
    request->command = (command)chosen;
    return parse_arguments(request, argv + 2);
}

void request_free(cli_request *request)
{
    free(request->library_options);
}
