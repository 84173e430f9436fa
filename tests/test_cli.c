/* The commands of the weft program, run as a user would run them. */
#include "configurations.h"
#include "harness.h"
#include "objects.h"
#include "program.h"
#include "scratch_files.h"
#include "small_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char solution[] = BANNER "array real general\n3 1\n1\n2\n3\n";

/* PETSc's big-endian form of the system 2 x = 8. */
static const char petsc_system[] = "\0\x12\x7b\x50"
                                   "\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\0"
                                   "\x40\0\0\0\0\0\0\0"
                                   "\0\x12\x7b\x4e\0\0\0\1"
                                   "\x40\x20\0\0\0\0\0\0";

static void expect_file_holds(weft_context *context, const char *path, int64_t size,
                              const number *wanted)
{
    const number *got = read_vector_file(context, path, &scalar_types[WEFT_COMPLEX_DOUBLE], size);
    for (int64_t i = 0; i < size; i++)
        expect(cabsl(got[i] - wanted[i]) < 1e-5, "%s holds %Lg%+Lgi where %Lg%+Lgi belongs", path,
               creall(got[i]), cimagl(got[i]), creall(wanted[i]), cimagl(wanted[i]));
}

/* ---- On each configuration ---- */

static void pass_on_configuration(void)
{
    expect_true(setenv("WEFT_OPTIONS", configuration_options(), 1) == 0);
}

static void expect_device(weft_context *context, const json_t *report)
{
    const weft_context_info info = context_info(context);
    assert_string_equal(string_at(report, "device"), info.on_gpu ? "gpu" : "cpu");
    expect_true(number_at(report, "lanes") == info.lanes && number_at(report, "peak_bytes") > 0);
}

static void solve_reports_and_replaces_the_output(void **state)
{
    pass_on_configuration();
    const char *b = scratch_file("my b.mtx", rhs), *x = scratch_file("x.mtx", "old");
    const program_output output =
        run_weft(DONE, "solve", "--json", scratch_file("a.mtx", square), "--rhs", b, "--out", x,
                 "--ksp", "gmres", "--pc=none", "--repeat=2");
    assert_string_equal(output.err, "");
    expect_file_holds(*state, x, 3, (number[]){1, 2, 3});

    const json_t *report = parse_report(output);
    expect_true(flag_at(report, "converged") && number_at(report, "residual") <= 1e-8);
    expect_true(number_at(report, "iterations") == 3 && number_at(report, "float_iterations") == 0);
    expect_true(number_at(report, "setup_seconds") > 0 && number_at(report, "solve_seconds") > 0);
    assert_string_equal(string_at(report, "reason"), weft_reason_name(WEFT_CONVERGED));
    assert_string_equal(string_at(report, "ksp"), "gmres");
    assert_string_equal(string_at(report, "pc"), "none");
    assert_string_equal(string_at(report, "rhs"), b);
    assert_string_equal(string_at(report, "type"), "double");
    expect_true(*string_at(report, "storage"));
    expect_device(*state, report);
}

static void b_is_a_times_ones_or_follows_the_matrix(void **state)
{
    pass_on_configuration();
    const char *x = scratch_path("x.petsc");
    const json_t *report =
        parse_report(run_weft(DONE, "solve", scratch_file("a.mtx", square), "--out", x, "--json"));
    assert_string_equal(string_at(report, "rhs"), "A times ones");
    expect_file_holds(*state, x, 3, constant_numbers(3, 1));

    const char *file = scratch_binary_file("system", petsc_system, sizeof petsc_system - 1);
    report = parse_report(run_weft(DONE, "solve", file, "--out", x, "--json"));
    assert_string_equal(string_at(report, "rhs"), "stored with the matrix");
    expect_file_holds(*state, x, 1, (number[]){4});
}

static void a_complex_rhs_makes_the_system_complex(void **state)
{
    pass_on_configuration();
    const char *b = scratch_file("b.mtx", BANNER "array complex general\n1 3\n0 0\n0 0\n0 4\n");
    const char *x = scratch_path("x.mtx.gz");
    const json_t *report = parse_report(
        run_weft(DONE, "solve", scratch_file("a.mtx", square), "--rhs", b, "--out", x, "--json"));
    assert_string_equal(string_at(report, "type"), "complex-double");
    expect_file_holds(*state, x, 3, (number[]){I, 2 * I, 3 * I});
}

static void bench_times_and_writes_the_product(void **state)
{
    pass_on_configuration();
    const char *y = scratch_path("y.mtx");
    const json_t *report = parse_report(run_weft(DONE, "bench", scratch_file("a.mtx", square),
                                                 "--out", y, "--repeat", "2", "--json"));
    expect_true(number_at(report, "spmv_seconds") > 0 && number_at(report, "pc_seconds") > 0);
    expect_device(*state, report);
    expect_file_holds(*state, y, 3, (number[]){2, -2, 2}); /* A b, for b = A 1 */

    report = parse_report(
        run_weft(DONE, "bench", scratch_file("a.mtx", rectangular), "--out", y, "--json"));
    expect_true(number_at(report, "spmv_seconds") > 0);
    expect_true(json_is_null(json_object_get(report, "pc_seconds")));
    expect_file_holds(*state, y, 2, (number[]){3, 2});
}

/* ---- Once, on the default device ---- */

static void info_describes_the_matrix(void **state)
{
    (void)state;
    const json_t *report =
        parse_report(run_weft(DONE, "info", scratch_file("a.mtx", square), "--json"));
    expect_true(number_at(report, "nnz") == 7 && fabs(number_at(report, "frobenius") - 4) < 1e-14);
    expect_true(flag_at(report, "symmetric") && flag_at(report, "hermitian"));
    expect_true(*string_at(report, "storage"));

    report = parse_report(run_weft(DONE, "info", scratch_file("latin\xe9.mtx", rectangular),
                                   "--type=complex-float", "--json"));
    expect_true(number_at(report, "rows") == 2 && number_at(report, "cols") == 3);
    expect_true(!flag_at(report, "symmetric") && !flag_at(report, "hermitian"));
    assert_string_equal(string_at(report, "type"), "complex-float");
    expect_mention(string_at(report, "matrix"), "latin?.mtx");
}

static void expect_figure(const json_t *report, const char *key, double wanted)
{
    expect(fabs(number_at(report, key) - wanted) < 1e-12, "%s is %g, not %g", key,
           number_at(report, key), wanted);
}

static void info_shows_what_matters_to_a_solver(void **state)
{
    (void)state;
    const char *a = scratch_file("a.mtx", BANNER "coordinate real general\n5 5 9\n"
                                                 "1 1 4\n1 2 -3\n1 5 1\n"
                                                 "2 1 2\n2 2 -2\n"
                                                 "3 1 7\n3 4 0\n"
                                                 "5 3 1\n5 5 9\n");
    const json_t *report = parse_report(run_weft(DONE, "info", a, "--json"));
    const struct {
        const char *key;
        double value;
    } figures[] = {{"row_length_min", 0},    {"row_length_mean", 1.8}, {"row_length_max", 3},
                   {"lower_bandwidth", 2},   {"upper_bandwidth", 4},   {"stored_zeros", 1},
                   {"zero_rows", 1},         {"zero_cols", 1},         {"row_scale_min", 2},
                   {"row_scale_max", 9},     {"zero_diagonal", 2},     {"negative_diagonal", 1},
                   {"diagonal_min", 0},      {"diagonal_max", 9},      {"dominant_rows", 3},
                   {"strictly_dominant", 1}, {"zero_sum_rows", 1},     {"opposing_share", 1.75 / 3},
                   {"node_size", 1}};
    for (int i = 0; i < COUNT(figures); i++)
        expect_figure(report, figures[i].key, figures[i].value);
    assert_string_equal(string_at(report, "ksp"), "bicgstab, gmres");
    assert_string_equal(string_at(report, "pc"), "ilu");
    assert_string_equal(string_at(report, "fallbacks"), "ilut, none");
    expect_mention(string_at(report, "choices"), "the diagonal has zeros");
    expect_figure(parse_report(run_weft(DONE, "info", "gallery:elasticity:2", "--json")),
                  "node_size", 3);
}

static void convert_keeps_every_bit(void **state)
{
    (void)state;
    const char *binary = scratch_path("a.petsc.gz"), *back = scratch_path("a.mtx");
    const char *const contents[] = {
        BANNER "coordinate complex general\n2 3 2\n1 3 0.10000000000000001 -2\n2 1 3 0\n",
        BANNER "array real general\n2 1\n0.33333333333333331\n0\n"};
    for (int i = 0; i < COUNT(contents); i++) {
        run_weft(DONE, "convert", scratch_file("given.mtx", contents[i]), binary);
        run_weft(DONE, "convert", binary, back);
        assert_string_equal(file_content(back), contents[i]);
    }

    const char *system = scratch_binary_file("system", petsc_system, sizeof petsc_system - 1);
    const char *b = scratch_path("b.mtx");
    expect_mention(run_weft(DONE, "convert", system, back).err, "right-hand side");
    assert_string_equal(run_weft(DONE, "convert", system, back, b).err, "");
    assert_string_equal(file_content(b), BANNER "array real general\n1 1\n8\n");
}

static void coordinates_speed_up_elasticity(void **state)
{
    (void)state;
    const json_t *plain =
        parse_report(run_weft(DONE, "solve", "gallery:elasticity:6", "--pc=amg", "--json"));
    const json_t *helped =
        parse_report(run_weft(DONE, "solve", "gallery:elasticity:6", "--pc=amg", "--json",
                              "--coordinates", elasticity_coordinates(6)));
    expect(number_at(helped, "iterations") < 0.9 * number_at(plain, "iterations"), "%g against %g",
           number_at(helped, "iterations"), number_at(plain, "iterations"));
}

static void the_page_stands_alone_and_escapes_names(void **state)
{
    (void)state;
    const char *path = scratch_path("page.html"), *x = scratch_path("x.mtx");
    /* The cap leaves no room to measure the device's bandwidth, which the self-test does. */
    run_weft(DONE, "solve", scratch_file("<script>&\"\xe9.mtx", square), "--rhs",
             scratch_file("<img>", rhs), "--pc=none", "--report", path, "--out", x, "--memory=16M");
    const char *page = file_content(path);
    const char *const wanted[] = {"&#60;script&#62;&#38;&#34;?.mtx",
                                  "Converged",
                                  "<polyline points=\"0.00,0.00 33.33,",
                                  "M0 0h2v1h-2zM0 1h3v1h-3zM1 2h2v1h-2z",
                                  "<th>set-up</th>",
                                  "<th>cg_residual</th>",
                                  "GB/s",
                                  "no room",
                                  "<li>cg+none: converged after 3</li>",
                                  "</html>"};
    for (int i = 0; i < COUNT(wanted); i++)
        expect_mention(page, wanted[i]);
    const char *const unwanted[] = {"<script", "<img", "href=", "src=", "url(", "nan%", "inf%"};
    for (int i = 0; i < COUNT(unwanted); i++)
        expect(!strstr(page, unwanted[i]), "the page holds %s", unwanted[i]);
    expect_file_holds(make_context("device=cpu workers=1"), x, 3, (number[]){1, 2, 3});
}

static void a_number_out_of_range_is_null(void **state)
{
    (void)state;
    const char *huge = scratch_file("a.mtx", BANNER "array real general\n2 1\n1.5e308\n1.5e308\n");
    const json_t *report = parse_report(run_weft(DONE, "info", huge, "--json"));
    expect_true(json_is_null(json_object_get(report, "frobenius")));
}

static void the_first_guess_is_used(void **state)
{
    (void)state;
    const program_output output =
        run_weft(DONE, "solve", scratch_file("a.mtx", square), "--rhs", scratch_file("b.mtx", rhs),
                 "--x0", scratch_file("x0.mtx", solution), "--type", "float");
    expect_mention(output.out, "\nconverged         yes\n");
    expect_mention(output.out, "\niterations        0\n");
    expect_mention(output.out, "\ntype              float\n");
}

static void a_tiny_system_gets_one_lane_unless_told(void **state)
{
    (void)state;
    const char *a = scratch_file("a.mtx", square);
    expect_figure(parse_report(run_weft(DONE, "solve", a, "--device=cpu", "--json")), "lanes", 1);
    expect_figure(parse_report(run_weft(DONE, "solve", a, "--device=cpu", "--workers=2", "--json")),
                  "lanes", 2);
}

static void rounds_keep_nothing(void **state)
{
    (void)state;
    const json_t *once = parse_report(run_weft(DONE, "solve", "gallery:poisson:8", "--json"));
    const json_t *often =
        parse_report(run_weft(DONE, "solve", "gallery:poisson:8", "--json", "--repeat", "4"));
    expect_true(number_at(often, "iterations") == number_at(once, "iterations"));
    expect_true(number_at(often, "peak_bytes") < 1.5 * number_at(once, "peak_bytes"));
}

static void help_lists_every_option(void **state)
{
    (void)state;
    const char *help = run_weft(DONE, "solve", "--help").out;
    weft_option_info option;
    for (int i = 0; weft_option_describe(i, &option); i++)
        expect_mention(help, text("--%s ", option.key));
    expect_mention(help, "Exit status");
    assert_string_equal(run_weft(DONE, "--version").out, text("weft %s\n", weft_version()));
}

int main(void)
{
    const struct CMUnitTest on_each[] = {
        TEST(solve_reports_and_replaces_the_output),
        TEST(b_is_a_times_ones_or_follows_the_matrix),
        TEST(a_complex_rhs_makes_the_system_complex),
        TEST(bench_times_and_writes_the_product),
    };
    const struct CMUnitTest once[] = {
        TEST(info_describes_the_matrix),
        TEST(info_shows_what_matters_to_a_solver),
        TEST(convert_keeps_every_bit),
        TEST(coordinates_speed_up_elasticity),
        TEST(the_page_stands_alone_and_escapes_names),
        TEST(a_number_out_of_range_is_null),
        TEST(the_first_guess_is_used),
        TEST(a_tiny_system_gets_one_lane_unless_told),
        TEST(rounds_keep_nothing),
        TEST(help_lists_every_option),
    };
    const int status = run_on_each_configuration(on_each, COUNT(on_each));
    unsetenv("WEFT_OPTIONS");
    return cmocka_run_group_tests(once, NULL, NULL) == 0 ? status : EXIT_FAILURE;
}
