#include "program.h"

#include "harness.h"
#include "scratch_files.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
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

/* Returns the status that waitpid gives. */
static int spawn_and_wait(const char *const *argv, const char *out, const char *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY, 0);
    pid_t child = 0;
    const int error = posix_spawn(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    expect(error == 0, "cannot run %s", argv[0]);

    int status = 0;
    expect_true(waitpid(child, &status, 0) == child);
    return status;
}

program_output run_program(int status, const char *stdout_path, const char *const *words)
{
    const char *argv[MAX_WORDS + 1] = {NULL};
    int count = 0;
    for (; launcher && launcher[count]; count++) {
        expect_true(count < MAX_WORDS - 1);
        argv[count] = launcher[count];
    }
    argv[count++] = program_path();
    const char *line = "weft";
    for (int i = 0; words[i]; i++) {
        expect_true(count < MAX_WORDS);
        argv[count++] = words[i];
        line = text("%s %s", line, words[i]);
    }

    const char *out = scratch_file("stdout", ""), *err = scratch_file("stderr", "");
    const int ending = spawn_and_wait(argv, stdout_path ? stdout_path : out, err);
    const program_output output = {file_content(out), file_content(err)};
    expect(WIFEXITED(ending), "%s died of signal %d: %s", line, WTERMSIG(ending), output.err);
    expect(WEXITSTATUS(ending) == status, "%s exited with %d, not %d: %s", line,
           WEXITSTATUS(ending), status, output.err);
    return output;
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
