#include "configurations.h"

#include "harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, OPTIONS_SIZE = 256 };

typedef struct {
    const char *options;
    int gpus, workers;
} configuration;

static const configuration standard[] = {
    {"device=cpu workers=1", .workers = 1},
    {"device=cpu workers=2", .workers = 2},
    {"device=cpu workers=3", .workers = 3},
    {"device=cpu workers=7", .workers = 7},
    {"device=gpu", .gpus = 1},
    {"device=gpu gpus=2 meeting=events", .gpus = 2},
    {"device=gpu gpus=2 meeting=auto", .gpus = 2},
    {"device=gpu gpus=4 meeting=events", .gpus = 4},
    {"device=gpu gpus=4 meeting=auto", .gpus = 4},
};

static char current[OPTIONS_SIZE];
static size_t position; /* of the next configuration, in `standard` or in the user's list */
static int fewest_workers = 1, most_workers = INT_MAX;

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

static int gpus_present(void)
{
    static int count = -1;
    if (count < 0) {
        weft_context *context = NULL;
        weft_context_info info = {0};
        if (weft_context_create("device=gpu gpus=all", &context) == WEFT_OK)
            (void)weft_context_get_info(context, &info);
        weft_context_destroy(context);
        count = info.lanes;
    }
    return count;
}

bool gpu_is_tested(void)
{
    return is_set("WEFT_TEST_REQUIRE_GPU") || is_set("WEFT_TEST_ONLY_GPU") || gpus_present() > 0;
}

static void exit_if_gpus_are_too_few(void)
{
    const char *wanted = getenv("WEFT_TEST_SKIP_BELOW_GPUS");
    if (!wanted || gpus_present() >= strtol(wanted, NULL, 10))
        return;
    print_message("%s GPUs are needed, and there are %d\n", wanted, gpus_present());
    exit(is_set("WEFT_TEST_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED);
}

void limit_cpu_workers(int fewest, int most)
{
    fewest_workers = fewest;
    most_workers = most;
}

static bool is_tested(configuration each)
{
    if (each.gpus == 0)
        return !is_set("WEFT_TEST_ONLY_GPU") && each.workers >= fewest_workers &&
               each.workers <= most_workers;
    return each.gpus == 1 ? gpu_is_tested() : each.gpus <= gpus_present();
}

static bool next_standard(void)
{
    while (position < COUNT(standard) && !is_tested(standard[position]))
        position++;
    if (position == COUNT(standard))
        return false;
    (void)snprintf(current, sizeof current, "%s", standard[position++].options);
    return true;
}

static bool next_listed(const char *list)
{
    position += strspn(list + position, ";");
    const size_t length = strcspn(list + position, ";");
    (void)snprintf(current, sizeof current, "%.*s", (int)length, list + position);
    position += length;
    return length > 0;
}

bool next_configuration(void)
{
    unsetenv("WEFT_OPTIONS");
    exit_if_gpus_are_too_few();
    const char *list = getenv("WEFT_TEST_CONFIGURATIONS");
    if (list && *list ? next_listed(list) : next_standard())
        return true;
    current[0] = '\0';
    position = 0;
    return false;
}

const char *configuration_options(void)
{
    return current;
}

static int open_context(void **state)
{
    print_message("On %s:\n", current);
    weft_context *context = NULL;
    if (weft_context_create(current, &context) != WEFT_OK) {
        print_error("%s\n", weft_error_message());
        return -1;
    }
    *state = context;
    return 0;
}

static int close_context(void **state)
{
    weft_context_destroy(*state);
    return 0;
}

int run_on_each_configuration(const struct CMUnitTest *tests, int count)
{
    int failures = 0;
    /* cmocka's own macro for this needs the array, not a pointer to it. */
    while (next_configuration())
        failures +=
            _cmocka_run_group_tests(current, tests, (size_t)count, open_context, close_context);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
