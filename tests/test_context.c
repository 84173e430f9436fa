/* Contexts: their lifetime, their neighbours, their options and what they cost when idle. */
#include "configurations.h"
#include "harness.h"
#include "objects.h"
#include "solving.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

static void expect_usable(weft_context *context)
{
    expect_solved(context, (solve_request){easy_matrix(real), .options = ""});
}

static void info_describes_the_device_and_counts_memory(void **state)
{
    enum { SIZE = 100000 };
    const weft_context_info before = context_info(*state);
    if (before.on_gpu) {
        expect_mention(configuration_options(), "device=gpu");
        assert_string_not_equal(before.device_name, "CPU");
    } else {
        expect_mention(configuration_options(), text("workers=%d", before.lanes));
        assert_string_equal(before.device_name, "CPU");
    }

    case_begin("with objects");
    make_vector(*state, real, SIZE, NULL);
    const int64_t held = context_info(*state).bytes;
    expect_true(held - before.bytes >= SIZE * (int64_t)real->size);
    expect_usable(*state);
    case_end();

    expect_ok(weft_context_wait(*state));
    const weft_context_info after = context_info(*state);
    expect_true(after.bytes == before.bytes && after.peak_bytes > held);
}

static void contexts_with_other_lane_counts_live_side_by_side(void **state)
{
    static const int workers[] = {2, 5, 1};
    weft_context *others[COUNT(workers)];
    for (int i = 0; i < COUNT(workers); i++) {
        case_begin("beside %d workers", workers[i]);
        others[i] = make_context(text("device=cpu workers=%d", workers[i]));
        expect_true(context_info(others[i]).lanes == workers[i]);
    }
    for (int alive = COUNT(workers); alive > 0; alive--) {
        for (int i = 0; i < alive; i++)
            expect_usable(others[i]);
        case_end();
        expect_usable(*state);
    }
}

static void a_context_outlives_an_older_one(void **state)
{
    (void)state;
    weft_context *older = NULL;
    expect_ok(weft_context_create("device=cpu workers=2", &older));
    weft_context *newer = make_context(configuration_options());
    weft_context_destroy(older);
    expect_usable(newer);
}

enum { CONTEXT, MATRIX, SOLVER, VECTORS, KINDS };

static void destroy_in_order(const int order[KINDS])
{
    const reference *a = easy_matrix(real);
    const weft_arrays arrays = make_arrays(a, (array_form){0});
    weft_context *context = NULL;
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    weft_vector *x = NULL, *y = NULL;
    expect_ok(weft_context_create(configuration_options(), &context));
    expect_ok(weft_matrix_create_csr(context, &arrays, &matrix));
    expect_ok(weft_solver_create(matrix, "rtol=1e-2", &solver));
    expect_ok(weft_vector_create(context, real->type, a->rows, &x));
    expect_ok(weft_vector_create(context, real->type, a->rows, &y));
    expect_ok(weft_vector_fill(x, 1));
    expect_ok(weft_matrix_multiply(matrix, 1, x, 0, y)); /* may still run as the first one goes */

    for (int step = 0; step < KINDS; step++) {
        switch (order[step]) {
        case CONTEXT:
            weft_context_destroy(context);
            break;
        case MATRIX:
            weft_matrix_destroy(matrix);
            break;
        case SOLVER:
            weft_solver_destroy(solver);
            solver = NULL;
            break;
        default:
            weft_vector_destroy(x);
            weft_vector_destroy(y);
            x = y = NULL;
        }
        if (solver && x) {
            weft_result result;
            expect_ok(weft_solver_solve(solver, x, y, &result));
            expect_true(result.converged);
        }
    }
}

static void objects_are_destroyed_in_any_order(void **state)
{
    (void)state;
    for (int digits = 0; digits < 1 << 2 * KINDS; digits++) {
        const int order[KINDS] = {digits & 3, digits >> 2 & 3, digits >> 4 & 3, digits >> 6};
        const int used = 1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3];
        if (used != (1 << KINDS) - 1)
            continue;
        case_begin("order %d %d %d %d", order[0], order[1], order[2], order[3]);
        destroy_in_order(order);
        case_end();
    }
}

static double processor_seconds_while_asleep(long milliseconds)
{
    const struct timespec pause = {.tv_nsec = milliseconds * 1000000};
    const clock_t start = clock();
    expect_true(nanosleep(&pause, NULL) == 0);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void idle_workers_burn_no_processor_time(void **state)
{
    expect_usable(*state);
    processor_seconds_while_asleep(50); /* workers may spin briefly before they sleep */
    const double burnt = processor_seconds_while_asleep(200);
    expect(burnt <= 0.02, "%g s of processor time in 0.2 s of sleep", burnt);
}

static void solver_options_override_the_context_and_the_environment(void **state)
{
    expect_true(setenv("WEFT_OPTIONS", " max-it=3\tpc=none\nksp=gmres  device=cpu ", 1) == 0);
    weft_context *context = make_context(text("%s ksp=bicgstab", configuration_options()));
    expect_true(context_info(context).on_gpu == context_info(*state).on_gpu);

    solve_request request = {easy_matrix(real), .options = "ksp=cg max-it=2"};
    weft_result result = solve(context, request).result;
    expect_true(strcmp(result.ksp, "cg") == 0 && result.iterations == 2);

    request.options = "";
    result = solve(context, request).result;
    expect_true(strcmp(result.ksp, "bicgstab") == 0 && result.iterations == 3);
    assert_string_equal(result.pc, "none");
}

static void a_memory_cap_takes_units(void **state)
{
    (void)state;
    static const char *const caps[][2] = {{"20000000", "20000000"}, {"2e7B", "20000000"},
                                          {"20480k", "20971520"},   {"20MiB", "20971520"},
                                          {"20MB", "20000000"},     {"1.5G", "1610612736"},
                                          {"0.001tb", "1000000000"}};
    static const char *const flaws[] = {"", "0", "-1G", "G", "1X", "1GiBs", "1Gi", "1e30", "nan"};
    for (int i = 0; i < COUNT(caps); i++) {
        case_begin("%s", caps[i][0]);
        weft_context *context =
            make_context(text("%s memory=%s", configuration_options(), caps[i][0]));
        weft_vector *vector = NULL;
        expect_status(weft_vector_create(context, WEFT_DOUBLE, 1 << 30, &vector),
                      WEFT_OUT_OF_MEMORY);
        assert_string_equal(strrchr(weft_error_message(), ' ') + 1, caps[i][1]);
        case_end();
    }
    weft_context *context = NULL;
    for (int i = 0; i < COUNT(flaws); i++)
        expect_status(weft_context_create(text("memory=%s", flaws[i]), &context),
                      WEFT_BAD_ARGUMENT);
}

static void a_bad_environment_is_named(void **state)
{
    (void)state;
    weft_context *context = NULL;
    expect_true(setenv("WEFT_OPTIONS", "ksp=guess", 1) == 0);
    expect_status(weft_context_create(configuration_options(), &context), WEFT_BAD_ARGUMENT);
    expect_mention(weft_error_message(), "WEFT_OPTIONS");
}

static void every_option_is_described_and_takes_its_default(void **state)
{
    (void)state;
    weft_option_info option;
    int count = 0;
    for (; weft_option_describe(count, &option); count++) {
        case_begin("%s", option.key);
        expect_true(*option.values && *option.description);
        make_context(text("%s=%s %s", option.key, option.default_value, configuration_options()));
        case_end();
    }
    expect_true(count > 0 && !weft_option_describe(-1, &option));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(info_describes_the_device_and_counts_memory),
        TEST(contexts_with_other_lane_counts_live_side_by_side),
        TEST(a_context_outlives_an_older_one),
        TEST(objects_are_destroyed_in_any_order),
        TEST(idle_workers_burn_no_processor_time),
        TEST(solver_options_override_the_context_and_the_environment),
        TEST(a_memory_cap_takes_units),
        TEST(a_bad_environment_is_named),
        TEST(every_option_is_described_and_takes_its_default),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
