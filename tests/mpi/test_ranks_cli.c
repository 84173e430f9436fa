/* The weft program under a launcher. The arguments are the number of ranks, and then the launcher's
 * command for that many. */
#include "harness.h"
#include "objects.h"
#include "program.h"
#include "scratch_files.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static long ranks;
static const char *const *launcher;

static void expect_said_once(const char *output, const char *words)
{
    const char *first = strstr(output, words);
    expect(first && !strstr(first + 1, words), "\"%s\" is not once in \"%s\"", words, output);
}

static void a_solve_gives_one_report_and_one_file(void **state)
{
    (void)state;
    enum { ORDER = 5 * 5 * 5 };
    const char *path = scratch_path("x.mtx");
    const json_t *report =
        parse_report(run_weft(DONE, "solve", "gallery:poisson:5", "--out", path, "--json"));
    expect_true(flag_at(report, "converged") && number_at(report, "ranks") == ranks);

    const number *x = read_vector_file(make_context("device=cpu workers=1"), path,
                                       &scalar_types[WEFT_DOUBLE], ORDER);
    for (int64_t i = 0; i < ORDER; i++)
        expect_true(cabsl(x[i] - 1) < 1e-6); /* b is A times ones */
}

static void a_file_may_have_no_entries(void **state)
{
    (void)state;
    const char *a = scratch_file("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 4 0\n");
    const json_t *report = parse_report(run_weft(DONE, "info", a, "--json"));
    expect_true(number_at(report, "rows") == 3 && number_at(report, "nnz") == 0);
}

static void a_solve_that_stops_short_says_so_once(void **state)
{
    (void)state;
    const program_output output =
        run_weft(NOT_CONVERGED, "solve", "gallery:poisson:5", "--max-it", "1", "--json");
    expect_true(!flag_at(parse_report(output), "converged"));
    expect_said_once(output.err, weft_reason_advice(WEFT_ITERATION_LIMIT));
}

/* Open MPI's launcher passes SIGUSR1 on and waits, where after SIGTERM it allows a second. */
static void an_interrupt_saves_the_iterate_and_the_page(void **state)
{
    (void)state;
    const char *x = scratch_path("x.petsc"), *page = scratch_path("page.html");
    program_run *run =
        start_weft(false, SLOW_SOLVE, "--out", x, "--report", page, "--progress=on", "--json");
    await_message(run, "weft: solving: iteration ");
    signal_program(run, SIGUSR1);
    const program_output output = finish_program(run, NOT_CONVERGED);
    expect_said_once(output.err, "interrupted (SIGUSR1)");
    expect_mention(file_content(page), "<th>strictly dominant</th><td>3176</td>");

    use_launcher(NULL);
    const json_t *resumed =
        parse_report(run_weft(DONE, "solve", SLOW_SYSTEM, "--x0", x, "--rtol=1", "--json"));
    use_launcher(launcher);
    expect_true(fabs(number_at(resumed, "residual") / number_at(parse_report(output), "residual") -
                     1) < 1e-9);
}

/* The ranks read other nodes than those whose rows they hold. Multigrid is alike on any number. */
static void coordinates_reach_their_rows(void **state)
{
    (void)state;
    const char *const words[] = {
        "solve",         "gallery:elasticity:6",    "--pc=amg", "--ksp=cg", "--json", "--workers=1",
        "--coordinates", elasticity_coordinates(6), NULL};
    const json_t *shared = parse_report(run_program(DONE, NULL, words));
    use_launcher(NULL);
    const json_t *alone = parse_report(run_program(DONE, NULL, words));
    use_launcher(launcher);
    expect_true(fabs(number_at(shared, "residual") / number_at(alone, "residual") - 1) < 1e-3);
}

static void bad_input_is_named_once(void **state)
{
    (void)state;
    const char *absent = scratch_path("absent.mtx");
    const program_output output = run_weft(BAD_INPUT, "solve", absent, "--json");
    expect_said_once(output.err, absent);
    assert_string_equal(output.out, "");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_solve_gives_one_report_and_one_file),
        TEST(a_file_may_have_no_entries),
        TEST(a_solve_that_stops_short_says_so_once),
        TEST(an_interrupt_saves_the_iterate_and_the_page),
        TEST(coordinates_reach_their_rows),
        TEST(bad_input_is_named_once),
    };
    if (argc < 3) {
        print_error("usage: %s RANKS LAUNCHER...\n", argv[0]);
        return EXIT_FAILURE;
    }
    /* Or Open MPI waits for seconds after each run that fails. */
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 1);
    ranks = strtol(argv[1], NULL, 10);
    launcher = (const char *const *)argv + 2;
    use_launcher(launcher);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
