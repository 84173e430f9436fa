#include "program.h"

#include "harness.h"
#include "scratch_files.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

static const char *const *launcher;

void use_launcher(const char *const *words)
{
    launcher = words;
}

static const char *program_path(void)
{
    char self[PATH_MAX] = {0};
    expect_true(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    return text("%s/weft", dirname(self));
}

enum { MOST_MESSAGE_BYTES = 1 << 16 };

struct program_run {
    pid_t child; /* 0 once it has been waited for */
    const char *line, *out;
    int messages; /* the test's end of standard error */
    size_t length;
    char err[MOST_MESSAGE_BYTES];
};

static void end_run(void *argument)
{
    const program_run *run = argument;
    if (run->child) {
        kill(run->child, SIGKILL);
        waitpid(run->child, NULL, 0);
    }
    close(run->messages);
}

/* The test's end, then the program's. */
static void open_channel(bool is_terminal, int ends[2])
{
    if (!is_terminal) {
        expect_true(pipe2(ends, O_CLOEXEC) == 0);
        return;
    }
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    expect_true(ends[0] >= 0 && unlockpt(ends[0]) == 0 && setenv("TERM", "xterm", 1) == 0);
    ends[1] = open(ptsname(ends[0]), O_WRONLY | O_NOCTTY | O_CLOEXEC);
}

static program_run *start(bool on_terminal, const char *stdout_path, const char *const *words)
{
    program_run *run = scratch(1, sizeof *run);
    const char *argv[MAX_WORDS + 1] = {NULL};
    int count = 0;
    for (; launcher && launcher[count]; count++) {
        expect_true(count < MAX_WORDS - 1);
        argv[count] = launcher[count];
    }
    argv[count++] = program_path();
    run->line = "weft";
    for (int i = 0; words[i]; i++) {
        expect_true(count < MAX_WORDS);
        argv[count++] = words[i];
        run->line = text("%s %s", run->line, words[i]);
    }

    int ends[2];
    run->out = scratch_file("stdout", "");
    open_channel(on_terminal, ends);
    run->messages = ends[0];
    defer(end_run, run);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, stdout_path ? stdout_path : run->out,
                                     O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    const int error =
        posix_spawn(&run->child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    expect(error == 0, "cannot run %s", argv[0]);
    return run;
}

program_run *start_program(bool on_terminal, const char *const *words)
{
    return start(on_terminal, NULL, words);
}

/* False once the program has closed its end. */
static bool hear_more(program_run *run)
{
    const ssize_t count =
        read(run->messages, run->err + run->length, sizeof run->err - 1 - run->length);
    run->length += count > 0 ? (size_t)count : 0;
    expect(run->length < sizeof run->err - 1, "%s says too much: %s", run->line, run->err);
    return count > 0;
}

void await_message(program_run *run, const char *words)
{
    while (!strstr(run->err, words))
        expect(hear_more(run), "%s ended without \"%s\": %s", run->line, words, run->err);
}

void signal_program(const program_run *run, int number)
{
    expect_true(kill(run->child, number) == 0);
}

program_output finish_program(program_run *run, int status)
{
    while (hear_more(run))
        continue;
    int ending = 0;
    expect_true(waitpid(run->child, &ending, 0) == run->child);
    run->child = 0;
    const int got = WIFEXITED(ending) ? WEXITSTATUS(ending) : -WTERMSIG(ending);
    expect(got == status, "%s ended with %d, not %d: %s", run->line, got, status, run->err);
    return (program_output){file_content(run->out), run->err};
}

program_output run_program(int status, const char *stdout_path, const char *const *words)
{
    return finish_program(start(false, stdout_path, words), status);
}

const char *elasticity_coordinates(int size)
{
    const int edge = size + 1, nodes = edge * edge * size;
    char *content = scratch(100 + 3 * 4 * nodes, 1), *end = content;
    end += sprintf(end, "%%%%MatrixMarket matrix array real general\n%d 3\n", nodes);
    for (int stride = 1; stride <= edge * edge; stride *= edge)
        for (int node = 0; node < nodes; node++)
            end += sprintf(end, "%d\n", node / stride % edge);
    return scratch_file("nodes.mtx", content);
}

static void release_report(void *report)
{
    json_decref(report);
}

const json_t *parse_report(program_output output)
{
    json_t *report = json_loads(output.out, JSON_REJECT_DUPLICATES, NULL);
    defer(release_report, report);
    expect(json_is_object(report), "not one JSON object: %s", output.out);
    return report;
}

const char *string_at(const json_t *report, const char *key)
{
    const json_t *value = json_object_get(report, key);
    expect(json_is_string(value), "the report has no string '%s'", key);
    return json_string_value(value);
}

double number_at(const json_t *report, const char *key)
{
    const json_t *value = json_object_get(report, key);
    expect(json_is_number(value), "the report has no number '%s'", key);
    return json_number_value(value);
}

bool flag_at(const json_t *report, const char *key)
{
    const json_t *value = json_object_get(report, key);
    expect(json_is_boolean(value), "the report has no flag '%s'", key);
    return json_is_true(value);
}
