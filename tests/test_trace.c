/* The options `trace` and `graph`. */
#include "configurations.h"
#include "harness.h"
#include "objects.h"
#include "scratch_files.h"
#include "solving.h"

#include <jansson.h>
#include <string.h>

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

    json_t *events = json_load_file(path, 0, NULL);
    expect_true(json_is_array(events));
    defer(release_json, events);
    int64_t directions = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        expect_true(field(event, "ts") >= 0 && field(event, "dur") >= 0);
        directions +=
            strcmp(json_string_value(json_object_get(event, "name")), "cg_direction") == 0;
    }
    /* A GPU also queues the rest of its last pass, which then does nothing. */
    expect_true(directions >= lanes * traced.iterations);
    expect_true(directions <= lanes * (traced.iterations + 32));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(trace_holds_every_iteration_of_every_lane),
        TEST(graph_shows_one_iteration_with_its_edges),
        TEST(a_trace_that_cannot_be_written_is_refused_at_once),
    };
    return run_on_each_configuration(tests, COUNT(tests));
}
