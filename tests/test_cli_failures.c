/* What the weft program says, and how it exits, when it fails. */
#include "configurations.h"
#include "harness.h"
#include "program.h"
#include "scratch_files.h"
#include "small_files.h"

#include <stdlib.h>
#include <string.h>

static void a_failure_says_why_and_what_to_try(void **state)
{
    (void)state;
    const char *b = scratch_file("b.mtx", "1\n0.3\n");
    const struct {
        const char *entries, *option, *mention;
    } runs[] = {{"1\n0\n1\n0\n", "--json", "row 2 is all zeros"},
                {"1\n1\n0\n0\n", "--json", "column 2 is all zeros"},
                {"1\n-1\n-1\n1\n", "--json", "Subtract b's mean"},
                {"1\n2\n2\n4\n", "--json", "may be singular"},
                {"1\n-9\n5\n1\n", "--ksp=cg", "needs a symmetric"},
                {"0\n1\n1\n0\n", "--ksp=cg", "--ksp minres"},
                {"0.7\n1.3\n1.9\n-11\n", "--type=float", "leave out --type"}};
    for (int i = 0; i < COUNT(runs); i++) {
        const char *a =
            scratch_file("a.mtx", text("%sarray real general\n2 2\n%s", BANNER, runs[i].entries));
        const char *pc = strstr(runs[i].option, "--ksp") ? "--pc=none" : "--pc=auto";
        expect_mention(
            run_weft(NOT_CONVERGED, "solve", a, "--rhs", b, "--rtol=1e-8", pc, runs[i].option).err,
            runs[i].mention);
    }
}

static void bad_input_is_named(void **state)
{
    (void)state;
    const char *a = scratch_file("a.mtx", square), *wide = scratch_file("wide.mtx", rectangular);
    const char *b = scratch_file("b.mtx", rhs), *absent = scratch_path("absent.mtx");
    const char *torn = scratch_file("torn.mtx", BANNER "coordinate real general\n2 2 1\n1 x 1\n");
    const char *swap = scratch_file("swap.mtx", BANNER "array real general\n2 2\n0\n1\n1\n0\n");
    const char *z = scratch_file("z.mtx", BANNER "array complex general\n1 1\n1 1\n");
    const char *vast = scratch_file("vast.mtx", BANNER
                                    "coordinate real general\n4294967299 4294967299 1\n1 1 1\n");
    const char *nowhere = scratch_path("missing/x.mtx");
    const struct {
        const char *mention, *words[7];
    } runs[] = {
        {"--help", {NULL}},
        {"dissolve", {"dissolve", a}},
        {"needs a matrix", {"solve"}},
        {b, {"solve", a, b}},
        {"--rtol", {"solve", a, "--rtol"}},
        {"--rtol", {"solve", a, "--rtol="}},
        {"--out", {"solve", a, "--out", "--json"}},
        {"--json", {"solve", a, "--json=yes"}},
        {"name", {"solve", a, "--=1"}},
        {"white space", {"solve", a, "--ksp", "cg max-it=1"}},
        {"white space", {"solve", a, "--ksp cg", "1"}},
        {"--repeat", {"solve", a, "--repeat", "0"}},
        {"--repeat", {"solve", a, "--repeat", "2x"}},
        {"complex-float", {"solve", a, "--type", "half"}},
        {"--rhs", {"info", a, "--rhs", b}},
        {"colour", {"solve", a, "--colour", "red"}},
        {"bicgstab", {"solve", a, "--ksp", "guess"}},
        {"gallery:none:3", {"info", "gallery:none:3"}},
        {absent, {"info", absent}},
        {absent, {"solve", a, "--x0", absent}},
        {torn, {"info", torn}},
        {wide, {"solve", wide}},
        {wide, {"solve", a, "--rhs", wide}},
        {b, {"solve", swap, "--rhs", b}},
        {vast, {"solve", vast, "--rhs", b}},
        {swap, {"solve", swap, "--pc", "jacobi"}},
        {z, {"solve", z, "--type", "double"}},
        {"--progress", {"solve", a, "--progress", "loud"}},
        {"a file to write", {"convert", a}},
        {"--out", {"convert", a, "--out", b}},
        {"no right-hand side", {"convert", a, absent, "/dev/null"}},
        {"2 or 3 columns", {"solve", a, "--coordinates", b}},
        {"would replace", {"solve", a, "--out", a}},
        {"would replace", {"solve", a, "--rhs", b, "--report", b}},
        {nowhere, {"solve", absent, "--report", nowhere}},
        /* The output is checked before anything is read. */
        {nowhere, {"solve", absent, "--out", nowhere}},
        {"directory", {"bench", torn, "--out", "."}},
    };
    for (int i = 0; i < COUNT(runs); i++) {
        const program_output output = run_program(BAD_INPUT, NULL, runs[i].words);
        expect_mention(output.err, runs[i].mention);
        assert_string_equal(output.out, "");
    }
}

static void failures_of_the_machine_have_their_own_status(void **state)
{
    (void)state;
    const char *const words[] = {"info", "gallery:poisson:3", "--json", NULL};
    expect_mention(run_program(MACHINE_FAILURE, "/dev/full", words).err, "standard output");
    if (!gpu_is_tested())
        expect_mention(
            run_weft(MACHINE_FAILURE, "info", "gallery:poisson:3", "--device", "gpu").err, "GPU");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_failure_says_why_and_what_to_try),
        TEST(bad_input_is_named),
        TEST(failures_of_the_machine_have_their_own_status),
    };
    unsetenv("WEFT_OPTIONS");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
