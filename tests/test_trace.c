/* The options `trace` and `graph`. */
#include "configurations.h"
#include "full_disk.h"
#include "harness.h"
#include "models.h"
#include "objects.h"
#include "scratch_files.h"
#include "solving.h"
#include "systems.h"

#include <weft/weft_inspect.h>

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static void release_json(void *json)
{
    json_decref(json);
}

/* Solves in a context of its own, and ends it, which writes the trace. */
static solve_outcome solve_with(const char *options, const reference *a, const number *b,
                                int *lanes)
{
    case_begin("%s", options);
    weft_context *context = make_context(text("%s %s", configuration_options(), options));
    *lanes = context_info(context).lanes;
    solve_outcome outcome =
        expect_solved(context, (solve_request){.a = a, .b = b, .options = "ksp=cg"});
    outcome.x = NULL;
    case_end();
    return outcome;
}

static double field(const json_t *event, const char *key)
{
    return json_number_value(json_object_get(event, key));
}

static bool is(const json_t *event, const char *key, const char *value)
{
    const char *found = json_string_value(json_object_get(event, key));
    return found && strcmp(found, value) == 0;
}

static json_t *load_trace(const char *path)
{
    json_t *events = json_load_file(path, 0, NULL);
    expect_true(json_is_array(events));
    defer(release_json, events);
    return events;
}

static void a_trace_may_end_before_its_context(void **state)
{
    (void)state;
    const char *path = scratch_path("early.json");
    weft_context *context = make_context(text("%s trace=%s", configuration_options(), path));
    const solve_request request = {.a = easy_matrix(&scalar_types[WEFT_DOUBLE]), .options = ""};
    expect_solved(context, request);
    expect_ok(weft_context_end_trace(context));
    const size_t events = json_array_size(load_trace(path));
    expect_solved(context, request);
    expect_ok(weft_context_end_trace(context));
    expect_true(events > 10 && json_array_size(load_trace(path)) == events);
}

static void trace_holds_every_iteration_of_every_lane(void **state)
{
    (void)state;
    const reference *a = easy_matrix(&scalar_types[WEFT_DOUBLE]);
    const number *b = random_numbers(a->type, a->rows);
    const char *path = scratch_path("trace.json");
    int lanes = 0;
    const weft_result plain = solve_with("", a, b, &lanes).result;
    const weft_result traced = solve_with(text("trace=%s", path), a, b, &lanes).result;
    expect_true(traced.iterations == plain.iterations && traced.residual == plain.residual);

    const json_t *events = load_trace(path);
    int64_t directions = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        expect_true(field(event, "ts") >= 0 && field(event, "dur") >= 0);
        directions += is(event, "name", "cg_direction");
    }
    /* A GPU also queues the rest of its last pass, which then does nothing. */
    expect_true(directions >= lanes * traced.iterations);
    expect_true(directions <= lanes * (traced.iterations + 32));
}

/* Solves a first system for `iterations`. Meanwhile sets up a second, and uploads a vector. */
static void run_three_things(const char *path, int iterations)
{
    enum { ORDER = 4000 };
    const scalar_type *real = &scalar_types[WEFT_DOUBLE];
    case_begin("%d iterations", iterations);
    const weft_arrays slow =
        make_arrays(tridiagonal_matrix(real, ORDER, -1, 2, -1), (array_form){0});
    const number *values = random_numbers(real, ORDER);
    const void *packed = pack(real, ORDER, values);
    weft_context *context = make_context(text("%s trace=%s", configuration_options(), path));
    weft_vector *b = make_vector(context, real, ORDER, values);
    weft_vector *x = make_vector(context, real, ORDER, NULL);
    weft_vector *next_b = make_vector(context, real, ORDER, NULL);
    async_system *first = queue_system(
        context, slow, false, text("ksp=cg pc=none precision=double max-it=%d", iterations));
    complete_system(first);

    queue_solve(context, first, b, x);
    async_system *second = queue_system(context, slow, false, "ksp=gmres pc=jacobi");
    expect_ok(weft_request_wait(&second->creating));
    for (bool is_set_up = false; !is_set_up; usleep(500)) {
        expect_ok(weft_vector_set(next_b, packed, WEFT_HOST));
        expect_ok(weft_request_test(&second->setting_up, &is_set_up));
    }
    complete_system(first);
    case_end();
}

typedef struct {
    double began, ended;
} interval;

static interval interval_of(const json_t *event)
{
    return (interval){field(event, "ts"), field(event, "ts") + field(event, "dur")};
}

/* From the first event called `name` to the last, or only the last. */
static interval extent_of(const json_t *events, const char *name, bool only_last)
{
    interval extent = {INFINITY, 0};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const interval span = interval_of(event);
        if (is(event, "name", name) && !only_last)
            extent = (interval){fmin(extent.began, span.began), fmax(extent.ended, span.ended)};
        else if (is(event, "name", name) && span.ended > extent.ended)
            extent = span;
    }
    expect(extent.began <= extent.ended, "the trace has no %s", name);
    return extent;
}

static bool lies_within(interval inner, interval outer)
{
    return outer.began <= inner.began && inner.ended <= outer.ended;
}

/* Whether an upload of the caller's falls within both the analysis and the iterations. */
static bool shows_overlap(const json_t *events)
{
    const interval compute = extent_of(events, "cg_direction", false);
    const interval analysis = extent_of(events, "create solver", true);
    bool is_callers = false, has_upload = false;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (is(event, "name", "thread_name"))
            is_callers =
                is(json_object_get(event, "args"), "name", "rank 0, system 0, lane 0: transfers");
        has_upload |= is_callers && is(event, "name", "upload") &&
                      lies_within(interval_of(event), analysis) &&
                      lies_within(interval_of(event), compute);
    }
    return has_upload;
}

/* Work that took turns would never show it. Work that overlaps does once the solve is long enough,
 * however slow the machine. */
static void analysis_transfer_and_compute_overlap(void **state)
{
    (void)state;
    enum { MOST_TRIES = 30, MOST_ITERATIONS = 3200 /* that a trace has room for */ };
    const char *path = scratch_path("trace.json");
    bool overlaps = false;
    for (int tries = 0, iterations = 200; !overlaps && tries < MOST_TRIES; tries++) {
        run_three_things(path, iterations);
        case_begin("reading the trace");
        overlaps = shows_overlap(load_trace(path));
        case_end();
        iterations = iterations < MOST_ITERATIONS ? 2 * iterations : iterations;
    }
    expect_true(overlaps);
}

static void graph_shows_one_iteration_with_its_edges(void **state)
{
    (void)state;
    const char *path = scratch_path("graph.dot");
    int lanes = 0, directions = 0;
    solve_with(text("graph=%s", path), easy_matrix(&scalar_types[WEFT_DOUBLE]), NULL, &lanes);
    const char *dot = file_content(path);
    for (const char *at = strstr(dot, "cg_direction"); at; at = strstr(at + 1, "cg_direction"))
        directions++;
    expect_true(directions == lanes);
    expect_mention(dot, "n0_0 -> n1_0");
    expect_true((strstr(dot, "exchange") != NULL) == (lanes > 1));
}

static void a_trace_that_cannot_be_written_is_refused_at_once(void **state)
{
    (void)state;
    weft_context *context = NULL;
    const char *path = scratch_path("missing/trace.json");
    expect_status(weft_context_create(text("%s trace=%s", configuration_options(), path), &context),
                  WEFT_BAD_FILE);
    expect_mention(weft_error_message(), path);
}

static void a_full_disk_is_reported(void **state)
{
    (void)state;
    const char *early = scratch_path("early.json"), *late = scratch_path("late.json");
    weft_context *refused = NULL, *started = NULL;
    expect_ok(weft_context_create(text("%s trace=%s", configuration_options(), late), &started));
    const rlim_t usual = limit_file_size(0);
    const weft_status status =
        weft_context_create(text("%s trace=%s", configuration_options(), early), &refused);
    const char *refusal = text("%s", weft_error_message());
    weft_context_destroy(started);
    limit_file_size(usual);
    expect_true(status == WEFT_SYSTEM_FAILURE);
    expect_mention(refusal, early);
    expect_mention(weft_error_message(), late);
    expect_true(access(early, F_OK) != 0 && access(late, F_OK) != 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_trace_may_end_before_its_context),
        TEST(trace_holds_every_iteration_of_every_lane),
        TEST(analysis_transfer_and_compute_overlap),
        TEST(graph_shows_one_iteration_with_its_edges),
        TEST(a_trace_that_cannot_be_written_is_refused_at_once),
        TEST(a_full_disk_is_reported),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
