/* The weft program under a launcher. The arguments are the number of ranks, and then the launcher's
 * command for that many. */
#include "harness.h"
#include "objects.h"
#include "program.h"
#include "scratch_files.h"

#include <stdlib.h>
#include <string.h>

static long ranks;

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

static void a_solve_that_stops_short_says_so_once(void **state)
{
    (void)state;
    const program_output output =
        run_weft(NOT_CONVERGED, "solve", "gallery:poisson:5", "--max-it", "1", "--json");
    expect_true(!flag_at(parse_report(output), "converged"));
    expect_said_once(output.err, weft_reason_advice(WEFT_ITERATION_LIMIT));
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
        TEST(a_solve_that_stops_short_says_so_once),
        TEST(bad_input_is_named_once),
    };
    if (argc < 3) {
        print_error("usage: %s RANKS LAUNCHER...\n", argv[0]);
        return EXIT_FAILURE;
    }
    ranks = strtol(argv[1], NULL, 10);
    use_launcher((const char *const *)argv + 2);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
