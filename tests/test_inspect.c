/* The calls of weft_inspect.h, and the option dump. */
#include "configurations.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "program.h"
#include "scratch_files.h"
#include "solving.h"

#include <weft/weft_inspect.h>

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const scalar_type *const real = &scalar_types[WEFT_DOUBLE];

typedef struct {
    const reference *a;
    const number *b;
    weft_solver *solver;
    weft_vector *b_vector, *x;
} equation;

static equation pose(weft_context *context, const reference *a, const char *options)
{
    const number *b = random_numbers(a->type, a->rows);
    return (equation){a, b, make_solver(make_matrix(context, a), options),
                      make_vector(context, a->type, a->rows, b),
                      make_vector(context, a->type, a->rows, NULL)};
}

static solve_outcome solve_from(const equation *e, double guess)
{
    solve_outcome outcome;
    expect_ok(weft_vector_fill(e->x, guess));
    expect_ok(weft_solver_solve(e->solver, e->b_vector, e->x, &outcome.result));
    outcome.x = read_vector(e->x, e->a->type, e->a->rows);
    return outcome;
}

typedef struct {
    int calls, last_call; /* which interrupts; 0 for none */
    int64_t iteration;
} pulses;

static bool count_pulse(void *data, const weft_progress *now)
{
    pulses *heard = data;
    heard->iteration = now->iteration;
    return ++heard->calls == heard->last_call;
}

/* CG takes an iteration for each row, which is more than lie between two pulses. */
static const reference *slow_matrix(void)
{
    return tridiagonal_matrix(real, 1200, -1, 2, -1);
}

static void a_pulse_changes_no_bit(void **state)
{
    const equation e = pose(*state, slow_matrix(), "ksp=cg pc=none");
    const solve_outcome plain = solve_from(&e, 0);
    pulses heard = {0};
    expect_ok(weft_solver_set_pulse(e.solver, count_pulse, &heard));
    const solve_outcome watched = solve_from(&e, 0);
    expect_true(heard.calls >= 2 && watched.result.converged);
    expect_same(e.a->rows, watched.x, plain.x);
}

static void a_pulse_interrupts_each_method(void **state)
{
    for (int k = 0; ksp_option(k); k++) {
        if (!has_turn(*state, k, 2))
            continue;
        case_begin("%s", ksp_option(k));
        const equation e = pose(*state, slow_matrix(), text("%s pc=none restart=5", ksp_option(k)));
        for (int last_call = 1; last_call <= 2; last_call++) {
            pulses heard = {.last_call = last_call};
            expect_ok(weft_solver_set_pulse(e.solver, count_pulse, &heard));
            const solve_outcome outcome = solve_from(&e, 0);
            const weft_result *result = &outcome.result;
            expect_true(result->reason == WEFT_INTERRUPTED && heard.calls == last_call);
            expect_true(result->iterations <= heard.iteration + 2 &&
                        (result->iterations > 0) == (last_call > 1));
            expect_true_verdict(e.a, e.b, 1e-8, outcome);
        }
        case_end();
    }
}

static void a_pulse_interrupts_a_long_cycle_of_gmres(void **state)
{
    if (context_info(*state).on_gpu || context_info(*state).lanes > 2)
        skip(); /* the cycle would not be long there */
    const equation e =
        pose(*state, tridiagonal_matrix(real, 5000, -1, 2, -1), "ksp=gmres pc=none restart=1000");
    pulses heard = {.last_call = 2};
    expect_ok(weft_solver_set_pulse(e.solver, count_pulse, &heard));
    const solve_outcome outcome = solve_from(&e, 0);
    expect_true(outcome.result.reason == WEFT_INTERRUPTED && outcome.result.iterations < 1000);
    expect_true(outcome.result.residual < 1);
    expect_true_verdict(e.a, e.b, 1e-8, outcome);
}

static void a_profile_counts_the_kernels(void **state)
{
    const equation e = pose(*state, easy_matrix(real), "ksp=cg pc=none");
    const solve_outcome plain = solve_from(&e, 0);
    weft_result result;
    weft_profile profile;
    expect_ok(weft_vector_fill(e.x, 0));
    expect_ok(weft_solver_profile(e.solver, e.b_vector, e.x, &result, &profile));
    expect_same(e.a->rows, read_vector(e.x, real, e.a->rows), plain.x);
    int64_t calls = 0;
    for (int k = 0; k < profile.count; k++) {
        expect_true(k == 0 || profile.costs[k].seconds <= profile.costs[k - 1].seconds);
        calls += strcmp(profile.costs[k].name, "cg_residual") == 0 ? profile.costs[k].calls : 0;
    }
    expect_true(calls >= result.iterations * context_info(*state).lanes &&
                profile.costs[0].seconds > 0);

    expect_status(weft_solver_profile(e.solver, e.x, e.x, &result, &profile), WEFT_BAD_ARGUMENT);
    expect_same(e.a->rows, solve_from(&e, 0).x, plain.x);
}

static void a_preview_is_what_a_solver_starts_with(void **state)
{
    const reference *const matrices[] = {easy_matrix(real), tridiagonal_matrix(real, 40, -1, 2, -1),
                                         tridiagonal_matrix(real, 40, -2, 0, 1), NULL};
    const char *const options[] = {"", "ksp=gmres", "pc=ilut", "pc=ainv"};
    for (int i = 0; matrices[i]; i++) {
        weft_matrix *matrix = make_matrix(*state, matrices[i]);
        weft_vector *b = make_vector(*state, real, matrices[i]->rows, NULL);
        weft_vector *x = make_vector(*state, real, matrices[i]->rows, NULL);
        for (int k = 0; k < COUNT(options); k++) {
            weft_preview preview;
            weft_result result;
            expect_ok(weft_solver_preview(matrix, options[k], &preview));
            expect_ok(weft_solver_solve(make_solver(matrix, options[k]), b, x, &result));
            expect_mention(preview.ksp, result.ksp);
            expect_mention(result.pc, strcmp(preview.pc, "ainv") == 0 ? "fsai" : preview.pc);
        }
        expect_status(weft_solver_preview(matrix, "pc=nothing", &(weft_preview){0}),
                      WEFT_BAD_ARGUMENT);
    }
}

/* ---- Once ---- */

static void options_read_back(void **state)
{
    (void)state;
    const equation e = pose(make_context("device=cpu workers=1"), easy_matrix(real),
                            "ksp=CG rtol=0.30000000000000004 atol=2.5e-30 max-it=7 fill=100");
    const char *const pairs[][2] = {{"ksp", "cg"},       {"rtol", "0.30000000000000004"},
                                    {"atol", "2.5e-30"}, {"max-it", "7"},
                                    {"min-it", "0"},     {"fill", "100"},
                                    {"drop", "auto"},    {"restart", "auto"}};
    char value[WEFT_WORD_SIZE];
    for (int i = 0; i < COUNT(pairs); i++) {
        expect_ok(weft_solver_get_option(e.solver, pairs[i][0], value));
        assert_string_equal(value, pairs[i][1]);
    }
    expect_status(weft_solver_get_option(e.solver, "workers", value), WEFT_BAD_ARGUMENT);
}

static void a_product_moves_its_storage_and_two_vectors(void **state)
{
    (void)state;
    enum { ROWS = 20000 };
    reference *a = reference_create(real, ROWS, ROWS);
    for (int i = 0; i < ROWS; i++)
        reference_add(a, i, i, i + 1);
    int64_t bytes = 0;
    expect_ok(weft_matrix_get_product_bytes(make_matrix(make_context("device=cpu workers=2"), a),
                                            &bytes));
    expect(bytes >= 3 * 8 * ROWS && bytes < 3.2 * 8 * ROWS, "%lld bytes", (long long)bytes);
}

typedef struct {
    const weft_context *context;
    _Atomic int64_t done, total;
} reading;

static void *watch_reading(void *argument)
{
    reading *seen = argument;
    int64_t done = 0, total = 0;
    while (!seen->total && weft_context_get_reading(seen->context, &done, &total) == WEFT_OK) {
        seen->done = done;
        if (done > total / 4)
            seen->total = total;
        sched_yield();
    }
    return NULL;
}

/* The file is read until another thread has had a turn in the middle of it. */
static void reading_shows_how_far_it_is(void **state)
{
    (void)state;
    enum { LINES = 200000, MOST_TRIES = 2000 };
    char *content = scratch(2 * LINES + 1, 1);
    for (int i = 0; i < 2 * LINES; i++)
        content[i] = i % 2 ? '\n' : '7';
    const char *path = scratch_file("column.txt", content);
    for (int workers = 1; workers <= 2; workers++) {
        weft_context *context = make_context(text("device=cpu workers=%d", workers));
        reading seen = {.context = context};
        pthread_t watcher;
        expect_true(pthread_create(&watcher, NULL, watch_reading, &seen) == 0);
        for (int tries = 0; tries < MOST_TRIES && !seen.total; tries++) {
            weft_source *source = NULL;
            weft_source_open(context, path, &source);
            weft_source_close(source);
        }
        seen.total = seen.total ? seen.total : -1;
        pthread_join(watcher, NULL);
        expect_true(seen.total == 2 * LINES && seen.done <= seen.total);
    }
}

static json_t *replay(const char *folder, int solve_number, const char *x)
{
    /* NOLINTNEXTLINE(cert-env33-c): the script is what is tested */
    FILE *output = popen(
        text("PATH=\"$(dirname \"$(readlink /proc/%d/exe)\"):$PATH\" sh \"%s/solve-%d/replay.sh\" "
             "--device cpu --workers 1 --json --out %s 2>/dev/null",
             getpid(), folder, solve_number, x),
        "r");
    expect_true(output);
    json_t *report = json_loadf(output, 0, NULL);
    pclose(output);
    return report;
}

static void a_dump_replays_bit_for_bit(void **state)
{
    (void)state;
    const char *folder = scratch_path("it's"), *x = scratch_path("x.mtx");
    const scalar_type *type = &scalar_types[WEFT_COMPLEX_FLOAT];
    weft_context *context = make_context(text("device=cpu workers=1 dump=%s", folder));
    const equation e =
        pose(context, easy_matrix(type), "ksp=gmres pc=jacobi restart=3 rtol=2.5e-4");
    const solve_outcome first = solve_from(&e, 0.5);
    json_decref(replay(folder, 1, x));
    expect_same(e.a->rows, read_vector_file(context, x, type, e.a->rows), first.x);

    /* Another solver takes the next folder, and only for a solve that fails. */
    const equation other = pose(context, easy_matrix(type), "pc=none rtol=1e-4 dump-solves=failed");
    expect_true(solve_from(&other, 0).result.converged);
    expect_ok(weft_solver_set_options(other.solver, "max-it=2"));
    const solve_outcome failed = solve_from(&other, 3);
    json_t *report = replay(folder, 2, "/dev/null");
    const bool is_alike = report && number_at(report, "residual") == failed.result.residual;
    json_decref(report);
    expect_true(is_alike && access(text("%s/solve-3", folder), F_OK) != 0);
}

static void a_dump_that_cannot_be_written_fails_the_solve(void **state)
{
    (void)state;
    const char *folder = scratch_path("missing/dumps");
    const equation e =
        pose(make_context(text("device=cpu workers=1 dump=%s", folder)), easy_matrix(real), "");
    weft_result result;
    expect_status(weft_solver_solve(e.solver, e.b_vector, e.x, &result), WEFT_BAD_FILE);
    expect_mention(weft_error_message(), folder);
}

int main(void)
{
    const struct CMUnitTest on_each[] = {
        TEST(a_pulse_changes_no_bit),
        TEST(a_pulse_interrupts_each_method),
        TEST(a_pulse_interrupts_a_long_cycle_of_gmres),
        TEST(a_profile_counts_the_kernels),
        TEST(a_preview_is_what_a_solver_starts_with),
    };
    const struct CMUnitTest once[] = {
        TEST(options_read_back),
        TEST(a_product_moves_its_storage_and_two_vectors),
        TEST(reading_shows_how_far_it_is),
        TEST(a_dump_replays_bit_for_bit),
        TEST(a_dump_that_cannot_be_written_fails_the_solve),
    };
    limit_cpu_workers(1, 2);
    const int status = run_on_each_configuration(on_each, COUNT(on_each));
    return cmocka_run_group_tests(once, NULL, NULL) == 0 ? status : EXIT_FAILURE;
}
