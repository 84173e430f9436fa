/* The weft program loses no result to an interrupt, a full disk or a failed solve. */
#include "harness.h"
#include "program.h"
#include "scratch_files.h"
#include "small_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void an_interrupt_saves_the_iterate(void **state)
{
    (void)state;
    const char *x = scratch_file("x.mtx", "precious");
    program_run *run = start_weft(true, SLOW_SOLVE, "--out", x, "--json");
    await_message(run, " left\033[K");
    signal_program(run, SIGINT);
    program_output output = finish_program(run, NOT_CONVERGED);
    expect_mention(output.err, "\rsolving: iteration ");
    expect_mention(output.err, "\r\033[Kweft: gallery:reservoir:24: interrupted (SIGINT)");
    assert_string_equal(file_content(x), "precious");
    const char *partial = text("%s/x.partial.mtx", dirname(text("%s", x)));
    expect_mention(output.err, text("--x0 %s", partial));
    assert_string_equal(string_at(parse_report(output), "reason"), "interrupted");
    const double residual = number_at(parse_report(output), "residual");

    run = start_weft(false, SLOW_SOLVE, "--x0", partial, "--out", partial, "--json",
                     "--progress=on", "--repeat=9");
    await_message(run, "weft: solving: iteration ");
    signal_program(run, SIGTERM);
    signal_program(run, SIGTERM);
    output = finish_program(run, NOT_CONVERGED);
    expect_true(!strchr(output.err, '\r') && !strstr(output.err, "untouched"));
    const double resumed = number_at(parse_report(output), "residual");
    expect(resumed < residual, "%g after %g", resumed, residual);

    output = run_weft(DONE, "solve", SLOW_SYSTEM, "--x0", partial, "--rtol=1", "--json");
    expect_true(number_at(parse_report(output), "residual") == resumed);
}

static void an_interrupt_before_the_solve_ends_it_at_once(void **state)
{
    (void)state;
    const char *pipe = scratch_path("pipe"), *x = scratch_path("x.mtx");
    expect_true(mkfifo(pipe, S_IRWXU) == 0);
    program_run *run = start_weft(false, "solve", pipe, "--out", x);
    const int writer = open(pipe, O_WRONLY | O_CLOEXEC); /* which waits for the reader */
    signal_program(run, SIGTERM);
    expect_mention(finish_program(run, -SIGTERM).err, "nothing was written");
    close(writer);
    expect_true(access(x, F_OK) != 0);
}

static int count_files_beside(const char *path)
{
    DIR *folder = opendir(dirname(text("%s", path)));
    expect_true(folder);
    int count = -2; /* . and .. */
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void restore_limit(void *limit)
{
    setrlimit(RLIMIT_FSIZE, limit);
}

/* A limit on the size of files stands in for the disk. StarPU's start-up files must fit in it. */
static void a_full_disk_leaves_nothing_half_written(void **state)
{
    (void)state;
    const char *path = scratch_file("old.mtx", "precious");
    const struct {
        int status;
        const char *words[8];
    } runs[] = {{MACHINE_FAILURE, {"convert", "gallery:reservoir:16", path}},
                {MACHINE_FAILURE,
                 {"solve", "gallery:reservoir:28", "--rtol=0.5", "--pc=none", "--out", path}},
                {MACHINE_FAILURE,
                 {"solve", "gallery:poisson:5", "--ksp=gmres", "--restart=125", "--workers=4",
                  "--graph", path}},
                {MACHINE_FAILURE,
                 {"solve", "gallery:reservoir:9", "--pc=none", "--repeat=4", "--trace", path}}};
    struct rlimit *usual = scratch(1, sizeof *usual);
    expect_true(getrlimit(RLIMIT_FSIZE, usual) == 0);
    defer(restore_limit, usual);
    expect_true(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 17, usual->rlim_max}) == 0);
    for (int i = 0; i < COUNT(runs); i++) {
        const program_output output = run_program(runs[i].status, NULL, runs[i].words);
        expect_mention(output.err, "old.mtx: cannot write");
        assert_string_equal(file_content(path), "precious");
        expect_true(count_files_beside(path) == 1);
    }
    expect_mention(run_weft(MACHINE_FAILURE, "solve", "gallery:poisson:2", "--memory=16M",
                            "--report", "/dev/full")
                       .err,
                   "No space");
}

static void a_failed_run_spares_an_existing_output(void **state)
{
    (void)state;
    const char *x = scratch_file("x.mtx", "precious");
    program_output output = run_weft(NOT_CONVERGED, "solve", "gallery:poisson:8", "--max-it", "1",
                                     "--out", x, "--json");
    const json_t *report = parse_report(output);
    expect_true(!flag_at(report, "converged"));
    assert_string_equal(string_at(report, "reason"), weft_reason_name(WEFT_ITERATION_LIMIT));
    expect_mention(output.err, weft_reason_advice(WEFT_ITERATION_LIMIT));
    expect_mention(output.err, "iterations in all");
    expect_mention(output.err, "untouched");
    expect_mention(output.err, "x.partial.mtx holds");
    expect_true(count_files_beside(x) == 2);
    run_weft(BAD_INPUT, "solve", scratch_file("a.mtx", rectangular), "--out", x);
    assert_string_equal(file_content(x), "precious");

    const char *indefinite =
        scratch_file("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n0\n0\n-1\n");
    run_weft(NOT_CONVERGED, "solve", indefinite, "--ksp=cg", "--pc=none", "--out", x);
    expect_true(count_files_beside(x) == 2);
    assert_string_equal(file_content(x), "precious");
}

static void a_solve_resumes_from_its_iteration_limit(void **state)
{
    (void)state;
    const char *x = scratch_path("x.MTX");
    const program_output first =
        run_weft(NOT_CONVERGED, "solve", "gallery:poisson:8", "--max-it", "1", "--out", x);
    expect_mention(first.err, "resume with --x0");
    const char *earlier = file_content(x);
    expect_mention(earlier, "%%MatrixMarket");
    run_weft(NOT_CONVERGED, "solve", "gallery:poisson:8", "--max-it", "1", "--out", x, "--x0", x);
    expect_true(strcmp(file_content(x), earlier) != 0 && count_files_beside(x) == 1);
}

static void no_output_replaces_an_input(void **state)
{
    (void)state;
    static const char *const outputs[] = {"--out", "--report", "--trace", "--graph"};
    static const char neumann[] =
        "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 1\n2 1 -1\n2 2 1\n";
    const char *a = scratch_file("a.mtx", neumann);
    for (int k = 0; k < COUNT(outputs); k++) {
        expect_mention(run_weft(BAD_INPUT, "solve", a, outputs[k], a).err, "would replace");
        assert_string_equal(file_content(a), neumann);
    }
    expect_mention(run_weft(DONE, "solve", a).err, "a.mtx is singular");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_interrupt_saves_the_iterate),
        TEST(an_interrupt_before_the_solve_ends_it_at_once),
        TEST(a_full_disk_leaves_nothing_half_written),
        TEST(a_failed_run_spares_an_existing_output),
        TEST(a_solve_resumes_from_its_iteration_limit),
        TEST(no_output_replaces_an_input),
    };
    unsetenv("WEFT_OPTIONS");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
